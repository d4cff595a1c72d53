"""Whole paths along the branches, filled in between the values at the nodes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.data.tree import Tree
from traitscope.engine.process import Process
from traitscope.engine.pruning import descend
from traitscope.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_POINTS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Paths:
    """The trait through time: branch after branch, each from its upper node to its lower one.

    Attributes
    ----------
    branch, time, value : (n_points,)
        A point's branch, its distance from the root, and the trait there.
    free_value : (n_points,)
        The path before it was folded into the bounds; the same as `value` without bounds.
    """

    tree: Tree
    branch: Ints
    time: Floats
    value: Floats
    free_value: Floats

    def __repr__(self) -> str:
        return f"Paths along {self.tree.n_nodes - 1:,} branches, {len(self.time):,} points"

    @property
    def table(self) -> "pd.DataFrame":
        """A row a point: branch, time and value."""
        import pandas as pd

        return pd.DataFrame({"branch": self.branch, "time": self.time, "value": self.value})


def lay_points(tree: Tree, steps: int) -> tuple[Ints, Floats]:
    """Each point's branch and fraction of the way along it, at most height / `steps` apart."""
    pieces = np.maximum(np.ceil(tree.branch_length[1:] / tree.height * steps), 1).astype(np.int64)
    counts = pieces + 1
    if counts.sum() > MAX_POINTS:
        raise InputError(
            f"Paths of {steps:,} steps on this tree have {counts.sum():,} points, and the limit is "
            f"{MAX_POINTS:,}. Ask for fewer steps."
        )
    position = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(np.arange(1, tree.n_nodes), counts), position / np.repeat(pieces, counts)


def bridge(
    process: Process, node_values: Floats, branch: Ints, fraction: Floats, draws: Floats
) -> Floats:
    """Draw the process at the points, given its values at both ends of every branch.

    Run a path y freely from the upper node, then correct it by regression on the miss at the lower
    one: x(s) = y(s) + Cov(y(s), y(t)) / Var(y(t)) · (x(t) − y(t)).
    """
    first, last = fraction == 0, fraction == 1
    offset = node_values - process.centre(np.arange(len(node_values)), 1.0)
    previous = np.where(first, -1, np.arange(len(branch)) - 1)
    before = np.where(first, 0.0, fraction[previous])
    change = draws * np.sqrt(process.variance(branch, before, fraction))
    change[first] = offset[process.tree.parent[1:]]
    free = descend(previous, process.decay(branch, before, fraction), change)

    variance = process.variance(branch, 0.0, fraction)
    covariance, whole = variance * process.decay(branch, fraction, 1.0), variance[last][branch - 1]
    slope = np.divide(covariance, whole, out=np.zeros_like(whole), where=whole > 0)
    path = process.centre(branch, fraction) + free + slope * (offset[1:] - free[last])[branch - 1]
    path[first], path[last] = node_values[process.tree.parent[1:]], node_values[1:]
    return path
