"""Which figures each kind of result has."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from traitscope.app.figures import many, smoothing, uncertainty
from traitscope.app.figures.density import density_through_time
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.spread import expected_spread
from traitscope.app.figures.traitgram import traitgram
from traitscope.app.figures.tree import rate_fan, rate_tree
from traitscope.bounded.result import BoundedFit
from traitscope.calibration.result import BootstrapTest
from traitscope.errors import InputError
from traitscope.gaussian.result import GaussianFit
from traitscope.inference.comparison import ModelComparison
from traitscope.inference.many_result import ManyFits
from traitscope.inference.profiles import LABELS, BoundedProfiles, GridConvergence
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.cross_validation import CrossValidation
from traitscope.multirate.intervals import RateIntervals
from traitscope.multirate.path import LambdaPath
from traitscope.multirate.result import MultirateFit


class _Entry(NamedTuple):
    caption: str
    draw: Callable[..., Figure]


def kinds(result: object) -> dict[str, str]:
    """The names of a result's figures, each with a caption. The first is its default."""
    return {kind: entry.caption for kind, entry in _entries(result).items()}


def draw(result: object, kind: str | None = None, **options: Any) -> Figure:
    """One of a result's figures. A `marked`, `lineage` or `clade` option may name its node."""
    entries = _entries(result)
    if not entries:
        raise InputError(f"A {type(result).__name__} has no figure.")
    if kind is not None and kind not in entries:
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(entries)}.')
    for name in {"marked", "lineage", "clade"} & options.keys():
        if options[name] is not None:
            options[name] = result.data.tree.find(options[name])  # type: ignore[attr-defined]
    return entries[kind or next(iter(entries))].draw(**options)


def _entry(caption: str, draw: Callable[..., Figure], *arguments: Any, **options: Any) -> _Entry:
    return _Entry(caption, partial(draw, *arguments, **options))


def _entries(result: object) -> dict[str, _Entry]:
    match result:
        case MultirateFit(data=data, node_log_rates=rates, node_values=values):
            return {
                "tree": _entry("The tree, painted by rate", rate_tree, data, rates),
                "fan": _entry("The painted tree as a fan", rate_fan, data, rates),
                "traitgram": _entry("Ancestors through time", traitgram, data, values, rates),
            }
        case BoundedFit():
            return {"density": _entry("Density over time", density_through_time, result)}
        case GaussianFit():
            return {"spread": _entry("The expected spread", expected_spread, result)}
        case LambdaPath():
            return {
                "evidence": _entry("Evidence for each λ", smoothing.evidence_curve, result),
                "rates": _entry("Tip rates against λ", smoothing.rates_by_lambda, result),
                "agreement": _entry("Agreement between λ values", smoothing.agreement_map, result),
            }
        case CrossValidation():
            return {"scores": _entry("Cross-validation of λ", smoothing.held_out_curve, result)}
        case RateIntervals(data=data, fit=fit, distinct=distinct):
            greyed = "The tree, grey where a rate cannot be told from the background"
            return {
                "intervals": _entry(
                    "Branch rates with 95% intervals", uncertainty.branch_intervals, result
                ),
                "tree": _entry(greyed, rate_tree, data, fit.node_log_rates, distinct=distinct),
            }
        case CladeRate():
            return {"ratio": _entry("A clade's rate against λ", smoothing.clade_by_lambda, result)}
        case BootstrapTest():
            return {
                "null": _entry("The data among simulations", uncertainty.null_histogram, result)
            }
        case ModelComparison(tests=tests, bounded=bounded):
            return {
                null: _entry(f"The bounds against {null.upper()}", uncertainty.null_histogram, test)
                for null, test in tests.items()
            } or _entries(bounded)
        case BoundedProfiles(profiles=profiles):
            return {
                name: _entry(
                    f"Profile of the {LABELS[name]}", uncertainty.profile_curve, result, name
                )
                for name in profiles
            }
        case GridConvergence():
            return {"grid": _entry("Log-likelihood by grid size", uncertainty.grid_curve, result)}
        case ManyFits():
            figures = {}
            for number, trait in enumerate(result.tip_rates["trait"].unique(), 1):
                figures["tip_rates" if number == 1 else f"tip_rates_{number}"] = _entry(
                    "Tip rates across trees", many.tip_rates_across_trees, result, trait=trait
                )
            if result.replicates:
                figures["verdicts"] = _entry("Verdicts across trees", many.p_values, result)
            return figures
    return {}
