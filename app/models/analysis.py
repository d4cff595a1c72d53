"""One visitor's analysis: the data, both models, and the inference that follows them."""

from collections.abc import Callable
from typing import Any, TypeVar

import param

from traitscope.app.models.fits import BoundedModel, MultirateModel
from traitscope.app.models.focus import Focus
from traitscope.app.models.job import Job
from traitscope.app.models.live import Live
from traitscope.app.models.sources import Source
from traitscope.data.dataset import Dataset
from traitscope.inference.comparison import compare_models
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.intervals import RateIntervals, intervals_of
from traitscope.multirate.path import lambda_path
from traitscope.multirate.rate_test import rate_variation_test

Kept = TypeVar("Kept", bound=Live)

AUTOMATIC_TIPS = 500
"""On larger trees, work that takes many fits waits to be asked for."""


class Analysis(param.Parameterized):
    """Everything that the pages show. Its slow parts wait for `begin`.

    Attributes
    ----------
    multirate, bounded
        The two models.
    path, rate_test, comparison
        Jobs for `lambda_path`, `rate_variation_test` and `compare_models`.
    intervals, clade
        `rate_intervals` at the current λ while something needs them, and the chosen clade's rate.
    """

    source = param.ClassSelector(class_=Source)
    trait = param.String(doc="Which of the source's traits `data` holds.")
    data = param.ClassSelector(class_=Dataset)
    se = param.Selector(objects=["auto", None, "fit"], doc="For both models.")

    def __init__(self, source: Source, *, background: bool = False) -> None:
        trait = source.traits[0]
        super().__init__(source=source, trait=trait, data=source.load(trait))
        self.background = background
        self.focus = Focus()
        self.multirate = MultirateModel(self.data, background=background)
        self.bounded = BoundedModel(self.data, background=background)
        self._live: list[Live] = [self.multirate, self.bounded]
        self.path = self.job(lambda_path, self.rate_inputs, active=False, automatic=lambda _: True)
        self.rate_test = self.job(rate_variation_test, self.rate_inputs, active=False)
        self.comparison = self.job(compare_models, self.bound_inputs, active=False)
        wanted = {"grey": self.focus.param.grey, "selected": self.focus.param.selected}
        self.intervals = self.live(_intervals, {"fit": self.multirate.param.result, **wanted})
        results = {"intervals": self.intervals.param.result, "fit": self.multirate.param.result}
        self.clade = self.live(_clade, {**results, "node": self.focus.param.selected})

    @property
    def rate_inputs(self) -> dict[str, Any]:
        """The variable-rate model's settings, but for λ."""
        return {name: self.multirate.param[name] for name in ("data", "ties", "se")}

    @property
    def bound_inputs(self) -> dict[str, Any]:
        """The bounded model's settings, but for the grid."""
        return {name: self.bounded.param[name] for name in ("data", "lower", "upper", "se")}

    def keep(self, live: Kept) -> Kept:
        """Have this closed when the analysis is."""
        self._live.append(live)
        return live

    def live(self, function: Callable[..., Any], inputs: dict[str, Any], **params: Any) -> Live:
        """A quick result that ends with this analysis."""
        return self.keep(Live(function, inputs, background=self.background, **params))

    def job(self, function: Callable[..., Any], inputs: dict[str, Any], **params: Any) -> Job:
        """A slow result that ends with this analysis. Those on examples are computed only once."""
        defaults: dict[str, Any] = {
            "automatic": lambda _: self.data.tree.n_tips <= AUTOMATIC_TIPS,
            "shared": lambda given: self.source.is_example and given.get("data") is self.data,
            "background": self.background,
        }
        return self.keep(Job(function, inputs, **(defaults | params)))

    def begin(self) -> None:
        """From now on work in the background, and let the path and the tests run."""
        self.background = True
        for live in self._live:
            live.background = True
        for job in (self.path, self.rate_test, self.comparison):
            job.active = True

    def open(self, source: Source, trait: str, data: Dataset) -> None:
        """Turn to other data. Settings in the units of the old data go back to their defaults."""
        if data is self.data:
            return
        self.focus.param.update(selected=None, hovered=None)
        self.param.update(source=source, trait=trait, data=data)
        self.multirate.param.update(data=data, lam="auto")
        numbers = {
            side: extreme
            for side, extreme in (("lower", "min"), ("upper", "max"))
            if getattr(self.bounded, side) not in (None, "fit")
        }
        self.bounded.param.update(data=data, **numbers)

    def amend(self, scale: str | None = None, without: str | None = None) -> None:
        """Turn to the same data on another scale, or less one species."""
        source = self.source.amended(self.trait, self.data, scale, without)
        self.open(source, source.traits[0], source.load(source.traits[0]))

    def undo_amendments(self) -> None:
        if self.source.original:
            source, trait = self.source.original
            self.open(source, trait, source.load(trait))

    def close(self) -> None:
        """Cancel all work."""
        for live in self._live:
            live.close()

    @param.depends("se", watch=True)
    def _pass_on_errors(self) -> None:
        self.multirate.se = self.bounded.se = self.se


def _intervals(fit: Any, grey: bool, selected: int | None) -> RateIntervals | None:
    return intervals_of(fit) if fit and (grey or selected is not None) else None


def _clade(intervals: RateIntervals | None, fit: Any, node: int | None) -> CladeRate | None:
    if intervals is None or fit is None or intervals.data is not fit.data or not node:
        return None
    return intervals.clade(node)
