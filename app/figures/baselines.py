"""What a constant-rate model expects of the trait through time."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.scales import time_axis
from traitscope.app.figures.spec import Axis, Figure, Layer, band, padded, xy
from traitscope.app.figures.tree_layout import node_names
from traitscope.gaussian.model import NAMES
from traitscope.gaussian.result import GaussianFit


@figures.register
def _fit(fit: GaussianFit) -> dict[str, Entry]:
    return {"spread": entry("The expected spread", expected_spread, fit)}


def expected_spread(fit: GaussianFit) -> Figure:
    """The bands that hold 50% and 95% of lineages under the fit, with the observed tips."""
    data, tree = fit.data, fit.data.tree
    times = tree.height * np.linspace(0, 1, 120) ** 2
    growth = fit.r or -2 * (fit.alpha or 0.0)
    sd = np.sqrt(fit.sigma2 * (np.expm1(growth * times) / growth if growth else times))
    outer, inner = (band(times, fit.root - z * sd, fit.root + z * sd) for z in (1.96, 0.6745))
    tips = xy(tree.depth[tree.tips], data.values, label=node_names(tree)[tree.tips])
    layers = {
        "outer": Layer("area", outer, style.BLUE, alpha=0.18, meaning="95% of lineages"),
        "inner": Layer("area", inner, style.BLUE, alpha=0.3, meaning="50%"),
        "tips": Layer(
            "points", tips, size=5, alpha=0.6, tooltip=(("Name", "label"),), meaning="species"
        ),
    }
    values = Axis(data.trait, padded([*outer["y"], *data.values]))
    title = f"{NAMES[fit.model]}: where 50% and 95% of lineages are expected"
    caption = f"Where {NAMES[fit.model]} expects {data.trait} to lie at each time."
    return Figure(layers, time_axis(data), values, title, caption=caption)
