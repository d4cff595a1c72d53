"""Where a tree's nodes and branches go, in time and rows. The first tip has the highest row."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.app.figures.scales import DECADE
from traitscope.app.figures.spec import Layer, spans, xy
from traitscope.arrays import Flags, Floats
from traitscope.data.tree import Tree


class Rows(NamedTuple):
    """Each node's row, and those of its lowest and highest child."""

    own: Floats
    low: Floats
    high: Floats


_rows: WeakKeyDictionary[Tree, Rows] = WeakKeyDictionary()
_names: WeakKeyDictionary[Tree, np.ndarray] = WeakKeyDictionary()
_species: WeakKeyDictionary[Tree, np.ndarray] = WeakKeyDictionary()


def rows_of(tree: Tree) -> Rows:
    if tree not in _rows:
        rows = np.zeros(tree.n_nodes)
        rows[tree.tips] = np.arange(tree.n_tips)[::-1]
        row, parent = rows.tolist(), tree.parent.tolist()
        low, high = [np.inf] * tree.n_nodes, [-np.inf] * tree.n_nodes
        for node in range(tree.n_nodes - 1, -1, -1):
            if low[node] <= high[node]:
                row[node] = (low[node] + high[node]) / 2
            if node:
                low[parent[node]] = min(low[parent[node]], row[node])
                high[parent[node]] = row[node]
        _rows[tree] = Rows(np.array(row), np.array(low), np.array(high))
    return _rows[tree]


def clade_rows(tree: Tree, node: int) -> tuple[float, float]:
    """The rows of a clade's last and first tip."""
    first = tree.n_tips - 1 - int(np.searchsorted(tree.tips, node))
    return first - int(tree.clade_tips[node]) + 1, first


def node_names(tree: Tree) -> np.ndarray:
    if tree not in _names:
        _names[tree] = np.array(tree.node_names, dtype=object)
    return _names[tree]


def species_names(tree: Tree) -> np.ndarray:
    """The tips' names as a journal prints them."""
    if tree not in _species:
        _species[tree] = np.array([name.replace("_", " ") for name in tree.tip_names], object)
    return _species[tree]


def node_targets(tree: Tree, y: Floats, *tooltip: tuple[str, str], **columns: Floats) -> Layer:
    """Unseen points at the nodes, for the pointer to find."""
    nodes = np.arange(tree.n_nodes)
    targets = xy(tree.depth, y, node=nodes, label=node_names(tree), **columns)
    return Layer("points", targets, size=12, alpha=0, tooltip=(("Name", "label"), *tooltip))


def line_width(tree: Tree) -> float:
    return float(np.clip(22 / np.sqrt(tree.n_tips), 1.0, 3.0).round(1))


def painted_ends(tree: Tree, log_rates: Floats, distinct: Flags | None) -> tuple[Floats, Floats]:
    """The colour at the start and at the end of the branch above each node; NaN for grey."""
    color = log_rates / DECADE
    start = color[np.maximum(tree.parent, 0)]
    return start, color if distinct is None else np.where(distinct, color, np.nan)


def painted_branches(
    tree: Tree, log_rates: Floats, distinct: Flags | None
) -> dict[str, np.ndarray]:
    """An upright across each node's children, then a level stroke for each branch."""
    row, low, high = rows_of(tree)
    start, end = painted_ends(tree, log_rates, distinct)
    forks, below = np.flatnonzero(tree.n_children), np.arange(1, tree.n_nodes)
    node = np.concatenate([forks, below])
    return spans(
        np.concatenate([tree.depth[forks], tree.depth[tree.parent[below]]]),
        np.concatenate([low[forks], row[below]]),
        tree.depth[node],
        np.concatenate([high[forks], row[below]]),
        color0=np.concatenate([end[forks], start[below]]),
        color1=end[node],
        node=node,
    )


def elbows(tree: Tree, node: int | None) -> dict[str, np.ndarray]:
    """The path along the drawn branches from the root to a node."""
    if node is None:
        return xy()
    lineage = tree.lineage(node)
    return xy(np.repeat(tree.depth[lineage], 2)[:-1], np.repeat(rows_of(tree).own[lineage], 2)[1:])
