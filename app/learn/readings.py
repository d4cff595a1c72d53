"""What the figures show right now, in a sentence or two."""

import math
from typing import Any

import numpy as np

from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.path_figures import STEPS_IN_A_PATH, WIDEST_VIEW
from traitscope.app.learn.state import Evidence
from traitscope.bounded.density import transition_density
from traitscope.calibration.bootstrap import describe_p
from traitscope.data.dataset import Dataset
from traitscope.multirate.result import MultirateFit
from traitscope.wording import format_number

_TONES = {True: "finding", False: "verdict"}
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


def flatness(data: Dataset) -> str:
    """How far the density is from uniform."""
    x = np.linspace(-BOUND, BOUND, 401)
    density = transition_density(x, data.truth.root, data.truth.sigma2, -BOUND, BOUND)
    low, high = float(density.min()), float(density.max())
    if high < 1.02 * low:
        return "The curve is flat to within 2%: nothing is left of the start."
    times = "over 1,000" if high > 1000 * low else format_number(high / low, 2 + (high < 2 * low))
    return f"The likeliest value is {times} times as likely as the least likely one."


def recovery(fit: MultirateFit | None) -> str:
    """How the estimated rates compare with the true ones."""
    if fit is None:
        return ""
    true, estimated = fit.data.truth.branch_rates[1:], fit.branch_rates[1:]
    if fit.data.truth.model == "constant":
        return f"Every true rate is 1, yet the estimates differ by {_fold(estimated)}."
    error = math.exp(np.sqrt(np.mean(np.log(estimated / true) ** 2)))
    correlation = np.corrcoef(np.log([true, estimated]))[0, 1]
    return (
        f"A typical estimate is off by ×{error:.2f}; the correlation is {correlation:.2f}. "
        f"True rates differ by {_fold(true)}, and estimates by {_fold(estimated)}."
    )


def false_rates(fit: MultirateFit | None) -> tuple[str, str]:
    """Words and tone for the rates fitted to constant-rate data."""
    if fit is None:
        return "", "verdict"
    rates = fit.branch_rates[1:]
    if rates.max() < 1.5 * rates.min():
        return "The rates hardly differ. Try a smaller λ.", "verdict"
    if rates.max() < 10 * rates.min():
        return f"The rates differ by only {_fold(rates)}. Try a smaller λ.", "verdict"
    return f"“Discovery”: rates differ by {_fold(rates)} between branches!", "finding"


def false_bounds(comparison: Any) -> tuple[str, str]:
    """Words and tone for AIC on unbounded data."""
    if comparison is None:
        return "", "verdict"
    free, bounded = comparison.table.aic[["bm", "bounded"]]
    scores = f"{bounded:.1f} against {free:.1f}".replace("-", "−")
    if bounded < free:
        return f"“Discovery”: bounds win by AIC, {scores}!", "finding"
    return f"Bounds lose by AIC, {scores}. Try another seed.", "verdict"


def against_luck(test: Any, subject: str) -> tuple[str, str]:
    """Words and tone for a test on data in which nothing is going on."""
    matched = round(test.p_value * (test.replicates + 1)) - 1
    count = f"{matched} of {test.replicates} simulations did as well ({_p(test)})"
    if test.supported:
        return f"A false alarm, as for 1 seed in 20: only {count}.", "finding"
    return f"No evidence {subject}: {count}.", "verdict"


def clue(number: int, evidence: Evidence) -> tuple[str, str]:
    """Words and tone for one of three questions about the mystery, the most specific first."""
    rates, comparison = evidence.rate_test, evidence.comparison
    against = (f"{_p(test)} against {null.upper()}" for null, test in comparison.tests.items())
    free, pulled = comparison.table.aic[["bm", "ou"]]
    ahead = "A pull beats BM" if pulled < free else "BM beats a pull"
    findings = [
        ("Bounds?", comparison.supported, ", ".join(against)),
        ("A varying rate?", rates.supported, f"{_p(rates)} against one rate"),
        ("A pull?", free - pulled > 2, f"{ahead} by {abs(free - pulled):.1f} in AIC"),
    ]
    question, found, why = findings[number]
    return f"{question} {'Likely.' if found else 'No evidence.'}\n{why}", _TONES[bool(found)]


def mystery_prompt(data: Dataset, guess: str, stage: str) -> str:
    """What to do next, or the truth."""
    if stage == "reveal":
        opening = "You were right: it" if guess == data.truth.model else "It"
        return f"{opening} was {_TRUTHS[data.truth.model]}. Try another seed."
    if stage == "fit":
        return "One process can mimic another: trust the first “likely” from the left, then reveal."
    return "Look first, then make a guess." if guess == "none" else "Now fit the models."


def _p(test: Any) -> str:
    return describe_p(test.p_value, test.replicates).replace(" ", "\N{NO-BREAK SPACE}")


def _fold(rates: np.ndarray) -> str:
    return f"×{format_number(float(rates.max() / rates.min()), 2)}"
