"""A tree as Newick text that reads back to the same names and lengths."""

import re
from collections.abc import Sequence

from traitscope.data.history import History
from traitscope.data.tree import Tree
from traitscope.readers.nexus import quoted

_PLAIN = re.compile(r"[A-Za-z0-9_.]+")


def label(name: str) -> str:
    """A name as Newick and NEXUS write it: quoted unless it is one plain word."""
    return name if _PLAIN.fullmatch(name) else quoted(name)


def newick(tree: Tree, history: History | None = None) -> str:
    """The tree on one line, in SIMMAP's form if it has a `history`.

    A three-way root is marked, or it would read as no root.
    """
    lengths = (
        [
            "{" + ":".join(f"{label(s)},{time!r}" for s, time in history.segments(node)[::-1]) + "}"
            for node in range(tree.n_nodes)
        ]
        if history
        else None
    )
    return ("[&R] " if tree.n_children[0] == 3 else "") + nested(tree, lengths=lengths) + "\n"


def nested(
    tree: Tree, comments: Sequence[str] | None = None, lengths: Sequence[str] | None = None
) -> str:
    """The brackets and the semicolon, with a comment after each node's label if there are any."""
    parent, length = tree.parent.tolist(), lengths or list(map(repr, tree.branch_length.tolist()))
    end, names = tree.clade_end.tolist(), iter(tree.tip_names)
    comments = comments or [""] * tree.n_nodes
    parts = []
    for node in range(tree.n_nodes):
        if end[node] > node + 1:
            parts.append("(")
            continue
        parts.append(label(next(names)))
        closed = node
        while closed:  # Climb through every clade that ends with this tip.
            parts.append(f"{comments[closed]}:{length[closed]}")
            closed = parent[closed]
            if end[closed] > node + 1:
                parts.append(",")
                break
            parts.append(")")
    return "".join(parts) + comments[0] + ";"
