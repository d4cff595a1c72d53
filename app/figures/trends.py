"""The figures of trends through time."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.across import tested
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.fading import fading
from traitscope.app.figures.scales import DECADE, rate_label, time_axis, trait_axis
from traitscope.app.figures.spec import Figure, Layer, band, log_axis, padded, xy
from traitscope.app.figures.tree_layout import node_names
from traitscope.trend.direction import TraitTrend
from traitscope.trend.result import RateTrend
from traitscope.wording import clipped


@figures.register
def _rate(found: RateTrend) -> dict[str, Entry]:
    return {
        "curve": entry("The mean rate through time", rate_through_time, found),
        "lambda": entry("The trend against λ", trend_by_lambda, found),
        **tested(found),
    }


@figures.register
def _trait(found: TraitTrend) -> dict[str, Entry]:
    return {"direction": entry("The trait against time", direction_line, found), **tested(found)}


def rate_through_time(found: RateTrend, clade: int | None = None, title: str = "") -> Figure:
    """For the whole tree, and for a clade too if one is given."""
    data, tree = found.data, found.data.tree
    curves = [("tree", "the whole tree", style.BLUE, found.curve)]
    if clade and tree.branch_length[clade : tree.clade_end[clade]].any():
        curves.append(
            ("clade", clipped(tree.node_names[clade], 40), style.ORANGE, found.clade_curve(clade))
        )
    layers, seen = {}, []
    for name, meaning, colour, curve in curves:
        time, (rate, lower, upper) = (
            curve["time"],
            np.log10(curve[["rate", "lower", "upper"]].to_numpy().T),
        )
        layers[f"{name} band"] = Layer("area", band(time, lower, upper), colour, alpha=0.2)
        layers[name] = Layer("line", xy(time, rate), colour, 2.5, meaning=meaning)
        seen += [
            *np.maximum(lower, rate - 1),
            *np.minimum(upper, rate + 1),
            rate.mean() - 0.5,
            rate.mean() + 0.5,
        ]
    caption = (
        f"The rate of {data.trait} through time: the geometric mean over the lineages alive, with "
        f"a 95% band. It holds a steady trend on top of {found.background_method()}."
    )
    y = log_axis(rate_label(data), padded(seen), most=5)
    return Figure(layers, time_axis(data), y, title, caption=caption)


def trend_by_lambda(found: RateTrend, title: str = "") -> Figure:
    lams, trends = found.path
    curve = "", style.BLUE, trends.T * found.data.tree.height / DECADE
    caption = f"The trend's effect on the rate of {found.data.trait} from root to tips, at each λ."
    return fading(found, lams, [curve], "Rate at the end, over the root's", caption, title)


def direction_line(found: TraitTrend, title: str = "") -> Figure:
    data, tree = found.data, found.data.tree
    ends = np.array([0.0, tree.height])
    tips = xy(tree.depth[tree.tips], data.values, label=node_names(tree)[tree.tips])
    slopes = band(ends, found.root + found.lower * ends, found.root + found.upper * ends)
    layers = {
        "slopes": Layer("area", slopes, style.BLUE, alpha=0.2, meaning="95% interval of the slope"),
        "tips": Layer(
            "points", tips, size=4, alpha=0.5, tooltip=(("Name", "label"),), meaning="species"
        ),
        "line": Layer(
            "line", xy(ends, found.root + found.trend * ends), style.BLUE, 2.5, meaning="trend"
        ),
    }
    caption = (
        f"The {data.trait} of each species against its age. The line allows for the species' "
        "relationships, so it need not pass through the middle of the points."
    )
    return Figure(layers, time_axis(data), trait_axis(data, found.root), title, caption=caption)
