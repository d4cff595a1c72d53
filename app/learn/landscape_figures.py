"""Figures of a landscape that a student has shaped: lineages in it, and the fit to their tips."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.landscape import fitted_layers, tips_layer
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, xy
from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.path_figures import LABEL_SIZE, TIME_TICKS, broken, constraints
from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.landscape.equilibrium import long_run_density
from traitscope.landscape.result import LandscapeFit

TRAIT = np.linspace(-BOUND, BOUND, 101)
_STEPS = 60


def true_density(data: Dataset) -> Floats:
    """Where lineages settle in the long run, at each value of TRAIT."""
    return long_run_density(data.truth.shape(TRAIT), TRAIT)


def settling(data: Dataset) -> Figure:
    """Every lineage through time, over a shade that is greener where the landscape is higher."""
    paths, density = data.truth.paths(_STEPS), true_density(data)
    bold = np.isin(paths.branch, data.tree.lineage(data.tree.tips[0]))
    corners = {"x0": 0, "y0": -BOUND, "x1": 1.05, "y1": BOUND}
    layers = {
        "height": Layer("image", {"image": 0.7 * density[:, None] / density.max(), **corners}),
        **constraints(data.truth, 1.05),
        "paths": Layer("line", broken(paths.time, paths.value, paths.branch), style.BLUE, 1, 0.55),
        "lineage": Layer("line", xy(paths.time[bold], paths.value[bold]), size=2.2),
    }
    axes = Axis("", (-0.08, 1.1), TIME_TICKS), Axis("Trait", (-1.15 * BOUND, 1.15 * BOUND))
    shade = Colours(Axis("", (0.0, 1.0)), style.DENSITY_PALETTE)
    return Figure(layers, *axes, "Lineages settle into it", shade, colour_bar=False)


def recovered(data: Dataset, fit: LandscapeFit | None) -> Figure:
    """Today's species under the true long-run density, and the fitted one once there is a fit."""
    fit = fit if fit and fit.data is data else None
    bars, density = tips_layer(data.values, (-BOUND, BOUND)), true_density(data)
    top = max(0.5, 1.35 * density.max(), 1.35 * bars.columns["y1"].max())
    layers = {
        "tips": bars,
        **fitted_layers(fit, top, style.ORANGE),
        "truth": Layer("line", xy(TRAIT, density), style.TEAL, 4),
    }
    key = {
        "━ Yours, in the long run": style.TEAL,
        "━ Fitted, with a 95% band" * bool(fit): style.ORANGE,
    }
    for row, (text, colour) in enumerate(key.items()):
        words = xy(-BOUND, top * (0.95 - 0.09 * row), text=text)
        layers[f"key {row}"] = Layer("labels", words, colour, LABEL_SIZE)
    axes = Axis("Trait", (-1.08 * BOUND, 1.08 * BOUND)), Axis("Density", (-0.02 * top, top))
    return Figure(layers, *axes, f"Today's {data.tree.n_tips} species")
