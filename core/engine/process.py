"""What happens along one branch: the variance gathered, the pull, and the reflection."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints, frozen
from traitscope.data.groups import Groups
from traitscope.data.history import History
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend


@dataclass(frozen=True, eq=False)
class Process:
    """An unbounded Gaussian process on a tree.

    Log rate is linear along a branch or, if `stepwise`, changes at its midpoint. With `alpha` above
    0 the trait is pulled toward `optimum`, and the rate is the same everywhere. `direction` is
    how far the trait's mean moves in unit time.
    """

    tree: Tree
    node_log_rates: Floats
    stepwise: bool = False
    alpha: float = 0.0
    optimum: float = 0.0
    direction: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "node_log_rates", frozen(self.node_log_rates))

    def evolve(self, root: float, random: np.random.Generator) -> Floats:
        """The trait at every node, before it is folded into any bounds."""
        nodes = np.arange(self.tree.n_nodes)
        change = random.normal(size=len(nodes)) * np.sqrt(self.variance(nodes, 0.0, 1.0))
        change[0] = root - self.optimum
        wander = descend(self.tree.parent.copy(), self.decay(nodes, 0.0, 1.0), change)
        return self.centre(nodes, 1.0) + wander

    def centre(self, branch: Ints, fraction: Floats | float) -> Floats:
        """The path that the trait wanders about, a fraction of the way along each branch."""
        time = self.tree.depth[branch] - (1 - fraction) * self.tree.branch_length[branch]
        return self.optimum + self.direction * time

    @property
    def log_rates(self) -> Floats:
        """At each node, with everything that multiplies the rate there."""
        return self.node_log_rates

    @property
    def groups(self) -> Groups | None:
        """The groups that a biologist would see at the tips, if the process has any."""
        return None

    @property
    def history(self) -> History | None:
        """Their true history."""
        return None

    def variance(self, branch: Ints, start: Floats | float, end: Floats | float) -> Floats:
        """The variance gathered between two fractions of the way along each branch."""
        time = self.tree.branch_length[branch] * (end - start)
        return time * self.mean_rate(branch, start, end) * _mean_of_exp(-2 * self.alpha * time)

    def decay(self, branch: Ints, start: Floats | float, end: Floats | float) -> Floats:
        """The share of a distance from the optimum that is left after the same stretch."""
        return np.exp(-self.alpha * self.tree.branch_length[branch] * (end - start))

    def mean_rate(self, branch: Ints, start: Floats | float, end: Floats | float) -> Floats:
        """The mean rate over the same stretch."""
        above = self.node_log_rates[np.maximum(self.tree.parent[branch], 0)]
        below = self.node_log_rates[branch]
        if self.stepwise:
            early = np.clip((0.5 - start) / np.maximum(end - start, 1e-300), 0, 1)
            return early * np.exp(above) + (1 - early) * np.exp(below)
        slope = below - above
        return np.exp(above + slope * start) * _mean_of_exp(slope * (end - start))


def _mean_of_exp(x: Floats) -> Floats:
    """(eˣ − 1)/x, the mean of the exponential between 0 and x."""
    return np.divide(np.expm1(x), x, out=np.ones_like(x), where=x != 0)


def fold(free: Floats, lower: float | None, upper: float | None) -> Floats:
    """Reflect a free path into its bounds, which is exact at any step size."""
    if lower is not None and upper is not None:
        width = upper - lower
        folded = upper - np.abs((free - lower) % (2 * width) - width)
        return np.where((free >= lower) & (free <= upper), free, np.clip(folded, lower, upper))
    if lower is not None:
        return np.where(free < lower, 2 * lower - free, free)
    if upper is not None:
        return np.where(free > upper, 2 * upper - free, free)
    return free
