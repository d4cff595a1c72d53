"""The tree painted by rate."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.detail import Zoom, height_for_rows
from traitscope.app.figures.painting import Painting, painting
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, spans, xy
from traitscope.app.figures.tip_margin import Margin
from traitscope.app.figures.tree_layout import (
    clade_rows,
    elbows,
    line_width,
    node_targets,
    painted_branches,
    rows_of,
)
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree


def rate_tree(
    data: Dataset,
    log_rates: Floats,
    *,
    colours: Colours | None = None,
    distinct: Flags | None = None,
    marked: int | None = None,
    clade: int | None = None,
    flagged: Sequence[int] = (),
    strips: Collection[str] = (),
    names: bool = True,
    youngest: float | None = None,
    title: str = "",
    model: str = "",
    across: int = 560,
    frame: tuple[int, int] | None = None,
) -> Figure:
    """The tree with each branch painted by its rate.

    Parameters
    ----------
    log_rates : (n_nodes,)
        The natural logarithm of the rate at every node.
    colours
        By default the data set's own scale.
    distinct : (n_nodes,)
        If given, the other branches are greyed out.
    marked, clade, flagged
        A node whose lineage and clade are marked; one whose clade is drawn alone; some to number.
    strips
        What to draw beside the tips: "groups", "trait" or both.
    youngest
        The age of the youngest tip, if it is a fossil.
    model
        Where the rates come from, for the caption.
    across, frame
        The pixels that it has: its width on a screen, or its width and height on paper.
    """
    part = painting(data, log_rates, colours, distinct, marked, clade, youngest, flagged)
    tree, width = part.data.tree, frame[0] if frame else across
    rows = (-0.5 - 0.01 * tree.n_tips, 1.01 * tree.n_tips - 0.5)
    margin = Margin(part.data, frame and frame[1] / (rows[1] - rows[0]), min(170, 0.42 * width))
    margin.add_strips(strips, part.group_colours)
    if names:
        margin.add_names()
    margin.add_clades()
    per_pixel = tree.height / max(0.985 * width - margin.width - 2, 0.2 * width)
    end = tree.height + per_pixel * (margin.width + 2)
    beside = {name: _moved(layer, tree.height, per_pixel) for name, layer in margin.layers.items()}
    if "names" in beside and next(iter(beside)) == "names":  # Nothing stands between tip and name.
        close = beside["names"].columns["x"] - tree.height + tree.depth[tree.tips]
        beside["names"] = replace(beside["names"], columns=beside["names"].columns | {"x": close})
    thickness = (
        min(line_width(tree), max(0.6 * frame[1] / tree.n_tips, 0.5)) if frame else line_width(tree)
    )
    layers = {
        "clade": Layer("boxes", _clade_box(tree, part.marked, end), style.MUTED, alpha=0.2),
        "lineage": Layer("line", elbows(tree, part.marked), size=8, alpha=0.28),
        "greyed": part.greyed,
        "branches": Layer(
            "painted", painted_branches(tree, part.log_rates, part.distinct), size=thickness
        ),
        "nodes": node_targets(
            tree, rows_of(tree).own, ("Rate", "rate"), rate=np.exp(part.log_rates)
        ),
        **beside,
        **flag_layers(part),
    }
    return Figure(
        layers,
        x=replace(part.time, limits=(part.time.limits[0], end)),
        y=Axis("", rows, visible=False),
        title=title,
        colours=part.colours,
        frame=frame or (width, height_for_rows(tree.n_tips)),
        caption=tree_caption(part, margin, model),
    )


def tree_caption(part: Painting, margin: Margin, model: str) -> str:
    opening = (
        f"How fast {part.data.trait} evolved along each branch of {part.subject} "
        f"({part.data.tree.n_tips:,} species){f', under {model}' * bool(model)}. A rate is the "
        "variance that a lineage gains in unit time, and the colour scale is logarithmic."
    )
    return " ".join([opening, *part.sentences(), *margin.sentences])


def flag_layers(part: Painting) -> dict[str, Layer]:
    """A number in a dark disc, halfway along the stem of each flagged clade."""
    tree, nodes = part.data.tree, np.array(list(part.flagged.values()), int)
    where = xy(tree.depth[nodes] - tree.branch_length[nodes] / 2, rows_of(tree).own[nodes])
    numbers = where | {"text": np.array([str(number) for number in part.flagged], object)}
    return {
        "flags": Layer("points", where, style.FLAG, 14),
        "flag numbers": Layer("labels", numbers, "#ffffff", 9, align="center"),
    }


def clade_window(tree: Tree, node: int) -> Zoom:
    """Time and row limits that show a clade, or a tip among its nearest relatives."""
    low, high = clade_rows(tree, node)
    middle, half = (low + high) / 2, max(0.55 * (high - low) + 1, 12)
    middle = min(max(middle, half - 1), max(tree.n_tips - half, (tree.n_tips - 1) / 2))
    start = tree.depth[max(tree.parent[node], 0)] if tree.n_children[node] else 0.0
    span, names = tree.height - start, min(6 * max(map(len, tree.tip_names)), 170)
    end = tree.height + span * (0.02 + names / (420 - names)) + 0.012 * start
    return float(start - 0.015 * span), float(end), float(middle - half), float(middle + half)


def _moved(layer: Layer, start: float, per_pixel: float) -> Layer:
    across = {k: start + per_pixel * x for k, x in layer.columns.items() if k in ("x", "x0", "x1")}
    return replace(layer, columns=layer.columns | across)


def _clade_box(tree: Tree, node: int | None, end: float) -> dict[str, np.ndarray]:
    if node is None:
        return spans((), (), (), ())
    low, high = clade_rows(tree, node)
    return spans(tree.depth[node], low - 0.5, end, high + 0.5)
