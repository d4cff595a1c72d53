"""What each step computes from the settings. There are no widgets here."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import traitscope as ts
from traitscope.app.learn.datasets import simulated, spec_of
from traitscope.app.learn.settings import LearnSettings
from traitscope.app.models.job import Job
from traitscope.app.models.live import Live
from traitscope.data.dataset import Dataset
from traitscope.parallel import Progress

REPLICATES = 99
"""Enough to tell p = 0.01 from 0.05, and few enough for a whole class at once."""


@dataclass(frozen=True)
class Evidence:
    """The mystery step's fits: rates at the λ that the data choose, the models and the tests."""

    rates: Any
    rate_test: Any
    comparison: Any


class Classroom:
    """Makes the live values that the steps show, and closes them together.

    With `background`, fits run in threads; without it they are done as soon as a setting is set.
    """

    def __init__(self, settings: LearnSettings, background: bool = False) -> None:
        self.settings, self.background = settings, background
        self._made: list[Live] = []

    def spec(self, kind: str, **arguments: Any) -> Live:
        """The name of a simulation; each argument is a setting's Parameter or a constant."""
        inputs = arguments | {"seed": self.settings.param.seed}
        return self.derive(lambda **values: spec_of(kind, *values.values()), **inputs)

    def data(self, spec: Live) -> Live:
        return self.derive(simulated, spec=spec.param.result)

    def derive(self, function: Callable[..., Any], **inputs: Any) -> Live:
        """A value that takes no time to compute."""
        return self._keep(Live(function, inputs))

    def rates(self, data: Live, lam: Any) -> Live:
        """The variable-rate fit, following λ."""
        return self._fit(ts.fit_multirate, data=data.param.result, lam=lam)

    def comparison(self, data: Live) -> Live:
        """The models' AIC, with no test."""
        return self._fit(ts.compare_models, data=data.param.result, models=(), replicates=0)

    def evidence(self, data: Live) -> Job:
        """The mystery's `Evidence`, once the student has gone on from looking."""
        asked = self.derive(lambda stage: stage != "look", stage=self.settings.param.stage)
        return self._job(_weigh, data, asked.param.result)

    def tests(self, data: Live) -> tuple[Job, Job]:
        """The tests of rate variation and of bounds, once they are asked for."""
        asked = self.settings.param.tested
        return self._job(_test_rates, data, asked), self._job(_test_bounds, data, asked)

    def close(self) -> None:
        """Cancel all work."""
        for live in self._made:
            live.close()

    def _fit(self, function: Callable[..., Any], **inputs: Any) -> Live:
        return self._keep(Live(function, inputs, background=self.background))

    def _job(self, function: Callable[..., Any], data: Live, asked: Any) -> Job:
        wanted = self.derive(_if_asked, data=data.param.result, asked=asked)
        job = Job(
            function,
            {"data": wanted.param.result},
            automatic=lambda inputs: inputs["data"] is not None,
            shared=lambda inputs: True,  # A simulation is no one's secret.
            background=self.background,
        )
        return self._keep(job)

    def _keep(self, live: Any) -> Any:
        self._made.append(live)
        return live


def _if_asked(data: Dataset, asked: bool) -> Dataset | None:
    return data if asked else None


def _test_rates(data: Dataset, progress: Progress, executor: Executor) -> Any:
    return ts.rate_variation_test(data, replicates=REPLICATES, progress=progress, executor=executor)


def _test_bounds(data: Dataset, progress: Progress, executor: Executor) -> Any:
    return ts.bounds_test(data, replicates=REPLICATES, progress=progress, executor=executor)


def _weigh(data: Dataset, progress: Progress, executor: Executor) -> Evidence:
    def part(start: int, share: int, done: int, total: int) -> None:
        progress(start + share * done // max(total, 1), 100)

    rate_test = _test_rates(data, partial(part, 0, 30), executor)
    comparison = ts.compare_models(
        data, models=(), replicates=REPLICATES, progress=partial(part, 30, 70), executor=executor
    )
    return Evidence(ts.fit_multirate(data), rate_test, comparison)
