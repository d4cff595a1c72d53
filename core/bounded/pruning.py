"""The passes up and down the tree. Every node holds a log message on its own window."""

import math
from typing import Any

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.bounded.crossing import cross_branch
from traitscope.bounded.sources import add_observation
from traitscope.bounded.windows import Interval, cell_centres, place_windows
from traitscope.engine.sample import Parents
from traitscope.jit import kernel

Model = tuple[Ints, Floats, Floats, Floats, Interval]
"""By node: the end of its clade, σ²t above it, its value and error variance. Then the bounds."""


@kernel
def prune_upward(parent: Parents, model: Model, cells: int) -> tuple[float, float, Floats, Floats]:
    """The log-likelihood at the best root value, that value, and the windows and messages.

    A node's message is ln p(the tips of its clade | its value).
    """
    clade_end, variance, value, error, bounds = model
    windows = place_windows(parent, variance, value, error, bounds)
    messages = np.zeros((len(parent), cells))
    for node in range(len(parent) - 1, -1, -1):
        if clade_end[node] > node + 1:
            x = cell_centres((windows[node, 0], windows[node, 1]), cells)
            _gather(node, model, windows, messages, x, messages[node])
    log_likelihood, root = _best_root(model, windows, messages)
    return log_likelihood, root, windows, messages


@kernel
def _gather(
    node: int, model: Model, windows: Floats, messages: Floats, x: Floats, out: Floats
) -> None:
    """Add the messages of all of a node's children to `out`."""
    clade_end = model[0]
    child = node + 1
    while child < clade_end[node]:
        _send(child, model, windows, messages, x, out)
        child = clade_end[child]


@kernel
def _send(
    node: int, model: Model, windows: Floats, messages: Floats, x: Floats, out: Floats
) -> None:
    """Add a node's message to `out`, as it arrives at the top of its branch.

    An exact tip with no branch adds nothing: it has made its parent's window a point.
    """
    clade_end, variance, value, error, bounds = model
    if clade_end[node] == node + 1 and error[node] > 0:
        add_observation(value[node], error[node], variance[node], bounds, x, out)
    elif variance[node] > 0:
        window = windows[node, 0], windows[node, 1]
        cross_branch(messages[node], window, variance[node], bounds, x, out)


@kernel
def _best_root(model: Model, windows: Floats, messages: Floats) -> tuple[float, float]:
    """Lay a second grid over the best cell and its neighbours, and fit a parabola to its peak."""
    low, high = windows[0, 0], windows[0, 1]
    cells = messages.shape[1]
    if low == high:
        return messages[0, 0], low
    step = (high - low) / cells
    best = low + (_peak(messages[0]) + 0.5) * step
    lower, upper = model[4]
    window = max(best - step, lower), min(best + step, upper)
    x, height = cell_centres(window, cells), np.zeros(cells)
    root_node: Any = np.int64(0)  # for a literal 0, numba would compile everything below again
    _gather(root_node, model, windows, messages, x, height)
    i = _peak(height)
    # Past a bound, the neighbour is the cell's own mirror image.
    before, after = height[max(i - 1, 0)], height[min(i + 1, cells - 1)]
    slope, bend = 0.5 * (after - before), 2 * height[i] - before - after
    offset = slope / bend if bend > 0 else 0.0
    root = x[i] + offset * (window[1] - window[0]) / cells
    return height[i] + 0.5 * slope * offset, min(max(root, lower), upper)


@kernel
def _peak(values: Floats) -> int:
    best = 0
    for i in range(len(values)):
        best = i if values[i] > values[best] else best
    return best


@kernel
def smooth_downward(parent: Parents, model: Model, windows: Floats, messages: Floats) -> Floats:
    """Each node's log density given all the tips, on its window, with a flat prior on the root.

    It is the node's own message times the rest of the tree's: the parent's density without this
    node's message, carried down the branch.
    """
    clade_end, variance, value, error, bounds = model
    n, cells = messages.shape
    density = np.zeros((n, cells))
    for node in range(n):
        up, window = parent[node], (windows[node, 0], windows[node, 1])
        if window[0] == window[1]:
            continue
        own, x = density[node], cell_centres(window, cells)
        for i in range(cells):
            own[i] = density[up, i] if node > 0 and variance[node] == 0 else messages[node, i]
        if variance[node] > 0:
            if clade_end[node] == node + 1:
                add_observation(value[node], error[node], 0.0, bounds, x, own)
            above, rest = (windows[up, 0], windows[up, 1]), np.zeros(cells)
            _send(node, model, windows, messages, cell_centres(above, cells), rest)
            for i in range(cells):
                rest[i] = density[up, i] - rest[i]
            cross_branch(rest, above, variance[node], bounds, x, own)
        _normalise(own, (window[1] - window[0]) / cells)
    return density


@kernel
def _normalise(log_density: Floats, step: float) -> None:
    peak, total = log_density[_peak(log_density)], 0.0
    for i in range(len(log_density)):
        total += math.exp(log_density[i] - peak)
    for i in range(len(log_density)):
        log_density[i] -= peak + math.log(total * step)
