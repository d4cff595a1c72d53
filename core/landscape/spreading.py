"""The density of the process as it spreads from a start, not given the tips."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.jit import kernel
from traitscope.landscape.points import ROWS, V, count_points, lay_grid, set_point
from traitscope.landscape.potential import Scheme
from traitscope.landscape.reflection import WORK_ROWS
from traitscope.landscape.steps import REACH, Step, carry_up
from traitscope.landscape.strides import add_product, count_hops, hop_level, stride_powers


@kernel
def spread_from(
    scheme: Scheme, starts: Floats, mass: Floats, variances: Floats, x: Floats
) -> Floats:
    """(n_variances, n_x) The density at `x`, from ascending `starts` of these probabilities.

    The process is reversible, so exp(V) times its density travels as a message does.
    """
    stride, (lower, upper) = scheme.stride, scheme.bounds
    size = count_points(scheme.bounds, scheme.spacing * math.sqrt(stride / 2), scheme.bounds)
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
        levels = max(levels, int(math.log2(min(variance / stride, 1e15) + 1)) - 2)
    powers, density = (
        stride_powers(points, size, scheme, levels),
        np.zeros((len(variances), len(x))),
    )
    for row, variance in enumerate(variances):
        if variance == 0:
            continue
        below, short, top = begin, variance, 0.0
        if variance >= 2 * stride:
            strides, short = (
                int(min(variance / stride - 2, 1e15)),
                stride * (1 + variance / stride % 1 / 2),
            )
            own[:size] = 0.0
            carry_up(
                points, Step(whole, begin, short, 2 * REACH * short**0.5), scheme, own, own, work
            )
            below, top, along = whole, own[:size].max(), np.zeros((1, size))
            for i in range(size):
                along[0, i] = math.exp(own[i] - top)
            for hop in range(count_hops(strides, levels)):
                along, before = np.zeros((1, size)), along
                add_product(before, powers[1, hop_level(hop, strides, levels)], along)
            for i in range(size):
                own[i] = math.log(max(along[0, i], 1e-300))
        own[end[0] :] = top
        carry_up(points, Step(end, below, short, 2 * REACH * short**0.5), scheme, own, own, work)
        for i in range(len(x)):
            if lower <= x[i] <= upper:
                density[row, i] = math.exp(own[end[0] + i] - points[V, end[0] + i])
    return density
