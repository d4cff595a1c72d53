"""The pass up the tree, which gives the likelihood.

A node's message is ln p(the tips of its clade | its value), held on the node's window. A *free*
clade, too far from the bounds to feel them, has a normal message and needs no grid.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.bounded.crossing import cross_branch
from traitscope.bounded.observation import add_observation
from traitscope.bounded.windows import Layout, cell_centres, free_clades, place_windows
from traitscope.engine import pruning as normal
from traitscope.engine.sample import UNOBSERVED
from traitscope.jit import kernel

NO: Any = np.bool_(False)  # For a literal False, numba would compile the pass again.


class Messages(NamedTuple):
    """What the pass up leaves at each node.

    Attributes
    ----------
    own, arriving : (n_nodes, cells)
        The message on the node's window, and as it arrives on its parent's. Unset if `free`.
    free_variance
        The variance of a free branch; UNOBSERVED on the others, which cuts them.
    mean, spread
        The normal message of a node's free children, or of a free tip.
    """

    windows: Floats
    own: Floats
    arriving: Floats
    free: Flags
    free_variance: Floats
    mean: Floats
    spread: Floats


@kernel
def prune_upward(
    layout: Layout, cells: int, everywhere: bool, integrated: bool
) -> tuple[float, float, Messages]:
    """The log-likelihood at the best root value, that value, and the messages.

    If `integrated`, the likelihood is instead integrated over the root, whose value is NaN.
    With `everywhere`, no clade is taken as free, so that every node has a grid.
    """
    n, windows = len(layout.parent), place_windows(layout)
    free = np.zeros(n, np.bool_) if everywhere else free_clades(layout, windows)
    rows, grids = np.empty((3, n)), np.empty((2, n, cells))
    messages = Messages(windows, grids[0], grids[1], free, rows[0], rows[1], rows[2])
    log_likelihood, scratch = _prune_free(layout, messages), np.empty(cells)
    for node in range(n - 1, -1, -1):
        if not free[node] and layout.clade_end[node] > node + 1:
            x = cell_centres((windows[node, 0], windows[node, 1]), cells)
            _gather(node, layout, messages, x, messages.own[node], messages.arriving, scratch)
    height, root = (_over_root(messages), math.nan) if integrated else _best_root(layout, messages)
    return log_likelihood + height, root, messages


@kernel
def _prune_free(layout: Layout, messages: Messages) -> float:
    """Fill the normal messages, and return the log density that they leave behind."""
    free, mean, spread, densities = messages.free, messages.mean, messages.spread, 0
    for node in range(len(free)):
        messages.free_variance[node] = layout.variance[node] if free[node] else UNOBSERVED
        taken = free[node] or node == 0
        mean[node], spread[node] = layout.value[node], layout.error[node] if taken else UNOBSERVED
        if free[node] and spread[node] < UNOBSERVED:
            densities += spread[node] + layout.variance[node] > 0
    log_det, squares = normal.prune_upward(layout.parent, messages.free_variance, mean, spread)
    return -0.5 * (densities * normal.LOG_2PI + log_det + squares)


@kernel
def _gather(
    node: int,
    layout: Layout,
    messages: Messages,
    x: Floats,
    out: Floats,
    arriving: Floats,
    scratch: Floats,
) -> None:
    """Set `out` to the node's message at the points `x`, and rows of `arriving` to its parts."""
    mean, spread = messages.mean[node], messages.spread[node]
    joined = 0 < spread < normal.UNJOINED
    precision, constant = (1 / spread, math.log(spread)) if joined else (0.0, 0.0)
    for i in range(len(x)):
        out[i] = -0.5 * (precision * (x[i] - mean) ** 2 + constant)
    child = node + 1
    while child < layout.clade_end[node]:
        if not messages.free[child]:
            part = arriving[min(child, len(arriving) - 1)]
            send(child, layout, messages, x, part, scratch)
            for i in range(len(x)):
                out[i] += part[i]
        child = layout.clade_end[child]


@kernel
def send(
    node: int, layout: Layout, messages: Messages, x: Floats, out: Floats, slope: Floats
) -> None:
    """Set `out` to a node's message as it arrives at the points `x` at the top of its branch.

    An exact tip with no branch sends nothing: it has made its parent's window a point. Unless the
    node is a tip with an error, `slope` is set to the derivative in ln σ²t.
    """
    variance, is_tip = layout.variance[node], layout.clade_end[node] == node + 1
    for i in range(len(x)):
        out[i] = slope[i] = 0.0
    if is_tip and layout.error[node] > 0:
        add_observation(layout.value[node], layout.error[node], variance, layout.bounds, x, out)
    elif variance > 0:
        if is_tip:
            messages.own[node, 0] = 0.0
        window = messages.windows[node, 0], messages.windows[node, 1]
        cross_branch(messages.own[node], window, variance, layout.bounds, x, out, slope)


@kernel
def _over_root(messages: Messages) -> float:
    message, width = messages.own[0], messages.windows[0, 1] - messages.windows[0, 0]
    top, total = message[peak(message)], 0.0
    for i in range(len(message)):
        total += math.exp(message[i] - top)
    return top + math.log(total * width / len(message)) if width > 0 else top


@kernel
def _best_root(layout: Layout, messages: Messages) -> tuple[float, float]:
    """Lay a second grid over the best cell and its neighbours, and fit a parabola to its peak."""
    low, high, coarse = messages.windows[0, 0], messages.windows[0, 1], messages.own[0]
    cells = len(coarse)
    if low == high:
        return coarse[0], low
    step = (high - low) / cells
    best = low + (peak(coarse) + 0.5) * step
    lower, upper = layout.bounds
    window = max(best - step, lower), min(best + step, upper)
    x, height = cell_centres(window, cells), np.empty(cells)
    root_node: Any = np.int64(0)  # for a literal 0, numba would compile everything below again
    _gather(root_node, layout, messages, x, height, np.empty((1, cells)), np.empty(cells))
    i = peak(height)
    # Past a bound, the neighbour is the cell's own mirror image.
    before, after = height[max(i - 1, 0)], height[min(i + 1, cells - 1)]
    slope, bend = 0.5 * (after - before), 2 * height[i] - before - after
    offset = slope / bend if bend > 0 else 0.0
    root = x[i] + offset * (window[1] - window[0]) / cells
    return height[i] + 0.5 * slope * offset, min(max(root, lower), upper)


@kernel
def peak(values: Floats) -> int:
    best = 0
    for i in range(len(values)):
        best = i if values[i] > values[best] else best
    return best
