"""Whether a tree can be fitted, and what a user should know about its shape."""

from collections import Counter
from dataclasses import replace

import numpy as np

from traitscope.arrays import Ints
from traitscope.data.pruning import Pruned, describe_root_move
from traitscope.data.tree import Tree
from traitscope.errors import InputError, UnrootedTreeError
from traitscope.notes import Note, change, listed
from traitscope.readers.trees.newick import WrittenTree
from traitscope.wording import count, quote, some

# As fractions of the tree's height:
_ROUND_OFF = 1e-12  # A branch this short was meant to be zero.
_LEVEL = 1e-6  # Tips this close in depth are level.
_NEARLY_LEVEL = 2e-3  # Tips this close in depth differ by rounding.


def checked_tree(written: WrittenTree, notes: list[Note]) -> Tree:
    """The tree, if it has distinct tips, usable branch lengths and a root."""
    tree = written.tree
    if tree.n_tips < 3:
        raise InputError(f"It has {count(tree.n_tips, 'tip')}, and a fit needs at least three.")
    if "" in tree.tip_names:
        raise InputError("A tip has no name. Name every tip.")
    if repeated := [name for name, n in Counter(tree.tip_names).items() if n > 1]:
        raise InputError(f"More than one tip is named {some(repeated)}. Give each its own name.")
    _check_lengths_exist(tree)
    notes += written.notes
    tree = _without_round_off(tree, notes)
    _check_root(replace(written, tree=tree), notes)
    if written.root_edge:
        what = f"the root edge, of length {written.root_edge:.6g}"
        notes.append(Note("root-edge", f"Ignored {what}.", method=f"ignored {what}"))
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


def _without_round_off(tree: Tree, notes: list[Note]) -> Tree:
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
    notes += change(
        "round-off", "Took a length within rounding error of zero as zero", names, ", above"
    )
    return replace(tree, branch_length=np.where(tiny, 0.0, length))


def _check_root(written: WrittenTree, notes: list[Note]) -> None:
    """Programs write an unrooted tree with three branches at its base, and may mark it [&U].

    Tips that are all level show that the base is a real root, whatever the marks.
    """
    tree = written.tree
    three_way = tree.n_children[0] == 3 and tree.n_tips > 3 and not written.root_edge
    if written.rooted or not (written.rooted is False or three_way):
        return
    sign = "is marked as unrooted" if written.rooted is False else "has three branches at its base"
    if np.ptp(tree.depth[tree.tips]) > _NEARLY_LEVEL * tree.height:
        raise UnrootedTreeError(
            f"It {sign} and its tips are at unequal depths, so it seems to have no root. Root it "
            "on an outgroup (in FigTree, or with ape::root) or date it. If its base really is the "
            "root, write [&R] in front of its first bracket, or say that it is the true root."
        )
    text = f"The tree {sign}, but its tips are level, so its base was taken as the root."
    notes.append(Note("base-as-root", text, method="took the base of the tree as its root"))


def describe_pruning(tree: Tree, pruned: Pruned) -> list[Note]:
    """Notes on the nodes of `tree` that pruning removed, apart from the dropped tips."""
    single, others = np.flatnonzero(tree.n_children == 1), np.flatnonzero(tree.n_children != 1)
    # In preorder, the first node after a chain of single children is the one that ends it.
    below = np.unique(others[np.searchsorted(others, single)])
    edges = count(len(pruned.collapsed), "internal branch", "internal branches")
    nodes = f"Merged {count(len(single), 'node')} with one child"
    return [
        *change("one-child", nodes, _names(tree, below), ", above"),
        *change(
            "zero-length",
            f"Merged {edges} of zero length",
            _names(tree, pruned.collapsed),
            ", above",
        ),
        *describe_root_move(tree, pruned),
    ]


def describe_shape(tree: Tree) -> list[Note]:
    """Notes on polytomies, tips without a branch and tips that end early. None is changed."""
    notes = []
    if len(wide := np.flatnonzero(tree.n_children > 2)):
        where = f"at {some(_names(tree, wide))}"
        if len(wide) == 1:
            where = f"joining {some(_names(tree, np.flatnonzero(tree.parent == wide[0])))}"
        has = f"The tree has {count(len(wide), 'polytomy', 'polytomies')}"
        names = _names(tree, wide)
        full = f"{has}, at {', '.join(names)}." if len(wide) > 5 else ""
        notes.append(Note("polytomies", f"{has}, {where}.", names=names, full=full))
    flush = tree.branch_length[tree.tips] == 0
    for group in tree.coincident_tips:
        flush[group] = False  # These are one place on the tree, and the fits say what they assume.
    stubs = _names(tree, tree.tips[flush])
    notes += listed(
        "sampled-ancestors",
        "Tips on zero-length branches are taken as sampled ancestors",
        stubs,
        f"took {count(len(stubs), 'tip')} on zero-length branches as sampled ancestors",
    )
    return notes + _describe_depths(tree)


def _names(tree: Tree, nodes: Ints) -> list[str]:
    return [tree.node_names[node] for node in nodes]


def _describe_depths(tree: Tree) -> list[Note]:
    shortfall = tree.height - tree.depth[tree.tips]
    if shortfall.max() <= _LEVEL * tree.height:
        return []
    early = np.flatnonzero(shortfall > _NEARLY_LEVEL * tree.height)
    if not len(early):
        text = (
            f"The tree is nearly ultrametric: the largest difference in tip depth is "
            f"{shortfall.max():.3g}, in a height of {tree.height:.6g}. It is fitted as given."
        )
        return [Note("nearly-ultrametric", text)]
    early = early[np.argsort(-shortfall[early], kind="stable")]
    names = [tree.tip_names[tip] for tip in early]
    amounts = [f"{name} by {by:.4g}" for name, by in zip(names, shortfall[early], strict=True)]
    text, full = (
        f"The tree is not ultrametric: {count(len(early), 'tip ends', 'tips end')} early "
        f"({', '.join(shown)}). It is fitted as given."
        for shown in ([*amounts[:3], "…"] if len(early) > 3 else amounts, amounts)
    )
    return [Note("not-ultrametric", text, names=names, full=full)]
