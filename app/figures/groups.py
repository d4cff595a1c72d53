"""The figures of rates and optima by group."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.across import tested
from traitscope.app.figures.catalogue import Entry, entry, figures
from traitscope.app.figures.fading import fading
from traitscope.app.figures.rates import painted
from traitscope.app.figures.scales import trait_axis
from traitscope.app.figures.spec import Axis, Figure, Layer, log_axis, padded, spans, xy
from traitscope.app.figures.tip_margin import group_colours
from traitscope.app.figures.tree import rate_tree
from traitscope.app.figures.tree_layout import node_names
from traitscope.data.groups import Groups
from traitscope.groups.optima_result import GroupOptima
from traitscope.groups.result import GroupRates
from traitscope.wording import clipped, ratio_with_interval

_MOST_POINTS = 3000


@figures.register
def _rates(found: GroupRates) -> dict[str, Entry]:
    return {
        "ratios": entry("Each group's rate against the reference", group_ratios, found),
        "lambda": entry("The groups' effect against λ", ratios_by_lambda, found),
        "tree": painted("The painted tree with its groups", rate_tree, found.fit),
        **tested(found),
    }


@figures.register
def _optima(found: GroupOptima) -> dict[str, Entry]:
    return {"optima": entry("Each group's optimum", group_optima, found), **tested(found)}


def group_ratios(found: GroupRates, title: str = "") -> Figure:
    """A row a group: its ratio allowing for the background, and under it the one that does not."""
    groups, rows = found.groups, -np.arange(len(found.rates), dtype=float)
    with np.errstate(divide="ignore"):
        own, naive = np.log10([found.ratios, found.naive_ratios])
    ends = np.clip([*own[1:], *naive[1:]], own[0].min() - 1.5, own[0].max() + 1.5)
    label = f"Rate, as a multiple of that of {clipped(found.reference, 24)}"
    x, y = log_axis(label, padded([*ends.ravel(), *naive[0], -0.3, 0.3]), most=6), _rows(groups)
    others = np.array(groups.names) != found.reference
    layers = {
        "level": Layer(
            "segments", spans(0, y.limits[0], 0, y.limits[1]), style.MUTED, 1, dashed=True
        )
    }
    kinds = (
        ("ignoring the background", naive, found.naive_ratios, style.MUTED, -0.16),
        ("allowing for it", own, found.ratios, style.BLUE, 0.16),
    )
    for meaning, (ratio, *interval), plain, colour, offset in kinds:
        low, high = np.clip(interval, *x.limits)[:, others]
        row, words = (rows + offset)[others], np.array([ratio_with_interval(*c) for c in plain.T])
        layers[f"{meaning}, interval"] = Layer("segments", spans(low, row, high, row), colour, 2)
        points = xy(ratio[others], row, words=words[others])
        layers[meaning] = Layer(
            "points", points, colour, 8, tooltip=(("Ratio", "words"),), meaning=meaning
        )
    layers["reference"] = Layer("points", xy(0, rows[~others]), size=8)
    caption = (
        f"The rate of {found.data.trait} by {groups.label}, as a multiple of that of "
        f"{found.reference}, with 95% intervals. Blue is on top of {found.background_method()}. "
        "Grey assumes that nothing else makes rates vary."
    )
    return Figure(layers, x, y, title, frame=(420, 70 + 32 * len(rows)), caption=caption)


def ratios_by_lambda(found: GroupRates, title: str = "") -> Figure:
    lams, ratios = found.path
    with np.errstate(divide="ignore"):
        curves = [
            (name, colour, np.log10(ratios[:, :, at].T))
            for at, (name, colour) in enumerate(group_colours(found.groups).items())
            if name != found.reference
        ]
    caption = f"Each group's rate of {found.data.trait} over that of {found.reference}, at each λ."
    return fading(found, lams, curves, f"Times {clipped(found.reference, 20)}", caption, title)


def group_optima(found: GroupOptima, title: str = "") -> Figure:
    """A row a group: its species, and above them its optimum with a 95% interval."""
    data, groups, (best, *interval) = found.data, found.groups, found.optima
    x, rows, layers = trait_axis(data, *best), -np.arange(len(best), dtype=float), {}
    names, every = node_names(data.tree)[data.tree.tips], 1 + data.tree.n_tips // _MOST_POINTS
    for at, colour in enumerate(group_colours(groups).values()):
        tips = np.flatnonzero(groups.known & groups.possible[:, at])[::every]
        row = rows[at] - 0.16 + 0.3 * (np.arange(len(tips)) * 0.618 % 1 - 0.5)
        points = xy(data.values[tips], row, label=names[tips])
        layers[f"group {at}"] = Layer(
            "points", points, colour, 5, 0.7, tooltip=(("Name", "label"),)
        )
    low, high = np.clip(interval, *x.limits)
    layers["intervals"] = Layer("segments", spans(low, rows + 0.2, high, rows + 0.2), size=2)
    layers["optima"] = Layer(
        "points", xy(best, rows + 0.2), size=8, meaning="optimum, with its 95% interval"
    )
    caption = (
        f"The value that {data.trait} is pulled toward for each {groups.label}, with its species "
        "as coloured points below. An interval that meets the edge goes on beyond it."
    )
    return Figure(
        layers, x, _rows(groups), title, frame=(420, 70 + 32 * len(rows)), caption=caption
    )


def _rows(groups: Groups) -> Axis:
    names = tuple((-float(at), clipped(name, 20)) for at, name in enumerate(groups.names))
    return Axis("", (0.4 - len(names), 0.6), names)
