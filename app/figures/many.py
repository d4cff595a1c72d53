"""How rates and verdicts vary across trees and traits."""

from itertools import cycle

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import rate_label
from traitscope.app.figures.spec import Axis, Figure, Layer, log_axis, spans, xy
from traitscope.app.figures.uncertainty import ranked_intervals
from traitscope.calibration.bootstrap import LEVEL
from traitscope.errors import InputError
from traitscope.inference.many_result import FINDINGS, ManyFits
from traitscope.wording import clipped, count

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
        meanings=("range on 95% of the trees", "", "median tip"),
        caption=(
            f"Each tip's median rate of {_labelled(many, trait)} over "
            f"{count(many.n_trees, 'tree')}. The range shows doubt about the tree alone."
        ),
    )


def p_values(many: ManyFits, title: str = "") -> Figure:
    """Each test's p-value on each tree, in a row for each of the first traits."""
    traits = list(dict.fromkeys(many.fits["trait"]))[:_MOST_TRAITS]
    fits = many.fits[many.fits["trait"].isin(traits)]
    row = -fits["trait"].map(traits.index).to_numpy(float)
    scatter = 0.4 * ((fits["tree"].to_numpy() * 0.618 + 0.882) % 1 - 0.5)  # so equal values show
    x = log_axis(
        "p-value (supported left of the line)", (-np.log10(many.replicates + 2) - 0.15, 0.1)
    )
    names = tuple((-at, clipped(_labelled(many, trait), 22)) for at, trait in enumerate(traits))
    y = Axis("", (0.4 - len(traits), 0.6), names)
    level = spans(np.log10(LEVEL), y.limits[0], np.log10(LEVEL), y.limits[1])
    layers = {"level": Layer("segments", level, size=1, dashed=True, meaning=f"p = {LEVEL}")}
    tests = [test for test in FINDINGS if f"{test}_p" in fits]
    colours = dict(zip(FINDINGS, cycle((style.BLUE, style.TEAL, *style.GROUP_COLOURS[1:]))))
    for place, test in enumerate(tests):
        p, offset = fits[f"{test}_p"].to_numpy(float), 0.68 * (0.5 - (place + 0.5) / len(tests))
        points = xy(
            np.log10(p), row + offset + scatter / len(tests), tree=fits["tree"].to_numpy(), p=p
        )
        tooltip = (("Tree", "tree"), ("p", "p"))
        layers[test] = Layer(
            "points", points, colours[test], 8, 0.65, tooltip=tooltip, meaning=FINDINGS[test]
        )
    caption = (
        "The p-value of each test on each tree. Where a row lies on both sides of the line, the "
        "verdict depends on the tree."
    )
    return Figure(layers, x, y, title, caption=caption)


def _labelled(many: ManyFits, trait: str | None) -> str:
    return f"{many.scale}({trait})" if many.scale else str(trait)
