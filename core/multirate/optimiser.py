"""Projected L-BFGS that starts every step from the tree-shaped curvature.

That initial matrix is why a few dozen evaluations are enough whatever the size of the tree, and
SciPy's L-BFGS-B cannot take one.
"""

from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Sample
from traitscope.jit import kernel
from traitscope.multirate.curvature import Factors, factorise, new_factors, solve
from traitscope.multirate.objective import (
    LIMIT,
    Walls,
    Workspace,
    evaluate,
    new_workspace,
    noise_at,
)

_MEMORY = 5
_MOST_BACKTRACKS = 15
_GRID_ERROR = 1e-2  # A gain this small can be the error of a gradient that was taken on a grid.


class RateOptimum(NamedTuple):
    """Where a search ended, with the value that `evaluate` gives there."""

    point: Floats
    value: float
    converged: bool


class _History(NamedTuple):
    """The last steps s, the falls in gradient y that they met, and 1/s·y (0 for an empty row)."""

    steps: Floats
    falls: Floats
    weights: Floats


@kernel
def maximise(
    sample: Sample,
    walls: Walls | None,
    compliance: Floats,
    restricted: bool,
    start: Floats,
    tolerance: float,
    budget: int,
) -> tuple[Floats, float, bool]:
    """Go from `start` to a maximum within the limits, in at most about `budget` evaluations.

    It has converged when one more step promises to gain less than `tolerance` for each node.
    It gives the fields of a `RateOptimum`, since numba is slow to hand back a named tuple.
    """
    size = len(start)
    rows, work, factors = np.zeros((6, size)), new_workspace(sample), new_factors(sample.parent)
    gradient, next_gradient, direction, free = rows[0], rows[1], rows[2], rows[3]
    curvature, stiffness = rows[4], rows[5]
    point, next_point = start.copy(), start.copy()
    history = _History(np.empty((_MEMORY, size)), np.empty((_MEMORY, size)), np.zeros(_MEMORY))
    for node in range(size - 1):
        stiffness[node] = 1 / compliance[node] if compliance[node] > 0 else 0.0
    value = evaluate(sample, walls, stiffness, restricted, point, work, gradient)
    newest, fresh = 0, True
    while budget > 0:
        for index in range(size):
            pinned = abs(point[index]) >= LIMIT and gradient[index] * point[index] > 0
            free[index] = 0.0 if pinned else 1.0
        noise_step = _curvatures(sample, work, point[size - 1], gradient[size - 1], curvature)
        factorise(compliance, work.share, curvature, free, factors)
        longest = _direct(history, newest, factors, noise_step, gradient, free, direction)
        gain = _dot(gradient, direction)
        if 0 <= gain < tolerance * size:
            return point, value, True
        stride, next_value, accepted = min(1.0, LIMIT / longest), value, False
        for _ in range(_MOST_BACKTRACKS if gain > 0 else 0):
            _advance(sample, compliance, point, stride, direction, next_point)
            next_value = evaluate(
                sample, walls, stiffness, restricted, next_point, work, next_gradient
            )
            budget -= 1
            accepted = next_value > value + 1e-4 * stride * gain
            if accepted or (walls is not None and gain < _GRID_ERROR and stride < 0.1):
                break
            parabola = stride * gain / (2 * (value + stride * gain - next_value))
            stride *= parabola if parabola > 0.1 else 0.1
        if accepted:
            newest, fresh = (newest + 1) % _MEMORY, False
            _remember(history, newest, point, next_point, gradient, next_gradient, stride**2 * gain)
            point, next_point, value = next_point, point, next_value
            gradient, next_gradient = next_gradient, gradient
        elif walls is not None and 0 <= gain < _GRID_ERROR:
            return point, value, True
        elif fresh:
            break
        else:
            fresh = True
            for row in range(_MEMORY):
                history.weights[row] = 0.0
            evaluate(sample, walls, stiffness, restricted, point, work, gradient)
    return point, value, False


@kernel
def _curvatures(
    sample: Sample, work: Workspace, noise: float, noise_slope: float, curvature: Floats
) -> float:
    """Fill each branch's curvature, and return the inverse of the noise coordinate's.

    Summed over a row of the Hessian, the expected curvature is h/2 and the observed one v·g²/2.
    The blend that converged fastest on real trees leans to the observed.
    """
    information = 0.0
    for node in range(len(sample.parent)):
        precision = work.precision[node]
        blend = 0.1 * precision + 0.3 * work.residual[node] ** 2
        curvature[node] = work.branch_variance[node] * blend
        information += sample.noisy[node] * precision * precision / 2
    information *= noise_at(noise, work.floor)[1] ** 2
    return 1 / max(information, abs(noise_slope) / 2, 1e-9)


@kernel
def _direct(
    history: _History,
    newest: int,
    factors: Factors,
    noise_step: float,
    gradient: Floats,
    free: Floats,
    direction: Floats,
) -> float:
    """Fill the direction by the two-loop recursion, and return its largest entry."""
    steps, falls, weights = history
    size, projections = len(gradient), np.zeros(_MEMORY)
    for index in range(size):
        direction[index] = free[index] * gradient[index]
    for age in range(_MEMORY):
        row = (newest - age) % _MEMORY
        if weights[row]:
            projections[row] = weights[row] * _dot(steps[row], direction)
            _add(direction, -projections[row], falls[row])
    solve(factors, direction)
    direction[size - 1] *= noise_step * free[size - 1]
    for age in range(_MEMORY - 1, -1, -1):
        row = (newest - age) % _MEMORY
        if weights[row]:
            _add(
                direction, projections[row] - weights[row] * _dot(falls[row], direction), steps[row]
            )
    longest = 0.0
    for index in range(size):
        direction[index] *= free[index]
        longest = max(longest, abs(direction[index]))
    return longest


@kernel
def _advance(
    sample: Sample, compliance: Floats, point: Floats, stride: float, direction: Floats, to: Floats
) -> None:
    """Step, stop at the limits, and keep the ends of rigid branches together."""
    for index in range(len(point)):
        to[index] = min(max(point[index] + stride * direction[index], -LIMIT), LIMIT)
    for node in range(1, len(compliance)):
        if compliance[node] == 0:
            to[node] = to[sample.parent[node]]


@kernel
def _remember(
    history: _History,
    row: int,
    point: Floats,
    next_point: Floats,
    gradient: Floats,
    next_gradient: Floats,
    expected: float,
) -> None:
    """Store a step, unless the objective curved along it far less than was expected."""
    step, fall = history.steps[row], history.falls[row]
    for index in range(len(point)):
        step[index] = next_point[index] - point[index]
        stuck = step[index] == 0 and abs(point[index]) >= LIMIT
        fall[index] = 0.0 if stuck else gradient[index] - next_gradient[index]
    curved = _dot(step, fall)
    history.weights[row] = 1 / curved if curved > 1e-3 * expected else 0.0


@kernel
def _dot(first: Floats, second: Floats) -> float:
    """np.dot would load SciPy's BLAS, which takes longer than most fits."""
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total


@kernel
def _add(vector: Floats, factor: float, other: Floats) -> None:
    for index in range(len(vector)):
        vector[index] += factor * other[index]
