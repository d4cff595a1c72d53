"""Newton's method in a box, for a few parameters and a costly function without derivatives.

SciPy's L-BFGS-B took two to ten times the evaluations on this likelihood, and its long first
steps left the maximum for the plateau of high rates.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from traitscope.arrays import Floats, Ints

_DIFFERENCE = 0.01
_LONGEST_STEP = 1.0
_GAIN = 1e-5
_MOST_STEPS = 60

Function = Callable[[Floats], float]


def climb(
    function: Function, start: Floats, low: Floats, high: Floats
) -> tuple[Floats, float, bool]:
    """The local maximum above `start`, its value, and whether it was reached.

    The coordinates must be such that a change of 1 is large, and one of 0.01 is small.
    """
    point, value = start, function(start)
    for _ in range(_MOST_STEPS):
        moving, slope, curvature = _derivatives(function, point, value, low, high)
        # Where the function is flat or convex, the step is simply the longest one uphill.
        bends, directions = np.linalg.eigh(-curvature)
        rises = directions.T @ slope
        lengths = rises / np.maximum(bends, np.abs(rises) / _LONGEST_STEP + 1e-9)
        step = np.zeros(len(point))
        step[moving] = directions @ lengths
        expected, before = rises @ lengths / 2, value
        for shrink in (1.0, 0.3, 0.1, 0.01):
            trial = np.clip(point + shrink * step, low, high)
            height = function(trial)
            if height > value:
                point, value = trial, height
                break
        if expected < 10 * _GAIN or value - before < _GAIN:
            return point, value, bool(np.isfinite(value))
    return point, value, False


def _derivatives(
    function: Function, point: Floats, value: float, low: Floats, high: Floats
) -> tuple[Ints, Floats, Floats]:
    """The coordinates that a wall does not hold, and the gradient and Hessian in those."""
    unit = np.eye(len(point))
    near = np.where(point + _DIFFERENCE > high, -_DIFFERENCE, _DIFFERENCE)
    far = np.where((point - near < low) | (point - near > high), 2 * near, -near)
    near_rise = np.array([function(point + offset) for offset in near * unit]) - value
    far_rise = np.array([function(point + offset) for offset in far * unit]) - value
    bend = 2 * (far_rise / far - near_rise / near) / (far - near)
    slope, curvature = near_rise / near - bend * near / 2, np.diag(bend)
    moving = np.flatnonzero(np.where(slope > 0, point < high, point > low))
    for i, j in combinations(moving, 2):
        rise = function(point + near * (unit[i] + unit[j])) - value - near_rise[i] - near_rise[j]
        curvature[i, j] = curvature[j, i] = rise / (near[i] * near[j])
    return moving, slope[moving], curvature[np.ix_(moving, moving)]
