"""The bounded process through time, as a density."""

import math

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import time_axis, trait_axis
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, Limits, band, spans, xy
from traitscope.app.figures.traitgram import (
    MARGIN,
    DrawnBounds,
    bound_layers,
    describe_walls,
    lineage_layers,
    walls_of,
)
from traitscope.app.figures.tree_layout import node_names
from traitscope.arrays import Floats
from traitscope.bounded.result import BoundedFit
from traitscope.landscape.result import LandscapeFit
from traitscope.multirate.result import MultirateFit

Fit = BoundedFit | MultirateFit | LandscapeFit

_TIMES, _VALUES = 96, 128
_SLICE_START = 1.03  # the slice stands in the margin, past the tips
_SAME_TIME, _FEWEST_TIPS = 0.025, 8  # Of the tree's height; and for a histogram.


def density_through_time(
    fit: Fit,
    *,
    lineage: int | None = None,
    time: float | None = None,
    marked: int | None = None,
    heat: Floats | None = None,
    walls: DrawnBounds | None = None,
    title: str = "",
) -> Figure:
    """Where the trait is likely to be at each time, with the slice at one time in the margin.

    Parameters
    ----------
    lineage
        None shows the process spreading from wherever the root may have been. A node shows the
        density along the lineage that leads to it, given all the data.
    time
        The time of the slice; by default the end.
    marked
        A node whose ancestors' mean values are joined by a line.
    heat
        `density_image(fit, lineage)`, for a caller that has it already.
    walls
        The bounds to draw; by default the fit's own.
    """
    data, tree = fit.data, fit.data.tree
    height, (low, high) = tree.height, _extent(fit)
    end = _duration(fit, lineage)
    time = end if time is None else min(time, end)
    walls = walls or walls_of(fit)
    heat = density_image(fit, lineage) if heat is None else heat

    values = np.linspace(low, high, 2 * _VALUES)
    density = _densities(fit, lineage, np.array([time]), values)[0]
    if not np.isfinite(density).all() or not density.any():  # all of it sits on one value
        known = fit.root if lineage is None or time == 0 else fit.node_values[lineage]
        values, density = known + np.array([-2e-3, 2e-3]) * (high - low), np.ones(2)
    living = np.abs(tree.depth[tree.tips] - time) < _SAME_TIME * height
    bars = tip_bars(data.values[living & (lineage is None)])
    start, tallest = _SLICE_START * height, max(density.max(), bars["y1"].max(initial=0))
    stretch = (MARGIN - _SLICE_START) * height / tallest
    outline = band(values, start, start + stretch * density)
    sideways = spans(start, bars["x0"], start + stretch * bars["y1"], bars["x1"])

    tips = xy(tree.depth[tree.tips], data.values, node=tree.tips, label=node_names(tree)[tree.tips])
    tooltip = (("Name", "label"), ("Value", "y"))
    layers = {
        "density": Layer("image", {"image": heat, "x0": 0, "y0": low, "x1": end, "y1": high}),
        "histogram": Layer("boxes", sideways, style.MUTED, alpha=0.8, meaning="species then"),
        "slice": Layer(
            "area",
            xy(outline["y"], outline["x"]),
            style.ORANGE,
            alpha=0.55,
            meaning="expected",
        ),
        "time": Layer("segments", spans(time, low, time, high), style.ORANGE, 2),
        **bound_layers(data, walls),
        "tips": Layer("points", tips, size=5, alpha=0.55, tooltip=tooltip, meaning="a species"),
        **lineage_layers(data, fit.node_values, lineage if marked is None else marked),
    }
    shading = Axis("Density, as a share of its peak at that time", (0.0, 1.0), _SHARES)
    return Figure(
        layers,
        x=time_axis(data, MARGIN),
        y=trait_axis(data, *walls.bounds),
        title=title,
        caption=" ".join([_describe(fit, lineage), *describe_walls(walls)]),
        colours=Colours(shading, style.DENSITY_PALETTE),
    )


def tip_bars(values: Floats, limits: Limits | None = None) -> dict[str, Floats]:
    """The boxes of a histogram of area 1, or none if there are too few values for one."""
    if len(values) < _FEWEST_TIPS or not np.ptp(values):
        return spans((), (), (), ())
    bins = int(np.clip(1.3 * math.sqrt(len(values)), 5, 40))
    heights, edges = np.histogram(values, bins, limits, density=True)
    gap = 0.03 * (edges[1] - edges[0])
    return spans(edges[:-1] + gap, 0, edges[1:] - gap, heights)


def _describe(fit: Fit, lineage: int | None) -> str:
    shades = "Greener is likelier, and the orange shape is the slice at the orange line."
    if lineage is not None:
        name = fit.data.tree.node_names[lineage]
        return f"The likely {fit.data.trait} on the way to {name}, given all the data. {shades}"
    return (
        f"Where the fitted model expects {fit.data.trait} to lie at each time, starting from "
        f"wherever the root may have been. {shades} Grey bars, on the same scale, are a histogram "
        f"of the species of that time, if there are at least {_FEWEST_TIPS}."
    )


_SHARES = ((0.0, "0"), (0.5, "0.5"), (1.0, "1"))


def density_image(fit: Fit, lineage: int | None) -> Floats:
    """The density at each value (rows) and time (columns), over its peak at that time."""
    low, high = _extent(fit)
    times = _duration(fit, lineage) * (np.arange(_TIMES) + 0.5) / _TIMES
    values = low + (high - low) * (np.arange(_VALUES) + 0.5) / _VALUES
    density = np.nan_to_num(_densities(fit, lineage, times, values), posinf=0.0)
    return (density / np.maximum(density.max(axis=1, keepdims=True), 1e-300)).T


def _densities(fit: Fit, lineage: int | None, times: Floats, values: Floats) -> Floats:
    if lineage is None:
        return fit.density(times, values, root="uncertain")
    return fit.lineage_density(lineage, times, values)


def _duration(fit: Fit, lineage: int | None) -> float:
    tree = fit.data.tree
    return tree.height if lineage is None else max(float(tree.depth[lineage]), 1e-9 * tree.height)


def _extent(fit: Fit) -> tuple[float, float]:
    """Between the bounds, or to the edge of the plot where that comes first."""
    low, high = trait_axis(fit.data, fit.lower, fit.upper).limits
    lower, upper = (-np.inf if fit.lower is None else fit.lower), fit.upper
    return max(low, lower), high if upper is None else min(high, upper)
