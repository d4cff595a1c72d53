"""Dropping tips, and the nodes that then say nothing."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from traitscope.arrays import Flags, Ints
from traitscope.data.tree import Tree
from traitscope.notes import Note


@dataclass(frozen=True)
class Pruned:
    """A pruned tree, and what became of the old one.

    Attributes
    ----------
    root, collapsed
        The old numbers of its root and of the zero-length branches that were merged.
    onto : (n_old_nodes,)
        The new branch that each old branch is part of, or −1.
    """

    tree: Tree
    root: int
    collapsed: Ints
    onto: Ints


def prune(tree: Tree, keep: Flags) -> Pruned:
    """Keep the flagged tips, in their order and at their distances from each other.

    The root becomes their most recent common ancestor. A node left with one child joins its two
    branches, and an internal branch without length becomes part of a polytomy.
    """
    inner = tree.n_children[1:] > 0
    if keep.all() and (tree.n_children != 1).all() and (tree.branch_length[1:][inner] > 0).all():
        return Pruned(tree, 0, np.empty(0, np.int64), np.append(-1, np.arange(1, tree.n_nodes)))
    kept = tree.tips[keep]
    first, end = np.searchsorted(kept, [np.arange(tree.n_nodes), tree.clade_end])
    alive = end > first
    children = np.bincount(tree.parent[1:][alive[1:]], minlength=tree.n_nodes).tolist()
    root = int(np.flatnonzero(end - first == len(kept))[-1])

    old_parent, old_length = tree.parent.tolist(), tree.branch_length.tolist()
    parent, length, collapsed = [-1], [0.0], []
    anchor = {root: (0, 0.0)}  # For an old node, the nearest new node above it and its distance.
    onto, chain = [-1] * tree.n_nodes, []  # The old branches that lead to the next new node.
    for node in (root + 1 + np.flatnonzero(alive[root + 1 :])).tolist():
        chain.append(node)
        above, distance = anchor[old_parent[node]]
        distance += old_length[node]
        if children[node] == 0 or (children[node] > 1 and distance > 0):
            parent.append(above)
            length.append(distance)
            above, distance = len(parent) - 1, 0.0
            while chain:
                onto[chain.pop()] = above
        elif children[node] > 1:
            collapsed.append(node)
            chain.clear()
        anchor[node] = above, distance
    forks = set(parent)
    moved = ((0 if node == root else onto[node], name) for node, name in tree.clade_names)
    names = {node: name for node, name in moved if node >= 0 and node in forks}
    tips = tuple(compress(tree.tip_names, keep))
    pruned = Tree(np.array(parent), np.array(length), tips, tuple(sorted(names.items())))
    return Pruned(pruned, root, np.array(collapsed, dtype=np.int64), np.array(onto))


def describe_root_move(tree: Tree, pruned: Pruned) -> list[Note]:
    """Say so if pruning `tree` left its root with one child."""
    if not pruned.root:
        return []
    where = f"{tree.depth[pruned.root]:.6g} later, to the common ancestor of the tips"
    text = f"The root moved {where} that are fitted ({pruned.tree.node_names[0]})."
    return [Note("root-moved", text, method=f"moved the root {where} that were fitted")]
