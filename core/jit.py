"""How kernels are compiled: the numba options, the cache, and the notice on the first run."""

import hashlib
import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching, event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on its first call, keep it on disk, and run it without the GIL."""
    # No fastmath: with it, last digits depend on the order in which a process loads its kernels.
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # There is nowhere to write, so each process compiles its own.
        compiled._cache = _KernelCache(function)
    typed: Function = compiled
    return typed


def kernel_files() -> list[Path]:
    """The core's files that hold kernels. Whatever a kernel uses must be defined in one."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return [file for file in files if b"@kernel" in file.read_bytes()]


@cache
def _fingerprint() -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in kernel_files())).hexdigest()


class _KernelCache(caching.FunctionCache):
    """numba checks a cached kernel against its own file only, though it holds its callees too."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _fingerprint()
        self._cache_file = caching.IndexDataCacheFile(
            self.cache_path, self._impl.filename_base, stamp
        )

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs only the next start its time.
            super().save_overload(signature, compiled)


class _CompilationNotice(event.Listener):
    """Explains the pause, once. numba raises the event only when its cache has no copy."""

    given = False
    under_way = 0
    ended = -math.inf

    def on_start(self, compilation: event.Event) -> None:
        self.under_way += 1
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.given and module.startswith("traitscope."):
            self.given = True
            print(
                "traitscope: compiling numerical code for this machine. "
                "It can take a minute, and happens once.",
                file=sys.stderr,
                flush=True,
            )

    def on_end(self, compilation: event.Event) -> None:
        self.under_way, self.ended = self.under_way - 1, time.monotonic()


_NOTICE = _CompilationNotice()
event.register("numba:compile", _NOTICE)


def is_compiling() -> bool:
    """Whether a kernel is being compiled, or was a moment ago."""
    return _NOTICE.under_way > 0 or time.monotonic() - _NOTICE.ended < 1
