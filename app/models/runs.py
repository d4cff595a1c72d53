"""One call of a function for a visitor: with progress, cancellable, and fair to the others."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from traitscope.app.models.capacity import CAPACITY
from traitscope.declarations import work_options
from traitscope.errors import InputError
from traitscope.parallel import Cancelled, cores

_LOG = logging.getLogger(__name__)
# One core is left for the fits that someone is waiting on.
_WORKERS = max(1, cores() - 1)
_PIECES = ThreadPoolExecutor(_WORKERS, thread_name_prefix="traitscope-piece")
_SECONDS_BETWEEN_REPORTS = 0.25

# More threads than cores, so that a few long calls cannot make everyone else queue.
THREADS = ThreadPoolExecutor(256, thread_name_prefix="traitscope-run")


class Outcome(NamedTuple):
    """A result, or why there is none."""

    result: Any = None
    error: str = ""


class Run:
    """A call that is given `progress` and `executor` if it takes them.

    With `shared`, the arguments are public, and one result serves every visitor who asks for it.
    """

    def __init__(
        self, function: Callable[..., Any], arguments: dict[str, Any], shared: bool = False
    ) -> None:
        self._function, self._arguments = function, arguments
        self._slot = _slot(function, tuple(arguments.items())) if shared else _Slot()
        self._reported = time.monotonic()
        self.report: Callable[[float], Any] = lambda share: None
        self.cancelled = False
        """Set this, and the call stops at its next report of progress."""

    def outcome(self) -> Outcome:
        """Make the call, or follow the progress of whoever is making it."""
        slot = self._slot
        try:
            while not slot.lock.acquire(timeout=_SECONDS_BETWEEN_REPORTS):
                self._progress(*slot.reached)
            try:
                slot.outcome = slot.outcome or Outcome(self._call())
                return slot.outcome
            finally:
                slot.lock.release()
        except InputError as error:
            return Outcome(error=str(error))
        except Cancelled:
            return Outcome()

    def guarded_outcome(self) -> Outcome:
        """The same where no caller would see an exception."""
        try:
            return self.outcome()
        except Exception as error:
            return Outcome(error=unexpected(error))

    def _call(self) -> Any:
        with _TakingTurns(_WORKERS) as executor:
            options = work_options(self._function, executor, self._progress)
            return self._function(**self._arguments, **options)

    def _progress(self, done: int, total: int) -> None:
        self._slot.reached = done, total
        if self.cancelled or not threading.main_thread().is_alive():
            raise Cancelled
        if time.monotonic() - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = time.monotonic()
            CAPACITY.require()
            self.report(min(done / max(total, 1), 1.0))


def unexpected(error: Exception) -> str:
    """Log a fault of ours, and say what a visitor needs to know of it."""
    _LOG.error("A computation failed", exc_info=error)
    return f"This failed unexpectedly ({type(error).__name__}). Please report it."


class _TakingTurns(ThreadPoolExecutor):
    """Lets only a few of one call's pieces queue for the shared workers, so calls alternate."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return super().submit(lambda: _PIECES.submit(function, *args, **kwargs).result())


@dataclass
class _Slot:
    """A result that the first to ask computes, while later ones wait."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    outcome: Outcome | None = None
    reached: tuple[int, int] = (0, 1)


@lru_cache(maxsize=256)
def _slot(function: Callable[..., Any], arguments: tuple) -> _Slot:
    return _Slot()
