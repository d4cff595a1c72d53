"""Maximising the likelihood on a given grid: over the rate alone, or with bounds and noise."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.newton import climb
from traitscope.engine.search import record, searching, start_search, trial

LOG_RATE_LIMITS = -25.0, 45.0
"""Of σ²H / var(x). Past either end the likelihood is flat, or has long since fallen."""

_STEP = 0.4  # in ln σ²
_TOLERANCE = 1e-4
_FLAT = 1e-6  # in log-likelihood
# A maximum this little above the uniform limit may be beaten at a much higher rate.
_NEAR_UNIFORM = 8.0


class Optimum(NamedTuple):
    log_likelihood: float
    parameters: Parameters
    converged: bool = True


def maximise(likelihood: Likelihood, start: Parameters, free: Sequence[str], grid: int) -> Optimum:
    """Climb from `start`, moving only the parameters named in `free`."""
    if not free:
        return Optimum(likelihood(start, grid), start)
    if list(free) == ["sigma2"]:
        return _maximise_rate(likelihood, start, grid)
    best = _maximise_jointly(likelihood, start, free, grid)
    if "sigma2" in free:
        # The slopes say nothing on the plateau of high rates, nor of a maximum beyond a dip.
        other = _maximise_rate(likelihood, best.parameters, grid)
        if other.log_likelihood > best.log_likelihood + _TOLERANCE:
            return _maximise_jointly(likelihood, other.parameters, free, grid)
    return best


def _maximise_rate(likelihood: Likelihood, start: Parameters, grid: int) -> Optimum:
    """Walk along a ladder of rates to its best rung, and close in between the two beside it."""

    def at(rung: float) -> Parameters:
        return start._replace(sigma2=start.sigma2 * math.exp(_STEP * rung))

    height = cache(lambda rung: likelihood(at(rung), grid))
    lowest, highest = ((limit - math.log(start.sigma2)) / _STEP for limit in LOG_RATE_LIMITS)
    best = 0.0
    while best < highest and height(best + 1) > height(best) + _FLAT:
        best += 1
    while best > lowest and height(best - 1) > height(best) - _FLAT:
        best -= 1
    if height(best) < likelihood.uniform(start) + _NEAR_UNIFORM:
        rung = best + 1
        while rung < highest and abs(height(rung) - height(rung - 1)) > _FLAT:
            rung += 1
            best = rung if height(rung) > height(best) + _FLAT else best
    if height(best) > max(height(best - 1), height(best + 1)):
        best = _close_in(height, best)
    return Optimum(height(best), at(best), math.isfinite(height(best)))


def _close_in(height: Callable[[float], float], best: float) -> float:
    """Brent's method within a rung of `best`, left as soon as its parabolas agree."""
    tolerance = _TOLERANCE / _STEP
    search = start_search(best - 1, best + 1, 3.0, tolerance)
    trials = 0
    while searching(search) and (trials < 5 or abs(trial(search) - best) > 1.01 * tolerance):
        rung = trial(search)
        record(search, height(rung))
        best, trials = max(best, rung, key=height), trials + 1
    return best


class Axis(NamedTuple):
    """A parameter as origin + scale·sinh(z): even steps near the origin, and ratios far from it.

    z runs from `low` to `high`.
    """

    origin: float
    scale: float
    low: float
    high: float

    def value(self, z: float) -> float:
        return self.origin + self.scale * math.sinh(z)

    def position(self, value: float) -> float:
        return min(max(math.asinh((value - self.origin) / self.scale), self.low), self.high)


def axis(likelihood: Likelihood, name: str, parameters: Parameters) -> Axis:
    """The range of a parameter. A bound's z is 0 at the data's extreme, and grows outward."""
    if name == "sigma2":
        least, most = LOG_RATE_LIMITS
        return Axis(0.0, math.exp(least), 1.0, most - least)
    if name == "se":
        least = parameters.se / 30
        return Axis(0.0, least, 1.0, math.asinh(10 / least))
    outward = -1 if name == "lower" else 1
    sample, tips = likelihood.sample, likelihood.data.tree.tips
    values, error = outward * sample.value[tips], sample.error[tips]
    # A bound stops at exact tips and a fixed root, and short of the other bound and the middle.
    middle = np.average(values, weights=1 / (error + 1e-6))
    other = outward * (parameters.upper if outward < 0 else parameters.lower)
    exact = likelihood.exact if parameters.se else error == 0
    root = -math.inf if parameters.root is None else outward * parameters.root
    innermost = np.max(values[exact], initial=max(middle + 1e-3, other + 1e-3, root))
    # Near the outermost tip, the likelihood changes within that tip's standard error.
    scale = min(2 * math.sqrt(error[values.argmax()] + parameters.se**2), 0.2) or 0.2
    return Axis(
        outward * float(values.max()),
        outward * scale,
        math.asinh((innermost - values.max()) / scale),
        math.asinh(1000 / scale),
    )


def _maximise_jointly(
    likelihood: Likelihood, start: Parameters, free: Sequence[str], grid: int
) -> Optimum:
    axes = [axis(likelihood, name, start) for name in free]

    def at(position: Floats) -> Parameters:
        values = (a.value(z) for a, z in zip(axes, position, strict=True))
        return start._replace(**dict(zip(free, values, strict=True)))

    position, value, converged = climb(
        lambda position: likelihood(at(position), grid),
        np.array([a.position(getattr(start, name)) for a, name in zip(axes, free, strict=True)]),
        np.array([a.low for a in axes]),
        np.array([a.high for a in axes]),
    )
    return Optimum(value, at(position), converged)
