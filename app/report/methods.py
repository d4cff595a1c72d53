"""A methods paragraph with the settings that were really used."""

import math
import platform
from importlib.metadata import version
from typing import Any

from traitscope.app.report.steps import Settings
from traitscope.bounded.result import BoundedFit
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import NOISE_GAIN, TipErrors
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.path import PLAUSIBLE_DROP
from traitscope.multirate.result import MultirateFit
from traitscope.wording import count, format_number

_RULES = {
    "none": "no {side} bound",
    "known": "the {side} bound fixed at {value:.6g}",
    "extreme": "the {side} bound at the observed extreme ({value:.6g})",
    "fit": "the {side} bound fitted ({value:.6g})",
}
_REFERENCES = (
    "Boucher, F. C. & Démery, V. (2016). Inferring bounded evolution in phenotypic characters "
    "from phylogenetic comparative data. Systematic Biology 65:651.",
    "Revell, L. J. (2021). A variable-rate quantitative trait evolution model using "
    "penalized-likelihood. PeerJ 9:e11997.",
)


def methods(results: dict[str, Any], settings: Settings) -> str:
    rates, bounded = results["rates"], results["bounded"]
    sentences = [
        *_data(rates),
        *_rates(rates, results["path"].plausible, results["cross_validation"].folds),
        *_clades(results),
        *_bounds(bounded),
        *_tests(results, settings),
    ]
    return " ".join(sentences)


def references(data: Dataset) -> list[str]:
    return [*_REFERENCES, *([f"Data: {data.credit}."] if data.credit else [])]


def _data(fit: MultirateFit) -> list[str]:
    data = fit.data
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "Numba"))
    height = f"{data.tree.height:.4g} {data.time_unit}".strip()
    changes = "; ".join(note.method for note in (*data.notes, *fit.notes) if note.method)
    return [
        f"We analysed {data.trait} at {data.tree.n_tips:,} tips of a rooted tree of height "
        f"{height}, with traitscope {version('traitscope')} (Python {platform.python_version()}, "
        f"{libraries}).",
        *[f"In preparing the data we {changes}."] * bool(changes),
        _errors(fit.errors),
    ]


def _errors(errors: TipErrors) -> str:
    gain = f"raised the log-likelihood of Brownian motion by more than {NOISE_GAIN:g}"
    if errors.exact.all():
        why = f", since a common error would not have {gain}" if errors.rule == "auto" else ""
        return f"Every model and test took the tip values as exact{why}."
    share = (
        f"under Brownian motion, {errors.inherited:.0%} of the variance among tips was inherited "
        "(Pagel's λ)"
    )
    if not errors.fitted:
        return f"Every model and test included the standard errors of the tip values; {share}."
    tips = "the tips that had none" if errors.known.any() else "all tips"
    clash = any(note.code == "coincident-tips" for note in errors.notes)
    why = f", since {'tips at distance zero differed' if clash else f'this {gain}'}"
    return (
        f"Every model and test included one fitted standard error for {tips}"
        f"{why if errors.rule == 'auto' else ''}; {share}."
    )


def _clades(results: dict[str, Any]) -> list[str]:
    clades = [result for result in results.values() if isinstance(result, CladeRate)]
    names = ", ".join(f"{clade.clade} ({count(clade.n_tips, 'tip')})" for clade in clades)
    return [
        f"We compared the geometric mean rate of {count(len(clades), 'clade')} with that of the "
        "rest of the tree, letting log rate jump at the top of the clade's stem as well as drift: "
        f"{names}."
    ] * bool(clades)


def _rates(fit: MultirateFit, plausible: tuple[float, float], folds: int) -> list[str]:
    lam = f"λ = {format_number(fit.lam)}{', a constant rate' if math.isinf(fit.lam) else ''}"
    low, high = map(format_number, plausible)
    how = "chosen by its marginal likelihood" if fit.lam_chosen else "set by us"
    sentences = [
        "We fitted variable-rate Brownian motion by penalised likelihood (Revell 2021), with the "
        f"smoothing parameter {how} ({lam}).",
        f"Values of λ from {low} to {high} were within {PLAUSIBLE_DROP} of the highest log "
        f"marginal likelihood (Laplace approximation); we also scored λ by {folds}-fold "
        "cross-validation.",
        "Approximate 95% intervals for rates come from the curvature of the penalised likelihood"
        + (", averaged over λ." if fit.lam_chosen else " at that λ."),
    ]
    if len(set(fit.data.values.tolist())) < fit.data.tree.n_tips:
        taken = (
            "rounded to the gap between neighbouring values" if fit.ties == "rounded" else "exact"
        )
        sentences.append(f"In this model, values shared by several tips were taken as {taken}.")
    return sentences


def _bounds(fit: BoundedFit) -> list[str]:
    lower = _RULES[fit.lower_rule].format(side="lower", value=fit.lower)
    upper = _RULES[fit.upper_rule].format(side="upper", value=fit.upper)
    return [
        "We fitted Brownian motion with reflecting bounds (Boucher & Démery 2016) by maximum "
        f"likelihood, with {lower} and {upper}, integrating each ancestor over {fit.grid} points, "
        "and took 95% intervals from profile likelihoods.",
        "For comparison we fitted Brownian motion, an Ornstein–Uhlenbeck process with its optimum "
        "at the root, and an early burst.",
    ]


def _tests(results: dict[str, Any], settings: Settings) -> list[str]:
    if not settings.replicates:
        return ["Neither rate variation nor bounds were tested."]
    tested = "rate variation against a constant rate"
    if results["models"].tests:
        tested += ", and the bounds against Brownian motion and against Ornstein–Uhlenbeck,"
    tests = [results["rate_test"], *results["models"].tests.values()]
    errors = "the ties" if tests[0].errors.exact.all() else "the measurement error and the ties"
    repeats = dict.fromkeys(check.rival.label for test in tests for check in test.checks[1:])
    return [
        f"We tested {tested} by parametric bootstrap ({settings.replicates:,} data sets a test, "
        f"seed {settings.seed}), simulating on the same tree with {errors} of the real data.",
        *[f"A significant test was repeated {' and '.join(repeats)}, and we report its largest p."]
        * bool(repeats),
    ]
