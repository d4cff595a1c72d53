"""The many things that users pass as a tree or a table, turned into what the readers return."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.readers.files import read_bytes
from traitscope.readers.limits import MAX_CELLS, MAX_TIPS, check_limit
from traitscope.readers.tables.sheets import cell_text, make_sheet
from traitscope.readers.tables.table_file import Table, read_table
from traitscope.readers.trees.newick import WrittenTree
from traitscope.readers.trees.tree_file import TreeFile, read_trees, starts_like_a_tree
from traitscope.wording import reading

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


def as_table(source: Any) -> Table:
    """The table of a path, pasted text, Table, DataFrame, Series or dict."""
    if isinstance(source, Table):
        return source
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
    sheet = make_sheet(list(map(cell_text, row)) for row in rows)
    # Rows are counted from the first record, since these have no header row of their own.
    numbers = [number - 1 for number in sheet.row_numbers]
    return Table(stored=(replace(sheet, row_numbers=numbers, has_header=True),))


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
