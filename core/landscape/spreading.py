"""The density of the process as it spreads from a start, not given the tips."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.pruning import peak
from traitscope.jit import kernel
from traitscope.landscape.points import ROWS, V, lay_grid, set_point
from traitscope.landscape.potential import Scheme
from traitscope.landscape.reflection import WORK_ROWS
from traitscope.landscape.steps import REACH, Step, carry_up
from traitscope.landscape.strides import (
    count_hops,
    count_stride_points,
    divide,
    stride_powers,
    take_hops,
)


@kernel
def spread_from(
    scheme: Scheme, starts: Floats, mass: Floats, variances: Floats, x: Floats
) -> Floats:
    """(n_variances, n_x) The density at `x`, from ascending `starts` of these probabilities.

    The process is reversible, so exp(V) times its density travels as a message does.
    """
    (lower, upper), size = scheme.bounds, count_stride_points(scheme)
    whole, begin = (0, size), (size, size + len(starts))
    end = begin[1], begin[1] + len(x)
    points, own, work = np.empty((ROWS, end[1])), np.zeros(end[1]), np.empty((WORK_ROWS, end[1]))
    lay_grid(points, whole, scheme.bounds, scheme)
    for i in range(len(starts)):
        set_point(points, size + i, starts[i], math.log(max(mass[i], 1e-300)), scheme)
        own[size + i] = points[V, size + i]
    for i in range(len(x)):
        set_point(points, end[0] + i, min(max(x[i], lower), upper), 0.0, scheme)
    levels = 1
    for variance in variances:
        levels = max(levels, int(math.log2(divide(variance, scheme.stride)[0] + 2)) - 2)
    powers = stride_powers(points, size, scheme, levels)
    density = np.zeros((len(variances), len(x)))
    for row in range(len(variances)):
        strides, short = divide(variances[row], scheme.stride)
        if short == 0:
            continue
        below, reach = begin, 2 * REACH * math.sqrt(short)
        for i in range(len(own)):
            own[i] = own[i] if begin[0] <= i < begin[1] else 0.0
        if strides >= 0:
            carry_up(points, Step(whole, begin, short, reach), scheme, own, own, work)
            _stride(own[:size], strides, powers)
            below = whole
        carry_up(points, Step(end, below, short, reach), scheme, own, own, work)
        for i in range(len(x)):
            if lower <= x[i] <= upper:
                density[row, i] = math.exp(own[end[0] + i] - points[V, end[0] + i])
    return density


@kernel
def _stride(message: Floats, strides: int, powers: Floats) -> None:
    """Carry a log message over so many strides, in place."""
    levels, size = powers.shape[1], len(message)
    top, along = message[peak(message)], np.zeros((count_hops(strides, levels) + 1, size))
    for i in range(size):
        along[0, i] = math.exp(message[i] - top)
    take_hops(along, strides, powers)
    for i in range(size):
        message[i] = top + math.log(max(along[-1, i], 1e-300))
