"""How sure an estimate or a finding is: intervals, profiles, and what chance gives."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import rate_label
from traitscope.app.figures.spec import Axis, Figure, Layer, log_axis, padded, spans, xy
from traitscope.app.figures.tree_layout import node_names
from traitscope.arrays import Flags, Floats
from traitscope.calibration.bootstrap import describe_p
from traitscope.calibration.result import BootstrapTest
from traitscope.inference.profiles import LABELS, BoundedProfiles, GridConvergence
from traitscope.multirate.intervals import RateIntervals
from traitscope.multirate.words import describe_fit
from traitscope.wording import clipped, upper_first

_MOST_INTERVALS = 600


def ranked_intervals(
    names: np.ndarray,
    estimates: tuple[Floats, Floats, Floats],
    *,
    labels: tuple[str, str],
    level: float,
    stressed: Flags,
    title: str,
    meanings: tuple[str, str, str],
    caption: str,
) -> Figure:
    """Rates with their lower and upper ends, from slowest to fastest; of many, an even sample.

    `meanings` are those of the intervals, the stressed ones and the level.
    """
    rank = np.unique(np.linspace(0, len(names) - 1, _MOST_INTERVALS).round().astype(int))
    shown = np.argsort(estimates[0], kind="stable")[rank]
    rate, low, high = (np.log10(np.clip(values[shown], 1e-300, 1e300)) for values in estimates)
    words = np.array(
        ["{:.3g} ({:.3g} to {:.3g})".format(*(values[i] for values in estimates)) for i in shown]
    )
    x = Axis(labels[0], padded([1, len(names)], 0.02))
    ends = np.clip([*low, *high], rate.min() - 2, rate.max() + 2)
    y = log_axis(labels[1], padded([*ends, rate.mean() - 0.5, rate.mean() + 0.5]), most=5)
    bold, width = stressed[shown], 2 if len(shown) < 170 else 1
    tooltip = (("Name", "label"), ("Rate", "words"))
    layers = {
        "intervals": Layer(
            "segments",
            spans(rank + 1, low, rank + 1, high),
            style.MUTED,
            width,
            0.5,
            meaning=meanings[0],
        ),
        "stressed": Layer(
            "segments",
            spans(rank[bold] + 1, low[bold], rank[bold] + 1, high[bold]),
            style.ORANGE,
            width,
            meaning=meanings[1],
        ),
        "level": Layer(
            "segments",
            spans(*np.ravel([x.limits, [np.log10(level)] * 2], "F")),
            size=1,
            dashed=True,
            meaning=meanings[2],
        ),
        "rates": Layer(
            "points",
            xy(rank + 1, rate, label=names[shown], words=words),
            style.BLUE,
            4,
            tooltip=tooltip,
            meaning="rate",
        ),
    }
    sample = f" An even sample of {len(shown)} is shown." * (len(shown) < len(names))
    return Figure(layers, x, y, title, caption=caption + sample)


def branch_intervals(intervals: RateIntervals, title: str = "") -> Figure:
    """Every branch's rate and 95% interval; in orange, those that differ from the background."""
    data = intervals.data
    rates = intervals.fit.branch_rates, intervals.branch_lower, intervals.branch_upper
    return ranked_intervals(
        node_names(data.tree)[1:],
        (rates[0][1:], rates[1][1:], rates[2][1:]),
        labels=("Branches, from slowest to fastest", rate_label(data)),
        level=intervals.background,
        stressed=intervals.distinct[1:],
        meanings=("95% interval", "clearly faster or slower", "typical rate"),
        caption=(
            f"The rate of {data.trait} on each branch, with its 95% interval, under "
            f"{describe_fit(intervals.fit)}. The typical rate is the geometric mean over the tree."
        ),
        title=title,
    )


def null_histogram(test: BootstrapTest, title: str = "") -> Figure:
    """The statistic in data simulated under the null, and in the real data.

    These are the data as given. If a check for a mundane cause gave a larger p, that is said too.
    """
    simulated, first, last = test.null_statistics, test.checks[0], test.deciding
    simulated = simulated[np.isfinite(simulated)]
    low, high = padded([*simulated, test.statistic, 0.0], 0.02)
    counts, edges = np.histogram(simulated, 32, (low, high))
    top = 1.4 * max(counts.max(), 1)
    lines = [
        f"the data (orange): {test.statistic:.2f}, {describe_p(first.p_value, test.replicates)}"
    ]
    if last is not first:
        lines.append(
            f"{clipped(last.rival.label, 28)}: {describe_p(last.p_value, test.replicates)}"
        )
    rows = top * np.array([0.95, 0.85])[: len(lines)]
    layers = {
        "simulated": Layer(
            "boxes",
            spans(edges[:-1], 0, edges[1:], counts),
            style.MUTED,
            alpha=0.7,
            meaning="simulated data",
        ),
        "observed": Layer(
            "segments",
            spans(test.statistic, 0, test.statistic, 0.77 * top),
            style.ORANGE,
            3,
            meaning="the real data",
        ),
        "words": Layer("labels", xy(low, rows, text=np.array(lines)), size=11),
    }
    x = Axis(upper_first(test.wording.statistic), padded([low, high], 0.02))
    caption = (
        f"We tested {test.wording.tested}. Grey bars count {test.replicates:,} data sets that were "
        "simulated on the same tree without the effect. The p-value is the share of data sets that "
        "reach the orange line, which marks the real data."
    )
    y = Axis("Simulated data sets", (0.0, top))
    return Figure(layers, x, y, title, frame=(400, 240), caption=caption)


def profile_curve(profiles: BoundedProfiles, name: str, title: str = "") -> Figure:
    """One parameter's profile likelihood, with its 95% interval shaded."""
    profile, label = profiles.profiles[name], LABELS[name]
    label = upper_first(label)
    best = max(profile.log_likelihood.max(), profiles.fit.log_likelihood)
    drop = best - profile.threshold
    y = Axis("Δ log-likelihood", (-2.2 * drop, 0.25 * drop))
    with np.errstate(divide="ignore"):
        place = np.log10 if name == "sigma2" else np.asarray
        values = place(profile.values)
        estimate, low, high = place([profile.estimate, profile.low, profile.high])
    near = np.flatnonzero(profile.log_likelihood - best > y.limits[0])
    limits = padded(
        [*values[max(near.min(initial=len(values)) - 1, 0) : near.max(initial=0) + 2], estimate]
    )
    x = log_axis(label, limits, most=4) if name == "sigma2" else Axis(label, limits)
    low, high = np.clip([low, high], *limits)
    curve = xy(values, np.maximum(profile.log_likelihood - best, -10 * drop))
    layers = {
        "interval": Layer(
            "boxes",
            spans(low, y.limits[0], high, y.limits[1]),
            style.TEAL,
            alpha=0.16,
            meaning="95% interval",
        ),
        "level": Layer(
            "segments", spans(limits[0], -drop, limits[1], -drop), style.MUTED, 1, dashed=True
        ),
        "curve": Layer("line", curve, style.TEAL, 2),
        "estimate": Layer("points", xy(estimate, 0), style.TEAL, 8),
    }
    caption = (
        f"How well each value of the {LABELS[name]} fits {profiles.fit.data.trait}, with the "
        "other parameters at their best for it (the profile likelihood). The point is the "
        "estimate, and values above the dashed line make up the 95% interval."
    )
    return Figure(layers, x, y, title, frame=(320, 220), caption=caption)


def grid_curve(convergence: GridConvergence, title: str = "") -> Figure:
    """The log-likelihood on each grid, with the fit's own in orange."""
    grids, values = convergence.grids, convergence.log_likelihood
    x, gap = np.log2(grids), values - values[-1]
    own = grids == convergence.fit.grid
    reach = float(
        f"{max(1.5 * np.abs(gap).max(), 1e-3):.1g}"
    )  # Smaller differences do not matter, nor show.
    ticks = tuple((float(at), str(grid)) for at, grid in zip(x, grids, strict=True) if at % 1 == 0)
    layers = {
        "curve": Layer("line", xy(x, gap), style.TEAL, 2),
        "grids": Layer("points", xy(x, gap), style.TEAL, 6),
        "used": Layer(
            "points", xy(x[own], gap[own]), style.ORANGE, 10, meaning="the grid that was used"
        ),
    }
    y = Axis(
        "Δ log-likelihood",
        padded([-reach, reach], 0.15),
        tuple((at, f"{at:g}") for at in (-reach, 0, reach)),
    )
    caption = (
        "The bounded model's log-likelihood on grids of different sizes, less that on the finest. "
        "The grid is fine enough if the curve is flat from the orange point on."
    )
    size = Axis("Grid size", padded(x), ticks)
    return Figure(layers, size, y, title, frame=(320, 220), caption=caption)
