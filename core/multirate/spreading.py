"""How the trait spreads from the root when every lineage has its own rates."""

from collections.abc import Callable

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend

_LEVELS = 160


def spread_from_root(
    tree: Tree, branch_rates: Floats, times: Floats, after: Callable[[Floats], Floats]
) -> Floats:
    """The mean density of the lineages alive at each time; after the last tip, of those at it.

    A lineage's density depends only on the variance that it has gathered, so `after` is asked for
    those at a ladder of variances, and each lineage is shared between the two rungs around it.
    """
    gathered = descend(tree.parent.copy(), np.ones(tree.n_nodes), branch_rates * tree.branch_length)
    start, end = tree.depth[tree.parent], tree.depth
    end = np.where(end >= tree.height * (1 - 2e-3), np.where(tree.n_children, end, np.inf), end)
    branches = np.arange(1, tree.n_nodes)
    when, which = np.nonzero((start[branches] < times[:, None]) & (times[:, None] <= end[branches]))
    branch = branches[which]
    variance = gathered[tree.parent[branch]] + branch_rates[branch] * (times[when] - start[branch])
    density = np.where((times == 0)[:, None], after(np.zeros(1)), 0.0)
    if not len(when):
        return density
    logs = np.log(variance)
    step = max(np.ptp(logs), 1e-9) / (_LEVELS - 1)
    rung, above = np.divmod((logs - logs.min()) / step, 1)
    cell, size = when * (_LEVELS + 1) + rung.astype(int), len(times) * (_LEVELS + 1)
    weights = np.bincount(cell, 1 - above, size) + np.bincount(cell + 1, above, size)
    weights = (
        weights.reshape(len(times), -1)
        / np.maximum(np.bincount(when, None, len(times)), 1)[:, None]
    )
    used = np.flatnonzero(weights.any(axis=0))
    ladder = after(np.exp(logs.min() + step * used))
    return density + np.einsum("tv,vx->tx", weights[:, used], ladder)
