"""Fit Brownian motion between reflecting bounds."""

import math

from traitscope.bounded.grids import ACCURACY, first_grid, refine
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.search import LOG_RATE_LIMITS, Optimum, maximise
from traitscope.bounded.settings import Bound, BoundSetting, read_bounds, read_grid
from traitscope.data.dataset import Dataset
from traitscope.gaussian import likelihood as gaussian
from traitscope.gaussian.fit import require_finite
from traitscope.gaussian.sample import ErrorRule

# Where searches for the common standard error begin, in standard deviations of the trait.
_SE_STARTS = 0.1, 0.5


def fit_bounded(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    grid: int | str = "auto",
    se: ErrorRule = None,
) -> BoundedFit:
    """Fit Brownian motion between reflecting bounds, by maximum likelihood.

    A better fit than plain BM is no evidence of bounds: ask `bounds_test`.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    lower, upper
        A number for a known bound, None for no bound, "min" and "max" for the data's extremes,
        or "fit". Where tips have standard errors, "min" and "max" mean "fit", and a bound may
        lie inside the observed range.
    grid
        Points on which each ancestor's value is integrated, from 16 to 2,048. "auto" refines
        until the log-likelihood is settled to 0.001.
    se
        None uses the data's standard errors, if any; "fit" estimates one common value instead.
    """
    likelihood = Likelihood(data, se)
    bounds = read_bounds(likelihood, lower, upper)
    wanted = read_grid(grid, data.tree.n_tips)
    coarse = first_grid(data.tree.n_tips)
    brownian = gaussian.maximise(likelihood.sample, 0.0, gaussian.TOLERANCE)
    require_finite(brownian.log_likelihood)
    start = Parameters(
        brownian.sigma2, *(likelihood.scale(b.value) for b in bounds), math.sqrt(brownian.noise)
    )
    if all(bound.rule == "none" for bound in bounds):
        optimum = Optimum(brownian.log_likelihood + likelihood.jacobian, start)
        return _report(likelihood, bounds, optimum, wanted or coarse, 0.0)
    free = ["sigma2"]
    free += [name for name, b in zip(("lower", "upper"), bounds, strict=True) if b.rule == "fit"]
    if likelihood.errors.noisy.any():
        optimum, free = _fit_with_noise(likelihood, start, free, coarse)
    else:
        optimum = _fit_from(likelihood, start, free, coarse)
    return _report(likelihood, bounds, *refine(likelihood, optimum, free, wanted))


def _fit_from(likelihood: Likelihood, start: Parameters, free: list[str], grid: int) -> Optimum:
    """Find the rate first: it is the cheapest search, and the only one that looks far."""
    optimum = maximise(likelihood, start, ["sigma2"], grid)
    return maximise(likelihood, optimum.parameters, free, grid) if len(free) > 1 else optimum


def _fit_with_noise(
    likelihood: Likelihood, start: Parameters, free: list[str], grid: int
) -> tuple[Optimum, list[str]]:
    """The best of several starts, with the parameters that are free there.

    No noise at all is a maximum of its own, since with any a tip on a bound loses half its density.
    """
    sigma2 = max(start.sigma2, 0.1)
    starts = [start._replace(sigma2=sigma2, se=se) for se in (start.se, *_SE_STARTS) if se > 0]
    noisy = [*free, "se"]
    found = [(maximise(likelihood, point, noisy, grid), noisy) for point in starts]
    exact = likelihood.sample._replace(noisy=0 * likelihood.sample.noisy)
    brownian = gaussian.maximise(exact, 0.0, gaussian.TOLERANCE)
    values = likelihood.sample.value[likelihood.data.tree.tips]
    inside = start.lower <= values.min() and values.max() <= start.upper
    if inside and math.isfinite(brownian.log_likelihood):
        point = start._replace(sigma2=brownian.sigma2, se=0.0)
        found.append((_fit_from(likelihood, point, free, grid), free))
    return max(found, key=lambda candidate: candidate[0].log_likelihood)


def _report(
    likelihood: Likelihood, bounds: tuple[Bound, Bound], optimum: Optimum, grid: int, error: float
) -> BoundedFit:
    """Put a maximum back into the data's units."""
    best, units = optimum.parameters, likelihood.units
    lower, upper = (
        bound.value if scaled == likelihood.scale(bound.value) else likelihood.unscale(scaled)
        for bound, scaled in zip(bounds, (best.lower, best.upper), strict=True)
    )
    root = likelihood.unscale(likelihood.with_root(best, min(grid, 32))[1])
    two_bounds = math.isfinite(upper - lower)
    noisy = bool(likelihood.errors.noisy.any())
    return BoundedFit(
        data=likelihood.data,
        notes=(*likelihood.notes, *_warnings(likelihood, optimum, grid, error)),
        sigma2=best.sigma2 * units.rate,
        root=min(max(root, lower), upper),
        lower=lower if math.isfinite(lower) else None,
        upper=upper if math.isfinite(upper) else None,
        lower_rule=bounds[0].rule,
        upper_rule=bounds[1].rule,
        log_likelihood=optimum.log_likelihood,
        k=2 + sum(bound.from_data for bound in bounds) + noisy,
        grid=grid,
        grid_error=error,
        h_over_tau=best.sigma2 / (best.upper - best.lower) ** 2 if two_bounds else None,
        converged=optimum.converged,
        fitted_se=best.se * units.spread if noisy else None,
    )


def _warnings(likelihood: Likelihood, optimum: Optimum, grid: int, error: float) -> list[str]:
    notes = []
    if optimum.log_likelihood < likelihood.uniform(optimum.parameters) + ACCURACY:
        fastest = optimum.parameters._replace(sigma2=math.exp(LOG_RATE_LIMITS[1]))
        if optimum.log_likelihood < likelihood(fastest, grid) + ACCURACY:
            notes.append(
                "The tips are as likely to be independent and uniform between the bounds: any "
                "higher σ² fits as well, and neither the root nor the ancestors can be told."
            )
    if error > ACCURACY:
        notes.append(f"A finer grid changes the log-likelihood by about {error:.2g}.")
    if not optimum.converged:
        notes.append("The search did not converge, so the estimates may not be the best ones.")
    return notes
