"""Whether a tree can be fitted, and what a user should know about its shape."""

from collections import Counter
from dataclasses import replace

import numpy as np

from traitscope.arrays import Ints
from traitscope.data.newick import WrittenTree
from traitscope.data.pruning import Pruned
from traitscope.data.tree import Tree
from traitscope.data.wording import count, listed, quote, some
from traitscope.errors import InputError

# As fractions of the tree's height:
_ROUND_OFF = 1e-12  # A branch this short was meant to be zero.
_LEVEL = 1e-6  # Tips this close in depth are level.
_NEARLY_LEVEL = 2e-3  # Tips this close in depth differ by rounding.


def checked_tree(written: WrittenTree, notes: list[str]) -> Tree:
    """The tree, if it has distinct tips, usable branch lengths and a root."""
    tree = written.tree
    if tree.n_tips < 3:
        raise InputError(f"It has {count(tree.n_tips, 'tip')}, and a fit needs at least three.")
    if "" in tree.tip_names:
        raise InputError("A tip has no name. Name every tip.")
    if repeated := [name for name, n in Counter(tree.tip_names).items() if n > 1]:
        raise InputError(f"More than one tip is named {some(repeated)}. Give each its own name.")
    _check_lengths_exist(tree)
    tree = _without_round_off(tree, notes)
    _check_root(replace(written, tree=tree), notes)
    if written.root_edge:
        notes.append(f"Ignored the root edge, of length {written.root_edge:.6g}.")
    return tree


def _check_lengths_exist(tree: Tree) -> None:
    absent = np.flatnonzero(np.isnan(tree.branch_length))
    if len(absent) == tree.n_nodes - 1:
        raise InputError(
            "It has no branch lengths, and rates need them. Use a dated tree, or export this one "
            "with its lengths."
        )
    if len(absent):
        raise InputError(
            f"There is no length on the branch to {some(_names(tree, absent))}. "
            "Every branch needs one."
        )
    if len(endless := np.flatnonzero(np.isinf(tree.branch_length))):
        where = quote(tree.node_names[endless[0]])
        raise InputError(f"The branch to {where} has an infinite length. Correct it.")


def _without_round_off(tree: Tree, notes: list[str]) -> Tree:
    length = tree.branch_length
    tiny = (np.abs(length) <= _ROUND_OFF * tree.height) & (length != 0)
    if len(negative := np.flatnonzero((length < 0) & ~tiny)):
        others = f", as do {count(len(negative) - 1, 'other')}" if len(negative) > 1 else ""
        raise InputError(
            f"The branch to {quote(tree.node_names[negative[0]])} has a negative length "
            f"({length[negative[0]]:.6g}){others}. Correct it; in TreeAnnotator, common ancestor "
            "heights avoid this."
        )
    if not 1e-30 < tree.height < 1e30:
        raise InputError(f"Its height is {tree.height:.3g}. Give its branches lengths in time.")
    if not tiny.any():
        return tree
    names = _names(tree, np.flatnonzero(tiny))
    notes += listed("Took a length within rounding error of zero as zero, above", names)
    return replace(tree, branch_length=np.where(tiny, 0.0, length))


def _check_root(written: WrittenTree, notes: list[str]) -> None:
    """Programs write an unrooted tree with three branches at its base, and may mark it [&U].

    Tips that are all level show that the base is a real root, whatever the marks.
    """
    tree = written.tree
    three_way = tree.n_children[0] == 3 and tree.n_tips > 3 and not written.root_edge
    if written.rooted or not (written.rooted is False or three_way):
        return
    sign = "is marked as unrooted" if written.rooted is False else "has three branches at its base"
    if np.ptp(tree.depth[tree.tips]) > _NEARLY_LEVEL * tree.height:
        raise InputError(
            f"It {sign} and its tips are at unequal depths, so it seems to have no root. Root it "
            "on an outgroup (in FigTree, or with ape::root) or date it. If its base really is the "
            "root, write [&R] in front of its first bracket, or use the option rooted."
        )
    notes.append(f"The tree {sign}, but its tips are level, so its base was taken as the root.")


def describe_pruning(tree: Tree, pruned: Pruned) -> list[str]:
    """Notes on the nodes of `tree` that pruning removed, apart from the dropped tips."""
    single, others = np.flatnonzero(tree.n_children == 1), np.flatnonzero(tree.n_children != 1)
    # In preorder, the first node after a chain of single children is the one that ends it.
    below = np.unique(others[np.searchsorted(others, single)])
    edges = count(len(pruned.collapsed), "internal branch", "internal branches")
    notes = [
        *listed(f"Merged {count(len(single), 'node')} with one child, above", _names(tree, below)),
        *listed(f"Merged {edges} of zero length, above", _names(tree, pruned.collapsed)),
    ]
    if pruned.root:
        notes.append(
            f"The root moved {tree.depth[pruned.root]:.6g} later, to the common ancestor of the "
            f"tips that are fitted ({pruned.tree.node_names[0]})."
        )
    return notes


def describe_shape(tree: Tree) -> list[str]:
    """Notes on polytomies, tips without a branch and tips that end early. None is changed."""
    notes = []
    if len(wide := np.flatnonzero(tree.n_children > 2)):
        where = f"at {some(_names(tree, wide))}"
        if len(wide) == 1:
            where = f"joining {some(_names(tree, np.flatnonzero(tree.parent == wide[0])))}"
        notes.append(f"The tree has {count(len(wide), 'polytomy', 'polytomies')}, {where}.")
    stubs = _names(tree, tree.tips[tree.branch_length[tree.tips] == 0])
    notes += listed("Tips on zero-length branches are taken as sampled ancestors", stubs)
    return notes + _describe_depths(tree)


def _names(tree: Tree, nodes: Ints) -> list[str]:
    return [tree.node_names[node] for node in nodes]


def _describe_depths(tree: Tree) -> list[str]:
    shortfall = tree.height - tree.depth[tree.tips]
    if shortfall.max() <= _LEVEL * tree.height:
        return []
    early = np.flatnonzero(shortfall > _NEARLY_LEVEL * tree.height)
    if not len(early):
        return [
            f"The tree is nearly ultrametric: the largest difference in tip depth is "
            f"{shortfall.max():.3g}, in a height of {tree.height:.6g}. It is fitted as given."
        ]
    earliest = early[np.argsort(-shortfall[early], kind="stable")[:3]]
    amounts = ", ".join(f"{tree.tip_names[tip]} by {shortfall[tip]:.4g}" for tip in earliest)
    return [
        f"The tree is not ultrametric: {count(len(early), 'tip ends', 'tips end')} early "
        f"({amounts}{', …' if len(early) > 3 else ''}). It is fitted as given."
    ]
