"""The pass down the tree: each node's density given all the tips, and the likelihood's slopes.

The slope of ln L is the mean slope of the log density of every step, given the tips.
"""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.pruning import peak
from traitscope.bounded.windows import Layout
from traitscope.engine.sample import UNOBSERVED
from traitscope.jit import kernel
from traitscope.landscape.grids import ROOT_TRIALS, Grids
from traitscope.landscape.points import LOG_WEIGHT, U1, U2, U, V, X
from traitscope.landscape.potential import Potential, Scheme, derivatives
from traitscope.landscape.pruning import ROOT, Messages, bottom_step, run_of, top_step
from traitscope.landscape.steps import Slopes, carry_down
from traitscope.landscape.strides import hop_level, note_strides

_THIN = 1e-9  # The share of its highest density at which a node's window ends.


@kernel
def smooth_downward(
    layout: Layout, scheme: Scheme, grids: Grids, messages: Messages
) -> tuple[Floats, Slopes]:
    """The probability of every point, with a flat prior on the root's, and the slopes."""
    points, own, work, size = grids.points, messages.own, messages.work, grids.size
    mass, by_power = np.zeros(len(own)), np.zeros((grids.levels, size, size))
    slopes = Slopes(np.zeros(points.shape), np.zeros((2, 4)), np.zeros(1))
    first, last = run_of(grids, ROOT)
    top, total = own[first + peak(own[first:last])], 0.0
    for i in range(first, last):
        mass[i] = math.exp(own[i] - top + points[LOG_WEIGHT, i])
        total += mass[i]
    for i in range(first, last):
        mass[i] /= total
    for node in range(1, len(grids.host)):
        if grids.host[node] == node:
            step = top_step(node, run_of(grids, layout.parent[node]), grids, messages)
            carry_down(points, step, scheme, own, mass, slopes, work)
        if grids.strides[node] >= 0:
            _stride_down(node, grids, messages, mass, by_power)
            carry_down(points, bottom_step(node, grids), scheme, own, mass, slopes, work)
    note_strides(points, scheme, messages.powers, by_power, slopes)
    return mass, slopes


@kernel
def _stride_down(
    node: int, grids: Grids, messages: Messages, mass: Floats, by_power: Floats
) -> None:
    """Mass over message is the slope of ln L in the message, which goes down through the powers."""
    along, size, first, last = messages.along, grids.size, grids.rows[node], grids.rows[node + 1]
    rest, powers = np.zeros((last - first, size)), messages.powers
    for i in range(size):
        rest[-1, i] = mass[i] / max(along[last - 1, i], 1e-300)
    for hop in range(last - first - 2, -1, -1):
        level, row = hop_level(hop, grids.strides[node], grids.levels), first + hop
        for i in range(size):
            above = rest[hop + 1, i]
            for j in range(size):
                by_power[level, i, j] += above * along[row, j]
                rest[hop, j] += above * powers[0, level, i, j]
    for i in range(size):
        mass[i] = rest[0, i] * along[first, i]


@kernel
def polynomial_slopes(scheme: Scheme, grids: Grids, slopes: Slopes) -> Floats:
    """The slopes of ln L in the coefficients of a potential that has one piece, up to x⁴."""
    found, by = np.zeros(5), slopes.points
    for i in range(by.shape[1] - ROOT_TRIALS):
        by_sink = by[U, i], by[U1, i], by[U2, i]
        _add_slopes(scheme.potential, grids.points[X, i], by[V, i], 0.0, by_sink, found)
    for side in range(2):
        inward, by = 1.0 - 2 * side, slopes.walls
        by_sink = 0.0, inward * by[side, 2], by[side, 3]
        by_slope = -inward * by[side, 1] / 2
        _add_slopes(scheme.potential, scheme.bounds[side], 0.0, by_slope, by_sink, found)
    return found


@kernel
def _add_slopes(
    potential: Potential,
    x: float,
    by_v0: float,
    by_v1: float,
    by_sink: tuple[float, float, float],
    found: Floats,
) -> None:
    """The chain rule, from U, U′ and U″ at one point through the derivatives of V."""
    _, v1, v2, v3, _ = derivatives(potential, x)
    by_u, by_u1, by_u2 = by_sink
    by_v1 += (by_u * v1 + by_u1 * v2 + by_u2 * v3) / 4
    by_v2, by_v3 = (by_u1 * v1 + 2 * by_u2 * v2 - by_u) / 4, (by_u2 * v1 - by_u1) / 4
    t = x - (potential.bounds[0] + potential.bounds[1]) / 2
    found[1] += by_v1 + t * by_v0
    found[2] += 2 * by_v2 + t * (2 * by_v1 + t * by_v0)
    found[3] += 6 * by_v3 + t * (6 * by_v2 + t * (3 * by_v1 + t * by_v0))
    found[4] += t * (24 * by_v3 + t * (12 * by_v2 + t * (4 * by_v1 + t * by_v0))) - 6 * by_u2


@kernel
def noise_slope(layout: Layout, grids: Grids, mass: Floats, noisy: Floats) -> float:
    """The slope of ln L in an error variance that is added to the `noisy` tips."""
    slope = 0.0
    for node in range(len(noisy)):
        error = layout.error[node]
        if noisy[node] and 0 < error < UNOBSERVED:
            for i in range(*run_of(grids, node)):
                miss = grids.points[X, i] - layout.value[node]
                slope += mass[i] * (miss * miss / error - 1) / (2 * error)
    return slope


@kernel
def on_even_cells(grids: Grids, mass: Floats, cells: int) -> tuple[Floats, Floats]:
    """Each node's window, cut to where it has any density, and the log probability of its cells.

    The log density is interpolated by cubics, so a normal one comes out exactly.
    """
    n, x = len(grids.host), grids.points[X]
    windows, log_mass, height = np.empty((n, 2)), np.zeros((n, cells)), np.empty(len(mass))
    for node in range(n):
        start, end = run_of(grids, node)
        windows[node, 0] = windows[node, 1] = x[start]
        if end - start == 1:
            continue
        for i in range(start, end):
            height[i] = math.log(max(mass[i], 1e-300)) - grids.points[LOG_WEIGHT, i]
        best = start + peak(height[start:end])
        first, last, floor = start, end - 1, height[best] + math.log(_THIN)
        while height[first] < floor and first < min(best - 2, end - 4):
            first += 1
        while height[last] < floor and last > max(best + 2, first + 3):
            last -= 1
        low = grids.windows[grids.host[node], 0] if first == start else x[first]
        high = grids.windows[grids.host[node], 1] if last == end - 1 else x[last]
        windows[node, 0], windows[node, 1], left, total = low, high, first, 0.0
        for cell in range(cells):
            at = low + (cell + 0.5) * (high - low) / cells
            while left + 3 < last and x[left + 2] < at:
                left += 1
            for j in range(left, left + 4):
                term = max(height[j], floor - 20) - height[best]
                for k in range(left, left + 4):
                    term *= (at - x[k]) / (x[j] - x[k]) if k != j else 1.0
                log_mass[node, cell] += term
            total += math.exp(log_mass[node, cell])
        for cell in range(cells):
            log_mass[node, cell] -= math.log(total)
    return windows, log_mass
