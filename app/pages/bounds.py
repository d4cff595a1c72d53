"""The page on whether the bounds are real, and how well the bounded model is pinned down."""

from functools import partial
from typing import Any

from traitscope.app.figures.spec import Figure
from traitscope.app.figures.uncertainty import grid_curve, profile_curve
from traitscope.app.models.analysis import Analysis
from traitscope.app.pages.page import Page, block, blocks
from traitscope.app.views.controls.verdicts import bounds_verdict, remedies
from traitscope.app.views.plots.inference_scenes import inference_scenes
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import work_card
from traitscope.app.views.widgets.elements import (
    Element,
    Table,
    about,
    caption,
    heading,
    stack,
    text,
)
from traitscope.bounded.fit import fit_bounded
from traitscope.inference.comparison import TRUST, ModelComparison, compare_models
from traitscope.inference.profiles import LABELS, BoundedProfiles, grid_convergence, profile_bounded

_HEIGHT = 185


class BoundsPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        off = "Both bounds are off. Switch one on to test it, and to see how well it is known."
        self.lay_out(
            stack(bounds_verdict(analysis), remedies(analysis), visible=self._has_bounds),
            text(off, "card", visible=lambda: not self._has_bounds()),
            self._comparison(),
            self._profiles(),
            self._details(),
        )

    def _has_bounds(self) -> bool:
        model = self.analysis.bounded
        return model.lower is not None or model.upper is not None

    def _comparison(self) -> Element:
        inputs = self.analysis.questions | {"replicates": 0}
        some = self.slow(compare_models, inputs | {"models": ()}, automatic=lambda: True)
        every = self.slow(compare_models, inputs)
        few, many = (about(found, self._rows, []) for found in (some, every))
        models = block(
            "The models side by side",
            "A lower AIC is a better fit for the number of parameters, k.",
            Table(rows=lambda: many() or few(), css="models"),
            work_card(every, "The other models"),
            caption(TRUST),
            caption(about(some, lambda found: found.assumption())),
            css="wide",
        )
        scenes = inference_scenes(self.analysis)
        tests = [
            block(
                f"Against {name}",
                f"The real data among data simulated under {name}.",
                self.plot(scenes[f"against {null}"], _HEIGHT + 20),
                css="narrow",
                visible=self._has_bounds,
            )
            for null, name in (("bm", "plain Brownian motion"), ("ou", "a pull to an optimum"))
        ]
        return blocks(models, *tests)

    def _rows(self, comparison: ModelComparison) -> list:
        """Without bounds, the bounded rows would only repeat others."""
        head, *rows = comparison.facts()
        keyed = zip(comparison.scores, rows, strict=True)
        return [head, *(row for key, row in keyed if self._has_bounds() or "bounded" not in key)]

    def _profiles(self) -> Element:
        bounded = self.analysis.bounded
        work = self.slow(_profile, bounded.inputs(*bounded.settings))

        def cell(name: str) -> Element:
            scene = Scene(f"{name} profile", partial(_curve, name=name), work)
            return stack(
                text(about(work, partial(_interval, name)), f"{name}-interval"),
                self.plot(scene, _HEIGHT),
                css="block narrow",
                visible=lambda: bool(work.result and name in work.result.profiles),
            )

        return stack(
            heading("How well the bounded model is pinned down"),
            caption(
                "Profile likelihoods, with 95% intervals shaded. They take the bounds as real."
            ),
            work_card(work, "Profile likelihoods"),
            blocks(*map(cell, LABELS)),
            css="tight",
            visible=self._has_bounds,
        )

    def _details(self) -> Element:
        grids = Scene("grid", lambda fit: grid_curve(grid_convergence(fit)), self.analysis.bounded)
        return blocks(
            block(
                "How often lineages met the bounds",
                "H/τ is the tree's height over the time that a lineage takes to cross from one "
                "bound to the other.",
                text(self._crossing, "crossing follows"),
                caption(
                    "Bounds taken from the data are only the extremes of this sample. For limits "
                    "that can never be reached, such as zero, transform the trait instead."
                ),
                css="wide",
            ),
            block(
                "Is the grid fine enough?",
                "It is if the curve is flat from the orange point on.",
                self.plot(grids, _HEIGHT),
            ),
            visible=self._has_bounds,
        )

    def _crossing(self) -> str:
        fit, test = self.analysis.bounded.result, self.analysis.bounds_test.result
        if fit is None:
            return ""
        if fit.saturated:
            return str(next(note for note in fit.notes if note.code == "saturated"))
        value = "" if fit.h_over_tau is None else f" = {fit.h_over_tau:.3g}"
        return f"H/τ{value}: {fit.describe_h_over_tau(bool(test and test.supported))}."


def _profile(executor: Any, progress: Any, **settings: Any) -> BoundedProfiles | None:
    fit = fit_bounded(**settings)
    walled = fit.lower is not None or fit.upper is not None
    return profile_bounded(fit, executor=executor, progress=progress) if walled else None


def _curve(profiles: BoundedProfiles, name: str) -> Figure | None:
    return profile_curve(profiles, name) if name in profiles.profiles else None


def _interval(name: str, profiles: BoundedProfiles) -> str:
    if not (profile := profiles.profiles.get(name)):
        return ""
    low, high = (f"{end:.4g}".replace("inf", "∞") for end in (profile.low, profile.high))
    return f"{LABELS[name]}: {profile.estimate:.4g} ({low} to {high})"
