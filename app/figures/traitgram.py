"""The traitgram: the tree with each node at its trait value."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.painting import painting
from traitscope.app.figures.scales import trait_axis
from traitscope.app.figures.spec import Colours, Figure, Layer, spans, xy
from traitscope.app.figures.tree_layout import line_width, node_targets, painted_ends
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset

MARGIN = 1.16
"""Plots of the trait through time run to this multiple of the tree's height, so that they align."""


class DrawnBounds(NamedTuple):
    """The bounds to draw, and for each whether it is only tentative."""

    bounds: tuple[float | None, float | None] = (None, None)
    tentative: tuple[bool, bool] = (False, False)


def walls_of(fit: Any, supported: bool = False) -> DrawnBounds:
    """A fit's bounds. One that comes from the data is tentative, unless a test `supported` it."""
    lower, upper = (rule != "known" and not supported for rule in (fit.lower_rule, fit.upper_rule))
    return DrawnBounds((fit.lower, fit.upper), (lower, upper))


def traitgram(
    data: Dataset,
    values: Floats,
    log_rates: Floats,
    *,
    walls: DrawnBounds = DrawnBounds(),  # noqa: B008
    colours: Colours | None = None,
    distinct: Flags | None = None,
    marked: int | None = None,
    clade: int | None = None,
    youngest: float | None = None,
    title: str = "",
    model: str = "",
) -> Figure:
    """Every node's trait value through time, painted by rate. Arguments are as for `rate_tree`."""
    part = painting(data, log_rates, colours, distinct, marked, clade, youngest)
    data, tree, values = part.data, part.data.tree, values[part.nodes]
    below = np.arange(1, tree.n_nodes)
    above = tree.parent[below]
    start, end = painted_ends(tree, part.log_rates, part.distinct)
    branches = spans(
        *(tree.depth[above], values[above], tree.depth[below], values[below]),
        color0=start[below],
        color1=end[below],
        node=below,
    )
    layers = {
        **bound_layers(data, walls),
        "branches": Layer("painted", branches, size=max(1.0, 0.7 * line_width(tree))),
        **lineage_layers(data, values, part.marked),
        "greyed": part.greyed,
        "nodes": node_targets(tree, values, ("Value", "y")),
    }
    opening = (
        f"The estimated {data.trait} of each ancestor in {part.subject}, joined by branches "
        f"that are coloured by their rate{f', under {model}' * bool(model)}."
    )
    return Figure(
        layers,
        x=replace(part.time, limits=(part.time.limits[0], MARGIN * tree.height)),
        y=trait_axis(data, *walls.bounds),
        title=title,
        colours=part.colours,
        caption=" ".join([opening, *part.sentences(), *describe_walls(walls)]),
    )


def describe_walls(walls: DrawnBounds) -> list[str]:
    """For a caption."""
    drawn = [tentative for bound, tentative in zip(*walls, strict=True) if bound is not None]
    dashed = " A dashed one comes from the data, and no test has confirmed it." * any(drawn)
    return [f"Green lines are the bounds.{dashed}"] if drawn else []


def bound_layers(data: Dataset, walls: DrawnBounds) -> dict[str, Layer]:
    """A line at each bound, named on its outer side. A tentative one is dashed."""
    end, (low, high) = MARGIN * data.tree.height, trait_axis(data, *walls.bounds).limits
    at, firm, beside, text = [], [], [], []
    for bound, tentative, side, sign in zip(*walls, ("lower", "upper"), (-1, 1), strict=True):
        if bound is None:
            continue
        at.append(bound)
        firm += [bound] * (not tentative)
        room = 0.05 * (high - low)
        beside.append(np.clip(bound + sign * room, low + room, high - room))
        far = not low < bound < high
        text.append(f"{side} bound {bound:.4g}{', tentative' * tentative}{', off the chart' * far}")
    return {
        "bounds": Layer("segments", spans(0, at, end, at), style.TEAL, 1, dashed=True),
        "walls": Layer("segments", spans(0, firm, end, firm), style.TEAL, 2),
        "bound names": Layer("labels", xy(0, beside, text=np.array(text, str)), style.TEAL, 11),
    }


def lineage_layers(data: Dataset, values: Floats, marked: int | None) -> dict[str, Layer]:
    """A line through the ancestors of the marked node."""
    tree = data.tree
    lineage = np.arange(0) if marked is None else tree.lineage(marked)
    path = xy(tree.depth[lineage], values[lineage])
    end = xy(path["x"][-1:], path["y"][-1:])
    return {"lineage": Layer("line", path, size=2), "marked": Layer("points", end, size=8)}
