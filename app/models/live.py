"""A result that follows its settings: the last value always wins."""

import asyncio
import logging
import operator
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import param

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.result import Result

_LOG = logging.getLogger(__name__)
# More threads than cores, so that a few long fits cannot make everyone else queue.
_QUICK = ThreadPoolExecutor(16, thread_name_prefix="traitscope-fit")


class Live(param.Parameterized):
    """Calls a function again whenever one of its inputs changes.

    Parameters
    ----------
    function
        Takes the inputs as keyword arguments. It must not touch a Param object or a widget.
    inputs
        Each argument's name, with a Parameter to follow (`model.param.lam`) or a constant.
    background
        If False, `result` is up to date as soon as an input has been set. If True, the function
        runs in a thread, one call at a time, and values that were overtaken meanwhile are skipped.
    """

    result = param.Parameter(doc="The last good result, or None.")
    error = param.String(doc="Why the current inputs give no result, or an empty string.")
    active = param.Boolean(True, doc="While False, a change only clears the result.")
    settings: tuple[str, ...] = ()
    """For a subclass that is given no inputs: those of its own parameters to follow."""

    def __init__(
        self,
        function: Callable[..., Any],
        inputs: dict[str, Any],
        *,
        background: bool = False,
        **params: Any,
    ) -> None:
        super().__init__(**params)
        self._function, self.background = function, background
        self.is_quick: Callable[[], bool] = lambda: False  # If so, the thread is spared.
        self._inputs = inputs or {name: self.param[name] for name in self.settings}
        self._stale = self._running = self._closed = False
        self._followed = _watch(self._inputs, self._input_changed)
        self.param.watch(lambda _: self._catch_up(), "active")
        self._input_changed()

    @property
    def settled(self) -> bool:
        """Whether `result` or `error` belongs to the current inputs."""
        return not (self._stale or self._running)

    def watch_result(self, show: Callable[[Any], Any]) -> None:
        """Call `show` with the result, now and whenever it changes."""
        self.param.watch(lambda event: show(event.new), "result")
        show(self.result)

    def close(self) -> None:
        """Stop following the inputs."""
        self.active, self._closed = False, True
        while self._followed:
            watcher = self._followed.pop()
            watcher.inst.param.unwatch(watcher)

    def _input_changed(self, *_: Any) -> None:
        self._stale = True
        if not (self.active and self._is_current(self.result)):
            self.result = None
        self._catch_up()

    def _is_current(self, result: Any) -> bool:
        """A result may outlive its settings until the next one comes, but not its data."""
        given = _value(self._inputs.get("data"))
        return given is None or not isinstance(result, Result) or result.data is given

    def _catch_up(self) -> None:
        if self._running or not (self._stale and self.active):
            return
        if self.background and not self.is_quick():
            self._running = True
            param.parameterized.async_executor(self._follow)
        else:
            self._publish(*self._attempt(self._snapshot()))

    async def _follow(self) -> None:
        try:
            while self._stale and self.active:
                attempt = partial(self._attempt, self._snapshot())
                outcome = await asyncio.get_running_loop().run_in_executor(self._pool(), attempt)
                if await self.may_publish() and not self._closed:
                    with self.publishing():
                        self._publish(*outcome)
        finally:
            self._running = False

    # The views replace these two, for they know about pages and the models do not.
    @staticmethod
    async def may_publish() -> bool:
        """Awaited before a background result is set."""
        return True

    publishing: Callable[[], AbstractContextManager] = staticmethod(nullcontext)
    """Surrounds the setting of a background result."""

    def _pool(self) -> Executor:
        return _QUICK

    def _snapshot(self) -> dict[str, Any]:
        self._stale = False
        return {name: _value(source) for name, source in self._inputs.items()}

    def _attempt(self, arguments: dict[str, Any]) -> tuple[Any, str]:
        try:
            return self._function(**arguments), ""
        except InputError as error:
            return None, str(error)
        except Exception as error:
            if not self.background:
                raise
            _LOG.exception("A computation failed")
            return None, f"This failed unexpectedly ({type(error).__name__}). Please report it."

    def _publish(self, result: Any, error: str) -> None:
        """An overtaken result is still shown, so that a drag moves the picture all the way."""
        if not error and self._is_current(result):
            self.param.update(result=result, error="")
        elif not self._stale:
            self.error = error


def _value(source: Any) -> Any:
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
