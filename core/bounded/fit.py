"""Fit Brownian motion between reflecting bounds."""

import math
from collections.abc import Mapping
from itertools import compress
from typing import Any

from traitscope.bounded.coordinates import LOG_RATE_LIMITS
from traitscope.bounded.grids import ACCURACY, Refined, refine
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.search import Effort, Optimum
from traitscope.bounded.settings import MIN_GRID, Bound, BoundSetting, read_bounds, read_grid
from traitscope.bounded.starts import find_optima
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.gaussian.fit import NO_ROOM, ONLY_ERROR
from traitscope.notes import Note, listed
from traitscope.result import Score

SATURATED = Note(
    "saturated",
    "The tips look independent and evenly spread between the bounds: any higher σ² fits as well, "
    "and the data say nothing about the root or the ancestors.",
)
UNCONVERGED = Note(
    "unconverged", "The search did not converge, so the estimates may not be the best ones."
)


def fit_bounded(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    grid: int | str = "auto",
    se: ErrorRule = "auto",
) -> BoundedFit:
    """Fit Brownian motion between reflecting bounds, by maximum likelihood.

    A better fit than plain BM is no evidence of bounds: ask `bounds_test`.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    lower, upper
        A number for a known bound, None for no bound, "min" and "max" for the data's extremes,
        or "fit". Where tips have errors, "min" and "max" mean "fit", and a bound may
        lie inside the observed range.
    grid
        Points on which each ancestor's value is integrated, from 16 to 2,048. "auto" refines
        until the log-likelihood is settled to 0.001.
    se
        As for `fit_bm`.
    """
    likelihood = Likelihood(data, tip_errors(data, se))
    bounds = read_bounds(likelihood, lower, upper)
    wanted = read_grid(grid, data.tree.n_tips)
    optimum, free = find_optima(likelihood, bounds, Effort(MIN_GRID))[0]
    if all(bound.rule == "none" for bound in bounds):  # plain BM, whose likelihood needs no grid
        root = likelihood.with_root(optimum.parameters, MIN_GRID)[1]
        return _report(likelihood, bounds, Refined(optimum, root, wanted or MIN_GRID, 0.0))
    return _report(likelihood, bounds, refine(likelihood, optimum, free, wanted))


def _report(likelihood: Likelihood, bounds: tuple[Bound, Bound], refined: Refined) -> BoundedFit:
    """Put a maximum back into the data's units."""
    optimum, root, grid, error, rough_grid = refined
    best, units = optimum.parameters, likelihood.units
    lower, upper = (
        bound.value if scaled == likelihood.scale(bound.value) else likelihood.unscale(scaled)
        for bound, scaled in zip(bounds, (best.lower, best.upper), strict=True)
    )
    width = best.upper - best.lower
    noisy = likelihood.errors.fitted
    return BoundedFit(
        data=likelihood.data,
        errors=likelihood.errors,
        notes=tuple(_warnings(likelihood, bounds, optimum, grid, error)),
        sigma2=best.sigma2 * units.rate,
        root=min(max(likelihood.unscale(root), lower), upper),
        lower=lower if math.isfinite(lower) else None,
        upper=upper if math.isfinite(upper) else None,
        lower_rule=bounds[0].rule,
        upper_rule=bounds[1].rule,
        log_likelihood=optimum.log_likelihood,
        k=2 + sum(bound.from_data for bound in bounds) + noisy,
        grid=grid,
        grid_error=error,
        rough_grid=rough_grid,
        h_over_tau=best.sigma2 / width / width if math.isfinite(width) else None,
        converged=optimum.converged,
        fitted_se=best.se * units.spread if noisy else None,
    )


def _warnings(
    likelihood: Likelihood, bounds: tuple[Bound, Bound], optimum: Optimum, grid: int, error: float
) -> list[Note]:
    notes = []
    best = optimum.parameters
    if not likelihood.exact.all() and min(best.upper - best.lower, best.sigma2**0.5) < NO_ROOM:
        notes.append(ONLY_ERROR)
    elif optimum.log_likelihood < likelihood.uniform(best) + ACCURACY:
        fastest = best._replace(sigma2=math.exp(LOG_RATE_LIMITS[1]))
        if optimum.log_likelihood < likelihood(fastest, grid) + ACCURACY:
            notes.append(SATURATED)
    notes += _beyond_known(likelihood, bounds)
    if error > ACCURACY:
        notes.append(
            Note("coarse-grid", f"A finer grid changes the log-likelihood by about {error:.2g}.")
        )
    if not optimum.converged:
        notes.append(UNCONVERGED)
    return notes


def _beyond_known(likelihood: Likelihood, bounds: tuple[Bound, Bound]) -> list[Note]:
    """A bound that was typed inside the data by mistake must not pass in silence."""
    data, (lower, upper) = likelihood.data, bounds
    beyond = (data.values < lower.value) & (lower.rule == "known")
    beyond |= (data.values > upper.value) & (upper.rule == "known")
    what = "Tips beyond a bound that you gave are put down to measurement error"
    return listed("beyond-bound", what, compress(data.tree.tip_names, beyond))


def score(data: Dataset, chosen: Mapping[str, Any]) -> Score:
    return Score.of(fit_bounded(data, chosen["lower"], chosen["upper"], se=chosen["se"]))
