"""How rates and verdicts vary across trees and traits."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import rate_label
from traitscope.app.figures.spec import Axis, Figure, Layer, log_axis, spans, xy
from traitscope.app.figures.uncertainty import ranked_intervals
from traitscope.calibration.bootstrap import LEVEL
from traitscope.errors import InputError
from traitscope.inference.many_result import ManyFits
from traitscope.wording import clipped

_TESTS = {
    "rates": ("Blue: rates vary", style.BLUE, 0.17),
    "bounds": ("Green: bounds, against BM", style.TEAL, -0.17),
}
_MOST_TRAITS = 24


def tip_rates_across_trees(many: ManyFits, trait: str | None = None, title: str = "") -> Figure:
    """Each tip's median rate, and its range on 95% of the trees. By default for the first trait."""
    tips = many.tip_summary
    if trait is None and len(tips):
        trait = tips["trait"].iloc[0]
    tips = tips[tips["trait"] == trait]
    if tips.empty:
        raise InputError("There are no variable-rate fits of this trait to draw.")
    rates = tips["median"].to_numpy(), tips["low"].to_numpy(), tips["high"].to_numpy()
    return ranked_intervals(
        tips["tip"].to_numpy(object),
        rates,
        labels=(
            f"Tips, from slowest to fastest in {clipped(_labelled(many, trait), 30)}",
            rate_label(many.data),
        ),
        level=float(np.median(rates[0])),
        stressed=np.zeros(len(tips), bool),
        title=title,
    )


def p_values(many: ManyFits, title: str = "") -> Figure:
    """Each test's p-value on each tree, in a row for each of the first traits."""
    traits = list(dict.fromkeys(many.fits["trait"]))[:_MOST_TRAITS]
    fits = many.fits[many.fits["trait"].isin(traits)]
    row = -fits["trait"].map(traits.index).to_numpy(float)
    scatter = 0.2 * ((fits["tree"].to_numpy() * 0.618 + 0.882) % 1 - 0.5)  # so equal values show
    x = log_axis(
        "p-value (supported left of the line)", (-np.log10(many.replicates + 2) - 0.15, 0.1)
    )
    y = Axis(
        "",
        (0.4 - len(traits), 0.5 + 0.16 * len(traits)),
        tuple((-i, clipped(_labelled(many, t), 22)) for i, t in enumerate(traits)),
    )
    level = spans(np.log10(LEVEL), y.limits[0], np.log10(LEVEL), 0.45)
    layers = {"level": Layer("segments", level, size=1, dashed=True)}
    for place, (test, (words, colour, offset)) in enumerate(_TESTS.items()):
        p = fits[f"{test}_p"].to_numpy(float) if f"{test}_p" in fits else np.full(len(fits), np.nan)
        points = xy(np.log10(p), row + offset + scatter, tree=fits["tree"].to_numpy(), p=p)
        layers[test] = Layer(
            "points", points, colour, 8, 0.65, tooltip=(("Tree", "tree"), ("p", "p"))
        )
        at = x.limits[0] + (0.02 + 0.36 * place) * (x.limits[1] - x.limits[0])
        key = xy(at, 0.45 + 0.1 * len(traits), text=np.array([words])[: int(f"{test}_p" in fits)])
        layers[f"{test} key"] = Layer("labels", key, colour, 12)
    return Figure(layers, x, y, title)


def _labelled(many: ManyFits, trait: str | None) -> str:
    return f"{many.scale}({trait})" if many.scale else str(trait)
