"""Slow work in the background: with progress, cancellable, and fair to other visitors."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import param

from traitscope.app.models.live import Live
from traitscope.declarations import work_options
from traitscope.parallel import Cancelled, Progress, cores

# One core is left for the fits that someone is waiting on.
_WORKERS = max(1, cores() - 1)
_SLOW = ThreadPoolExecutor(_WORKERS, thread_name_prefix="traitscope-slow")
_SUPERVISORS = ThreadPoolExecutor(256, thread_name_prefix="traitscope-job")
_SECONDS_BETWEEN_REPORTS = 0.25


class _TakingTurns(ThreadPoolExecutor):
    """Lets only a few of one job's pieces queue for the shared workers, so that jobs alternate."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        return super().submit(lambda: _SLOW.submit(function, *args, **kwargs).result())


class Job(Live):
    """A `Live` result that takes seconds or more.

    Its result is dropped the moment an input changes, so it never stands beside data that it was
    not computed from. The function is given `progress` and `executor` if it takes them.

    Parameters
    ----------
    automatic
        Given the inputs, whether to start without being asked. By default, always.
    shared
        Given the inputs, whether they are public, so that one result can serve every visitor.
    """

    state = param.Selector(objects=["waiting", "running", "done"])
    progress = param.Magnitude(0.0)

    def __init__(
        self,
        function: Callable[..., Any],
        inputs: dict[str, Any],
        *,
        automatic: Callable[[dict[str, Any]], bool] = lambda arguments: True,
        shared: Callable[[dict[str, Any]], bool] = lambda arguments: False,
        **params: Any,
    ) -> None:
        self._automatic, self._shared = automatic, shared
        self._cancel = threading.Event()
        self._report: Callable[[float], Any] = lambda share: None
        super().__init__(function, inputs, **params)

    def start(self) -> None:
        """Run on the current inputs, unless that is already happening."""
        if self.state != "running":
            self.param.update(state="running", progress=0.0, error="")
            super()._input_changed()

    def cancel(self) -> None:
        """Stop at the next piece of work."""
        self._cancel.set()
        self._stale = False
        if self.state == "running":
            self.state = "waiting"

    def close(self) -> None:
        with param.discard_events(self):  # The page that showed it may be gone already.
            self.cancel()
        super().close()

    def _input_changed(self, *_: Any) -> None:
        self.cancel()
        self.param.update(result=None, error="", state="waiting")
        if self._automatic(super()._snapshot()):
            self.start()

    def _pool(self) -> Executor:
        loop, context, cancel = asyncio.get_running_loop(), copy_context(), self._cancel

        def show(share: float) -> None:
            if not cancel.is_set():
                self.progress = share

        self._report = lambda share: loop.call_soon_threadsafe(show, share, context=context)
        return _SUPERVISORS

    def _snapshot(self) -> dict[str, Any]:
        self._cancel = threading.Event()
        return super()._snapshot()

    def _attempt(self, arguments: dict[str, Any]) -> tuple[Any, str]:
        cancel, reported = self._cancel, time.monotonic()

        def progress(done: int, total: int) -> None:
            nonlocal reported
            if cancel.is_set() or not threading.main_thread().is_alive():
                raise Cancelled
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self._report(min(done / max(total, 1), 1.0))

        shared = self._shared(arguments)
        slot = _slot(self._function, tuple(arguments.items())) if shared else _Slot()
        try:
            return slot.fill(lambda report: self._run(arguments, report), progress)
        except Cancelled:
            return None, ""

    def _run(self, arguments: dict[str, Any], progress: Progress) -> tuple[Any, str]:
        with _TakingTurns(_WORKERS) as executor:
            return super()._attempt(arguments | work_options(self._function, executor, progress))

    def _publish(self, result: Any, error: str) -> None:
        if not self._cancel.is_set():
            self.param.update(result=result, error=error, state="done")


@dataclass
class _Slot:
    """A result that the first to ask computes, while later ones follow its progress."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    outcome: tuple[Any, str] | None = None
    reached: tuple[int, int] = (0, 1)

    def fill(
        self, compute: Callable[[Progress], tuple[Any, str]], progress: Progress
    ) -> tuple[Any, str]:
        def record(done: int, total: int) -> None:
            self.reached = done, total
            progress(done, total)

        while not self.lock.acquire(timeout=_SECONDS_BETWEEN_REPORTS):
            progress(*self.reached)
        try:
            self.outcome = self.outcome or compute(record)
            return self.outcome
        finally:
            self.lock.release()


@lru_cache(maxsize=256)
def _slot(function: Callable[..., Any], arguments: tuple) -> _Slot:
    return _Slot()
