"""What a wall adds to the density of one short step."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import erfcx, exp
from traitscope.jit import kernel
from traitscope.landscape.points import Run, X

BELOW, TERM, BY_WALL = 0, 1, 2
"""Rows of the work table: what the terms of a sum owe to their lower points alone, the terms, and
the first of four rows of slopes for each wall."""
WORK_ROWS = 10

_ROOT_2PI = math.sqrt(2 * math.pi)
_FELT = 6.0  # A step between points x and y from a wall, in its own sds, feels it if xy is below.


@kernel
def near_wall(points: Floats, i: int, run: Run, v: float, wall: float, side: int) -> Run:
    """The points of `run` whose step from point `i` feels the lower (0) or upper (1) wall."""
    reach, (first, last) = _FELT * v / (abs(points[X, i] - wall) + 1e-300), run
    count = 0
    while count < last - first:
        if abs(points[X, last - 1 - count if side else first + count] - wall) > reach:
            break
        count = min(count + 4, last - first)  # Four cost no more than one.
    return (last - count, last) if side else (first, first + count)


@kernel
def reflect(
    points: Floats, i: int, run: Run, v: float, wall: float, walls: Floats, side: int, work: Floats
) -> None:
    """Multiply each term by the density with the wall over that without it.

    Lengths are in standard deviations of the step: its ends are x and y from the wall, where
    g = γ, p = U′ and w = U″. With s = x + y and Mills' ratio M, a constant drift gives exactly

        1 + exp(−2xy)·(1 − 2g·M(s + g)).

    Reflected paths keep further from the wall than the straight line does, and so meet another
    sink. That is added to first order in p, pg and w, from the repeated integrals mₙ of M. The
    slopes of the factor's logarithm, in ln v, γ, U′ and U″, go in the wall's rows of `work`.
    """
    sd, row = math.sqrt(v), BY_WALL + 4 * side
    by_v, by_gamma, by_u1, by_u2 = work[row], work[row + 1], work[row + 2], work[row + 3]
    g, p, w = walls[side, 1] * sd, walls[side, 2] * v * sd, walls[side, 3] * v * v
    x, per_sd = abs(points[X, i] - wall) / sd, 1 / sd
    for j in range(np.uint64(run[0]), np.uint64(run[1])):
        y = abs(points[X, j] - wall) * per_sd
        s, squares, fall = x + y, x * x + y * y, 2 * x * y * (1 - w / 6)
        m0, tail = _tail(s), _tail(abs(s + g))
        mills = tail if s + g >= 0 else _ROOT_2PI * exp(min((s + g) ** 2 / 2, 50.0)) - tail
        m1 = 1 - s * m0
        m2 = (m0 - s * m1) / 2
        m3 = (m1 - s * m2) * (1 / 3)
        detour, drifted = ((1 + squares) * m0 - s) / 2, 2 * m3 + squares * m1 + s * (m2 - m0)
        image, bend = exp(-fall), (s + g) * mills - 1
        added = image * (1 - 2 * g * mills - p * (detour - g * drifted))
        factor = max(1 + added, 1e-3)
        work[TERM, j] *= factor

        by_g = image * (p * drifted - 2 * mills - 2 * g * bend)
        by_p, by_w = image * (g * drifted - detour), added * x * y * (1 / 3)
        # The slopes in a stretch of x and y together, from mₙ′ = −(n + 1)·mₙ₊₁.
        longer = squares * m0 - s * ((1 + squares) * m1 + 1) / 2
        further = 2 * squares * (m1 - s * m2) - s * (m0 + m2 - s * (m1 - m3))
        by_stretch = -2 * fall * added - image * (2 * g * s * bend + p * (longer - g * further))
        share = 1 / factor
        by_v[j] = share * ((g * by_g + 3 * p * by_p - by_stretch) / 2 + 2 * w * by_w)
        by_gamma[j], by_u1[j] = share * by_g * sd, share * by_p * v * sd
        by_u2[j] = share * by_w * v * v


@kernel
def _tail(z: float) -> float:
    """The normal tail beyond z ≥ 0 over the normal density at z."""
    return _ROOT_2PI / 2 * erfcx(z * math.sqrt(0.5))
