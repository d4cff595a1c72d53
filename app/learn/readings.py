"""What the figures show right now, in a sentence or two."""

import math
from typing import Any

import numpy as np

import traitscope as ts
from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.landscape_figures import TRAIT, true_density
from traitscope.app.learn.path_figures import STEPS_IN_A_PATH, WIDEST_VIEW
from traitscope.app.learn.state import Evidence
from traitscope.bounded.density import transition_density
from traitscope.calibration.bootstrap import describe_p
from traitscope.data.dataset import Dataset
from traitscope.landscape.equilibrium import relaxation_variance
from traitscope.landscape.result import LandscapeFit
from traitscope.landscape.verdicts import LandscapeVerdicts
from traitscope.multirate.result import MultirateFit
from traitscope.wording import format_number

FOUND, PLAIN = "card finding", "card"
FLAT = 1.02
"""A density whose highest point is within this factor of its lowest is flat."""
_TRUTHS = {
    "bm": "plain Brownian motion",
    "bounded": "Brownian motion between bounds",
    "ou": "a pull to an optimum",
    "drifting": "Brownian motion with a varying rate",
}


def bounces(data: Dataset) -> str:
    """How many of today's species descend from a lineage that met a bound."""
    tree, paths = data.tree, data.truth.paths(STEPS_IN_A_PATH)
    met = np.zeros(tree.n_nodes, bool)
    for branch in np.unique(paths.branch[np.abs(paths.free_value) > BOUND]):
        met[branch : tree.clade_end[branch]] = True
    gone = (np.abs(data.truth.free_values[tree.tips]) > WIDEST_VIEW).sum()
    return (
        f"{met[tree.tips].sum()} of the {tree.n_tips} species have a bounce (orange dots) in their "
        "past." + (f" Without bounds, {gone} would end up off the chart." if gone else "")
    )


def unevenness(start: float, variance: float) -> float:
    """The density's highest point over its lowest."""
    density = transition_density(np.linspace(-BOUND, BOUND, 401), start, variance, -BOUND, BOUND)
    return float(density.max() / max(density.min(), 1e-300))


def flatness(data: Dataset) -> str:
    """How far the density is from uniform."""
    ratio = unevenness(data.truth.root, data.truth.sigma2)
    if ratio < FLAT:
        return "The curve is flat to within 2%: nothing is left of the start."
    times = "over 1,000" if ratio > 1000 else format_number(ratio, 2 + (ratio < 2))
    return f"The likeliest value is {times} times as likely as the least likely one."


def typical_error(fit: MultirateFit) -> float:
    """The factor by which a branch's estimated rate is off."""
    ratios = fit.branch_rates[1:] / fit.data.truth.branch_rates[1:]
    return math.exp(np.sqrt(np.mean(np.log(ratios) ** 2)))


def recovery(fit: MultirateFit) -> str:
    """How the estimated rates compare with the true ones."""
    true, estimated = fit.data.truth.branch_rates[1:], fit.branch_rates[1:]
    if fit.data.truth.model == "constant":
        return f"Every true rate is 1, yet the estimates differ by {_fold(estimated)}."
    correlation = np.corrcoef(np.log([true, estimated]))[0, 1]
    return (
        f"A typical estimate is off by ×{typical_error(fit):.2f}; the correlation is "
        f"{correlation:.2f}. True rates differ by {_fold(true)}, and estimates by "
        f"{_fold(estimated)}."
    )


def false_rates(fit: MultirateFit) -> tuple[str, str]:
    """Words and look for the rates fitted to constant-rate data."""
    rates = fit.branch_rates[1:]
    if rates.max() < 1.5 * rates.min():
        return "The rates hardly differ. Try a smaller λ.", PLAIN
    if rates.max() < 10 * rates.min():
        return f"The rates differ by only {_fold(rates)}. Try a smaller λ.", PLAIN
    return f"“Discovery”: rates differ by {_fold(rates)} between branches!", FOUND


def scores(data: Dataset) -> Any:
    """The models' AIC, with no test."""
    return ts.compare_models(data, models=(), replicates=0)


def false_bounds(comparison: Any) -> tuple[str, str]:
    """Words and look for AIC on unbounded data."""
    free, bounded = comparison.table.aic[["bm", "bounded"]]
    both = f"{bounded:.1f} against {free:.1f}".replace("-", "−")
    if bounded < free:
        return f"“Discovery”: bounds win by AIC, {both}!", FOUND
    return f"Bounds lose by AIC, {both}. Try another seed.", PLAIN


def matched(test: Any) -> int:
    """How many simulations were at least as striking as the data as given."""
    check = test.checks[0]
    return int(round(check.p_value * (len(check.null_statistics) + 1)) - 1)


def against_luck(test: Any, subject: str) -> tuple[str, str]:
    """Words and look for a test on data in which nothing is going on."""
    p = _p(test.checks[0].p_value, test)
    count = f"{matched(test)} of {len(test.null_statistics)} simulations did as well ({p})"
    if test.supported:
        return f"A false alarm, as for 1 seed in 20: only {count}.", FOUND
    if test.explanation:
        return f"No evidence {subject}: only {count}, but {test.explanation.reason}.", PLAIN
    return f"No evidence {subject}: {count}.", PLAIN


def clues(evidence: Evidence) -> list[tuple[str, bool, str]]:
    """Three questions about the mystery, the most specific first, each with its answer and why."""
    rates, comparison = evidence.rate_test, evidence.comparison
    tests = comparison.tests.items()
    against = (f"{_p(test.p_value, test)} against {null.upper()}" for null, test in tests)
    free, pulled = comparison.table.aic[["bm", "ou"]]
    ahead = "A pull beats BM" if pulled < free else "BM beats a pull"
    return [
        ("Bounds?", comparison.supported, ", ".join(against)),
        ("A varying rate?", rates.supported, f"{_p(rates.p_value, rates)} against one rate"),
        ("A pull?", bool(free - pulled > 2), f"{ahead} by {abs(free - pulled):.1f} in AIC"),
    ]


def clue(number: int, evidence: Evidence) -> tuple[str, str]:
    question, found, why = clues(evidence)[number]
    return f"{question} {'Likely.' if found else 'No evidence.'}\n{why}", FOUND if found else PLAIN


def mystery_prompt(data: Dataset, evidence: Evidence | None, guess: str, stage: str) -> str:
    """What to do next, or the truth."""
    if stage == "reveal":
        opening = "You were right: it" if guess == data.truth.model else "It"
        return f"{opening} was {_TRUTHS[data.truth.model]}. Go on to the next round."
    if stage == "look":
        return "Look first, then make a guess." if guess == "none" else "Now fit the models."
    if evidence and not any(found for _, found, _ in clues(evidence)):
        return "No evidence of any of the three: that points to plain Brownian motion. Now reveal."
    return "One process can mimic another: trust the first “likely”, then reveal."


def settled(data: Dataset) -> str:
    """How the tree's age compares with the time that lineages need to forget their start."""
    truth = data.truth
    ages = relaxation_variance(truth.shape, (-BOUND, BOUND)) / truth.sigma2 / data.tree.height
    share = (
        f"{format_number(ages, 2)} times"
        if ages >= 1
        else f"{ages:.0%} of"
        if ages > 0.01
        else "under 1% of"
    )
    return f"Lineages take {share} the tree's age to spread over this landscape."


def overlap(fit: LandscapeFit) -> float:
    """The share of its area that the fitted density has in common with the true one."""
    fitted = np.interp(TRAIT, fit.landscape.index, fit.landscape["density"])
    return min(float(np.trapezoid(np.minimum(fitted, true_density(fit.data)), TRAIT)), 1.0)


def recovered_shape(fit: LandscapeFit) -> tuple[str, str]:
    shape = fit.describe_shape(2).replace("-", "−")
    return f"The fit overlaps your curve by {overlap(fit):.0%}.\nIt finds {shape}.", PLAIN


def tested_shape(found: LandscapeVerdicts) -> tuple[str, str]:
    test = found.peaks
    why = (
        f"{_p(test.p_value, test)} against one peak" if test else "A second hardly improves the fit"
    )
    answer, look = ("Likely", FOUND) if found.two_peaks else ("No evidence", PLAIN)
    return f"Two peaks? {answer}.\n{why}", look


def _p(p_value: float, test: Any) -> str:
    return describe_p(p_value, test.replicates).replace(" ", "\N{NO-BREAK SPACE}")


def _fold(rates: np.ndarray) -> str:
    return f"×{format_number(float(rates.max() / rates.min()), 2)}"
