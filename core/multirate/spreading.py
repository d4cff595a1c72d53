"""How the trait spreads from the root when every lineage has its own rates."""

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.density import transition_density
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend

_LEVELS = 160


def spread_from_root(
    tree: Tree,
    branch_rates: Floats,
    root: float,
    bounds: tuple[float | None, float | None],
    times: Floats,
    x: Floats,
) -> Floats:
    """The mean density of the lineages alive at each time; after the last tip, of those at it.

    A lineage's density depends only on the variance that it has gathered, so densities are made
    for a ladder of variances, and each lineage is shared between the two rungs around it.
    """
    gathered = descend(tree.parent.copy(), np.ones(tree.n_nodes), branch_rates * tree.branch_length)
    start, end = tree.depth[tree.parent], tree.depth
    end = np.where(end >= tree.height * (1 - 2e-3), np.where(tree.n_children, end, np.inf), end)
    branches = np.arange(1, tree.n_nodes)
    when, which = np.nonzero((start[branches] < times[:, None]) & (times[:, None] <= end[branches]))
    branch = branches[which]
    variance = gathered[tree.parent[branch]] + branch_rates[branch] * (times[when] - start[branch])
    density = np.zeros((len(times), len(x)))
    density[times == 0] = transition_density(x, root, 0.0, *bounds)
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
    ladder = transition_density(x, root, np.exp(logs.min() + step * used)[:, None], *bounds)
    return density + np.einsum("tv,vx->tx", weights[:, used], ladder)
