"""One visitor's analysis: the data, the models, and the inference that follows them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import param

from traitscope.app.models.fits import SIDES, BoundedModel, MultirateModel, parameter_for
from traitscope.app.models.focus import Focus
from traitscope.app.models.live import Live, Slow
from traitscope.app.models.sources import Source
from traitscope.bounded.settings import given_bounds
from traitscope.data.dataset import Dataset
from traitscope.data.groups import CLADES
from traitscope.declarations import SE
from traitscope.errors import InputError
from traitscope.inference.questions import Questions, bounds_verdict, rates_verdict
from traitscope.inference.verdicts import Verdicts
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.intervals import RateIntervals, intervals_of
from traitscope.multirate.path import lambda_path
from traitscope.multirate.result import MultirateFit

Kept = TypeVar("Kept", bound=Live)

AUTOMATIC_TIPS = 500
"""On larger trees, work that takes many fits waits to be asked for."""
_WALLS = (*SIDES, "grid")
_FREE = {"lower": None, "upper": None, "grid": "auto"}


class Analysis(param.Parameterized):
    """Everything that the pages show. Its slow parts wait for `begin`.

    Attributes
    ----------
    multirate, bounded
        The two models. With `inside`, the first has the bounds and grid of the second.
    path, rate_test, bounds_test
        `lambda_path`, and the two verdicts of `analyse`.
    intervals, clade
        `rate_intervals` at the current λ while something needs them, and the chosen clade's rate.
    """

    source = param.ClassSelector(class_=Source)
    trait = param.String(doc="Which of the source's traits `data` holds.")
    loaded = param.ClassSelector(class_=Dataset, doc="The data as their source gave them.")
    data = param.ClassSelector(class_=Dataset, doc="The same with the visitor's names for clades.")
    names = param.Dict({}, doc="The span of each clade that was named, in any data so far.")
    by_clades = param.Boolean(doc="Whether the named clades are the groups.")
    reference = param.String(None, allow_None=True, doc="The group to compare the others with.")
    se = parameter_for(SE)
    inside = param.Boolean(doc="Whether the variable rates stay inside the bounds.")
    compared = param.Parameter(doc="The three values of λ that stand side by side, if typed.")

    def __init__(self, source: Source, se: str | None = "auto", background: bool = False) -> None:
        """In the `background`, not even the two fits start before `begin`."""
        trait = source.traits[0]
        data = source.load(trait)
        super().__init__(source=source, trait=trait, se=se, inside=bool(source.bounds))
        self.loaded = self.data = data
        self.background, self.focus = background, Focus()
        self._last_trait: WeakKeyDictionary[Source, str] = WeakKeyDictionary()
        shared = {"se": se, "background": background, "active": not background}
        self.bounded = BoundedModel(data, **source.bounds, **shared)
        self.multirate = rates = MultirateModel(data, **self._walls(), **shared)
        self.lives: list[Live] = [rates, self.bounded]
        self.bounded.param.watch(self._bounds_changed, list(_WALLS))
        rates.param.watch(self._walls_changed, list(_WALLS))
        self._turning = self._begun = False

        problem = rates.inputs("ties", "se", *_WALLS)
        self.path = self.slow(
            lambda_path, problem, lambda: self.is_small or not self.inside, active=False
        )
        self.questions = self.bounded.inputs(*SIDES, "se") | {"ties": rates.param.ties}
        self.rate_test = self.slow(rates_verdict, self.questions, active=False)
        self.bounds_test = self.slow(bounds_verdict, self.questions, active=False)
        wanted = {"grey": self.focus.param.grey, "selected": self.focus.param.selected}
        needed = self.live(_if_wanted, {"fit": rates.param.result, **wanted}, instant=True)
        self.intervals = self.live(_intervals, {"fit": needed.param.result})
        results = {"intervals": self.intervals.param.result, "data": self.param.data}
        self.clade = self.live(_clade, {**results, "node": self.focus.param.selected})

    @property
    def is_small(self) -> bool:
        return self.data.tree.n_tips <= AUTOMATIC_TIPS

    @property
    def has_known_bound(self) -> bool:
        return given_bounds(self.bounded.lower, self.bounded.upper) != (None, None)

    @property
    def verdicts(self) -> Verdicts | None:
        """What `analyse` gives, once both tests have run."""
        rates, bounds = self.rate_test.result, self.bounds_test.result
        if rates is None or bounds is None:
            return None
        asked = {name: value for name, value in self.rate_test.arguments.items() if name != "data"}
        return Verdicts.of(Questions(**asked), rates, bounds)

    @property
    def chosen(self) -> dict[str, Any]:
        """Every setting by name, with the bounds of the bounded model."""
        models = self.multirate, self.bounded
        own = {name: getattr(model, name) for model in models for name in model.settings}
        return own | {"reference": self.reference}

    def keep(self, live: Kept) -> Kept:
        """Have this closed when the analysis is."""
        self.lives.append(live)
        return live

    def live(self, function: Callable[..., Any], inputs: dict[str, Any], **params: Any) -> Live:
        """A result that ends with this analysis."""
        return self.keep(Live(function, inputs, background=self.background, **params))

    def slow(
        self,
        function: Callable[..., Any],
        inputs: dict[str, Any],
        automatic: Callable[[], bool] | None = None,
        **params: Any,
    ) -> Live:
        """A slow one. It starts by itself on small trees, and runs only once on an example."""
        slow = Slow(
            automatic or (lambda: self.is_small),
            lambda given: self.source.is_example and given.get("data") is self.loaded,
        )
        background = self.background or self._begun
        return self.keep(Live(function, inputs, background=background, slow=slow, **params))

    def begin(self) -> None:
        """There is a page to show them on: let the fits, the path and the tests run."""
        self._begun = True
        for live in self.lives:
            live.background = live.background or bool(live.slow)
        self.multirate.param.watch(self._wake_the_rest, "state")
        self.multirate.active = True
        self._wake_the_rest()

    def _wake_the_rest(self, *_: Any) -> None:
        """The rates come first, since kernels are loaded, or compiled, one at a time."""
        if self.multirate.state == "done":
            for live in (self.bounded, self.path, self.rate_test, self.bounds_test):
                live.active = True

    def usual_trait(self, source: Source) -> str:
        """The trait of a source that was on show last."""
        return self._last_trait.get(source, source.traits[0])

    def open(self, source: Source, trait: str, data: Dataset) -> None:
        """Turn to other data. Settings in the units of the old data go back to their defaults."""
        if data is self.loaded:
            return
        loaded, data = data, self._with_names(data)
        self._last_trait[source] = trait
        self.focus.let_go()
        kept = {side: getattr(self.bounded, side) for side in SIDES}
        bounds = {side: b if b in (None, "fit") else SIDES[side] for side, b in kept.items()}
        self._turning = True
        try:
            changes: dict[str, Any] = {
                "inside": bool(source.bounds),
                "compared": None,
                "reference": None,
            }
            changes["loaded"] = loaded
            self.param.update(source=source, trait=trait, data=data, **changes)
            self.bounded.param.update(data=data, **(bounds | dict(source.bounds)))
            self.multirate.param.update(data=data, lam="auto", **self._walls())
        finally:
            self._turning = False

    def name_clade(self, node: int, name: str) -> None:
        """Give a clade of the data on show a name, or with no name, take its name away."""
        tree = self.data.tree
        old, new = dict(tree.clade_names).get(node), " ".join(name.split())
        if new:
            tree.named({new: node})  # It refuses a name that cannot be used.
        kept = {name: span for name, span in self.names.items() if name != old}
        self.names = kept | ({new: tree.spans[node]} if new else {})

    def _with_names(self, data: Dataset) -> Dataset:
        """A name is kept for later if its clade is not in these data."""
        for name, span in self.names.items():
            with suppress(InputError):
                data = data.name_clades({name: span})
        with suppress(InputError):
            return data.group_by(CLADES) if self.by_clades else data
        return data

    @param.depends("names", "by_clades", watch=True)
    def _rename(self) -> None:
        data = self._with_names(self.loaded)
        known = data.groups and self.reference in data.groups.names
        self.param.update(data=data, reference=self.reference if known else None)
        self.bounded.data = self.multirate.data = data

    def amend(self, scale: str | None = None, without: str | None = None) -> None:
        """Turn to the same data on another scale, or less one species."""
        source = self.source.amended(self.trait, self.loaded, scale, without)
        known = {side: getattr(self.bounded, side) for side in SIDES}
        self.open(source, source.traits[0], source.load(source.traits[0]))
        if not scale:  # The bounds are still in the trait's units.
            self.bounded.param.update(known)

    def undo_amendments(self) -> None:
        if self.source.original:
            source, trait = self.source.original
            self.open(source, trait, source.load(trait))

    def close(self) -> None:
        """Cancel all work."""
        for live in self.lives:
            live.close()

    def _walls(self) -> dict[str, Any]:
        return {name: getattr(self.bounded, name) for name in _WALLS} if self.inside else _FREE

    @param.depends("inside", watch=True)
    def _pass_on_walls(self) -> None:
        if not self._turning:
            self.multirate.param.update(self._walls())

    @param.depends("se", watch=True)
    def _pass_on_errors(self) -> None:
        self.multirate.se = self.bounded.se = self.se

    def _bounds_changed(self, *events: Any) -> None:
        """A known bound keeps the rates inside it, until it is taken from the data again."""
        for event in (e for e in events if e.name in SIDES and not self._turning):
            if isinstance(event.new, int | float):
                self.inside = self.inside or self.has_known_bound
            elif isinstance(event.old, int | float) and event.new and not self.has_known_bound:
                self.inside = False
        self._pass_on_walls()

    def _walls_changed(self, *_: Any) -> None:
        """Bounds that code gives the variable-rate model move the controls too."""
        walls = {name: getattr(self.multirate, name) for name in _WALLS}
        if self._turning or walls == self._walls():
            return
        self._turning = True
        self.inside = any(walls[side] is not None for side in SIDES)
        self.bounded.param.update(walls if self.inside else {})
        self._turning = False


def _if_wanted(fit: MultirateFit | None, grey: bool, selected: int | None) -> MultirateFit | None:
    return fit if grey or selected is not None else None


def _intervals(fit: MultirateFit | None) -> RateIntervals | None:
    return intervals_of(fit) if fit else None


def _clade(intervals: RateIntervals | None, data: Dataset, node: int | None) -> CladeRate | None:
    return intervals.clade(node) if node and intervals and intervals.data is data else None
