"""The points over which values are summed: one table, with a run of columns for each grid."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel
from traitscope.landscape.potential import Scheme, derivatives, sink

X, LOG_WEIGHT, V, SLOPE, U, U1, U2 = range(7)
"""The rows of the table: a point, its weight in an integral, V and V′, and U with two slopes."""
ROWS = 7

Run = tuple[int, int]
"""The first column of a grid, and the one after its last."""

_EDGE_STEPS, _EDGE_POINTS = 5, 6


def _edge_rule() -> Floats:
    """Points and weights that stand for the trapezoid rule's first few, at order 12 (Alpert 1999).

    They are the Gaussian rule for the moments that the Euler–Maclaurin formula leaves over, which
    are Bernoulli polynomials.
    """
    count, bernoulli = _EDGE_POINTS, [1.0]
    for n in range(1, 2 * count + 1):
        bernoulli.append(-sum(math.comb(n + 1, k) * b for k, b in enumerate(bernoulli)) / (n + 1))
    moments = np.array(
        [
            sum(math.comb(n, k) * bernoulli[k] * _EDGE_STEPS ** (n - k) for k in range(n + 1)) / n
            for n in range(1, 2 * count + 1)
        ]
    )
    hankel = moments[np.add.outer(range(count), range(count + 1))]
    x = np.sort(np.linalg.eigvals(np.linalg.solve(hankel[:, :-1], hankel[:, 1:])).real)
    return np.array([x, np.log(np.linalg.solve(np.vander(x, increasing=True).T, moments[:count]))])


_EDGE = _edge_rule()


@kernel
def count_points(window: Interval, gap: float, bounds: Interval) -> int:
    """How many points cover a window, at most `gap` apart."""
    if window[0] == window[1]:
        return 1
    steps = max(math.ceil((window[1] - window[0]) / gap), 2 * _EDGE_STEPS - 1)
    return steps + 1 + (window[0] <= bounds[0]) + (window[1] >= bounds[1])


@kernel
def lay_grid(points: Floats, run: Run, window: Interval, scheme: Scheme) -> None:
    """The trapezoid rule, which is exponentially accurate, with a correction at each wall."""
    first, count = run[0], run[1] - run[0]
    if count == 1:
        set_point(points, first, window[0], 0.0, scheme)
        return
    at_lower, at_upper = window[0] <= scheme.bounds[0], window[1] >= scheme.bounds[1]
    gap = (window[1] - window[0]) / (count - 1 - at_lower - at_upper)
    log_gap = math.log(gap)
    for i in range(count):
        x, log_weight, back = window[0] + (i - at_lower) * gap, log_gap, count - 1 - i
        if at_lower and i < _EDGE_POINTS:
            x, log_weight = window[0] + _EDGE[0, i] * gap, log_gap + _EDGE[1, i]
        elif at_upper and back < _EDGE_POINTS:
            x, log_weight = window[1] - _EDGE[0, back] * gap, log_gap + _EDGE[1, back]
        set_point(points, first + i, x, log_weight, scheme)


@kernel
def set_point(points: Floats, column: int, x: float, log_weight: float, scheme: Scheme) -> None:
    v0, v1, v2, v3, v4 = derivatives(scheme.potential, x)
    points[X, column], points[LOG_WEIGHT, column] = x, log_weight
    points[V, column], points[SLOPE, column] = v0, v1
    points[U, column], points[U1, column], points[U2, column] = sink(v1, v2, v3, v4)
