"""Fossils that are written as named nodes with one child, as RevBayes writes sampled ancestors."""

from collections.abc import Mapping

import numpy as np

from traitscope.data.history import History
from traitscope.data.tree import Tree


def ancestors_as_tips(
    tree: Tree, maps: list[History], ancestors: Mapping[int, str]
) -> tuple[Tree, list[History]]:
    """Give each of these nodes a tip of its name, on a branch of length zero."""
    if not ancestors:
        return tree, maps
    nodes = np.array(sorted(ancestors))
    # Each new tip comes straight after its node, so a node moves up by the new tips before it.
    moved = np.arange(tree.n_nodes) + np.searchsorted(nodes, np.arange(tree.n_nodes))
    parent = np.insert(np.append(-1, moved[tree.parent[1:]]), nodes + 1, moved[nodes])
    length = np.insert(tree.branch_length, nodes + 1, 0.0)
    names = {**dict(zip(tree.tips.tolist(), tree.tip_names, strict=True)), **ancestors}

    def grown(history: History) -> History:
        after = np.searchsorted(history.branch, nodes + 1)
        return History(
            history.states,
            np.insert(moved[history.branch], after, moved[nodes] + 1),
            np.insert(history.state, after, history.state[np.maximum(after - 1, 0)]),
            np.insert(history.time, after, 0.0),
        )

    return Tree(parent, length, tuple(names[node] for node in sorted(names))), list(
        map(grown, maps)
    )
