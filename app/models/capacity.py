"""How much of the machine a server's visitors may take."""

import ctypes
import gc
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakSet

import psutil

from traitscope.errors import InputError

BYTES_A_TIP = 5_000
"""What a tab comes to hold for each tip of its tree, once it has been fitted and drawn."""
_TIDY_AFTER = 8  # seconds
_USUAL, _USUAL_A_TAB = 400e6, 10e6  # bytes, with small trees


def _total_memory() -> int:
    """The machine's, or a container's limit if that is less."""
    with suppress(OSError, ValueError):
        return min(
            int(Path("/sys/fs/cgroup/memory.max").read_text()), psutil.virtual_memory().total
        )
    return int(psutil.virtual_memory().total)


@dataclass
class Capacity:
    """The most open tabs, and the most memory in bytes that the process may hold."""

    tabs: int = 100
    memory: float = 0.75 * _total_memory()

    def __post_init__(self) -> None:
        self._open: WeakSet[Any] = WeakSet()
        self._tidying: threading.Timer | None = None

    def admit(self, tab: Any) -> None:
        """Count one more tab, unless the server is full."""
        if len(self._open) >= self.tabs:
            raise InputError(
                "This server has as many tabs open as it can serve. Close any that you do not "
                "need, and try again in a minute."
            )
        self.require()
        self._open.add(tab)

    def release(self, tab: Any) -> None:
        """A tab has closed. If much is held, its memory is returned soon, which stalls the rest."""
        self._open.discard(tab)
        bloated = _held() > _USUAL + _USUAL_A_TAB * len(self._open)
        if bloated and not (self._tidying and self._tidying.is_alive()):
            self._tidying = threading.Timer(_TIDY_AFTER, _return_memory)
            self._tidying.daemon = True
            self._tidying.start()

    def require(self, more: float = 0) -> None:
        """Refuse if so many more bytes would not fit."""
        if _held() + more > self.memory:
            raise InputError(
                "This server has too little memory free for that just now. Try again in a few "
                "minutes, or run traitscope on your own computer."
            )


CAPACITY = Capacity()


def _held() -> int:
    return int(psutil.Process().memory_info().rss)


def _return_memory() -> None:
    """Collect what closed tabs left. Linux keeps freed memory in the process unless it is asked."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
