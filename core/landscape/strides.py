"""The middle of a long branch: whole strides on one grid over the whole range, by matrix powers."""

import numpy as np

from traitscope.arrays import Floats
from traitscope.jit import kernel
from traitscope.landscape.points import count_points
from traitscope.landscape.potential import Scheme
from traitscope.landscape.reflection import TERM, WORK_ROWS
from traitscope.landscape.steps import (
    REACH,
    Slopes,
    Step,
    band,
    fill_terms,
    note_ends,
    note_pairs,
    weigh_ends,
)

_NEGLIGIBLE = 1e-150  # The product of two smaller numbers would be slow to work out.


@kernel
def count_stride_points(scheme: Scheme) -> int:
    """The size of the grid, on which a point lies between two strides."""
    return count_points(scheme.bounds, scheme.spacing * (scheme.stride / 2) ** 0.5, scheme.bounds)


@kernel
def divide(variance: float, stride: float) -> tuple[int, float]:
    """A long branch as whole strides between two steps of this variance; −1 and all of a short."""
    if variance < 2 * stride:
        return -1, variance
    return int(min(variance / stride - 2, 1e15)), stride * (1 + variance / stride % 1 / 2)


@kernel
def stride_powers(points: Floats, size: int, scheme: Scheme, levels: int) -> Floats:
    """(2, levels, size, size) The chances of 1, 2, 4, … strides, and the same transposed.

    The grid is the first `size` points. Each row is made to add up to 1, so that no number of
    strides loses or gains any probability.
    """
    powers, (step, work) = np.zeros((2, levels, size, size)), _one_stride(points, size, scheme)
    for i in range(size):
        run = band(points, step, i, i)
        total = fill_terms(points, step, scheme.walls, scheme.bounds, i, run, work)[1]
        for j in range(*run):
            powers[0, 0, i, j] = work[TERM, j] / total
    for level in range(levels):
        if level:
            _add_product(powers[0, level - 1], powers[0, level - 1], powers[0, level])
        for i in range(size):
            for j in range(size):
                powers[1, level, j, i] = powers[0, level, i, j]
    return powers


@kernel
def _one_stride(points: Floats, size: int, scheme: Scheme) -> tuple[Step, Floats]:
    step = Step((0, size), (0, size), scheme.stride, 2 * REACH * scheme.stride**0.5)
    work = np.zeros((WORK_ROWS, size))
    weigh_ends(points, step, np.zeros(size), work)
    return step, work


@kernel
def count_hops(strides: int, levels: int) -> int:
    """How many of the powers make up so many strides."""
    hops = strides >> (levels - 1)
    for level in range(levels - 1):
        hops += (strides >> level) & 1
    return hops


@kernel
def hop_level(hop: int, strides: int, levels: int) -> int:
    """Which power a hop takes: the binary digits of `strides`, and then the highest repeatedly."""
    for level in range(levels - 1):
        hop -= (strides >> level) & 1
        if hop < 0:
            return level
    return levels - 1


@kernel
def take_hops(along: Floats, strides: int, powers: Floats) -> None:
    """From a message in the first row, fill each further row with the same after one more hop."""
    for hop in range(len(along) - 1):
        level = hop_level(hop, strides, powers.shape[1])
        _add_product(along[hop : hop + 1], powers[1, level], along[hop + 1 : hop + 2])


@kernel
def _add_product(left: Floats, right: Floats, out: Floats) -> None:
    """out += left @ right. The matrices are too small for BLAS to repay loading it."""
    for i in range(left.shape[0]):
        for k in range(left.shape[1]):
            factor = left[i, k]
            if abs(factor) > _NEGLIGIBLE:
                for j in range(right.shape[1]):
                    out[i, j] += factor * right[k, j]


@kernel
def note_strides(
    points: Floats, scheme: Scheme, powers: Floats, by_power: Floats, slopes: Slopes
) -> None:
    """From the slopes of ln L in each entry of each power, those in the stride's density."""
    levels, size = by_power.shape[:2]
    for level in range(levels - 1, 0, -1):
        _add_product(by_power[level], powers[1, level - 1], by_power[level - 1])
        _add_product(powers[1, level - 1], by_power[level], by_power[level - 1])
    (step, work), arriving = _one_stride(points, size, scheme), np.zeros(size)
    for i in range(size):
        run, leaving = band(points, step, i, i), 0.0
        fill_terms(points, step, scheme.walls, scheme.bounds, i, run, work)
        for j in range(*run):
            leaving += by_power[0, i, j] * powers[0, 0, i, j]
        for j in range(*run):  # Less what making the row add up to 1 takes back.
            work[TERM, j] = (by_power[0, i, j] - leaving) * powers[0, 0, i, j]
            arriving[j] += work[TERM, j]
        note_pairs(points, scheme.stride, scheme.walls, scheme.bounds, i, run, work, slopes)
    note_ends(points, step.below, scheme.stride, -0.5, arriving, slopes)
