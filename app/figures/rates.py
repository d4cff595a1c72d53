"""The figures of the variable-rate model's results."""

from collections.abc import Callable
from typing import Any

from traitscope.app.figures import smoothing, uncertainty
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.density import density_through_time
from traitscope.app.figures.fan import rate_fan
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.tip_margin import STRIPS
from traitscope.app.figures.traitgram import traitgram, walls_of
from traitscope.app.figures.tree import rate_tree
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.cross_validation import CrossValidation
from traitscope.multirate.intervals import RateIntervals
from traitscope.multirate.path import LambdaPath
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.words import describe_fit


def painted(title: str, draw: Callable[..., Figure], fit: MultirateFit, **options: Any) -> Entry:
    """A fit's tree or fan, with the trait and any groups beside the tips."""
    options = {"strips": STRIPS, "model": describe_fit(fit)} | options
    return entry(title, draw, fit.data, fit.node_log_rates, **options)


@figures.register
def _fit(fit: MultirateFit) -> dict[str, Entry]:
    ancestors = fit.data, fit.node_values, fit.node_log_rates
    found = {
        "tree": painted("The tree, painted by rate", rate_tree, fit),
        "fan": painted("The painted tree as a fan", rate_fan, fit),
        "traitgram": entry(
            "Ancestors through time",
            traitgram,
            *ancestors,
            walls=walls_of(fit),
            model=describe_fit(fit),
        ),
    }
    if fit.bounded:
        found["density"] = entry(
            "Density over time, at the fitted rates", density_through_time, fit
        )
    return found


@figures.register
def _path(path: LambdaPath) -> dict[str, Entry]:
    return {
        "evidence": entry("Evidence for each λ", smoothing.evidence_curve, path),
        "rates": entry("Tip rates against λ", smoothing.rates_by_lambda, path),
        "agreement": entry("Agreement between λ values", smoothing.agreement_map, path),
    }


@figures.register
def _scores(scores: CrossValidation) -> dict[str, Entry]:
    return {"scores": entry("Cross-validation of λ", smoothing.held_out_curve, scores)}


@figures.register
def _intervals(intervals: RateIntervals) -> dict[str, Entry]:
    greyed = "The tree, grey where the data do not show that a rate differs from the background"
    return {
        "intervals": entry(
            "Branch rates with 95% intervals", uncertainty.branch_intervals, intervals
        ),
        "tree": painted(greyed, rate_tree, intervals.fit, distinct=intervals.distinct),
        "fan": painted("The same as a fan", rate_fan, intervals.fit, distinct=intervals.distinct),
    }


@figures.register
def _clade(clade: CladeRate) -> dict[str, Entry]:
    return {"ratio": entry("A clade's rate against λ", smoothing.clade_by_lambda, clade)}
