"""What a landscape comes to in the long run: its density, its peaks, and how long that takes."""

from collections.abc import Callable

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.windows import Interval

Heights = Callable[[Floats], Floats]
"""V at each of some points."""

_CELLS = 1000
_LEVEL = 1e-9  # A dip in V that is no deeper is rounding.
_OUT_OF_SIGHT = 60.0  # In V, above the outermost dip on each side.


def long_run_density(height: Floats, x: Floats) -> Floats:
    """exp(−V), scaled to have area 1 over the ascending points `x`; a row for each row of V."""
    density = np.exp(height.min(axis=-1, keepdims=True) - height)
    return np.asarray(density / np.trapezoid(density, x)[..., None])


def find_peaks(height: Heights, bounds: Interval, at_walls: bool = False) -> Floats:
    """The local minima of V, from low to high. With `at_walls`, a wall that it falls to is one."""
    x = np.linspace(*bounds, 2 * _CELLS + 1)
    v = height(x)
    steps = np.diff(v)
    moving = np.flatnonzero(np.abs(steps) > _LEVEL / _CELLS * (1 + np.abs(v[1:])))
    turns = np.flatnonzero(np.diff(np.sign(steps[moving])) > 0)
    fall, rise = moving[turns], moving[turns + 1]
    # Where the slope, which is known midway between points, passes through 0.
    share = steps[fall] / (steps[fall] - steps[rise])
    peaks = x[fall] + (0.5 + share * (rise - fall)) * (x[1] - x[0])
    if not (at_walls and len(moving)):
        return peaks
    return np.r_[x[:1][steps[moving[:1]] > 0], peaks, x[-1:][steps[moving[-1:]] < 0]]


def relaxation_variance(height: Heights, bounds: Interval) -> float:
    """The σ²t over which the slowest departure from the long-run density shrinks by a factor e.

    It is the largest eigenvalue of the process's Green's function, by power iteration. Each round
    is two integrals, so that a high ridge between two peaks costs no accuracy. The mode is measured
    by its range, since a peak that is all but empty in the long run can still trap a lineage.
    """
    x = np.linspace(*_in_sight(height, bounds), 2 * _CELLS + 1)
    v, gap = height(x), x[2] - x[0]
    density = np.exp(np.maximum(v.min() - v, -600))
    mass, between = density[1::2] / density[1::2].sum(), density[2:-1:2] / density[1::2].sum()
    mode, variance = np.linspace(0, 1, _CELLS), 0.0
    for _ in range(200):
        excess = mass * (mode - mass @ mode)
        # Each flux is summed from the nearer end, or rounding would swamp the thin tail there.
        upward, downward = -np.cumsum(excess)[:-1], np.cumsum(excess[::-1])[-2::-1]
        flux = np.where(np.cumsum(mass)[:-1] < 0.5, upward, downward)
        mode = np.r_[0.0, np.cumsum(flux / between)]
        before, variance = variance, float(2 * gap**2 * mode[-1])
        if abs(variance - before) < 1e-7 * variance:
            break
        mode /= mode[-1]
    return variance


def _in_sight(height: Heights, bounds: Interval) -> Interval:
    """The range without its outer slopes, where they have risen too high to matter."""
    x, dips = np.linspace(*bounds, _CELLS + 1), find_peaks(height, bounds, at_walls=True)
    if not len(dips):
        return bounds
    v, (left, right) = height(x), height(dips[[0, -1]]) + _OUT_OF_SIGHT
    low, high = x[(x < dips[0]) & (v > left)], x[(x > dips[-1]) & (v > right)]
    return float(low.max(initial=bounds[0])), float(high.min(initial=bounds[1]))
