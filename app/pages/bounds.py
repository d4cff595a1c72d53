"""The page on whether the bounds are real, and how well the bounded model is pinned down."""

from functools import partial
from typing import Any

import panel as pn

from traitscope.app.figures.spec import Figure
from traitscope.app.figures.uncertainty import grid_curve, null_histogram, profile_curve
from traitscope.app.models.analysis import Analysis
from traitscope.app.pages.page import Page, panel, panels
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import scrolling, stack
from traitscope.app.views.table import Table
from traitscope.app.views.text import Text
from traitscope.app.views.verdicts import bounds_verdict, remedies
from traitscope.bounded.result import BoundedFit
from traitscope.inference.comparison import ModelComparison, compare_models
from traitscope.inference.profiles import (
    LABELS,
    BoundedProfiles,
    GridConvergence,
    grid_convergence,
    profile_bounded,
)

_SIZE = {"height": 185, "sizing_mode": "stretch_width"}


class BoundsPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._fit = self.current(analysis.bounded).param.result
        rows = self._comparison(), self._profiles(), self._details()
        self.layout = scrolling(bounds_verdict(analysis), remedies(analysis), *rows, gap=12)

    def _comparison(self) -> pn.Row:
        analysis = self.analysis
        table = Table(css_classes=["models"], sizing_mode="stretch_width", margin=0)
        inputs = analysis.bound_inputs | {"replicates": 0}
        fits = self.job(compare_models, inputs, automatic=lambda _: True)
        fits.watch_result(lambda comparison: table.param.update(rows=_model_rows(comparison)))
        tested = {"comparison": analysis.comparison.param.result}
        tests = [
            panel(
                f"Against {null.upper()}",
                f"The real data among data simulated under {name}.",
                self.plot(f"against {null}", partial(_test, null=null), tested, **_SIZE),
                width=260,
            )
            for null, name in (("bm", "plain Brownian motion"), ("ou", "a pull to an optimum"))
        ]
        warning = (
            "AIC prefers bounds in most data that have none, so the verdict rests on the tests."
        )
        assumed = JobView(fits, "The fits", lambda found: (found.assumption(), "caption"))
        models = panel("Four models", warning, table, assumed, width=440)
        return panels(models, *tests)

    def _profiles(self) -> pn.Column:
        job = self.job(_profile, {"fit": self._fit})
        cells = {}
        for name in LABELS:
            words = Text(tone="caption", css_classes=[f"{name}-interval"])
            draw, inputs = partial(_curve, name=name), {"profiles": job.param.result}
            plot = self.plot(f"{name} profile", draw, inputs, **_SIZE)
            cells[name] = stack(words, plot, gap=0, styles={"flex": "1 1 240px", "min-width": "0"})
            job.watch_result(partial(_show_interval, words, name))
        return stack(
            Text("How well the bounded model is pinned down", "heading"),
            Text(
                "Profile likelihoods, with 95% intervals shaded. They take the bounds to be real.",
                "caption",
            ),
            JobView(job, "Profile likelihoods"),
            panels(*cells.values()),
            gap=2,
        )

    def _details(self) -> pn.Row:
        analysis, fit = self.analysis, self._fit
        grids = self.live(_grids, {"fit": fit})
        crossing = Text(css_classes=["crossing"])
        inputs = {"fit": fit, "comparison": analysis.comparison.param.result}
        self.live(_crossing, inputs).watch_result(
            lambda words: crossing.param.update(value=words or "")
        )
        return panels(
            panel(
                "How often lineages met the bounds",
                "H/τ is the tree's height over the time that a lineage takes to cross from one "
                "bound to the other.",
                crossing,
                Text(
                    "Bounds taken from the data are only the extremes of this sample. For limits "
                    "that can never be reached, such as zero, transform the trait instead.",
                    "caption",
                    margin=(8, 0, 0, 0),
                ),
                width=440,
            ),
            panel(
                "Is the grid fine enough?",
                "It is if the curve is flat from the orange point on.",
                self.plot("grid", grid_curve, {"convergence": grids.param.result}, **_SIZE),
            ),
        )


def _profile(fit: BoundedFit | None, executor: Any, progress: Any) -> BoundedProfiles | None:
    return profile_bounded(fit, executor=executor, progress=progress) if fit else None


def _grids(fit: BoundedFit | None) -> GridConvergence | None:
    return grid_convergence(fit) if fit else None


def _test(comparison: ModelComparison, null: str) -> Figure | None:
    return null_histogram(comparison.tests[null]) if comparison.tests else None


def _curve(profiles: BoundedProfiles, name: str) -> Figure | None:
    return profile_curve(profiles, name) if name in profiles.profiles else None


def _show_interval(words: Text, name: str, profiles: BoundedProfiles | None) -> None:
    if profiles is None:
        words.value = ""
    elif profile := profiles.profiles.get(name):
        low, high = (f"{end:.4g}".replace("inf", "∞") for end in (profile.low, profile.high))
        words.value = f"{LABELS[name]}: {profile.estimate:.4g} ({low} to {high})"
    else:
        words.value = f"{LABELS[name]}: not estimated"


def _model_rows(comparison: ModelComparison | None) -> list[list[str]]:
    return [list(row) for row in comparison.facts()] if comparison else []


def _crossing(fit: BoundedFit | None, comparison: ModelComparison | None) -> str:
    if fit is None:
        return ""
    supported = comparison is not None and comparison.data is fit.data and comparison.supported
    if fit.saturated:
        return next(note for note in fit.notes if note.code == "saturated")
    value = "" if fit.h_over_tau is None else f" = {fit.h_over_tau:.3g}"
    return f"H/τ{value}: {fit.describe_h_over_tau(supported)}."
