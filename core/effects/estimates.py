"""An effect's size, with intervals from the profile of its evidence."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.effects.problem import EffectProblem
from traitscope.engine.pruning import LOG_2PI
from traitscope.engine.sample import UNOBSERVED
from traitscope.multirate.choice import Lambda, drift_weights, lambda_at, resolve_lambda
from traitscope.multirate.fit import roughness
from traitscope.multirate.optimiser import RateOptimum
from traitscope.multirate.result import Z_95

PATH = 10.0 ** np.array([-np.inf, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2])
"""The drifts H/λ at which an effect is followed as the background is allowed to vary."""

_MOST_WIDENING = 1.5
_FIRST_REACH, _MOST_TRIALS, _CLOSE = 3.0, 12, 0.01


class Estimates(NamedTuple):
    """Some contrasts of β at one λ.

    Attributes
    ----------
    value, lower, upper : (n_contrasts,)
        An end that the data do not set is infinite.
    """

    lam: float
    optimum: RateOptimum
    value: Floats
    lower: Floats
    upper: Floats


def estimate(problem: EffectProblem, contrasts: Floats, lam: Lambda) -> Estimates:
    """If the data choose λ, each interval is widened as much as the doubt about λ calls for."""
    chosen = resolve_lambda(problem, lam)
    drift = problem.units.height / chosen
    optimum = problem.fit(drift)
    reach = Z_95 * (
        _widening(problem, contrasts, drift) if lam == "auto" else np.ones(len(contrasts))
    )
    lower, upper = (
        np.array(
            [
                _end(problem, drift, optimum, side * c, z)
                for c, z in zip(contrasts, reach, strict=True)
            ]
        )
        for side in (-1, 1)
    )
    return Estimates(chosen, optimum, contrasts @ problem.beta(optimum.point), -lower, upper)


def along_path(problem: EffectProblem, contrasts: Floats) -> list[Estimates]:
    """The estimates from one constant background to a very rough one."""
    return [estimate(problem, contrasts, lambda_at(problem, drift)) for drift in PATH]


def log_likelihood(problem: EffectProblem, found: Estimates, fixes_root: bool) -> float:
    """Of the trait in its own units, given the fitted rates."""
    drift = problem.units.height / found.lam
    point, value, _ = problem.at_beta(drift, found.optimum.point, False)
    n_tips = np.count_nonzero(problem.sample.error < UNOBSERVED)
    value += roughness(problem, drift, problem.log_rates(point))
    jacobian = (n_tips - fixes_root) * math.log(problem.units.spread)
    return float(value - (n_tips - 1) * LOG_2PI / 2 - jacobian)


def naive_p_value(problem: EffectProblem) -> float:
    """The usual χ² test, of the effect against one rate, with no background variation."""
    from scipy.special import chdtrc

    gain = problem.fit(0.0).value - problem.plain.flat().value
    return float(chdtrc(problem.effect.size, 2 * max(gain, 0.0)))


def _widening(problem: EffectProblem, contrasts: Floats, drift: float) -> Floats:
    """The root mean square error of the normal approximations over λ, over that at the best λ."""

    def moments(drift: float) -> tuple[Floats, Floats]:
        point = problem.mode(drift).point
        covariance = np.linalg.inv(problem.derivatives(drift, point, True).information)
        return contrasts @ problem.beta(point), ((contrasts @ covariance) * contrasts).sum(axis=1)

    (best, own), total = moments(drift), np.zeros(len(contrasts))
    for other, weight in drift_weights(problem, "auto").items():
        mean, variance = moments(other)
        total += weight * (variance + (mean - best) ** 2)
    return np.asarray(np.sqrt(np.clip(total / own, 1.0, _MOST_WIDENING**2)))


def _end(
    problem: EffectProblem, drift: float, top: RateOptimum, contrast: Floats, z: float
) -> float:
    """The contrast's upper end: where the root of twice the profile's fall is z.

    That root is nearly linear, so a few secant steps find it.
    """
    _, information, follows = problem.derivatives(drift, top.point, bool(drift))
    along = np.linalg.solve(information, contrast)
    variance, best = contrast @ along, float(contrast @ problem.beta(top.point))
    near, distance = (0.0, 0.0), min(z * math.sqrt(variance), _FIRST_REACH)
    far: tuple[float, float] | None = None
    point, reached, highest = top.point, 0.0, problem.score(drift, top)
    for _ in range(_MOST_TRIALS):
        start = problem.moved(point, along * (distance - reached) / variance, follows)
        found = problem.maximise(drift, start, restricted=bool(drift), held=contrast)
        point, reached = found.point, float(contrast @ problem.beta(found.point)) - best
        root = math.sqrt(2 * max(highest - problem.score(drift, found), 0.0))
        if abs(root - z) < _CLOSE:
            return best + reached * z / root
        if root < z and reached <= near[0] + 1e-9 and not far:  # β is at its limit.
            return math.inf
        before, near, far = near, *(((reached, root), far) if root < z else (near, (reached, root)))
        (x0, y0), (x1, y1) = (near, far) if far else (before, near)
        distance = x0 + (z - y0) * (x1 - x0) / max(y1 - y0, 1e-9)
        distance = distance if far else min(distance, 2 * reached + 1)
    return best + distance if far else math.inf
