"""Densities of ancestors given the data: at the nodes, and at any time along a lineage."""

import math
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.bounded.interpolation import resample
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.pruning import prune_upward
from traitscope.bounded.smoothing import smooth_downward, smooth_tips
from traitscope.bounded.windows import Interval, Layout, cell_centres
from traitscope.engine.sample import UNOBSERVED
from traitscope.jit import kernel

_SUMMARY_POINTS = 200
_TAILS = 0.025, 0.975


@dataclass(frozen=True, eq=False)
class NodeDensities:
    """The log probability of each cell of every node's window, in the units of a `Sample`."""

    windows: Floats
    log_mass: Floats
    bounds: Interval

    @classmethod
    def of(cls, layout: Layout, grid: int) -> "NodeDensities":
        messages = prune_upward(layout, grid, True)[2]
        found = smooth_downward(layout, messages, math.nan)
        smooth_tips(layout, messages, found)
        return cls(found.windows, found.log_mass, layout.bounds)

    def density(self, node: int, x: Floats) -> Floats:
        """0 outside the node's window; infinite at the value of a node that is known."""
        low, high = self.windows[node]
        inside, density = (x >= low) & (x <= high), np.zeros(x.shape)
        if low == high:
            density[inside] = math.inf
        else:
            values = resample(self.log_mass[node], (low, high), self.bounds, x[inside])
            density[inside] = np.exp(values) * self.log_mass.shape[1] / (high - low)
        return density

    def summaries(self) -> Floats:
        """Rows of each node's mean, standard deviation, and 2.5% and 97.5% quantiles."""
        return _summarise(self.windows, self.log_mass, self.bounds)


@kernel
def _summarise(windows: Floats, log_mass: Floats, bounds: Interval) -> Floats:
    rows = np.empty((4, len(windows)))
    for node in range(len(windows)):
        low, high = windows[node, 0], windows[node, 1]
        rows[0, node], rows[1, node], rows[2, node], rows[3, node] = low, 0.0, low, low
        if low == high:
            continue
        x, step = cell_centres((low, high), _SUMMARY_POINTS), (high - low) / _SUMMARY_POINTS
        mass = resample(log_mass[node], (low, high), bounds, x)
        total = mean = variance = below = 0.0
        for i in range(len(x)):
            mass[i] = math.exp(mass[i])
            total += mass[i]
            mean += mass[i] * x[i]
        mean /= total
        for i in range(len(x)):
            share = mass[i] / total
            variance += share * (x[i] - mean) ** 2
            for row in range(2):
                if below < _TAILS[row] <= below + share:
                    rows[2 + row, node] = low + (i + (_TAILS[row] - below) / share) * step
            below += share
        rows[0, node], rows[1, node] = mean, math.sqrt(variance)
    return rows


def along_lineage(
    likelihood: Likelihood, layout: Layout, grid: int, node: int, times: Floats, x: Floats
) -> Floats:
    """The density at each time on the way to `node`, and 0 after it. All in a `Sample`'s units.

    A node is put on the lineage at each time, and the usual passes do the rest.
    """
    lineage = likelihood.data.tree.lineage(node)
    depths = likelihood.sample.depth[lineage]
    # Rounding must not carry a time off its node, or past the end of the lineage.
    place = np.searchsorted(depths, times - 1e-9)
    rows = np.flatnonzero(place < len(lineage))
    below, height = lineage[place[rows]], depths[place[rows]] - times[rows]
    height[height < 1e-9] = 0.0
    share = height / np.maximum(likelihood.sample.length[below], 1e-300)
    split, nodes = _split_branches(layout, below, layout.variance[below] * share)
    posterior, density = NodeDensities.of(split, grid), np.zeros((len(times), len(x)))
    for row, new_node in zip(rows, nodes, strict=True):
        density[row] = posterior.density(new_node, x)
    return density


def _split_branches(layout: Layout, below: Ints, above_by: Floats) -> tuple[Layout, Ints]:
    """Put a node `above_by` (a variance) up the branch of each node `below`; return their numbers.

    The tree stays in preorder, with the new nodes of a branch just before its old one.
    """
    parent, clade_end, variance, value, error, bounds = layout
    n = len(parent)
    wanted = np.concatenate((np.arange(n), below)) - 1j * np.concatenate((np.zeros(n), above_by))
    points, number = np.unique(wanted, return_inverse=True)  # by branch, then from the top
    branch, height = points.real.astype(np.int64), -points.imag
    first = np.searchsorted(branch, np.arange(n + 1))
    new_parent, top = np.arange(len(points)) - 1, np.roll(height, 1)
    new_parent[first[:-1]], top[first[:-1]] = number[parent], variance
    new_error = np.where(height == 0, error[branch], UNOBSERVED)
    shape = new_parent.astype(np.uint32), first[clade_end[branch]]
    return Layout(*shape, top - height, value[branch], new_error, bounds), number[n:]
