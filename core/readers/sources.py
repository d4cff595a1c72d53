"""The many things that users pass as a tree or a table, turned into what the readers return."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.readers.files import read_bytes, reading
from traitscope.readers.limits import MAX_CELLS, MAX_TIPS, check_limit
from traitscope.readers.tables.matrix import read_matrices
from traitscope.readers.tables.sheets import headed_sheet
from traitscope.readers.tables.table_file import Content, Table, read_table
from traitscope.readers.trees.newick import WrittenTree
from traitscope.readers.trees.tree_file import TreeFile, read_trees, starts_like_a_tree

Read = TypeVar("Read")


def as_trees(source: Any) -> TreeFile | list[WrittenTree]:
    """The trees of a path, pasted text, TreeFile, Tree or ToyTree."""
    if isinstance(source, TreeFile):
        return source
    if isinstance(source, WrittenTree):
        return [source]
    if isinstance(source, Tree):
        return [WrittenTree(source, rooted=True)]
    if hasattr(source, "treenode"):
        return [_from_toytree(source)]
    if isinstance(source, str) and _is_pasted(source, starts_like_a_tree(source)):
        return read_trees(source.encode(errors="replace"))
    if isinstance(source, str | os.PathLike):
        return _from_file(source, "tree", read_trees)
    swapped = " The tree comes first, the traits second." if _is_frame(source) else ""
    raise InputError(
        f"A tree is a path, Newick text or a ToyTree, not a {type(source).__name__}.{swapped}"
    )


def as_table(
    source: Any, *, species: str | None = None, sheet: str | None = None, decimal: str | None = None
) -> Table:
    """The table of a path, pasted text, Table, DataFrame, Series or dict, or a TreeFile's matrix.

    The table remembers `species`, `sheet` and `decimal`, which are as in `load`.
    """
    return _table(source).choose(species, sheet, decimal)


def table_for(trees: TreeFile | list[WrittenTree], traits: Any, **choices: str | None) -> Table:
    """As `as_table`, but if `traits` is None, the matrix in the trees' own file."""
    if traits is not None:
        return as_table(traits, **choices)
    if not isinstance(trees, TreeFile) or not trees.matrices:
        raise InputError(
            "Give a table of traits after the tree. It can be left out only if the tree's own file "
            "is NEXUS with a continuous matrix."
        )
    return as_table(trees, **choices)


def _table(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, TreeFile):
        with reading("table", source.name):
            return source.own_table.get(None, lambda: _own_table(source))
    if _is_frame(source):
        with reading("table", ""):
            return _from_frame(source)
    if isinstance(source, str) and _is_pasted(source, starts_like_a_tree(source)):
        return read_table(source.encode(errors="replace"))
    if isinstance(source, str | os.PathLike):
        return _from_file(source, "table", read_table)
    raise InputError(
        f"Traits are a path, DataFrame, Series or dict, not a {type(source).__name__}: "
        "each value needs the name of its species."
    )


def _own_table(trees: TreeFile) -> Table:
    if not trees.matrices:
        raise InputError("It holds trees, but no continuous matrix.")
    return Table(trees.name, Content(stored=read_matrices(trees.matrices)))


def _is_pasted(text: str, like_a_tree: bool) -> bool:
    # Unlike Path.exists, this takes text that is too long to be a path.
    return (like_a_tree or "\n" in text or text.endswith(";")) and not os.path.exists(text)  # noqa: PTH110


def _is_frame(source: Any) -> bool:
    return isinstance(source, Mapping) or hasattr(source, "iloc")


def _from_file(source: str | os.PathLike, what: str, read: Callable[[bytes, str], Read]) -> Read:
    path = Path(source).expanduser()
    with reading(what, os.fspath(source)):
        raw = read_bytes(path)
    return read(raw, path.name)


def _from_toytree(toytree: Any) -> WrittenTree:
    with reading("tree", ""):
        check_limit(toytree.ntips, MAX_TIPS, "tips")
    parent: list[int] = []
    length, names, waiting = [], [], [(toytree.treenode, -1)]
    while waiting:
        node, above = waiting.pop()
        waiting += [(child, len(parent)) for child in reversed(node.children)]
        parent.append(above)
        length.append(node.dist)
        if not node.children:
            names.append(str(node.name))
    tree = Tree(np.array(parent), np.array([0.0, *length[1:]]), tuple(names))
    return WrittenTree(tree, root_edge=length[0])


def _from_frame(source: Any) -> Table:
    if isinstance(source, Mapping) and all(
        np.ndim(v) == 0 and not isinstance(v, Mapping) for v in source.values()
    ):
        rows = [("species", "trait"), *source.items()]
    else:
        rows = _frame_rows(source)
    if len(rows) < 2:
        raise InputError("It is empty.")
    return Table("", Content(stored=(headed_sheet(rows),)))


def _frame_rows(source: Any) -> list[tuple]:
    import pandas as pd

    if isinstance(source, pd.Series):
        source = source.to_frame("trait" if source.name is None else source.name)
    try:
        frame = pd.DataFrame(source)
    except ValueError as error:
        raise InputError(f"{error}. Give one value a species, or columns of one length.") from None
    check_limit(frame.size, MAX_CELLS, "cells")
    # An unnamed index of whole numbers only counts rows, unless there is no other column for names.
    counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    if not (counts_rows and (frame.shape[1] > 1 or isinstance(frame.index, pd.RangeIndex))):
        frame = frame.reset_index(allow_duplicates=True)
    return [tuple(frame.columns), *frame.itertuples(index=False, name=None)]
