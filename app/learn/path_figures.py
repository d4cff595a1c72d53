"""Figures of a simulated history: the true paths, and the tips that they end in."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer, Limits, padded, spans, xy
from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.lesson import PROCESS_NAMES
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.simulation.paths import Paths
from traitscope.simulation.traits import simulate
from traitscope.simulation.truth import Truth

PROCESS_COLOURS = {
    "bm": style.BLUE,
    "bounded": style.TEAL,
    "ou": style.MAGENTA,
    "drifting": style.ORANGE,
}
LABEL_SIZE = 16
TIME_TICKS = ((0.0, "Root"), (1.0, "Today"))
STEPS_IN_A_PATH = 400
WIDEST_VIEW = 3 * BOUND  # Any wider, and the bounces would be too small to see.
_BAR_START, _BAR_ROOM = 1.03, 0.42
_END = _BAR_START + _BAR_ROOM + 0.01


def wandering(data: Dataset) -> Figure:
    """One process through time. Plain BM on the same draws sets the scale and the bold lineage."""
    truth, paths = data.truth, data.truth.paths(STEPS_IN_A_PATH)
    free = simulate(data.tree, sigma2=truth.sigma2, seed=truth.seed)
    time, value, branch, bounce = _with_bounces(paths, truth.lower, truth.upper)
    farthest = free.tree.tips[np.abs(free.values).argmax()]
    bold = np.isin(branch, free.tree.lineage(farthest))
    reach = float(
        np.clip(
            1.05 * np.abs(free.truth.paths(STEPS_IN_A_PATH).value).max(), 1.5 * BOUND, WIDEST_VIEW
        )
    )
    colour = PROCESS_COLOURS[truth.model]
    layers = {
        **constraints(truth, 1.05),
        "paths": Layer("line", broken(time, value, branch), colour, 1.4),
        "lineage": Layer("line", xy(time[bold], value[bold]), size=2.2),
        "bounces": Layer("points", xy(time[bounce], value[bounce]), style.ORANGE, 6, moves=True),
    }
    title = PROCESS_NAMES[truth.model] + {"bm": " (BM)", "ou": " (OU)"}.get(truth.model, "")
    return Figure(layers, Axis("", (-0.08, 1.1), TIME_TICKS), Axis("Trait", (-reach, reach)), title)


def history(
    data: Dataset, title: str, revealed: bool = True, fitted: Limits | None = None
) -> Figure:
    """A histogram of the tips, and behind it the true paths once they are `revealed`.

    `fitted` bounds are drawn as dashed lines.
    """
    truth, paths = data.truth, data.truth.paths(120)
    shown = np.full(len(paths.time), revealed)
    ends = [*padded(paths.value, 0.02), *padded(data.values, 0.15)] if revealed else data.values
    limits = padded(ends, 0.03 if revealed else 0.15)
    counts, edges = np.histogram(data.values, 12)
    gap = 0.04 * (edges[1] - edges[0])
    tops = _BAR_START + _BAR_ROOM * counts / counts.max()
    lines = broken(paths.time[shown], paths.value[shown], paths.branch[shown])
    fitted_bounds = spans(0, fitted or (), _END, fitted or ())
    hint = xy(0.5, np.mean(limits), text="" if revealed else "The past is hidden")
    layers = {
        **constraints(truth if revealed else None, 1.0),
        "paths": Layer("line", lines, style.BLUE, 1.1, alpha=0.85),
        "histogram": Layer(
            "boxes", spans(_BAR_START, edges[:-1] + gap, tops, edges[1:] - gap), style.MUTED
        ),
        "fitted": Layer("segments", fitted_bounds, style.ORANGE, 2.5, dashed=True),
        "hint": Layer("labels", hint, style.MUTED, LABEL_SIZE + 2, align="center"),
    }
    return Figure(layers, Axis("", (-0.06, _END), TIME_TICKS), Axis("Trait", limits), title)


def constraints(truth: Truth | None, end: float) -> dict[str, Layer]:
    """Bounds as walls with shade beyond them, and an optimum as a dashed line."""
    walls = np.array([truth.lower, truth.upper] if truth and truth.lower is not None else [])
    beyond = walls + 10 * (walls - walls[::-1])
    target = np.array([truth.optimum] if truth and truth.model == "ou" else [])
    return {
        "beyond": Layer("boxes", spans(0, walls, end, beyond), style.MUTED, alpha=0.16),
        "bounds": Layer("segments", spans(0, walls, end, walls), style.MUTED, 2),
        "optimum": Layer("segments", spans(0, target, end, target), size=1.5, dashed=True),
    }


def broken(time: Floats, value: Floats, branch: np.ndarray) -> dict[str, Floats]:
    """One line, with a gap before each new branch."""
    starts = np.flatnonzero(np.diff(branch)) + 1
    return xy(np.insert(time, starts, np.nan), np.insert(value, starts, np.nan))


def _with_bounces(
    paths: Paths, lower: float | None, upper: float | None
) -> tuple[Floats, Floats, np.ndarray, Flags]:
    """Time, value and branch with a point added, and flagged, wherever a step met a bound."""
    added = np.zeros(len(paths.time), bool)
    if lower is None or upper is None:
        return paths.time, paths.value, paths.branch, added
    # Unfolded, the bounds lie at the whole numbers: the lower at even ones, the upper at odd ones.
    level = (paths.free_value - lower) / (upper - lower)
    before = np.flatnonzero((np.diff(np.floor(level)) != 0) & (np.diff(paths.branch) == 0))
    after = before + 1
    wall = np.floor(np.maximum(level[before], level[after]))
    share = (wall - level[before]) / (level[after] - level[before])
    time = paths.time[before] + share * (paths.time[after] - paths.time[before])
    return (
        np.insert(paths.time, after, time),
        np.insert(paths.value, after, np.where(wall % 2, upper, lower)),
        np.insert(paths.branch, after, paths.branch[after]),
        np.insert(added, after, True),
    )
