"""A fit as a ToyTree, with its estimates as node data."""

from html import escape
from typing import Any

import toyplot.color
import toytree

from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.export.node_data import RATE_COLOURS, node_data


class PlainTextTree(toytree.ToyTree):
    """A ToyTree that draws its rates, and its names as they are spelt and not as markup."""

    def draw(self, *args: Any, **options: Any) -> Any:
        if options.get("tip_labels") is None or options["tip_labels"] is True:
            options["tip_labels"] = [escape(name, quote=False) for name in self.get_tip_labels()]
        if len({getattr(node, "log10_rate", None) for node in self} - {None}) > 1:
            slow_to_fast = toyplot.color.LinearMap(toyplot.color.Palette(list(RATE_COLOURS)))
            options = {"edge_colors": ("log10_rate", slow_to_fast)} | options
        return super().draw(*args, **({"scale_bar": True} | options))

    draw.__doc__ = toytree.ToyTree.draw.__doc__


def to_toytree(fit: Any) -> toytree.ToyTree:
    """The tree of a fit, a `Dataset` or a `Tree`, for toytree to draw and analyse.

    From a fit, every node has `value` and `value_sd`; a variable-rate fit adds `rate` (the mean on
    the branch above), `log10_rate` and `node_rate`. An internal node is named as in `fit.branches`.

    Examples
    --------
    >>> to_toytree(fit).draw()  # painted by rate, from blue for slow to yellow for fast
    """
    columns = {} if isinstance(fit, Tree | Dataset) else node_data(fit)
    tree = fit if isinstance(fit, Tree) else fit.tree if isinstance(fit, Dataset) else fit.data.tree
    lengths = tree.branch_length.tolist()
    nodes = [toytree.Node(name, dist) for name, dist in zip(tree.node_names, lengths, strict=True)]
    for name, values in columns.items():
        for node, value in zip(nodes, values.tolist(), strict=True):
            setattr(node, name, value)
    children: list[list[toytree.Node]] = [[] for _ in nodes]
    # toytree's public ways to add a node renumber the whole tree each time, which is quadratic.
    for node, parent in zip(nodes[1:], tree.parent[1:].tolist(), strict=True):
        node._up = nodes[parent]
        children[parent].append(node)
    for node, below in zip(nodes, children, strict=True):
        node._children = tuple(below)
    result = PlainTextTree(nodes[0])
    result.edge_features |= columns.keys() & {"rate", "log10_rate"}
    return result
