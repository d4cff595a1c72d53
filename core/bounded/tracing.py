"""Following the profile likelihood of one parameter away from the maximum."""

import math
from collections.abc import Callable
from typing import NamedTuple

from traitscope.bounded.coordinates import LOG_RATE_LIMITS, coordinate
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.search import Effort, Optimum, maximise
from traitscope.bounded.starts import Candidate

# A profile is followed until it has fallen this far, in steps of about this much of √(2·fall).
_DEPTH = 4.5
_PACE = 0.3
_FLAT = 2e-3
_SE_LADDER = 0.8, 0.5, 0.3, 0.15, 0.05


class Trace(NamedTuple):
    """One side of a profile: log-likelihoods by value, and where the interval ends."""

    heights: dict[float, float]
    end: float


class _Path(NamedTuple):
    """A parameter's value at a distance from its estimate, as far as `length`.

    `beyond` is the interval's end if the profile never falls enough. Only past `far` can a level
    stretch be taken for that.
    """

    value: Callable[[float], float]
    length: float
    beyond: float
    far: float = 3.0


def trace(
    likelihood: Likelihood, candidates: list[Candidate], name: str, side: int, cut: float, grid: int
) -> Trace:
    """Move `name` down (`side` −1) or up (1) from the first candidate, refitting the others.

    The interval ends where the profile last falls through `cut` below its peak.
    """
    from scipy.optimize import brentq

    estimate = candidates[0].optimum.parameters
    peak, root = likelihood.with_root(estimate, grid)
    path = _path(likelihood, candidates, root, name, side)
    latest = [candidate.optimum.parameters for candidate in candidates]
    heights = {0.0: peak}

    def height(distance: float) -> float:
        if distance not in heights:
            optima = [
                _refit(likelihood, start._replace(**{name: path.value(distance)}), free, name, grid)
                for start, (_, free) in zip(latest, candidates, strict=True)
            ]
            latest[:] = (optimum.parameters for optimum in optima)
            heights[distance] = max(optimum.log_likelihood for optimum in optima)
        return heights[distance]

    _walk(height, path, 0.5 / math.sqrt(likelihood.n_densities))
    inside = max(distance for distance in heights if heights[distance] > peak - cut)
    outside = min((distance for distance in heights if distance > inside), default=None)
    drawn = {path.value(distance): value for distance, value in heights.items()}
    recovers = name == "sigma2" and side > 0 and likelihood.exact.all()
    if outside is None or (recovers and likelihood.uniform(estimate) > peak - cut):
        return Trace(drawn, path.beyond)
    tolerance = 1e-3 * (outside - inside)
    crossing = brentq(lambda d: height(d) - (peak - cut), inside, outside, xtol=tolerance)
    return Trace(drawn, path.value(crossing))


def _walk(height: Callable[[float], float], path: _Path, step: float) -> None:
    """Visit a path until it ends, levels out or is far down; faster where it is flatter."""
    distance = depth = 0.0
    while distance < path.length and depth < math.sqrt(2 * _DEPTH):
        last, distance = distance, min(distance + step, path.length)
        if distance > path.far and abs(height(distance) - height(last)) < _FLAT:
            return
        before, depth = depth, math.sqrt(2 * max(height(0.0) - height(distance), 0.0))
        step = min(step * min(max(_PACE / (abs(depth - before) + 1e-9), 0.5), 2.0), 0.5)


def _path(
    likelihood: Likelihood, candidates: list[Candidate], root: float, name: str, side: int
) -> _Path:
    estimate, free = candidates[0].optimum.parameters, candidates[0].free
    if name == "sigma2":
        # A rate of zero could not grow by ratios.
        rate = max(estimate.sigma2, 1e-3) if side > 0 else estimate.sigma2
        length = side * (LOG_RATE_LIMITS[side > 0] - math.log(rate))
        beyond = math.inf if side > 0 else 0.0
        far = max(-side * math.log(100 * rate), 3.0)
        return _Path(lambda d: estimate.sigma2 + rate * math.expm1(side * d), length, beyond, far)
    if name == "root":
        bound = "upper" if side > 0 else "lower"
        wall = side * math.inf if bound in free else getattr(estimate, bound)
        length = math.asinh(abs(wall - root))
        return _Path(lambda d: wall if d >= length else root + side * math.sinh(d), length, wall)
    se = max(candidate.optimum.parameters.se for candidate in candidates)
    line, value = coordinate(likelihood, name, estimate._replace(se=se)), getattr(estimate, name)
    start, outward = line.position(value), side * line.scale > 0
    return _Path(
        lambda d: line.value(start + (d if outward else -d)) if d else value,
        line.high - start if outward else start - line.low,
        side * math.inf if outward else line.value(line.low),
        math.asinh(2 / abs(line.scale)) - start if outward else math.inf,
    )


def _refit(
    likelihood: Likelihood, start: Parameters, free: list[str], held: str, grid: int
) -> Optimum:
    if "se" in free:
        start = _off_the_cusp(likelihood, start, grid)
    elif held in ("lower", "upper"):
        line = coordinate(likelihood, held, start)
        if (getattr(start, held) - line.value(line.low)) / line.scale < -1e-9:
            return Optimum(-math.inf, start)
    return maximise(likelihood, start, [name for name in free if name != held], Effort(grid))


def _off_the_cusp(likelihood: Likelihood, start: Parameters, grid: int) -> Parameters:
    """Start from the peak at the largest standard error, since the one at zero holds a search."""
    best, top = start, -math.inf
    for se in sorted({*_SE_LADDER, max(start.se, _SE_LADDER[-1])}, reverse=True):
        value = likelihood(start._replace(se=se), grid)
        if value < top:
            break
        best, top = start._replace(se=se), value
    return best
