"""Fit the constant-rate baselines: Brownian motion, Ornstein–Uhlenbeck and early burst."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from traitscope.data.dataset import Dataset
from traitscope.engine.constant_rate import TOLERANCE, maximise
from traitscope.engine.sample import standardise
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import InputError
from traitscope.gaussian.result import GROWTH_LIMITS, Baseline, GaussianFit
from traitscope.notes import Note
from traitscope.result import Score

NO_ROOM = 0.05
"""In standard deviations of the trait: true values that vary less than this hardly vary at all."""
ONLY_ERROR = Note(
    "only-error",
    "Measurement error accounts for the spread of the tips, so the estimates say little.",
)


def fit_bm(data: Dataset, se: ErrorRule = "auto") -> GaussianFit:
    """Fit Brownian motion with one rate, by maximum likelihood.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    se
        "auto" uses the data's standard errors, and fits one for the other tips if they show noise.
        None takes those tips as exact. "fit" sets given errors aside and fits one for all tips.
    """
    return fit_gaussian(data, "bm", tip_errors(data, se))


def fit_ou(data: Dataset, se: ErrorRule = "auto") -> GaussianFit:
    """Fit an Ornstein–Uhlenbeck process that starts at its one optimum, with αH from 0 to 150.

    Parameters
    ----------
    data, se
        As for `fit_bm`. Tips need not be of one age.
    """
    return fit_gaussian(data, "ou", tip_errors(data, se))


def fit_eb(data: Dataset, se: ErrorRule = "auto") -> GaussianFit:
    """Fit an early burst: Brownian motion at rate σ²·exp(r · time), with rH from −50 to 0.

    Parameters
    ----------
    data, se
        As for `fit_bm`.
    """
    return fit_gaussian(data, "eb", tip_errors(data, se))


def fit_gaussian(
    data: Dataset, model: Baseline, errors: TipErrors, tolerance: float = TOLERANCE
) -> GaussianFit:
    """Fit a model by name, under any errors at the tips."""
    sample, units = standardise(data, errors.known, errors.noisy)
    limit = GROWTH_LIMITS[model]
    estimate = maximise(sample, limit, tolerance)
    require_finite(estimate.log_likelihood)
    notes, n_densities = [], data.tree.n_tips - errors.fixes_root
    if limit and math.isclose(estimate.growth, limit):
        name = "α" if model == "ou" else "r"
        text = f"{name} is at the limit of the search, so the data do not say how large it is."
        notes.append(Note("at-limit", text))
    if estimate.sigma2 < NO_ROOM**2 and not errors.exact.all():
        notes.append(ONLY_ERROR)
    speed, noisy = abs(estimate.growth) / units.height, errors.fitted
    return GaussianFit(
        data=data,
        errors=errors,
        notes=tuple(notes),
        model=model,
        sigma2=estimate.sigma2 * units.rate,
        root=units.centre + estimate.root * units.spread,
        log_likelihood=estimate.log_likelihood - n_densities * math.log(units.spread),
        k=2 + (model != "bm") + noisy,
        alpha=speed / 2 if model == "ou" else None,
        r=0.0 - speed if model == "eb" else None,
        fitted_se=math.sqrt(estimate.noise) * units.spread if noisy else None,
    )


def require_finite(log_likelihood: float) -> None:
    """Refuse the one kind of data set that has no Gaussian likelihood."""
    if not math.isfinite(log_likelihood):
        raise InputError(
            "The likelihood is undefined, because tips without standard errors are at distance "
            "zero from each other. Pass the data through load(), which merges equal ones."
        )


def _score(model: Baseline, data: Dataset, chosen: Mapping[str, Any]) -> Score:
    return Score.of(fit_gaussian(data, model, tip_errors(data, chosen["se"])))


score_bm, score_ou, score_eb = (partial(_score, model) for model in ("bm", "ou", "eb"))
