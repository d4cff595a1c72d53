"""A result that follows its settings: the last value always wins."""

import asyncio
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple

import param

from traitscope.app.models.runs import THREADS, Outcome, Run
from traitscope.data.dataset import Dataset
from traitscope.result import Result

_ON_SCREEN = ContextVar("on_screen", default=False)
_PAUSE = 0.2  # Seconds before slow work starts, in which the pictures that come first are drawn.


@contextmanager
def on_screen() -> Iterator[None]:
    """Whatever is changed inside is computed in the background, so that the page stays alive."""
    token = _ON_SCREEN.set(True)
    try:
        yield
    finally:
        _ON_SCREEN.reset(token)


class Slow(NamedTuple):
    """Marks work that takes seconds or more.

    Its result is dropped the moment an input changes, and the work on the old inputs is cancelled.

    Attributes
    ----------
    automatic
        Whether to start now without being asked.
    shared
        Given the arguments, whether they are public, so that one result can serve every visitor.
    """

    automatic: Callable[[], bool] = lambda: True
    shared: Callable[[dict[str, Any]], bool] = lambda arguments: False


class Live(param.Parameterized):
    """Calls a function again whenever one of its inputs changes.

    Parameters
    ----------
    function
        Takes the inputs as keyword arguments. It must not touch a Param object.
    inputs
        Each argument's name, with a Parameter to follow (`model.param.lam`) or a constant.
    background
        If False, `result` is up to date as soon as your code has set an input. If True, and for
        any change made on screen, the function runs in a thread, one call at a time, and values
        that were overtaken meanwhile are skipped.
    slow
        A `Slow`, for work that is followed and cancelled.
    instant
        For a function that takes no time: it never goes to a thread.
    """

    result = param.Parameter(doc="The last good result, or None.")
    error = param.String(doc="Why the current inputs give no result, or an empty string.")
    active = param.Boolean(True, doc="While False, a change only clears the result.")
    state = param.Selector(objects=["waiting", "running", "done"])
    progress = param.Magnitude(0.0)

    def __init__(
        self,
        function: Callable[..., Any],
        inputs: dict[str, Any] | tuple[str, ...],
        *,
        background: bool = False,
        slow: Slow | None = None,
        instant: bool = False,
        **params: Any,
    ) -> None:
        """A subclass names those of its own parameters that are the inputs."""
        super().__init__(**params)
        self._function, self.background, self.slow = function, background, slow
        self._instant = instant
        own = isinstance(inputs, tuple)
        self._inputs = {name: self.param[name] for name in inputs} if own else dict(inputs)  # type: ignore[arg-type]
        self._wanted = self._following = False
        self._run: Run | None = None
        self._watchers = _watch(self._inputs, self._input_changed)
        self.param.watch(lambda _: self._catch_up(), "active")
        self._input_changed()

    @property
    def arguments(self) -> dict[str, Any]:
        """The inputs as they stand."""
        return {name: current(source) for name, source in self._inputs.items()}

    @property
    def busy(self) -> bool:
        """Whether a quick result is on its way."""
        return self.state == "running" and not self.slow

    def start(self) -> None:
        """Run on the current inputs, unless that is already happening."""
        if self.state != "running":
            self._wanted = True
            self._catch_up()

    def cancel(self) -> None:
        """Stop at the next piece of work."""
        self._wanted = False
        self._abandon()
        if self.state == "running":
            self.state = "waiting"

    def close(self) -> None:
        """Stop working and following the inputs, and let go of the result."""
        with param.discard_events(self):  # The page that showed it may be gone already.
            self.cancel()
            self.param.update(active=False, result=None)
        while self._watchers:
            watcher = self._watchers.pop()
            watcher.inst.param.unwatch(watcher)

    def _abandon(self) -> None:
        if self._run:
            self._run.cancelled = True

    def _input_changed(self, *_: Any) -> None:
        self._wanted = not self.slow or self.slow.automatic()
        if self.slow or not self.active:
            self._abandon()
            self.param.update(result=None, error="", state="waiting")
        elif not self._is_current(self.result):
            self.result = None
        self._catch_up()

    def _is_current(self, result: Any) -> bool:
        """A quick result may outlive its settings until the next one comes, but not its data."""
        given = current(self._inputs.get("data"))
        return given is None or not isinstance(result, Result) or result.data is given

    def _catch_up(self) -> None:
        if not (self._wanted and self.active):
            return
        if self._instant or not (self.background or _ON_SCREEN.get()):
            self._abandon()
            self._publish(self._begin().outcome())
            return
        self.param.update(state="running", progress=0.0)
        if not self._following:
            self._following = True
            param.parameterized.async_executor(self._follow)

    def _begin(self) -> Run:
        arguments, self._wanted = self.arguments, False
        self._run = Run(self._function, arguments, bool(self.slow and self.slow.shared(arguments)))
        return self._run

    async def _follow(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            while self._wanted and self.active:
                if self.slow:
                    await asyncio.sleep(_PAUSE)
                    if not self._wanted:
                        continue
                run = self._begin()
                run.report = self._reporter(run, loop)
                outcome = await loop.run_in_executor(THREADS, run.guarded_outcome)
                if not run.cancelled:
                    with on_screen():
                        self._publish(outcome)
        finally:
            self._following, self._run = False, None
            if self.state == "running":  # It was put to rest before it could start.
                self.state = "waiting"

    def _reporter(self, run: Run, loop: asyncio.AbstractEventLoop) -> Callable[[float], Any]:
        def show(share: float) -> None:
            if not run.cancelled:
                self.progress = share

        context = copy_context()
        return lambda share: loop.call_soon_threadsafe(show, share, context=context)

    def _publish(self, outcome: Outcome) -> None:
        """An overtaken result is still shown, so that a drag moves the picture all the way."""
        state = "done" if not self._wanted else "running" if self.active else "waiting"
        if not outcome.error and self._is_current(outcome.result):
            self.param.update(result=outcome.result, error="", state=state)
        else:
            self.param.update(error=self.error if self._wanted else outcome.error, state=state)


def current(source: Any) -> Any:
    """A Parameter's value now. Anything else stands for itself."""
    return getattr(source.owner, source.name) if isinstance(source, param.Parameter) else source


def _watch(inputs: dict[str, Any], callback: Callable[..., None]) -> list[Any]:
    """One watcher an owner, so that settings changed together cause one call."""
    names: dict[Any, set[str]] = {}
    for source in inputs.values():
        if isinstance(source, param.Parameter):
            names.setdefault(source.owner, set()).add(source.name)
    return [owner.param.watch(callback, sorted(own)) for owner, own in names.items()]


# Otherwise Param counts every assignment of one of these as a change, even of the same one.
param.parameterized.Comparator.register((Dataset, Result), operator.is_)
