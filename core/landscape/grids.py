"""A grid for each node, and the division of each branch into steps."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.bounded.windows import Layout, locate_nodes
from traitscope.engine.sample import UNOBSERVED
from traitscope.jit import kernel
from traitscope.landscape.points import ROWS, count_points, lay_grid
from traitscope.landscape.potential import Scheme
from traitscope.landscape.steps import REACH
from traitscope.landscape.strides import count_hops, count_stride_points, divide

ROOT_TRIALS = 9
"""The last columns of the points, on which the best root is sought."""

_FINEST = 1000.0  # A branch whose sd is about this much less than its window is as good as none.
_ROOT_POINTS = 48
_MOST_POINTS = 20_000


class Grids(NamedTuple):
    """Where the sums run.

    Attributes
    ----------
    size
        The first so many points cover the whole range, and carry the strides of long branches.
    host
        The node whose grid a node shares: itself, unless its branch is too short to matter.
    windows, runs : (n_nodes, 2)
        The stretch that a node's points cover, and their columns.
    variance, reach
        Of a short branch, or of each of the two steps at the ends of a long one.
    strides
        Between those two steps; −1 on a short branch.
    levels
        How many powers of the stride are worth making.
    rows : (n_nodes + 1,)
        Where each long branch's messages start, in a table of them all.
    """

    points: Floats
    size: int
    host: Ints
    windows: Floats
    runs: Ints
    variance: Floats
    reach: Floats
    strides: Ints
    levels: int
    rows: Ints


@kernel
def lay_grids(layout: Layout, scheme: Scheme, densities: bool) -> Grids:
    """With `densities`, grids are fine enough for each node's density, not only for sums."""
    n, stride = len(layout.parent), scheme.stride
    mean, windows = _place_windows(layout, scheme)
    host, strides, runs = np.arange(n), np.empty(n, np.int64), np.empty((n, 2), np.int64)
    variance, reach = layout.variance.copy(), np.zeros(n)
    for node in range(n):
        up, whole, width = layout.parent[node], variance[node], windows[node, 1] - windows[node, 0]
        strides[node] = -1
        if node == 0 or (whole < stride and whole <= (width / _FINEST) ** 2 * scheme.spacing**8):
            host[node] = host[up]
            continue
        strides[node], variance[node] = divide(whole, stride)
        shift = abs(mean[node] - mean[up]) * variance[node] / whole
        reach[node] = REACH * math.sqrt(variance[node]) + shift
    gaps = _gaps(layout, scheme, host, windows, densities)
    size = column = count_stride_points(scheme)
    for node in range(n):
        runs[node, 0], runs[node, 1] = runs[host[node], 0], runs[host[node], 1]
        if host[node] == node:
            window = windows[node, 0], windows[node, 1]
            most = _MOST_POINTS if node or densities else _ROOT_POINTS
            gap = max(gaps[node], (window[1] - window[0]) / most)
            runs[node, 0] = column
            runs[node, 1] = column = column + count_points(window, gap, scheme.bounds)
    points = np.empty((ROWS, column + ROOT_TRIALS))
    lay_grid(points, (0, size), scheme.bounds, scheme)
    for node in range(n):
        if host[node] == node:
            window = windows[node, 0], windows[node, 1]
            lay_grid(points, (runs[node, 0], runs[node, 1]), window, scheme)
    levels, rows = _count_levels(strides, size), np.zeros(n + 1, np.int64)
    for node in range(n):
        hops = count_hops(strides[node], levels) if strides[node] > 0 else strides[node]
        rows[node + 1] = rows[node] + hops + 1
    return Grids(points, size, host, windows, runs, variance, reach, strides, levels, rows)


@kernel
def _place_windows(layout: Layout, scheme: Scheme) -> tuple[Floats, Floats]:
    """Plain BM's windows, widened by as far as the steepest slope in them could move a node."""
    mean, reach, pull = locate_nodes(layout)
    (lower, upper), steepness = scheme.bounds, scheme.steepness
    windows, cells = np.empty((len(mean), 2)), len(steepness)
    for node in range(len(mean)):
        centre, slope, known = min(max(mean[node], lower), upper), 0.0, -1.0
        while slope > 1.1 * known:
            known, half = slope, reach[node] + slope * pull[node] / 2 * (reach[node] > 0)
            low, high = max(centre - half, lower), min(centre + half, upper)
            first, last = (low - lower) / (upper - lower), (high - lower) / (upper - lower)
            for cell in range(int(first * cells), min(int(last * cells) + 1, cells)):
                slope = max(slope, steepness[cell])
        windows[node, 0], windows[node, 1] = low, high
    return mean, windows


@kernel
def _gaps(layout: Layout, scheme: Scheme, host: Ints, windows: Floats, densities: bool) -> Floats:
    """A grid must resolve its node's density given the node above it and the tips below it.

    That density's precision is the sum of theirs, and of what the potential's curvature adds.
    """
    n, stride = len(host), scheme.stride
    precision, gaps = np.zeros(n), np.empty(n)
    for node in range(n - 1, -1, -1):
        if 0 < layout.error[node] < UNOBSERVED:
            precision[host[node]] += 1 / layout.error[node]
        if host[node] == node and node > 0:
            variance = layout.variance[node]
            known = densities or windows[node, 0] == windows[node, 1]
            below = 0.0 if known else 1 / max(precision[node], 1e-300)
            curved = 0.15 / max(stride, below)
            precision[host[layout.parent[node]]] += 1 / (variance + below) + curved
            precision[node] += 1 / variance + 0.3 / stride
        gaps[node] = scheme.spacing / math.sqrt(precision[node] + 1e-300)
    return gaps


@kernel
def _count_levels(strides: Ints, size: int) -> int:
    """Another power costs as much as `size` hops, and halves the hops on the highest so far."""
    levels, hops = 0, 1
    while hops > (2 * size if levels else 0):
        hops = 0
        for node in range(len(strides)):
            hops += max(strides[node], 0) >> levels
        levels += 1
    return levels
