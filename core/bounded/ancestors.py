"""Densities of ancestors given the data: at the nodes, and at any time along a lineage."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Floats, Ints, frozen
from traitscope.bounded.crossing import cross_branch
from traitscope.bounded.interpolation import resample
from traitscope.bounded.pruning import prune_upward
from traitscope.bounded.smoothing import smooth_downward, smooth_tips
from traitscope.bounded.windows import Interval, Layout, cell_centres
from traitscope.caching import cached_property
from traitscope.checks import check_numbers, check_times
from traitscope.data.dataset import Dataset
from traitscope.data.node_tables import node_table
from traitscope.data.tree import Clade
from traitscope.engine.sample import UNOBSERVED, Units
from traitscope.errors import InputError
from traitscope.jit import kernel

if TYPE_CHECKING:
    import pandas as pd

Start = Literal["best", "uncertain"]
"""Whether a density spreads from the root's best value, or from its density given the tips."""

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
        messages = prune_upward(layout, grid, True, True)[2]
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


class Ancestors:
    """Ancestors given the tips, in the trait's units, under any variances of the branches.

    `densities` takes a layout and a grid. It is for a process other than bounded BM.
    """

    def __init__(
        self,
        data: Dataset,
        units: Units,
        layout: Layout,
        grid: int,
        densities: Callable[..., NodeDensities] = NodeDensities.of,
    ) -> None:
        self._data, self._units, self._layout = data, units, layout
        # Densities need more points than their integrals do, but no more than can be shown.
        cells = min(max(grid, 48 if data.tree.n_tips <= 300 else 24), 128)
        self._densities = partial(densities, grid=cells)

    @cached_property
    def _nodes(self) -> NodeDensities:
        return self._densities(self._layout)

    @cached_property
    def _summaries(self) -> Floats:
        return self._nodes.summaries()

    @cached_property
    def mean(self) -> Floats:
        return self._in_trait_units(self._summaries[0])

    @cached_property
    def sd(self) -> Floats:
        return frozen(self._summaries[1] * self._units.spread)

    @property
    def interval(self) -> tuple[Floats, Floats]:
        return self._in_trait_units(self._summaries[2]), self._in_trait_units(self._summaries[3])

    def at_node(self, node: int, x: ArrayLike) -> Floats:
        return self._nodes.density(node, self._scaled(x)) / self._units.spread

    def root_masses(self) -> tuple[Floats, Floats]:
        """Values that the root may have had, and the probability of each."""
        nodes, units = self._nodes, self._units
        values = cell_centres(tuple(nodes.windows[0]), nodes.log_mass.shape[1])
        mass = np.exp(nodes.log_mass[0])
        return units.centre + units.spread * values, mass / mass.sum()

    def spread_from_root(self, variances: Floats, x: Floats) -> Floats:
        """(n_variances, n_x) The root's density, after bounded BM has gathered each variance."""
        (low, high), log_mass, spread = (
            self._nodes.windows[0],
            self._nodes.log_mass[0],
            self._units.spread,
        )
        bounds, order, scaled = self._layout.bounds, np.argsort(x), self._scaled(x)
        inside = order[(scaled[order] >= bounds[0]) & (scaled[order] <= bounds[1])]
        log_density = (
            log_mass + math.log(len(log_mass) / (high - low)) if high > low else 0 * log_mass
        )
        density = np.zeros((len(variances), len(x)))
        for row, variance in enumerate(variances / spread**2):
            if variance == 0:
                density[row] = self.at_node(0, x)
            elif len(inside):
                out, slope = np.zeros((2, len(inside)))
                cross_branch(log_density, (low, high), variance, bounds, scaled[inside], out, slope)
                density[row, inside] = np.exp(out) / spread
        return density

    def along_lineage(self, node: int, times: Floats, x: ArrayLike) -> Floats:
        """A node is put on the lineage at each time, and the usual passes do the rest."""
        tree, scaled = self._data.tree, self._scaled(x)
        lineage, dust = tree.lineage(node), 1e-9 * tree.height
        # Rounding must not carry a time off its node, or past the end of the lineage.
        place = np.searchsorted(tree.depth[lineage], times - dust)
        rows = np.flatnonzero(place < len(lineage))
        below = lineage[place[rows]]
        height = tree.depth[below] - times[rows]
        share = np.where(height < dust, 0.0, height / np.maximum(tree.branch_length[below], dust))
        split, nodes = _split_branches(self._layout, below, self._layout.variance[below] * share)
        found, density = self._densities(split), np.zeros((len(times), len(scaled)))
        for row, new_node in zip(rows, nodes, strict=True):
            density[row] = found.density(new_node, scaled)
        return density / self._units.spread

    def _scaled(self, x: ArrayLike) -> Floats:
        return (check_numbers(x, "x") - self._units.centre) / self._units.spread

    def _in_trait_units(self, by_node: Floats) -> Floats:
        """Exact tips keep their values to the last digit."""
        tips, values = self._data.tree.tips, self._units.centre + self._units.spread * by_node
        values[tips] = np.where(self._summaries[1, tips] == 0, self._data.values, values[tips])
        return frozen(values)


class HasAncestors:
    """The densities that a fit with `Ancestors` offers."""

    data: Dataset

    @property
    def _ancestors(self) -> Ancestors:
        raise NotImplementedError

    def ancestor_density(self, node: Clade, x: ArrayLike) -> Floats:
        """(n_x,) The density of a node's value given the data.

        `node` is a number, a name, or the tips whose most recent common ancestor is meant.
        """
        return self._ancestors.at_node(self.data.tree.find(node), x)

    def lineage_density(self, node: Clade, times: ArrayLike, x: ArrayLike) -> Floats:
        """(n_times, n_x) The density along the lineage from the root to `node`, given the data.

        It is 0 after the lineage ends. At a tip with no error it is infinite at the tip's value.
        """
        return self._ancestors.along_lineage(self.data.tree.find(node), check_times(times), x)


class WithAncestors(HasAncestors):
    """A fit whose `Ancestors` also give its table of nodes."""

    @property
    def node_values(self) -> Floats:
        """(n_nodes,) Each node's mean given the data; at a tip, its value without error."""
        return self._ancestors.mean

    @property
    def node_sd(self) -> Floats:
        """(n_nodes,) Each node's standard deviation given the data."""
        return self._ancestors.sd

    @property
    def ancestors(self) -> "pd.DataFrame":
        """A row an ancestor: clade, time, value (its mean), sd, and 95% from lower to upper."""
        tree, (lower, upper) = self.data.tree, self._ancestors.interval
        table = node_table(tree, value=self.node_values, sd=self.node_sd, lower=lower, upper=upper)
        return table.drop(columns="n_tips")[tree.n_children > 0]


def is_uncertain(root: Start) -> bool:
    if not (isinstance(root, str) and root in ("best", "uncertain")):
        raise InputError(f'root is {root!r}. Use "best" or "uncertain".')
    return root == "uncertain"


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
