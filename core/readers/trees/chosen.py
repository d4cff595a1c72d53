"""The one tree that is asked for, checked."""

from dataclasses import replace

import numpy as np

from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.files import reading
from traitscope.readers.trees.checks import checked_tree
from traitscope.readers.trees.newick import WrittenTree
from traitscope.readers.trees.tree_file import TreeFile
from traitscope.wording import count, quote


def chosen_tree(
    trees: TreeFile | list[WrittenTree], index: int, rooted: bool, notes: list[Note]
) -> WrittenTree:
    if not isinstance(index, int | np.integer) or not 0 <= index < len(trees):
        raise InputError(
            f"There is no tree at index {index!r}: there {'is' if len(trees) == 1 else 'are'} "
            f"{count(len(trees), 'tree')}, and the first has index 0."
        )
    name = ""
    if isinstance(trees, TreeFile):
        name = trees.name
        notes += trees.notes
        if len(trees) > 1:
            used = f"tree {index + 1:,} ({quote(trees.entries[index].name)})"
            text = f"The file holds {len(trees):,} trees; {used} was used."
            notes.append(Note("one-tree", text, method=f"used {used} of {len(trees):,}"))
    written = replace(trees[index], rooted=True) if rooted else trees[index]
    with reading("tree", name):
        return replace(written, tree=checked_tree(written, notes))
