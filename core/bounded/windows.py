"""Where each node's value can lie: the stretch of the trait axis that its grid covers.

Given the tips, the ancestors under bounded BM are a mixture, over the tips' mirror images, of
normal distributions that all have plain BM's covariance. So plain BM says where to look, at any
rate and however far apart two sisters are.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Flags, Floats, Ints
from traitscope.engine.sample import UNOBSERVED, Parents
from traitscope.jit import kernel

Interval = tuple[float, float]

# Less than 1e-7 of a normal distribution lies further than this many standard deviations out.
_REACH = 5.5
# Mirror images draw a node towards a bound, by at most about the spread of the paths from it to
# the tips that place it. That outweighs its standard deviation in a large polytomy.
_PULL = 1.5


class Layout(NamedTuple):
    """The process on a tree, by node, as the kernels take it.

    Attributes
    ----------
    variance
        σ²t on the branch above the node.
    value, error
        An observed node's value and error variance. The others' error is UNOBSERVED.
    """

    parent: Parents
    clade_end: Ints
    variance: Floats
    value: Floats
    error: Floats
    bounds: Interval


@kernel
def place_windows(layout: Layout) -> Floats:
    """Each node's window as (low, high); a single point where its value is known."""
    mean, reach, _ = locate_nodes(layout)
    windows = np.empty((len(mean), 2))
    for node in range(len(mean)):
        windows[node, 0] = max(mean[node] - reach[node], layout.bounds[0])
        windows[node, 1] = min(mean[node] + reach[node], layout.bounds[1])
    return windows


@kernel
def locate_nodes(layout: Layout) -> tuple[Floats, Floats, Floats]:
    """Each node's mean under plain BM, how far from it the node can lie, and its `pull`.

    That is the variance along the paths to the observations, averaged with the weights that they
    have in the mean.
    """
    parent, _, variance, value, error, (lower, upper) = layout
    n = len(parent)
    mean, spread, pull = np.empty(n), np.empty(n), np.empty(n)
    for node in range(n):
        mean[node] = min(max(value[node], lower), upper)
        spread[node] = error[node]
        pull[node] = error[node] + (value[node] - mean[node]) ** 2
    for node in range(n - 1, 0, -1):
        up, arriving = parent[node], spread[node] + variance[node]
        if spread[up] == UNOBSERVED:
            mean[up], spread[up], pull[up] = mean[node], arriving, pull[node] + variance[node]
        elif spread[up] > 0:
            keep, take = arriving / (spread[up] + arriving), spread[up] / (spread[up] + arriving)
            mean[up] = keep * mean[up] + take * mean[node] if arriving > 0 else mean[node]
            pull[up] = keep * pull[up] + take * (pull[node] + variance[node])
            spread[up] *= keep
    reach = np.empty(n)
    for node in range(n):
        if node > 0 and spread[node] > 0:
            up, follow = parent[node], spread[node] / (spread[node] + variance[node])
            mean[node] += follow * (mean[up] - mean[node])
            pull[node] += follow * (pull[up] + variance[node] - pull[node])
            spread[node] = follow * (follow * spread[up] + variance[node])
        squared = _REACH**2 * spread[node] + _PULL**2 * pull[node]
        reach[node] = math.sqrt(squared) if spread[node] > 0 else 0.0
    return mean, reach, pull


@kernel
def free_clades(layout: Layout, windows: Floats) -> Flags:
    """The nodes whose branch and clade stay so far from the bounds that plain BM holds there.

    Between its ends, a path has a variance of at most a quarter of its branch's.
    """
    parent, _, variance, _, _, (lower, upper) = layout
    room, free = np.empty(len(parent)), np.empty(len(parent), np.bool_)
    for node in range(len(parent)):
        low, high = windows[node, 0], windows[node, 1]
        gap = min(low - lower, upper - high)
        room[node], free[node] = gap * (gap + high - low), node > 0
    for node in range(len(parent) - 1, 0, -1):
        up = parent[node]
        free[node] &= min(room[node], room[up]) > _REACH**2 * variance[node] / 4
        free[up] &= free[node]
    return free


@kernel
def cell_centres(window: Interval, cells: int) -> Floats:
    """The grid of a window. With a bound on a cell's edge, the midpoint rule is exponentially
    accurate, because every message is an even function about the bound."""
    low, high = window
    step = (high - low) / cells
    points = np.empty(cells)
    for i in range(cells):
        points[i] = low + (np.int32(i) + 0.5) * step
    return points
