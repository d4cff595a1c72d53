"""Carrying a message along a branch: x ↦ ∫ p(y | x, σ²t)·message(y) dy, in logarithms."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import exp, log
from traitscope.bounded.interpolation import GHOSTS, difference_table, interpolate, resample
from traitscope.bounded.sources import add_grid, add_points
from traitscope.bounded.windows import Interval, cell_centres
from traitscope.jit import kernel

# The midpoint rule integrates a normal curve to 1e-7 while step² / variance stays below this.
_COARSEST = 1.2
# A branch is short if its variance is below this share of a squared cell, and of the message's.
_SHORT = 0.25
# A finer message is thinned to this many points before it is summed, which keeps the cost
# linear in the grid.
_ENOUGH = 64
# However sharp a message is, no more points than this are summed.
_MOST = 20_000


@kernel
def cross_branch(
    message: Floats,
    window: Interval,
    variance: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """Add to `out` the log message, held on `window`, as it arrives at the points `x`.

    `slope` is set to its derivative in ln variance. A window of one point holds a point mass.
    """
    cells = len(message)
    width = window[1] - window[0]
    if width == 0:
        add_points(cell_centres(window, 1), message[:1], variance, bounds, x, out, slope)
        return
    bend = 0.0
    for i in range(1, cells - 1):
        bend = max(bend, abs(message[i - 1] - 2 * message[i] + message[i + 1]))
    blur = variance * (cells / width) ** 2
    if blur * max(bend, 1.0) < _SHORT:
        _cross_short_branch(message, window, blur, bounds, x, out, slope)
        return
    needed = math.ceil(min(cells * math.sqrt((bend + 1 / blur) / _COARSEST), _MOST))
    count = max(needed, min(cells, _ENOUGH))
    source = cell_centres(window, count)
    log_weight = message if count == cells else resample(message, window, bounds, source)
    add_grid(source, log_weight, variance, bounds, x, out, slope)
    log_step = log(width / count)
    for i in range(len(x)):
        out[i] += log_step


@kernel
def _cross_short_branch(
    message: Floats,
    window: Interval,
    blur: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """Three-point Gauss–Hermite quadrature about the integrand's peak, for each x.

    Lengths are in cells, and `blur` is the branch's variance. The peak and its width come from
    the parabola through the nearest three points.
    """
    table = difference_table(message, window, bounds)
    cells = len(message)
    for i in range(len(x)):
        start = (x[i] - window[0]) * (cells / (window[1] - window[0])) - 0.5
        shift, shrink = 0.0, 1.0
        for _ in range(2):
            cell = int(min(max(start + shift + 0.5, 0.0), cells - 1.0))
            tilt = 0.5 * (table[0, GHOSTS + cell + 1] - table[0, GHOSTS + cell - 1])
            bend = table[1, GHOSTS + cell]
            shrink = 1 / max(1 - blur * bend, 0.5)
            shift = blur * shrink * (tilt + bend * (start - cell))
        step = math.sqrt(3 * blur * shrink)
        centre = interpolate(table, start + shift)
        mass, squares = 4.0, 4 * shift**2
        for offset in (-step, step):
            rise = interpolate(table, start + shift + offset) - centre
            weight = exp(min(rise - offset * (shift + 0.5 * offset) / blur + 1.5, 50.0))
            mass, squares = mass + weight, squares + weight * (shift + offset) ** 2
        out[i] += centre - 0.5 * shift**2 / blur + log(np.sqrt(shrink) * mass / 6)
        slope[i] = 0.5 * (squares / (mass * blur) - 1)
