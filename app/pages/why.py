"""The page on why rates differ: groups, time and shifts. All of it follows the λ slider."""

from collections.abc import Callable
from functools import partial
from typing import Any

from traitscope.app.figures import groups, trends
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.tree import rate_tree
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live
from traitscope.app.models.upload import Upload
from traitscope.app.pages.page import Page, block, blocks
from traitscope.app.views.controls.groups import groups_control, naming_control
from traitscope.app.views.controls.species import clade_card
from traitscope.app.views.controls.verdicts import verdict_words
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.plots.scenes import paint
from traitscope.app.views.widgets.cards import work_card
from traitscope.app.views.widgets.elements import (
    Element,
    TableView,
    about,
    caption,
    stack,
    text,
    title,
)
from traitscope.data.dataset import Dataset
from traitscope.groups.optima import group_optima
from traitscope.groups.rates import group_rates
from traitscope.multirate.result import MultirateFit
from traitscope.shifts.fit import find_shifts
from traitscope.shifts.result import Shifts
from traitscope.trend.direction import trait_trend
from traitscope.trend.fit import rate_trend

_UNTESTED = {"replicates": 0}
_FADING = (
    "Move the λ slider, or click here, to see whether the effect survives a rougher background."
)


class WhyPage(Page):
    def __init__(self, analysis: Analysis, upload: Upload) -> None:
        super().__init__(analysis)
        self._inputs = analysis.multirate.inputs("lam", "ties", "se", "lower", "upper")
        shifts = self.slow(find_shifts, self._inputs)
        no_groups = (
            "These data have no groups yet. Name a clade, or under Your data give a table with a "
            "column of groups, or a SIMMAP tree."
        )
        self.lay_out(
            blocks(
                self._tree(shifts),
                stack(
                    title("Is it the group?"),
                    groups_control(analysis, upload),
                    text(no_groups, "card", visible=lambda: not self._has_groups()),
                    self._rates(),
                    css="block",
                ),
            ),
            self._time(),
            blocks(self._shifts(shifts), self._optima(), self._direction()),
        )

    def _has_groups(self) -> bool:
        return self.analysis.data.groups is not None

    def _tree(self, shifts: Live) -> Element:
        analysis, focus = self.analysis, self.analysis.focus
        inputs = {"shifts": shifts, "selected": focus.param.selected}
        scene = Scene(
            "groups tree",
            _tree,
            analysis.multirate,
            inputs,
            zoom=focus.param.groups_zoom,
            like=rate_tree,
        )
        click = {"click": lambda _, node: focus.param.update(selected=node)}
        plot = self.keyed(scene, 660, wheel="height", **click)
        return stack(plot, naming_control(analysis), clade_card(analysis), css="block wide")

    def _rates(self) -> Element:
        inputs = self._inputs | {"reference": self.analysis.param.reference}
        fit = self.live(_group_rates, inputs | _UNTESTED)
        test = self.slow(_group_rates, inputs | {"replicates": 199})
        return stack(
            work_card(test, "Test of the groups", verdict_words),
            self.keyed(Scene("group ratios", groups.group_ratios, fit), 220),
            _remarks(fit, test),
            self.setting_lambda(Scene("groups by lambda", groups.ratios_by_lambda, fit), 200),
            caption(f"A line for each group, in its colour. {_FADING}"),
            visible=self._has_groups,
        )

    def _time(self) -> Element:
        fit, test = (
            self.live(rate_trend, self._inputs | _UNTESTED),
            self.slow(rate_trend, self._inputs),
        )
        chosen = {"clade": self.analysis.focus.param.selected}
        return stack(
            title("Is it time?"),
            work_card(test, "Test of a trend in the rate", verdict_words),
            text(about(fit, lambda found: found.sizes()[0]), "follows"),
            blocks(
                block(
                    "The mean rate through time",
                    "Over the lineages alive at each time, with a 95% band."
                    " A chosen clade is added.",
                    self.keyed(Scene("rate through time", trends.rate_through_time, fit, chosen)),
                ),
                block(
                    "The trend against λ",
                    _FADING,
                    self.setting_lambda(Scene("trend by lambda", trends.trend_by_lambda, fit)),
                ),
            ),
            _remarks(fit, test),
        )

    def _shifts(self, shifts: Live) -> Element:
        return stack(
            title("Is it one clade?"),
            work_card(shifts, "Search for clades that stand out", verdict_words),
            TableView(rows=about(shifts, _numbered, []), css="shifts"),
            caption(about(shifts, lambda found: " ".join([*found.remarks(), *found.notes]))),
            css="block",
        )

    def _optima(self) -> Element:
        inputs = self.analysis.multirate.inputs("se")
        fit = self.live(_group_optima, inputs | _UNTESTED)
        test = self.slow(_group_optima, inputs | {"replicates": 199})
        return stack(
            title("Are the groups pulled to different values?"),
            work_card(test, "Test of the optima", verdict_words),
            self.keyed(Scene("group optima", groups.group_optima, fit), 230),
            caption("This is about the trait's value, not its rate, so λ does not change it."),
            css="block",
            visible=self._has_groups,
        )

    def _direction(self) -> Element:
        test = self.slow(_trait_trend, self.analysis.multirate.inputs("lam", "ties", "se"))
        return stack(
            title("Has the trait itself risen or fallen?"),
            work_card(test, "Test of a direction", verdict_words),
            self.keyed(Scene("direction", trends.direction_line, test), 230),
            css="block",
            visible=lambda: self.analysis.data.has_fossils,
        )


def _if_it_has(needed: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def run(data: Dataset, executor: Any, progress: Any, **settings: Any) -> Any:
        work = {"executor": executor, "progress": progress}
        return function(data, **settings, **work) if getattr(data, needed) else None

    return run


_group_rates, _group_optima = map(partial(_if_it_has, "groups"), (group_rates, group_optima))
_trait_trend = _if_it_has("has_fossils", trait_trend)


def _remarks(fit: Live, test: Live) -> Element:
    """The test's own, once it is there, since they then say whether the two tests disagree."""
    quick, whole = (
        about(work, lambda r: " ".join([*r.remarks(), *r.notes])) for work in (fit, test)
    )
    return caption(lambda: fit.error or whole() or quick(), "follows")


def _tree(fit: MultirateFit, shifts: Shifts | None, across: int = 560, **state: Any) -> Figure:
    flagged = [shift.node for shift in shifts.shifts] if shifts and shifts.data is fit.data else []
    options = paint(fit, across=across, flagged=flagged, strips=("groups",), **state)
    return rate_tree(fit.data, fit.node_log_rates, **options)


def _numbered(found: Shifts) -> list:
    head, *rows = found.facts() or [()]
    return (
        [head, *((f"{at}. {row[0]}", *row[1:]) for at, row in enumerate(rows, 1))] if rows else []
    )
