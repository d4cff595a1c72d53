"""A sample of mapped histories: the trees of a file that are one tree, mapped many times."""

import numpy as np

from traitscope.data.history import History
from traitscope.data.tree import Tree
from traitscope.notes import Note
from traitscope.readers.trees.newick import WrittenTree
from traitscope.readers.trees.tree_file import TreeFile

MOST_MAPS = 100


def maps_of(
    trees: TreeFile | list[WrittenTree], chosen: WrittenTree, notes: list[Note]
) -> list[History]:
    """Every history of the chosen tree; or its own alone, if the file's trees differ."""
    if chosen.history is None:
        return []
    places = np.unique(np.linspace(0, len(trees) - 1, MOST_MAPS).round().astype(int)).tolist()
    maps = []
    for other in (trees[at] for at in places if len(trees) > 1):
        if (moved := _on(chosen.tree, other)) is None:
            return [chosen.history]
        maps.append(moved)
    if not maps:
        return [chosen.history]
    used = "all" if len(maps) == len(trees) else f"{len(maps)}, evenly spaced,"
    text = (
        f"The file maps one tree {len(trees):,} times, and {used} of these histories are averaged."
    )
    notes[:] = [note for note in notes if note.code != "one-tree"]
    notes.append(Note("many-maps", text))
    return maps


def _on(tree: Tree, other: WrittenTree) -> History | None:
    """Another tree's history on this one, if the two differ only by rotation and rounding."""
    if other.history is None or set(other.tree.spans) != set(tree.spans):
        return None
    if other.tree.spans == tree.spans:
        onto = np.arange(tree.n_nodes)
    elif len(set(tree.spans)) == tree.n_nodes == other.tree.n_nodes:
        onto = np.array([tree.find(name) for name in other.tree.spans])
    else:
        return None
    length, theirs = tree.branch_length[onto], other.tree.branch_length
    same_shape = np.array_equal(tree.parent[onto[1:]], onto[other.tree.parent[1:]])
    if not (same_shape and np.allclose(length[1:], theirs[1:], rtol=1e-4, atol=1e-6 * tree.height)):
        return None
    history = other.history
    n_segments = np.bincount(history.branch)[history.branch]
    share = np.divide(
        history.time, theirs[history.branch], out=1 / n_segments, where=theirs[history.branch] > 0
    )
    branch, time = onto[history.branch], share * length[history.branch]
    order = np.argsort(branch, kind="stable")
    return History(history.states, branch[order], history.state[order], time[order])
