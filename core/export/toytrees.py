"""A fit as a ToyTree, with its estimates as node data."""

from html import escape
from typing import Any

import toytree

from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.export.node_data import node_data


class PlainTextTree(toytree.ToyTree):
    """A ToyTree that draws its tip names as they are spelt, where toyplot would read markup."""

    def draw(self, *args: Any, **options: Any) -> Any:
        if options.get("tip_labels") is None or options["tip_labels"] is True:
            options["tip_labels"] = [escape(name, quote=False) for name in self.get_tip_labels()]
        return super().draw(*args, **options)

    draw.__doc__ = toytree.ToyTree.draw.__doc__


def to_toytree(fit: Any) -> toytree.ToyTree:
    """The tree of a fit, a `Dataset` or a `Tree`, for toytree to draw and analyse.

    From a fit, every node has `value` and `value_sd`; a variable-rate fit adds `rate` (the mean on
    the branch above), `log10_rate` and `node_rate`. An internal node is named as in `fit.branches`.

    Examples
    --------
    >>> tree = to_toytree(fit)
    >>> tree.draw(edge_colors=("log10_rate", "Spectral"))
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
