"""Maximising the likelihood on a given grid: over the rate alone, or with bounds and noise."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from traitscope.arrays import Floats
from traitscope.bounded.coordinates import LOG_RATE_LIMITS, SearchSpace
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.engine import quasi_newton
from traitscope.engine.search import record, searching, start_search, trial

SETTLED = 1e-4

_STEP = 0.4  # in ln σ²
_TOLERANCE = 1e-4
_FLAT = 1e-6  # in log-likelihood
# A maximum this little above the uniform limit may be beaten at a much higher rate.
_NEAR_UNIFORM = 8.0
_PROBES = 0.3, 1.0, 3.0, 30.0  # H/τ


class Optimum(NamedTuple):
    log_likelihood: float
    parameters: Parameters
    converged: bool = True


class Effort(NamedTuple):
    """On which grid a search runs, and the gain in log-likelihood that it may leave behind."""

    grid: int
    tolerance: float = SETTLED


def maximise(
    likelihood: Likelihood,
    start: Parameters,
    free: Sequence[str],
    effort: Effort,
    to_beat: float = -math.inf,
) -> Optimum:
    """The maximum above `start`, moving only the parameters named in `free`.

    The search is given up once it plainly cannot reach the log-likelihood `to_beat`.
    """
    if not free:
        return Optimum(likelihood(start, effort.grid), start)
    if list(free) == ["sigma2"] and effort.tolerance <= SETTLED and not likelihood.errors.fitted:
        return _maximise_rate(likelihood, start, effort.grid)
    best = _maximise_jointly(likelihood, start, list(free), effort, to_beat)
    plateau = likelihood.uniform(best.parameters) + _NEAR_UNIFORM
    if "sigma2" in free and max(best.log_likelihood, to_beat) < plateau:
        # The slopes say nothing on the plateau of high rates, nor of a maximum beyond a dip.
        crossing = (best.parameters.upper - best.parameters.lower) ** 2
        probes = [best.parameters._replace(sigma2=share * crossing) for share in _PROBES]
        value, probe = max((likelihood(probe, effort.grid), probe) for probe in probes)
        if value > best.log_likelihood + effort.tolerance:
            return _maximise_jointly(likelihood, probe, list(free), effort, to_beat)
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


def _maximise_jointly(
    likelihood: Likelihood, start: Parameters, free: list[str], effort: Effort, to_beat: float
) -> Optimum:
    space = SearchSpace(likelihood, start, free)

    def with_slopes(point: Floats) -> tuple[float, Floats]:
        position = point.tolist()
        parameters = space.parameters(position)
        if parameters.lower >= parameters.upper:
            return -math.inf, point
        value, slopes = likelihood.with_slopes(parameters, effort.grid, free)
        return value, space.gradient(position, parameters, slopes)

    best = quasi_newton.maximise(
        with_slopes, space.origin(), space.box(), space.curvature(), effort.tolerance, to_beat
    )
    return Optimum(best.value, space.parameters(best.point.tolist()), best.converged)
