"""The page on which λ the data support, and how much the rates depend on it."""

from dataclasses import replace
from functools import partial
from typing import Any

from traitscope.app.figures import smoothing
from traitscope.app.figures.scales import rate_colours
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.tree import rate_tree
from traitscope.app.models.analysis import Analysis
from traitscope.app.pages.page import Page, block, blocks
from traitscope.app.views.controls.smoothing import lambda_entry
from traitscope.app.views.controls.species import clade_card
from traitscope.app.views.controls.verdicts import rate_verdict, remedies
from traitscope.app.views.plots.inference_scenes import against_lambda, inference_scenes
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import Words, work_card
from traitscope.app.views.widgets.elements import Element, caption, heading, stack
from traitscope.data.dataset import Dataset
from traitscope.multirate.cross_validation import cross_validate
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.path import LambdaPath
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.words import describe_lambda
from traitscope.wording import format_number

_SIDE_BY_SIDE = (0.03, 0.3, 3.0)  # λ/H, to begin with


class SensitivityPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._scenes = inference_scenes(analysis)
        path = work_card(analysis.path, "The evidence for each λ", _best)
        self.lay_out(
            stack(rate_verdict(analysis), remedies(analysis), path),
            self._choosing(),
            self._side_by_side(),
            clade_card(analysis),
            self._rates(),
            self._certainty(),
        )

    def _choosing(self) -> Element:
        analysis = self.analysis
        scores = self.slow(cross_validate, analysis.multirate.inputs("ties", "se"))
        curve = against_lambda(analysis, "scores", smoothing.held_out_curve, scores)
        about = (
            "How well each λ predicts tips that were left out of the fit. A λ whose bar reaches "
            "zero is about as good as the best."
        )
        return blocks(
            block(
                "Evidence for each λ",
                "Higher is better. Orange marks the best λ and the plausible range; the upright "
                "line is the current λ. Click to set it.",
                self.setting_lambda(self._scenes["evidence"]),
            ),
            block(
                "A second opinion: cross-validation",
                lambda: about + " This ignores the bounds." * analysis.inside,
                self.setting_lambda(curve),
                work_card(scores, "Cross-validation"),
            ),
        )

    def _side_by_side(self) -> Element:
        return stack(
            heading("Three values of λ, on one colour scale"),
            caption("Type any λ above each tree. Click a branch to follow its clade below."),
            blocks(*map(self._tree, range(len(_SIDE_BY_SIDE)))),
            css="tight",
        )

    def _tree(self, place: int) -> Element:
        analysis, focus = self.analysis, self.analysis.focus

        def lams() -> tuple:
            return _compared(analysis.data, analysis.compared)

        def assign(lam: Any) -> None:
            analysis.compared = (*lams()[:place], lam, *lams()[place + 1 :])

        settings = analysis.multirate.inputs(*(analysis.multirate.settings.keys() - {"lam"}))
        fit = self.live(partial(_fit_at, place), settings | {"compared": analysis.param.compared})
        draw = partial(_small_tree, bar=place == len(_SIDE_BY_SIDE) - 1)
        scene = Scene(f"tree {place + 1}", draw, fit, {"marked": focus.param.selected})
        return stack(
            lambda_entry(f"λ of tree {place + 1}", lambda: lams()[place], assign),
            self.plot(scene, 340, click=lambda _, node: focus.param.update(selected=node)),
            css="block narrow",
        )

    def _rates(self) -> Element:
        return blocks(
            block(
                "Rates against λ",
                "A blue line for each tip, and an orange one for the chosen clade. Small λ lets "
                "rates fan out to fit noise.",
                self.setting_lambda(self._scenes["rates"]),
            ),
            block(
                "The chosen clade against the rest",
                "Its rate relative to the rest of the tree, with a 95% interval. A clade picked "
                "for its colour can look distinct by chance.",
                self.setting_lambda(self._scenes["clade"]),
            ),
        )

    def _certainty(self) -> Element:
        return blocks(
            block(
                "Branch rates, 95% intervals",
                "At the current λ, or averaged over λ if the data chose it. Orange ones differ "
                "from the dashed background.",
                self.plot(self._scenes["intervals"]),
                css="wide",
            ),
            block(
                "Do the rates agree across λ?",
                "Strong blue: two values of λ rank the branches alike.",
                self.plot(self._scenes["agreement"]),
            ),
            block(
                "Could one rate have done this?",
                "The test behind the verdict: data simulated on this tree with one rate.",
                self.plot(self._scenes["rate test"]),
            ),
        )


def _compared(data: Dataset, typed: tuple | None) -> tuple:
    return typed or tuple(float(f"{scaled * data.tree.height:.1g}") for scaled in _SIDE_BY_SIDE)


def _fit_at(place: int, data: Dataset, compared: tuple | None, **settings: Any) -> MultirateFit:
    return fit_multirate(data, _compared(data, compared)[place], **settings)


def _best(path: LambdaPath) -> Words:
    low, high = map(format_number, path.plausible)
    meaning = describe_lambda(path.best, path.data.tree.height)
    best = f"The best λ is {format_number(path.best)} ({meaning})."
    return f"{best} Values from {low} to {high} are plausible.", "card"


def _small_tree(fit: MultirateFit, marked: int | None, bar: bool) -> Figure:
    colours = rate_colours(fit.data, fit.node_log_rates)
    figure = rate_tree(fit.data, fit.node_log_rates, colours=colours, marked=marked, names=False)
    return replace(figure, colour_bar=bar)
