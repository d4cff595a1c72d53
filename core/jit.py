"""How kernels are compiled: the numba options, and the notice on the first run."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function on its first call, keep it on disk, and run it without the GIL."""
    # No fastmath: with it, last digits depend on the order in which a process loads its kernels.
    options = {"cache": True, "nogil": True, "error_model": "numpy"}
    compiled: Function = numba.njit(**options)(function)
    return compiled


class _CompilationNotice(event.Listener):
    """Explains the pause, once. numba raises the event only when its cache has no copy."""

    given = False

    def on_start(self, compilation: event.Event) -> None:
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
        """The pause explains itself by ending."""


event.register("numba:compile", _CompilationNotice())
