"""The figures of a landscape, and of its tests."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.density import density_through_time, tip_bars
from traitscope.app.figures.spec import Axis, Figure, Layer, Limits, band, padded, spans, xy
from traitscope.app.figures.uncertainty import null_histogram
from traitscope.arrays import Floats
from traitscope.landscape.result import LandscapeFit
from traitscope.landscape.verdicts import LandscapeVerdicts

_TESTS = {"pull": "A pull against Brownian motion", "peaks": "Two peaks against one"}


@figures.register
def _fit(fit: LandscapeFit) -> dict[str, Entry]:
    return {
        "landscape": entry("The landscape and the tips", over_tips, fit),
        "density": entry("Density over time, in the landscape", density_through_time, fit),
    }


@figures.register
def _tests(found: LandscapeVerdicts) -> dict[str, Entry]:
    return {name: entry(_TESTS[name], null_histogram, t) for name, t in found.tests.items()}


def over_tips(fit: LandscapeFit, title: str = "") -> Figure:
    """Where lineages would settle in the long run, over a histogram of where the tips are now."""
    values, curves = fit.data.values, fit.landscape
    bars = tips_layer(values)
    # A slope piles lineages up at a wall, and that must not flatten the rest of the picture.
    tallest = bars.columns["y1"].max(initial=1 / np.ptp(values))
    top = 1.3 * max(tallest, min(curves["density"].max(), 2.5 * tallest))
    seen = curves.index[curves["density"] > 0.01 * curves["density"].max()]
    x = Axis(fit.data.trait, padded([*values, *seen]))
    walls = np.array([bound for bound in (fit.lower, fit.upper) if bound is not None])
    peaks = np.array(fit.peaks)
    heights = np.interp(peaks, curves.index, curves["density"])
    layers = {
        "tips": bars,
        **fitted_layers(fit, top),
        "bounds": Layer("segments", spans(walls, 0, walls, top), style.TEAL, 1, dashed=True),
        "peaks": Layer("points", xy(peaks, heights), style.ORANGE, 9, tooltip=(("Peak", "x"),)),
    }
    key = {"━ The landscape": style.TEAL, "█ The tips": style.MUTED}
    for row, (text, colour) in enumerate(key.items()):
        words = xy(np.mean(x.limits), top * (0.95 - 0.08 * row), text=text)
        layers[f"key {row}"] = Layer("labels", words, colour, 12, align="center")
    banded = "" if fit.family.given else ", with a 95% band"
    caption = (
        f"Where lineages would gather in the long run (line{banded}), over a histogram of "
        f"{fit.data.trait} at the tips. Orange points are peaks, and dashed lines are the bounds. "
        f"The landscape is {fit.describe_shape()}. The time to reach it is {fit.describe_time()}."
    )
    return Figure(layers, x, Axis("Density", (0.0, top)), title, caption=caption)


def tips_layer(values: Floats, limits: Limits | None = None) -> Layer:
    return Layer("boxes", tip_bars(values, limits), style.MUTED, alpha=0.5)


def fitted_layers(
    fit: LandscapeFit | None, top: float, colour: str = style.TEAL
) -> dict[str, Layer]:
    """The long-run density and its band, cut off above `top`. Without a fit they are empty."""
    x = density = low = high = np.empty(0)
    if fit:
        curves = fit.landscape.clip(upper=2 * top)
        x, density, low, high = curves.index, curves["density"], curves["lower"], curves["upper"]
    return {
        "band": Layer("area", band(x, low, high), colour, alpha=0.22),
        "landscape": Layer("line", xy(x, density), colour, 3),
    }
