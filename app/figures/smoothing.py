"""How the evidence and the rates depend on λ."""

import math

import numpy as np
from numpy.typing import ArrayLike

from traitscope.app.figures import style
from traitscope.app.figures.scales import DECADE, rate_label
from traitscope.app.figures.spec import (
    Axis,
    Colours,
    Figure,
    Layer,
    band,
    log_axis,
    padded,
    spans,
    xy,
)
from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.multirate.clades import CladeRate
from traitscope.multirate.cross_validation import CrossValidation
from traitscope.multirate.path import LambdaPath
from traitscope.wording import format_number

# Axes run over log₁₀ λ. These are the ends as log₁₀(λ/H), and the place that stands for ∞.
_LOWEST, _HIGHEST, _INFINITE = -4.0, 3.0, 3.8
_MOST_LINES = 120


def lambda_position(data: Dataset, lam: ArrayLike) -> Floats:
    return np.minimum(np.log10(lam), math.log10(data.tree.height) + _INFINITE)


def lambda_at_position(data: Dataset, position: float) -> float:
    """The λ that a click stands for, to two digits."""
    scaled = max(position - math.log10(data.tree.height), _LOWEST)
    if scaled > (_HIGHEST + _INFINITE) / 2:
        return math.inf
    return float(f"{data.tree.height * 10 ** min(scaled, _HIGHEST):.2g}")


def lambda_axis(data: Dataset) -> Axis:
    shift = math.log10(data.tree.height)
    ticks = log_axis("", (shift + _LOWEST, shift + _HIGHEST - 0.3), most=4).ticks or ()
    limits = shift + _LOWEST - 0.2, shift + _INFINITE + 0.3
    return Axis("Smoothing λ", limits, (*ticks, (shift + _INFINITE, "∞")))


def evidence_curve(path: LambdaPath, lam: float | None = None, title: str = "") -> Figure:
    """The evidence for each λ, with the plausible range shaded and `lam` marked."""
    data = path.data
    x = lambda_position(data, path.lams)
    # Far down the curve is all one to the eye, and would flatten the part that matters.
    floor = max(path.evidence.min(), -max(12.0, 0.6 * path.gain))
    y = Axis("Support over one rate (log units)", padded([floor, max(path.gain, 1.0)], 0.1))
    low, high = lambda_position(data, path.plausible)
    names = np.array([format_number(value) for value in path.lams])
    layers = {
        "plausible": Layer(
            "boxes",
            spans(low - 0.04, y.limits[0], high + 0.04, y.limits[1]),
            style.ORANGE,
            alpha=0.2,
            meaning="plausible λ",
        ),
        "level": level_line(data, 0.0),
        "curve": Layer("line", xy(x, path.evidence), style.BLUE, 2),
        "points": Layer(
            "points",
            xy(x, path.evidence, lam=names),
            style.BLUE,
            5,
            tooltip=(("λ", "lam"), ("Evidence", "y")),
        ),
        "best": Layer(
            "points",
            xy(lambda_position(data, path.best), path.gain),
            style.ORANGE,
            10,
            meaning="best λ",
        ),
        "now": lambda_line(data, lam, y),
    }
    caption = (
        f"How strongly {data.trait} supports each amount of smoothing, λ, over one constant rate "
        "(the log of the ratio of their marginal likelihoods). A smaller λ lets rates vary more."
    )
    return Figure(layers, lambda_axis(data), y, title, caption=caption)


def held_out_curve(scores: CrossValidation, lam: float | None = None, title: str = "") -> Figure:
    """How well each λ predicts held-out tips, with one standard error of the gap to the best."""
    data = scores.data
    x, gap = lambda_position(data, scores.lams), scores.score - scores.score.max()
    floor = max(gap.min(), -max(0.3, -2.5 * gap[-1]))
    y = Axis("Held-out score, less the best", padded([floor, -0.25 * floor], 0.1))
    errors = spans(x, gap - scores.score_se, x, gap + scores.score_se)
    layers = {
        "level": level_line(data, 0.0),
        "errors": Layer("segments", errors, style.BLUE, alpha=0.6, meaning="± 1 standard error"),
        "curve": Layer("line", xy(x, gap), style.BLUE, 2),
        "best": Layer(
            "points", xy(lambda_position(data, scores.best), 0), style.ORANGE, 10, meaning="best λ"
        ),
        "now": lambda_line(data, lam, y),
    }
    caption = (
        f"How well each λ predicts the {data.trait} of species that were left out of the fit. A λ "
        "whose bar reaches zero predicts about as well as the best."
    )
    return Figure(layers, lambda_axis(data), y, title, caption=caption)


def rates_by_lambda(
    path: LambdaPath, lam: float | None = None, clade: int | None = None, title: str = ""
) -> Figure:
    """Each tip's rate along the path, and a clade's in bold. Big trees show an even sample."""
    data, tips = path.data, path.data.tree.tips
    x = lambda_position(data, path.lams)
    ranked = tips[np.argsort(path.node_log_rates[len(x) // 2, tips])]
    shown = ranked[np.unique(np.linspace(0, len(tips) - 1, _MOST_LINES).round().astype(int))]
    rates = path.node_log_rates[:, shown].T / DECADE
    lines = xy(
        np.tile([*x, np.nan], len(shown)),
        np.column_stack([rates, np.full(len(shown), np.nan)]).ravel(),
    )
    chosen = xy() if clade is None else xy(x, np.log10(path.clade_rates(clade)))
    y = log_axis(rate_label(data), padded(rates), most=5)
    layers = {
        "tips": Layer("line", lines, style.BLUE, 1, alpha=0.4, meaning="a tip"),
        "clade": Layer("line", chosen, style.ORANGE, 3, meaning="the chosen clade"),
        "now": lambda_line(data, lam, y),
    }
    which = "each tip" if len(shown) == len(tips) else f"an even sample of {len(shown)} tips"
    caption = f"The rate of {data.trait} at {which}, as λ changes. A small λ lets rates fit noise."
    return Figure(layers, lambda_axis(data), y, title, caption=caption)


def clade_by_lambda(clade: CladeRate, lam: float | None = None, title: str = "") -> Figure:
    """A clade's rate over the rest's at each λ, with its 95% interval."""
    data = clade.data
    x, ratio = lambda_position(data, clade.lams), np.log10(clade.ratios)
    reach = float(np.clip(1.3 * np.abs(ratio).max(), 1, 3))
    y = log_axis("Rate relative to the rest", (-reach, reach), most=5)
    low, high = (
        np.log10(np.clip(end, 1e-4, 1e4)) for end in (clade.ratio_lower, clade.ratio_upper)
    )
    layers = {
        "interval": Layer(
            "area", band(x, low, high), style.ORANGE, alpha=0.22, meaning="95% interval"
        ),
        "level": level_line(data, 0.0),
        "curve": Layer("line", xy(x, ratio), style.ORANGE, 3),
        "now": lambda_line(data, lam, y),
    }
    caption = (
        f"The rate of {data.trait} in {clade.clade}, as a multiple of that in {clade.against}, at "
        "each λ. Where the band leaves the dashed line, the two clearly differ."
    )
    return Figure(layers, lambda_axis(data), y, title, caption=caption)


def agreement_map(path: LambdaPath, title: str = "") -> Figure:
    """The correlation of log rates between each two finite values of λ."""
    x = lambda_position(path.data, path.lams[:-1])
    low, high = x[0] - (x[1] - x[0]) / 2, x[-1] + (x[1] - x[0]) / 2
    image = np.nan_to_num(path.agreement[:-1, :-1])
    axis = log_axis("Smoothing λ", (low, high), most=4)
    scale = Axis("Correlation of log rates", (0.0, 1.0), ((0.0, "0"), (0.5, "0.5"), (1.0, "1")))
    layers = {"map": Layer("image", {"image": image, "x0": low, "y0": low, "x1": high, "y1": high})}
    caption = (
        "Whether two values of λ agree on which branches are fast. Strong blue means that they do."
    )
    colours = Colours(scale, style.BLUE_PALETTE)
    return Figure(
        layers, axis, axis, title, colours, frame=(320, 320), square=True, caption=caption
    )


def level_line(data: Dataset, y: float) -> Layer:
    left, right = lambda_axis(data).limits
    return Layer("segments", spans(left, y, right, y), style.MUTED, 1, dashed=True)


def lambda_line(data: Dataset, lam: float | None, y: Axis) -> Layer:
    x = lambda_position(data, [] if lam is None else [lam])
    return Layer("segments", spans(x, y.limits[0], x, y.limits[1]), meaning="the λ in use")
