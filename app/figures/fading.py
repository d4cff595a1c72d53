"""An effect against λ: how it fades, or holds, as the background is allowed to vary."""

from collections.abc import Sequence

import numpy as np

from traitscope.app.figures.smoothing import lambda_line, lambda_position, level_line
from traitscope.app.figures.spec import Axis, Figure, Layer, band, log_axis, padded, xy
from traitscope.arrays import Floats
from traitscope.effects.result import OnBackground


def fading(
    result: OnBackground,
    lams: Floats,
    curves: Sequence[tuple[str, str, Floats]],
    label: str,
    caption: str,
    title: str,
) -> Figure:
    """Each curve is a name, a colour, and (3, n_lams) log₁₀ of a ratio and its interval."""
    data = result.data
    x = lambda_position(data, lams)
    ratios = np.concatenate([ends[0] for _, _, ends in curves])
    near = np.concatenate(
        [np.clip(ends[1:, 0], ends[0, 0] - 1, ends[0, 0] + 1) for _, _, ends in curves]
    )
    y = log_axis(label, padded([*ratios, *near, -0.3, 0.3], 0.25), most=5)
    layers = {"level": level_line(data, 0.0)}
    for at, (name, colour, (ratio, lower, upper)) in enumerate(curves):
        shown = np.clip([lower, upper], y.limits[0] - 1, y.limits[1] + 1)
        layers[f"band {at}"] = Layer(
            "area", band(x, *shown), colour, alpha=0.3 / len(curves) ** 0.7
        )
        layers[f"curve {at}"] = Layer("line", xy(x, ratio), colour, 2.5, meaning=name)
    layers["now"] = lambda_line(data, result.lam, y)
    ticks = log_axis("", (x.min(), x[1]), most=4).ticks or ()
    across = Axis(
        "Smoothing λ (further left, the background varies more)",
        padded(x, 0.03),
        (*ticks, (float(x[0]), "∞")),
    )
    explained = (
        f"{caption} Bands are 95% intervals. At λ = ∞ nothing else may change the rate; where a "
        "band holds the dashed line, background variation could explain the effect."
    )
    return Figure(layers, across, y, title, caption=explained)
