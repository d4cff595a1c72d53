"""Log rates that may jump at the top of some clades' stems, on top of their drift.

Smoothing would shrink a real shift away. The rate of a set of branches is its geometric mean over
their time, whose logarithm is linear in the nodes' log rates. A ratio of two such rates is the
whole of it, jumps and drift together.
"""

import math
from collections.abc import Iterable

import numpy as np

from traitscope.arrays import Flags, Floats, Ints
from traitscope.data.tree import Tree
from traitscope.engine.mixture import quantiles
from traitscope.engine.sample import UNOBSERVED, Parents, Sample
from traitscope.multirate.choice import Lambda, drift_weights
from traitscope.multirate.information import covariances_with
from traitscope.multirate.objective import LIMIT
from traitscope.multirate.optimiser import RateOptimum
from traitscope.multirate.problem import RateProblem
from traitscope.multirate.result import Z_95

_JUMP_VARIANCE = 3.0**2
"""Of the prior on a jump: so wide that a shift of ×350 either way is within its 95%."""


class Jumps(RateProblem):
    """A problem with one more node at the top of each of these clades' stems.

    Attributes
    ----------
    moved : (n_nodes,)
        The number here of each of the tree's own nodes.
    """

    def __init__(self, plain: RateProblem, nodes: Iterable[int]) -> None:
        self._plain, self._nodes, old = plain, np.array(sorted(set(nodes)), int), plain.sample
        at, numbers = self._nodes, np.arange(len(old.parent))
        self.moved = moved = numbers + np.searchsorted(at, numbers, side="right")
        parent = np.insert(moved[old.parent], at, moved[old.parent[at]]).astype(np.uint32)
        parent[moved[at]] = moved[at] - 1
        added = 0.0, old.depth[old.parent[at]], 0.0, UNOBSERVED, 0.0
        columns = (np.insert(column, at, new) for column, new in zip(old[1:], added, strict=True))
        if walls := plain.walls:
            ends = walls.clade_end + np.searchsorted(at, walls.clade_end)
            walls = walls._replace(clade_end=np.insert(ends, at, ends[at]))
        start = self._with_jumps(plain.flat().point)
        super().__init__(Sample(parent, *columns), plain.units, start=start, walls=walls)

    def _with_jumps(self, point: Floats) -> Floats:
        return np.insert(point, self._nodes, point[self._plain.sample.parent[self._nodes]])

    def compliance(self, drift: float) -> Floats:
        compliance = super().compliance(drift)
        compliance[self.moved[self._nodes] - 1] = _JUMP_VARIANCE
        return compliance

    def rung_fit(self, rung: int) -> RateOptimum:
        """Where there are several maxima, the search sets out from the one without jumps."""
        fit = self._plain.rung_fit(rung)
        return fit._replace(point=self._with_jumps(fit.point))

    def contrast(self, these: Flags, those: Flags) -> Floats:
        """The weights on the nodes that give the log of the ratio of two sets of branches."""
        sets = (np.insert(branches, self._nodes, False) for branches in (these, those))
        first, second = (_time_weights(*self.sample[:2], branches) for branches in sets)
        return first - second

    def moments(self, drift: float, contrasts: Iterable[Floats]) -> Floats:
        """(2, n_contrasts) The mean and the sd of each."""
        point = self.mode(drift).point
        posterior = self.posterior(drift, self.smooth(point))
        pairs = [(c @ point[:-1], float(c @ covariances_with(posterior, c))) for c in contrasts]
        return np.array([(mean, math.sqrt(max(variance, 1e-16))) for mean, variance in pairs]).T

    def ratios(self, lam: Lambda, contrasts: list[Floats]) -> Floats:
        """(3, n_contrasts) The estimates and their 95% intervals, averaged over λ if "auto"."""
        weights = drift_weights(self, lam)
        means, sds = np.stack([self.moments(drift, contrasts) for drift in weights], axis=1)
        shares = np.array(list(weights.values()))
        return as_ratio(np.array([quantiles(shares, means, sds, z) for z in (0.0, -Z_95, Z_95)]))


def as_ratio(log_ratio: Floats) -> Floats:
    return np.exp(np.clip(log_ratio, -2 * LIMIT, 2 * LIMIT))


def in_clade(tree: Tree, node: int) -> Flags:
    """Which branches belong to a node's clade: its own, and all below it."""
    nodes = np.arange(tree.n_nodes)
    return (nodes >= node) & (nodes < tree.clade_end[node])


def mean_weights(tree: Tree, branches: Flags) -> Floats:
    """The weights on the nodes that average log rate over the time on these branches."""
    return _time_weights(np.maximum(tree.parent, 0), tree.branch_length, branches)


def _time_weights(parent: Ints | Parents, length: Floats, branches: Flags) -> Floats:
    time = np.where(branches, length, 0.0)
    if not time.any():
        time = branches.astype(float)
    ends = time + np.bincount(parent, time, len(time))
    return ends / ends.sum()
