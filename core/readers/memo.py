"""Keeping work that is costly to repeat, so that a file is read once for many traits and trees."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

Kept = TypeVar("Kept")


class Memo:
    """The last few results, by key. Threads share it, and a pickled copy starts empty."""

    def __init__(self, size: int = 8) -> None:
        self._size, self._lock = size, Lock()
        self._kept: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple:
        return Memo, (self._size,)

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """The result kept under `key`, made now if there is none. `make` must not use this memo."""
        with self._lock:
            result = self._kept[key] = self._kept.pop(key) if key in self._kept else make()
            if len(self._kept) > self._size:
                del self._kept[next(iter(self._kept))]
            return result
