"""What each step computes from the settings. There are no widgets here."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import traitscope as ts
from traitscope.app.learn.datasets import BOUND, simulated, spec_of
from traitscope.app.learn.settings import LearnSettings
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live, Slow
from traitscope.data.dataset import Dataset
from traitscope.parallel import Progress, part_of

REPLICATES = 99
"""Enough to tell p = 0.01 from 0.05, and few enough for a whole class at once."""


@dataclass(frozen=True)
class Evidence:
    """The mystery step's fits: rates at the λ that the data choose, the models and the tests."""

    rates: Any
    rate_test: Any
    comparison: Any


class Simulation(Live):
    """The data set that some settings name."""

    def __init__(self, name: Callable[..., str], inputs: dict[str, Any], background: bool) -> None:
        self._name = name
        super().__init__(lambda **values: simulated(name(**values)), inputs, background=background)

    @property
    def spec(self) -> str:
        return self._name(**self.arguments)


class Classroom:
    """Makes the live values that the steps show. They end with `analysis`."""

    def __init__(self, settings: LearnSettings, analysis: Analysis) -> None:
        self.settings, self.analysis = settings, analysis

    def data(self, kind: str, **arguments: Any) -> Simulation:
        """Each argument is a setting's Parameter or a constant."""
        seed = self.settings.param["mystery" if kind == "mystery" else "number"]

        def name(**values: Any) -> str:
            return spec_of(kind, *values.values())

        inputs = arguments | {"seed": seed}
        return self.analysis.keep(Simulation(name, inputs, self.analysis.background))

    def live(self, function: Callable[..., Any], data: Live, **inputs: Any) -> Live:
        """A quick result from a simulation."""

        def if_ready(data: Dataset | None, **arguments: Any) -> Any:
            return data and function(data, **arguments)

        return self.analysis.live(if_ready, {"data": data.param.result, **inputs})

    def evidence(self, data: Live) -> Live:
        """The mystery's `Evidence`, once the student has gone on from looking."""
        return self._slow(_weigh, data, "stage")

    def tests(self, data: Live) -> tuple[Live, Live]:
        """The tests of rate variation and of bounds, once they are asked for."""
        return self._slow(_test_rates, data, "tested"), self._slow(_test_bounds, data, "tested")

    def landscape(self, data: Live) -> tuple[Live, Live]:
        """The landscape that fits the tips, and its tests, once they are asked for."""
        return self._slow(_fit_landscape, data, "fitted"), self._slow(
            _test_landscape, data, "fitted"
        )

    def _slow(self, function: Callable[..., Any], data: Live, setting: str) -> Live:
        """It runs while `setting` is away from its preset. A simulation is no one's secret."""
        settings = self.settings

        def asked() -> bool:
            preset = settings.param[setting].default
            return data.result is not None and getattr(settings, setting) != preset

        inputs, slow = {"data": data.param.result}, Slow(asked, shared=lambda _: True)
        work = self.analysis.keep(
            Live(function, inputs, background=self.analysis.background, slow=slow)
        )

        def follow(_: Any) -> None:
            if not asked():
                work.cancel()
                work.param.update(result=None, state="waiting")
            elif work.result is None:
                work.start()

        settings.param.watch(follow, setting)
        return work


def _test_rates(data: Dataset, progress: Progress, executor: Executor) -> Any:
    return ts.rate_variation_test(data, replicates=REPLICATES, progress=progress, executor=executor)


def _test_bounds(data: Dataset, progress: Progress, executor: Executor) -> Any:
    return ts.bounds_test(data, replicates=REPLICATES, progress=progress, executor=executor)


def _fit_landscape(data: Dataset) -> Any:
    return ts.fit_landscape(data, -BOUND, BOUND, se=None)


def _test_landscape(data: Dataset, progress: Progress, executor: Executor) -> Any:
    return ts.landscape_test(data, REPLICATES, se=None, progress=progress, executor=executor)


def _weigh(data: Dataset, progress: Progress, executor: Executor) -> Evidence:
    first, second = (part_of(progress, stage, (3, 7)) for stage in range(2))
    rate_test = _test_rates(data, first, executor)
    comparison = ts.compare_models(
        data, models=(), replicates=REPLICATES, progress=second, executor=executor
    )
    return Evidence(ts.fit_multirate(data), rate_test, comparison)
