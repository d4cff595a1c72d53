"""The pass down the tree: each node's density given all the tips, and the likelihood's slopes.

A node's density is its own message times the rest of the tree's, which is the parent's density
without that message, carried down the branch. The slope of ln L in a branch's variance is the
mean slope of what is carried, under the density that it leads to.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.crossing import cross_branch
from traitscope.bounded.elementary import exp
from traitscope.bounded.interpolation import resample
from traitscope.bounded.observation import QUICK_RULE, add_observation, observed_points
from traitscope.bounded.pruning import Messages, peak, send
from traitscope.bounded.windows import Interval, Layout, cell_centres, place_windows
from traitscope.engine import pruning as normal
from traitscope.jit import kernel

# Holding the root narrows the nodes near it. One that shrinks to this share gets a new grid.
_NARROWED = 0.85


class Smoothed(NamedTuple):
    """What the pass down finds at each node.

    Attributes
    ----------
    windows, log_mass : (n_nodes, 2), (n_nodes, cells)
        The log probability of each cell of a node's window. Unset at tips and in free clades.
    by_variance, by_error, by_value
        The slope of ln L in the log of the branch's variance and, at a tip with an error, in the
        log of that error's variance and in the tip's value.
    """

    windows: Floats
    log_mass: Floats
    by_variance: Floats
    by_error: Floats
    by_value: Floats


@kernel
def smooth_downward(layout: Layout, messages: Messages, root: float) -> Smoothed:
    """The root is held at `root`, or if that is NaN it has a flat prior. Uses `messages` up."""
    n, cells = messages.own.shape
    slopes, work = np.zeros((3, n)), np.empty((3, cells))
    windows = messages.windows if math.isnan(root) else _given_root(layout, messages, root)
    found = Smoothed(windows, np.empty((n, cells)), slopes[0], slopes[1], slopes[2])
    mass, rest, slope = work[0], work[1], work[2]
    for node in range(n):
        if messages.free[node]:
            continue
        up, variance = layout.parent[node], layout.variance[node]
        above, window = (windows[up, 0], windows[up, 1]), (windows[node, 0], windows[node, 1])
        is_tip = layout.clade_end[node] == node + 1
        if is_tip and (layout.error[node] == 0 or variance == 0):
            _smooth_from_above(node, layout, messages, found, work)
            continue
        if node > 0:
            _rest_of_tree(node, layout, messages, found, rest, slope)
        if is_tip:
            _smooth_observation(node, layout, found, rest, above)
            continue
        x, own = cell_centres(window, cells), found.log_mass[node]
        _on_window(messages.own[node], messages.windows[node], window, layout.bounds, own)
        if node > 0:
            cross_branch(rest, above, variance, layout.bounds, x, own, slope)
        _normalise(own, mass)
        found.by_variance[node] = _mean(mass, slope) if node > 0 else 0.0
        messages.mean[node], messages.spread[node] = _mean(mass, x), 0.0
        for i in range(cells):
            messages.spread[node] += mass[i] * (x[i] - messages.mean[node]) ** 2
    _smooth_free(layout, messages, found)
    return found


@kernel
def _given_root(layout: Layout, messages: Messages, root: float) -> Floats:
    parent, clade_end, variance, value, error, bounds = layout
    value, error = value.copy(), error.copy()
    value[0], error[0] = root, 0.0
    windows, old = (
        place_windows(Layout(parent, clade_end, variance, value, error, bounds)),
        messages.windows,
    )
    for node in range(1, len(parent)):
        low, high = max(windows[node, 0], old[node, 0]), min(windows[node, 1], old[node, 1])
        if not 0 < high - low < _NARROWED * (old[node, 1] - old[node, 0]):
            low, high = old[node, 0], old[node, 1]
        windows[node, 0], windows[node, 1] = low, high
    return windows


@kernel
def _on_window(
    values: Floats, old: Floats, window: Interval, bounds: Interval, out: Floats
) -> None:
    """Copy log values from their `old` window to one within it."""
    if old[0] != window[0] or old[1] != window[1]:
        values = resample(values, (old[0], old[1]), bounds, cell_centres(window, len(out)))
    for i in range(len(out)):
        out[i] = values[i]


@kernel
def _rest_of_tree(
    node: int, layout: Layout, messages: Messages, found: Smoothed, rest: Floats, scratch: Floats
) -> None:
    """The parent's log density without this node's message."""
    up = layout.parent[node]
    above = found.windows[up, 0], found.windows[up, 1]
    _on_window(messages.arriving[node], messages.windows[up], above, layout.bounds, scratch)
    for i in range(len(rest)):
        rest[i] = found.log_mass[up, i] - scratch[i]


@kernel
def _smooth_from_above(
    node: int, layout: Layout, messages: Messages, found: Smoothed, work: Floats
) -> None:
    """A tip that is exact, or has no branch, needs only its parent's density."""
    up, mass, slope = layout.parent[node], work[0], work[2]
    x = cell_centres((found.windows[up, 0], found.windows[up, 1]), len(mass))
    for i in range(len(x)):
        mass[i] = exp(found.log_mass[up, i])
    if layout.error[node] > 0:
        _set_error_slopes(node, layout, found, mass, x)
    else:
        send(node, layout, messages, x, work[1], slope)
        found.by_variance[node] = _mean(mass, slope)


@kernel
def _smooth_observation(
    node: int, layout: Layout, found: Smoothed, rest: Floats, above: Interval
) -> None:
    window = found.windows[node, 0], found.windows[node, 1]
    z, log_mass = observed_points(layout.value[node], layout.error[node], window, QUICK_RULE)
    mass, slope = np.empty(len(z)), np.empty(len(z))
    cross_branch(rest, above, layout.variance[node], layout.bounds, z, log_mass, slope)
    _normalise(log_mass, mass)
    found.by_variance[node] = _mean(mass, slope)
    _set_error_slopes(node, layout, found, mass, z)


@kernel
def _set_error_slopes(node: int, layout: Layout, found: Smoothed, mass: Floats, z: Floats) -> None:
    """From the probabilities `mass` of the tip's true values `z`."""
    shift = squares = 0.0
    for i in range(len(z)):
        miss = z[i] - layout.value[node]
        shift, squares = shift + mass[i] * miss, squares + mass[i] * miss * miss
    found.by_value[node] = shift / layout.error[node]
    found.by_error[node] = 0.5 * (squares / layout.error[node] - 1)


@kernel
def _smooth_free(layout: Layout, messages: Messages, found: Smoothed) -> None:
    """Given the mean and variance of the node above it, a free clade's slopes are plain BM's."""
    n, rows = len(layout.parent), np.empty((3, len(layout.parent)))
    residual, precision = rows[1], rows[2]
    normal.smooth_downward(
        layout.parent,
        messages.free_variance,
        messages.mean,
        messages.spread,
        rows[0],
        residual,
        precision,
    )
    for node in range(n):
        if messages.free[node]:
            slope = 0.5 * (residual[node] ** 2 - precision[node])
            found.by_variance[node] = slope * layout.variance[node]
            if layout.clade_end[node] == node + 1:
                found.by_error[node] = slope * layout.error[node]
                found.by_value[node] = -residual[node]


@kernel
def smooth_tips(layout: Layout, messages: Messages, found: Smoothed) -> None:
    """Fill in `log_mass` at the tips that have an error, which the slopes can do without."""
    n, cells = found.log_mass.shape
    rest, scratch = np.empty(cells), np.empty(cells)
    for node in range(n):
        if layout.clade_end[node] > node + 1:
            continue
        up, own, windows = layout.parent[node], found.log_mass[node], found.windows
        for i in range(cells):
            own[i] = 0.0 if layout.variance[node] > 0 else found.log_mass[up, i]
        if layout.error[node] > 0 and layout.variance[node] > 0:
            x, above = (
                cell_centres((windows[node, 0], windows[node, 1]), cells),
                (windows[up, 0], windows[up, 1]),
            )
            add_observation(layout.value[node], layout.error[node], 0.0, layout.bounds, x, own)
            _rest_of_tree(node, layout, messages, found, rest, scratch)
            cross_branch(rest, above, layout.variance[node], layout.bounds, x, own, scratch)
        _normalise(own, scratch)


@kernel
def _normalise(log_mass: Floats, mass: Floats) -> None:
    """Make the cells' probabilities add up to 1, and set `mass` to them."""
    top, total = log_mass[peak(log_mass)], 0.0
    for i in range(len(mass)):
        mass[i] = exp(log_mass[i] - top)
    for i in range(len(mass)):
        total += mass[i]
    log_total = top + math.log(total)
    for i in range(len(mass)):
        log_mass[i], mass[i] = log_mass[i] - log_total, mass[i] / total


@kernel
def _mean(mass: Floats, values: Floats) -> float:
    total = 0.0
    for i in range(len(mass)):
        total += mass[i] * values[i]
    return total
