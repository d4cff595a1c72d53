"""The page on which λ the data support, and how much the rates depend on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.figures import smoothing
from traitscope.app.figures.scales import rate_colours
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.tree import rate_tree
from traitscope.app.figures.uncertainty import branch_intervals, null_histogram
from traitscope.app.models.analysis import Analysis, intervals_of
from traitscope.app.models.fits import MultirateModel
from traitscope.app.models.live import Live
from traitscope.app.pages.page import Page, panel, panels
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import CONTROL, line, scrolling, stack
from traitscope.app.views.plot import LivePlot
from traitscope.app.views.species import clade_text
from traitscope.app.views.text import Text
from traitscope.app.views.verdicts import rate_verdict, remedies
from traitscope.multirate.cross_validation import cross_validate
from traitscope.multirate.path import LambdaPath
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.words import describe_lambda
from traitscope.typed import read_typed
from traitscope.wording import format_number

_SIZE = {"height": 235, "sizing_mode": "stretch_width"}
_SIDE_BY_SIDE = (0.03, 0.3, 3.0)  # λ/H, to begin with


class SensitivityPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self.layout = scrolling(
            stack(
                rate_verdict(analysis),
                remedies(analysis),
                JobView(analysis.path, "The λ path", _best),
                gap=4,
            ),
            self._choosing(),
            self._side_by_side(),
            clade_text(analysis),
            self._rates(),
            self._certainty(),
            gap=14,
        )

    def _against_lambda(
        self, name: str, draw: Callable[..., Figure], source: Live, **inputs: Any
    ) -> LivePlot:
        """A plot with λ across it. A line marks the current λ, and a click sets it."""
        model = self.analysis.multirate

        def with_line(result: Any, fit: MultirateFit | None, **options: Any) -> Figure | None:
            current = fit is not None and fit.data is result.data
            return draw(result, lam=fit.lam, **options) if fit and current else None

        def choose(event: Any) -> None:
            model.lam = smoothing.lambda_at_position(model.data, event.new[0])

        inputs = {"result": source.param.result, "fit": model.param.result, **inputs}
        plot = self.plot(name, with_line, inputs, **_SIZE)
        plot.param.watch(choose, "clicked")
        return plot

    def _choosing(self) -> pn.Row:
        analysis = self.analysis
        scores = self.job(cross_validate, analysis.rate_inputs)
        return panels(
            panel(
                "Evidence for each λ",
                "Higher is better. Orange marks the best λ and the plausible range; the upright "
                "line is the current λ. Click to set it.",
                self._against_lambda("evidence", smoothing.evidence_curve, analysis.path),
            ),
            panel(
                "A second opinion: cross-validation",
                "How well each λ predicts tips that were left out of the fit. A λ whose bar "
                "reaches zero is about as good as the best.",
                JobView(scores, "Cross-validation"),
                self._against_lambda("scores", smoothing.held_out_curve, scores),
            ),
        )

    def _side_by_side(self) -> pn.Column:
        trees = [self._tree(place, scaled) for place, scaled in enumerate(_SIDE_BY_SIDE)]
        words = "Type any λ above each tree. Click a branch to follow its clade in the plots below."
        heading = Text("Three values of λ, on one colour scale", "heading")
        return stack(heading, Text(words, "caption", margin=(0, 0, 10, 0)), line(*trees), gap=2)

    def _tree(self, place: int, scaled: float) -> pn.Column:
        main, focus = self.analysis.multirate, self.analysis.focus
        model = MultirateModel(main.data, background=self.analysis.background, active=False)
        self.analysis.keep(self._resting(model))
        entry = pmui.TextInput(label="λ", max_length=24, **CONTROL)

        def follow(*_: Any) -> None:
            settings = {"data": main.data, "ties": main.ties, "se": main.se}
            if main.data is not model.data or not entry.value:
                settings["lam"] = float(f"{scaled * main.data.tree.height:.1g}")
            model.param.update(settings)
            entry.value = f"{settings['lam']:g}" if "lam" in settings else entry.value

        entry.param.watch(lambda event: model.param.update(lam=read_typed(event.new)), "value")
        main.param.watch(follow, ["data", "ties", "se"])
        follow()
        model.active = True
        last = place == len(_SIDE_BY_SIDE) - 1
        inputs = {"fit": model.param.result, "marked": focus.param.selected}
        size = {"height": 340, "sizing_mode": "stretch_width"}
        plot = self.plot(f"tree {place + 1}", partial(_small_tree, bar=last), inputs, **size)
        plot.param.watch(lambda event: focus.param.update(selected=event.new[2]), "clicked")
        styles = {"flex": f"1 1 {70 * last}px", "min-width": "0"}
        return stack(entry, Text(model.param.error, "error"), plot, gap=2, styles=styles)

    def _rates(self) -> pn.Row:
        analysis = self.analysis
        chosen = analysis.focus.param.selected
        prompt = Text(tone="verdict")
        words = "Click a branch in a tree above, or find a species, to see it here."
        analysis.clade.watch_result(lambda clade: prompt.param.update(value="" if clade else words))
        return panels(
            panel(
                "Rates against λ",
                "A blue line for each tip, and an orange one for the chosen clade. Small λ lets "
                "rates fan out to fit noise.",
                self._against_lambda(
                    "rates", smoothing.rates_by_lambda, analysis.path, clade=chosen
                ),
            ),
            panel(
                "The chosen clade against the rest",
                "Its rate relative to the rest of the tree, with a 95% interval. A clade picked "
                "for its colour can look distinct by chance.",
                prompt,
                self._against_lambda("clade", smoothing.clade_by_lambda, analysis.clade),
            ),
        )

    def _certainty(self) -> pn.Row:
        analysis = self.analysis
        intervals = self.live(intervals_of, {"fit": analysis.multirate.param.result})

        def of(name: str, draw: Callable[..., Figure], source: Live) -> LivePlot:
            return self.plot(name, draw, {"result": source.param.result}, **_SIZE)

        return panels(
            panel(
                "Branch rates, 95% intervals",
                "At the current λ, or averaged over λ if the data chose it. Orange ones differ "
                "from the dashed background.",
                of("intervals", branch_intervals, intervals),
                width=380,
            ),
            panel(
                "Do the rates agree across λ?",
                "Strong blue: two values of λ rank the branches alike.",
                of("agreement", smoothing.agreement_map, analysis.path),
            ),
            panel(
                "Could one rate have done this?",
                "The test behind the verdict: data simulated on this tree with one rate.",
                of("rate test", null_histogram, analysis.rate_test),
            ),
        )


def _best(path: LambdaPath) -> tuple[str, str]:
    low, high = map(format_number, path.plausible)
    meaning = describe_lambda(path.best, path.data.tree.height)
    best = f"The best λ is {format_number(path.best)} ({meaning})."
    return f"{best} Values from {low} to {high} are plausible.", "verdict"


def _small_tree(fit: MultirateFit, marked: int | None, bar: bool) -> Figure:
    colours = rate_colours(fit.data)
    figure = rate_tree(fit.data, fit.node_log_rates, colours=colours, marked=marked, names=False)
    return replace(figure, colour_bar=bar)
