"""One short step between two grids: the message carried up it, and the mass carried down.

The density of a step of variance v from x to y = x + Δ is that of plain BM, times
exp(−(V(y) − V(x))/2), times the mean of exp(−∫U) over the paths between them. The logarithm of
that mean is expanded about the straight line, with Uₓ for U(x):

    −v(Uₓ + Uᵧ)/2 + vΔ(U′ᵧ − U′ₓ)/12 − v²(U″ₓ + U″ᵧ)/24 + v³(4U′ₓ² + 7U′ₓU′ᵧ + 4U′ᵧ²)/360

Every term of every sum is positive, so far tails keep their relative accuracy.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import exp
from traitscope.jit import kernel
from traitscope.landscape.points import LOG_WEIGHT, SLOPE, U1, U2, Run, U, V, X
from traitscope.landscape.potential import Scheme
from traitscope.landscape.reflection import BELOW, BY_WALL, TERM, near_wall, reflect

REACH = 6.0
"""Standard deviations of a step, past its expected length, beyond which its density is left out."""

_NO_MASS = 1e-9


class Step(NamedTuple):
    """From the points `above` to those `below`, which are left out further off than `reach`."""

    above: Run
    below: Run
    variance: float
    reach: float


class Slopes(NamedTuple):
    """The slopes of ln L so far: in each entry of the points and of the walls, and in ln σ²."""

    points: Floats
    walls: Floats
    rate: Floats


@kernel
def carry_up(
    points: Floats, step: Step, scheme: Scheme, message: Floats, out: Floats, work: Floats
) -> None:
    """Add ln Σᵧ weight·p(y | x)·exp(message) to `out` at each point x above."""
    weigh_ends(points, step, message, work)
    first, constant = step.below[0], -0.5 * math.log(2 * math.pi * step.variance)
    for i in range(*step.above):
        first, last = band(points, step, i, first)
        top, total = fill_terms(points, step, scheme.walls, scheme.bounds, i, (first, last), work)
        out[i] += constant + top + math.log(total)


@kernel
def carry_down(
    points: Floats,
    step: Step,
    scheme: Scheme,
    message: Floats,
    mass: Floats,
    slopes: Slopes,
    work: Floats,
) -> None:
    """Share the `mass` of each point above among those below, and note the step's slopes."""
    weigh_ends(points, step, message, work)
    first = step.below[0]
    for j in range(*step.below):
        mass[j] = 0.0
    for i in range(*step.above):
        if mass[i] > _NO_MASS:
            first, last = band(points, step, i, first)
            run = first, last
            share = mass[i] / fill_terms(points, step, scheme.walls, scheme.bounds, i, run, work)[1]
            for j in range(np.uint64(first), np.uint64(last)):
                work[TERM, j] *= share
                mass[j] += work[TERM, j]
            note_pairs(points, step.variance, scheme.walls, scheme.bounds, i, run, work, slopes)
    note_ends(points, step.above, step.variance, 0.5, mass, slopes)
    note_ends(points, step.below, step.variance, -0.5, mass, slopes)
    slopes.rate[0] -= 0.5


@kernel
def weigh_ends(points: Floats, step: Step, message: Floats, work: Floats) -> None:
    """Set the row BELOW of `work` to what each term owes to its lower point alone."""
    for j in range(np.uint64(step.below[0]), np.uint64(step.below[1])):
        own = _sunk(step.variance, points[U, j], points[U1, j], points[U2, j])
        work[BELOW, j] = message[j] + points[LOG_WEIGHT, j] - points[V, j] / 2 + own


@kernel
def _sunk(v: float, u: float, u1: float, u2: float) -> float:
    return v * (-u / 2 + v * (v * u1 * u1 * (1 / 90) - u2 * (1 / 24)))


@kernel
def band(points: Floats, step: Step, i: int, first: int) -> Run:
    """The points below that are within reach of point `i`, and at least the nearest two."""
    start, end = step.below
    x, reach = points[X, i], step.reach + abs(points[SLOPE, i]) * step.variance
    while first > start and points[X, first] > x - reach:
        first -= 1
    while first + 1 < end and points[X, first + 1] < x - reach:
        first += 1
    last = first + 1
    while last < end and points[X, last - 1] < x + reach:
        last += 1
    return first, last


@kernel
def fill_terms(
    points: Floats,
    step: Step,
    walls: Floats,
    bounds: tuple[float, float],
    i: int,
    run: Run,
    work: Floats,
) -> tuple[float, float]:
    """Set the row TERM of `work` to the terms of point `i`; give their log scale and sum."""
    v, x, u1 = step.variance, points[X, i], points[U1, i]
    first, last = np.uint64(run[0]), np.uint64(run[1])
    rate, tilt, crossed, top, total = 0.5 / v, v / 12, 7 / 360 * v**3 * u1, -math.inf, 0.0
    for j in range(first, last):
        gap, other = points[X, j] - x, points[U1, j]
        term = work[BELOW, j] + gap * (tilt * (other - u1) - rate * gap) + crossed * other
        work[TERM, j], top = term, term if term > top else top
    for j in range(first, last):
        work[TERM, j] = exp(work[TERM, j] - top)
    for side in range(2):
        near = near_wall(points, i, run, v, bounds[side], side)
        if walls[side, 0] and near[1] > near[0]:
            reflect(points, i, near, v, bounds[side], walls, side, work)
    for j in range(first, last):
        total += work[TERM, j]
    return top + points[V, i] / 2 + _sunk(v, points[U, i], u1, points[U2, i]), total


@kernel
def note_pairs(
    points: Floats,
    v: float,
    walls: Floats,
    bounds: tuple[float, float],
    i: int,
    run: Run,
    work: Floats,
    slopes: Slopes,
) -> None:
    """After `fill_terms`, the slopes of what joins point `i` to others, weighted by row TERM."""
    x, u1, by_point, by_wall = points[X, i], points[U1, i], slopes.points, slopes.walls
    rate, tilt, crossed, by_rate, by_own = 0.5 / v, v / 12, 7 / 360 * v**3, 0.0, 0.0
    for j in range(np.uint64(run[0]), np.uint64(run[1])):
        mass, gap, other = work[TERM, j], points[X, j] - x, points[U1, j]
        by_rate += mass * (gap * (rate * gap + tilt * (other - u1)) + 3 * crossed * u1 * other)
        by_own += mass * (crossed * other - tilt * gap)
        by_point[U1, j] += mass * (crossed * u1 + tilt * gap)
    by_point[U1, i] += by_own
    for side in range(2):
        row, (first, last) = BY_WALL + 4 * side, near_wall(points, i, run, v, bounds[side], side)
        by_gamma = by_u1 = by_u2 = 0.0
        for j in range(np.uint64(first), np.uint64(last if walls[side, 0] else first)):
            mass = work[TERM, j]
            by_rate, by_gamma = by_rate + mass * work[row, j], by_gamma + mass * work[row + 1, j]
            by_u1, by_u2 = by_u1 + mass * work[row + 2, j], by_u2 + mass * work[row + 3, j]
        by_wall[side, 1] += by_gamma
        by_wall[side, 2] += by_u1
        by_wall[side, 3] += by_u2
    slopes.rate[0] += by_rate


@kernel
def note_ends(
    points: Floats, run: Run, v: float, by_height: float, mass: Floats, slopes: Slopes
) -> None:
    """The slopes of what a step's density owes to one of its ends alone."""
    by_point, by_rate = slopes.points, 0.0
    for i in range(np.uint64(run[0]), np.uint64(run[1])):
        share, u1 = mass[i], points[U1, i]
        by_point[V, i] += share * by_height
        by_point[U, i] -= share * v / 2
        by_point[U1, i] += share * (v**3 / 45) * u1
        by_point[U2, i] -= share * (v * v / 24)
        by_rate += share * (v * (v * u1 * u1 * (1 / 30) - points[U2, i] / 12) - points[U, i] / 2)
    slopes.rate[0] += v * by_rate
