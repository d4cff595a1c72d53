"""Figures of rates whose truth is known."""

from dataclasses import replace

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import DECADE
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, log_axis, padded, spans, xy
from traitscope.app.figures.tree import rate_tree
from traitscope.app.learn.path_figures import LABEL_SIZE, TIME_TICKS
from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.multirate.result import MultirateFit


def true_colours(data: Dataset) -> Colours:
    """A scale that stays put while λ moves."""
    return _colours_around(data.truth.node_log_rates)


def _colours_around(log_rates: Floats) -> Colours:
    """Spans these rates, and at least thirtyfold."""
    low, high = np.quantile(log_rates / DECADE, [0.01, 0.99])
    middle, half = (low + high) / 2, max(high - low, 1.5) / 2
    return Colours(log_axis("Rate", (middle - half, middle + half), most=5))


def painted_tree(
    data: Dataset, log_rates: Floats | None, title: str, colours: Colours, bar: bool = True
) -> Figure:
    """The tree without names; grey if no rates are given."""
    rates = np.zeros(data.tree.n_nodes) if log_rates is None else log_rates
    figure = rate_tree(data, rates, colours=colours, names=False, title=title)
    branches = figure.layers["branches"]
    ends = [branches.columns[name] for name in ("x0", "y0", "x1", "y1")]
    none = {name: column[:0] for name, column in branches.columns.items()}
    layers = {
        "plain": Layer("segments", spans(*ends if log_rates is None else [()] * 4), style.MUTED),
        "branches": replace(branches, columns=none) if log_rates is None else branches,
    }
    return replace(figure, layers=layers, x=Axis("", (-0.1, 1.13), TIME_TICKS), colour_bar=bar)


def true_tree(data: Dataset) -> Figure:
    figure = painted_tree(data, data.truth.node_log_rates, "True rates", true_colours(data), False)
    if not data.truth.process.stepwise:
        return figure
    branches = _shifting_midway(figure.layers["branches"])
    return replace(figure, layers=figure.layers | {"branches": branches})


def _shifting_midway(branches: Layer) -> Layer:
    """Each segment as two halves, in the colours of its two ends."""
    c = branches.columns
    middle, colour = (c["x0"] + c["x1"]) / 2, np.r_[c["color0"], c["color1"]]
    halves = {"x0": np.r_[c["x0"], middle], "x1": np.r_[middle, c["x1"]]}
    doubled = {name: np.tile(column, 2) for name, column in c.items()}
    return replace(branches, columns=doubled | halves | {"color0": colour, "color1": colour})


def estimated_tree(fit: MultirateFit) -> Figure:
    return painted_tree(fit.data, fit.node_log_rates, "Estimated rates", true_colours(fit.data))


def true_against_estimated(fit: MultirateFit) -> Figure:
    """A point a branch. One that would leave the plot stays at its edge."""
    colours = true_colours(fit.data)
    true, estimated = np.log10([fit.data.truth.branch_rates[1:], fit.branch_rates[1:]])
    low, high = padded(colours.axis.limits, 0.3)
    inside = padded((low, high), -0.01)
    points = xy(np.clip(true, *inside), np.clip(estimated, *inside), color=estimated)
    perfect = xy(high, low + 0.04 * (high - low), text="dashed: a perfect fit")
    layers = {
        "diagonal": Layer("line", xy([low, high], [low, high]), style.MUTED, 2, dashed=True),
        "perfect": Layer("labels", perfect, style.MUTED, LABEL_SIZE, align="right"),
        "points": Layer("points", points, size=8, alpha=0.8),
    }
    x, y = (log_axis(f"{which} rate", (low, high), most=5) for which in ("True", "Estimated"))
    return Figure(
        layers, x, y, title="One point for each branch", colours=colours, colour_bar=False
    )


def tree_with_traits(data: Dataset, log_rates: Floats | None, title: str) -> Figure:
    """The tree, and beside each tip its value as a stem from the mean."""
    colours = true_colours(data) if log_rates is None else _colours_around(log_rates)
    figure = painted_tree(data, log_rates, title, colours, bar=False)
    rows, middle = np.arange(data.tree.n_tips)[::-1], 1.6
    x = middle + (data.values - data.values.min()) / np.ptp(data.values) - 0.5
    layers = figure.layers | {
        "stems": Layer("segments", spans(x.mean(), rows, x, rows), style.MUTED, 1.2),
        "tips": Layer("points", xy(x, rows), size=5),
    }
    ticks = ((0.0, "Root"), (middle - 0.4, "Low"), (middle, "Trait"), (middle + 0.4, "High"))
    return replace(figure, layers=layers, x=Axis("", (-0.1, middle + 0.56), ticks))
