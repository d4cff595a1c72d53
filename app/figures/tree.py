"""The tree painted by rate: rectangular, or as a fan."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.detail import Zoom, cut, height_for_rows
from traitscope.app.figures.scales import DECADE, rate_colours, time_axis
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, spans, xy
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree

_MOST_NAMES = 800  # around a fan

_layouts: WeakKeyDictionary[Tree, tuple[Floats, Floats, Floats]] = WeakKeyDictionary()
_names: WeakKeyDictionary[Tree, np.ndarray] = WeakKeyDictionary()


def rate_tree(
    data: Dataset,
    log_rates: Floats,
    *,
    colours: Colours | None = None,
    distinct: Flags | None = None,
    marked: int | None = None,
    names: bool = True,
    title: str = "",
    width: int = 560,
) -> Figure:
    """The tree with each branch painted by its rate.

    Parameters
    ----------
    log_rates : (n_nodes,)
        The natural logarithm of the rate at every node.
    colours
        By default the data set's own scale, widened to hold these rates.
    distinct : (n_nodes,)
        If given, the other branches are greyed out.
    marked
        A node whose lineage and clade are marked.
    width
        In pixels, which decides the share of it that the names get.
    """
    tree = data.tree
    row = _layout(tree)[0]
    tips, height = tree.tips, tree.height
    label_columns = xy(tree.depth[tips] + 0.012 * height, row[tips], text=node_names(tree)[tips])
    x = time_axis(data, 1.02 + _name_room(tree, width) * names)
    layers = {
        "clade": Layer("boxes", _clade_box(tree, marked, x.limits[1]), style.MUTED, alpha=0.2),
        "lineage": Layer("line", _elbows(tree, marked), size=8, alpha=0.28),
        "branches": Layer("painted", _branches(tree, log_rates, distinct), size=line_width(tree)),
        "nodes": node_targets(tree, row, ("Rate", "rate"), rate=np.exp(log_rates)),
    }
    if names:
        layers["names"] = Layer("labels", label_columns | {"node": tips}, size=12, rows=True)
    return Figure(
        layers,
        x=x,
        y=Axis("", (-0.5 - 0.01 * tree.n_tips, 1.01 * tree.n_tips - 0.5), visible=False),
        title=title,
        colours=colours or rate_colours(data, log_rates),
        frame=(width, height_for_rows(tree.n_tips)),
    )


def rate_fan(
    data: Dataset,
    log_rates: Floats,
    *,
    colours: Colours | None = None,
    distinct: Flags | None = None,
    marked: int | None = None,
    title: str = "",
) -> Figure:
    """The same tree around a circle, which holds more names on a page."""
    tree = data.tree
    tips, height = tree.tips, tree.height
    degrees_a_row = 340 / tree.n_tips

    def place(depth: Floats, row: Floats) -> tuple[Floats, Floats]:
        angle = np.radians(6 + degrees_a_row * (row + 0.5))
        return depth * np.cos(angle), depth * np.sin(angle)

    straight = Layer("painted", _branches(tree, log_rates, distinct), size=line_width(tree))
    c = straight.columns
    pieces = 24 * (c["x1"] - c["x0"]) / height + degrees_a_row * np.abs(c["y1"] - c["y0"]) / 1.5
    arcs = cut(straight, pieces)
    c = arcs.columns
    columns = spans(*place(c["x0"], c["y0"]), *place(c["x1"], c["y1"]), color=c["color"])
    elbows = _elbows(tree, marked)
    steps = np.linspace(0, len(elbows["x"]) - 1, 24 * len(elbows["x"]))
    along = [np.interp(steps, range(len(c)), c) if len(c) else c for c in elbows.values()]
    layers = {
        "lineage": Layer("line", xy(*place(*along)), size=8, alpha=0.28),
        "branches": replace(arcs, columns=columns),
    }

    time = time_axis(data)
    at, texts = (np.array(column) for column in zip(*time.ticks or (), strict=True))
    layers["ruler"] = Layer("segments", spans([0, *at], 0, [at[-1], *at], 0), style.MUTED, 1)
    layers["ticks"] = Layer("points", xy(at, 0), style.MUTED, 3)
    words = xy([*at, 0.62 * height], [-0.035 * height] * len(at) + [-0.09 * height])
    words["text"] = np.array([*texts, time.label])
    layers["times"] = Layer("labels", words, size=8, align="center")

    radius, room = 240.0, 0.0
    if tree.n_tips <= _MOST_NAMES:
        # Names sit on one circle, so that those of fossil tips cannot run into other branches.
        radius = max(radius, 8.5 / np.radians(degrees_a_row))
        size = min(12, 0.95 * radius * np.radians(degrees_a_row))
        room = style.LETTER * size * _longest_name(tree)
        row = _layout(tree)[0][tips]
        x, y = place(np.full(tree.n_tips, 1.02 * height), row)
        leaders = spans(*place(tree.depth[tips], row), x / 1.02, y / 1.02)
        layers["leaders"] = Layer("segments", leaders, style.MUTED, 0.3)
        angle, text = np.degrees(np.arctan(y / x)), node_names(tree)[tips]
        for side, align in ((x > 0, "left"), (x <= 0, "right")):
            names = xy(x[side], y[side], text=text[side], angle=angle[side])
            layers[f"{align} names"] = Layer("labels", names, size=size, align=align)  # type: ignore[arg-type]
    reach = height * (1.03 + room / radius)
    axis, across = Axis("", (-reach, reach), visible=False), round(2 * radius * reach / height)
    colours = colours or rate_colours(data, log_rates)
    return Figure(layers, axis, axis, title, colours, frame=(across, across))


def clade_window(tree: Tree, node: int, width: int = 420) -> Zoom:
    """Time and row limits that show a clade, or a tip among its nearest relatives."""
    row = _layout(tree)[0]
    rows = row[node : tree.clade_end[node]]
    middle, half = (rows.min() + rows.max()) / 2, max(0.55 * np.ptp(rows) + 1, 12)
    middle = min(max(middle, half - 1), max(tree.n_tips - half, (tree.n_tips - 1) / 2))
    start = tree.depth[max(tree.parent[node], 0)] if tree.n_children[node] else 0.0
    span = tree.height - start
    end = tree.height + span * (0.02 + _name_room(tree, width)) + 0.012 * start
    return float(start - 0.015 * span), float(end), float(middle - half), float(middle + half)


def node_targets(tree: Tree, y: Floats, *tooltip: tuple[str, str], **columns: Floats) -> Layer:
    """Unseen points at the nodes, for the pointer to find."""
    nodes = np.arange(tree.n_nodes)
    targets = xy(tree.depth, y, node=nodes, label=node_names(tree), **columns)
    return Layer("points", targets, size=12, alpha=0, tooltip=(("Name", "label"), *tooltip))


def node_names(tree: Tree) -> np.ndarray:
    if tree not in _names:
        _names[tree] = np.array(tree.node_names, dtype=object)
    return _names[tree]


def line_width(tree: Tree) -> float:
    return float(np.clip(22 / np.sqrt(tree.n_tips), 1.0, 3.0).round(1))


def _name_room(tree: Tree, width: int) -> float:
    """The room that names need, as a share of the tree's height."""
    font = 12 if tree.n_tips < 60 else 10
    pixels = min(style.LETTER * font * _longest_name(tree), 170, 0.5 * width)
    return pixels / (width - pixels)


def _longest_name(tree: Tree) -> int:
    return max(map(len, tree.tip_names))


def _layout(tree: Tree) -> tuple[Floats, Floats, Floats]:
    """Each node's row, and those of its lowest and highest child. The first tip is on top."""
    if tree not in _layouts:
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
        _layouts[tree] = np.array(row), np.array(low), np.array(high)
    return _layouts[tree]


def painted_ends(tree: Tree, log_rates: Floats, distinct: Flags | None) -> tuple[Floats, Floats]:
    """The colour at the start and at the end of the branch above each node; NaN for grey."""
    color = log_rates / DECADE
    start = color[np.maximum(tree.parent, 0)]
    return start, color if distinct is None else np.where(distinct, color, np.nan)


def _branches(tree: Tree, log_rates: Floats, distinct: Flags | None) -> dict[str, np.ndarray]:
    """An upright across each node's children, then a level stroke for each branch."""
    row, low, high = _layout(tree)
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


def _elbows(tree: Tree, node: int | None) -> dict[str, np.ndarray]:
    """The path along the drawn branches from the root to a node."""
    if node is None:
        return xy()
    lineage = tree.lineage(node)
    return xy(np.repeat(tree.depth[lineage], 2)[:-1], np.repeat(_layout(tree)[0][lineage], 2)[1:])


def _clade_box(tree: Tree, node: int | None, end: float) -> dict[str, np.ndarray]:
    if node is None:
        return spans((), (), (), ())
    rows = _layout(tree)[0][node : tree.clade_end[node]]
    return spans(tree.depth[node], rows.min() - 0.5, end, rows.max() + 0.5)
