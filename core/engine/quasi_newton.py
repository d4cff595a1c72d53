"""BFGS in a box, for a few parameters of a costly likelihood.

It sets out from the caller's estimate of the curvature, and so needs a handful of evaluations.
SciPy's L-BFGS-B cannot take one, and its long first steps leave the maximum for the plateau of
high rates.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.jit import kernel

_FAR = 30.0  # A gain that is promised only far from the maximum.
_MOST_STEPS = 100

Function = Callable[[Floats], tuple[float, Floats]]
"""Gives the value and the gradient."""


class Maximum(NamedTuple):
    point: Floats
    value: float
    converged: bool


def maximise(
    function: Function,
    start: Floats,
    box: tuple[Floats, Floats],
    curvature: Floats,
    tolerance: float,
    to_beat: float = -math.inf,
    enough: float = math.inf,
    longest: float = 1.0,
) -> Maximum:
    """The local maximum above `start`, in coordinates for which a change of 1 is large.

    Parameters
    ----------
    curvature
        An estimate of minus the Hessian, positive definite.
    tolerance
        The search ends when a step promises less than this. That step is taken on trust.
    to_beat, enough
        It also ends as soon as the first value is plainly out of reach, or the second is passed.
    longest
        Steps start at a length of at most 1. Far from the maximum, they may double up to this.
    """
    point, curvature, reach = start, curvature.copy(), 1.0
    value, slope = function(point)
    for steps in range(_MOST_STEPS):
        step, promise = _newton_step(point, slope, curvature, *box, reach)
        if not math.isfinite(value + promise) or value + 5 * promise + 5 * 0.65**steps < to_beat:
            return Maximum(point, value, math.isfinite(value))
        if value > enough:
            return Maximum(point, value, True)
        if promise < tolerance:
            return Maximum(
                np.minimum(np.maximum(point + step, box[0]), box[1]), value + promise, True
            )
        for shrink in (1.0, 0.3, 0.05):
            trial = np.minimum(np.maximum(point + shrink * step, box[0]), box[1])
            height, new_slope = function(trial)
            if math.isfinite(height):
                _learn(curvature, trial - point, slope - new_slope)
            if height > value:
                break
        else:  # What is left to gain is within the error of the slopes.
            return Maximum(point, value, promise < 0.1)
        reach = min(2 * reach, longest) if shrink == 1 and promise > _FAR else max(reach / 2, 1.0)
        point, value, slope = trial, height, new_slope
    return Maximum(point, value, False)


@kernel
def _newton_step(
    point: Floats, slope: Floats, curvature: Floats, low: Floats, high: Floats, reach: float
) -> tuple[Floats, float]:
    """The step in the coordinates that no wall holds, cut to length, and the gain at its end."""
    n = len(point)
    matrix, step = curvature.copy(), slope.copy()
    for i in range(n):
        matrix[i, i] += 1e-9  # On a slope that never bends, the curvature dwindles to nothing.
        if point[i] >= high[i] if slope[i] > 0 else point[i] <= low[i]:
            for j in range(n):
                matrix[i, j] = matrix[j, i] = 0.0
            matrix[i, i], step[i] = 1.0, 0.0
    for i in range(n):  # Gauss–Jordan elimination, since loading LAPACK takes longer than a fit
        for row in range(n):
            factor = matrix[row, i] / matrix[i, i] if row != i else 0.0
            step[row] -= factor * step[i]
            for j in range(n):
                matrix[row, j] -= factor * matrix[i, j]
    promise, longest = 0.0, reach
    for i in range(n):
        step[i] /= matrix[i, i]
        promise, longest = promise + step[i] * slope[i] / 2, max(longest, abs(step[i]))
    for i in range(n):
        step[i] *= reach / longest
    return step, promise


@kernel
def _learn(curvature: Floats, step: Floats, fall: Floats) -> None:
    """The BFGS update for a `fall` in slope along a step, with Powell's damping."""
    n = len(step)
    expected, along, found = np.zeros(n), 0.0, 0.0
    for i in range(n):
        for j in range(n):
            expected[i] += curvature[i, j] * step[j]
        along, found = along + step[i] * expected[i], found + step[i] * fall[i]
    if not along > 0:
        return
    trust = 1.0 if found > 0.2 * along else 0.8 * along / (along - found)
    for i in range(n):
        fall[i] = trust * fall[i] + (1 - trust) * expected[i]
    found = trust * found + (1 - trust) * along
    for i in range(n):
        for j in range(n):
            curvature[i, j] += fall[i] * fall[j] / found - expected[i] * expected[j] / along
