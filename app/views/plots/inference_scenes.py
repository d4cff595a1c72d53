"""Scenes of what an analysis infers: the path over λ, intervals and tests."""

from collections.abc import Callable
from functools import partial
from typing import Any

from traitscope.app.figures import smoothing
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.uncertainty import branch_intervals, null_histogram
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live
from traitscope.app.views.plots.scene import Scene
from traitscope.inference.questions import BoundsVerdict
from traitscope.multirate.intervals import intervals_of
from traitscope.multirate.result import MultirateFit

_AFTER_THE_TEST = "This appears once the test has run."


def against_lambda(
    analysis: Analysis, name: str, draw: Callable[..., Figure], source: Live, **options: Any
) -> Scene:
    """A scene with λ across it, and a line at the current λ."""

    def with_line(result: Any, fit: MultirateFit | None, **inputs: Any) -> Figure | None:
        return draw(result, lam=fit.lam, **inputs) if fit and fit.data is result.data else None

    inputs = {"fit": analysis.multirate, **options.pop("inputs", {})}
    return Scene(name, with_line, source, inputs, **options)


def inference_scenes(analysis: Analysis) -> dict[str, Scene]:
    """By name."""
    path, chosen = analysis.path, {"clade": analysis.focus.param.selected}
    no_clade = "Choose a species or a clade to see it here."
    scenes = [
        against_lambda(analysis, "evidence", smoothing.evidence_curve, path),
        against_lambda(analysis, "rates", smoothing.rates_by_lambda, path, inputs=chosen),
        against_lambda(
            analysis, "clade", smoothing.clade_by_lambda, analysis.clade, missing=no_clade
        ),
        Scene("agreement", smoothing.agreement_map, path),
        Scene("intervals", lambda fit: branch_intervals(intervals_of(fit)), analysis.multirate),
        Scene("rate test", null_histogram, analysis.rate_test, missing=_AFTER_THE_TEST),
        *(
            Scene(
                f"against {null}",
                partial(_bounds_test, null=null),
                analysis.bounds_test,
                missing=partial(_why_untested, analysis.bounds_test),
            )
            for null in ("bm", "ou")
        ),
    ]
    return {scene.name: scene for scene in scenes}


def _bounds_test(verdict: BoundsVerdict, null: str) -> Figure | None:
    return null_histogram(verdict.tests[null]) if null in verdict.tests else None


def _why_untested(test: Live) -> str:
    if test.result is None:
        return _AFTER_THE_TEST
    if not test.result.tests:
        return "Both bounds are off."
    return "Not needed: the bounds did not pass the test against Brownian motion."
