"""The penalised log-likelihood of the variable-rate model, and its derivatives.

Everything is in the units of a `Sample`. A *point* holds each node's log rate and then one
coordinate for the fitted noise, all within ±LIMIT.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.bounded import pruning as reflected
from traitscope.bounded import smoothing
from traitscope.bounded.windows import Interval, Layout
from traitscope.engine.pruning import LOG_2PI, prune_upward, smooth_downward
from traitscope.engine.sample import Sample, noise_floor
from traitscope.jit import kernel

LIMIT = 10.0
"""Log rates stay within this of ln(var(x)/H), as in phytools."""

LEAST_PRECISION = 3 / LIMIT**2
"""That of a uniform law between the limits: the data cannot say less about the root's log rate."""

_RESOLVED = 1e-16
"""A smaller variance would have a window that cannot be told from a point."""

_LEAST_NOISE = 1e-12
"""Keeps the derivative in the noise defined at a tip whose branch has no length."""


class Walls(NamedTuple):
    """Reflecting bounds, with the grid and the ends of the clades that their passes need."""

    bounds: Interval
    cells: int
    clade_end: Ints


class Workspace(NamedTuple):
    """What evaluating a point leaves behind, for each node or the branch above it.

    Attributes
    ----------
    rate, mean_rate, branch_variance
        exp(s), its mean along the branch, and v, which is that times the branch's length.
    share
        ∂ ln v/∂s at the branch's lower end; the upper end has the rest.
    mean, variance, inverse, residual, precision
        As `smooth_downward` leaves them.
    by_variance
        ∂ ln L/∂ ln v.
    floor
        `noise_floor` of the sample.
    """

    rate: Floats
    mean_rate: Floats
    branch_variance: Floats
    share: Floats
    mean: Floats
    variance: Floats
    inverse: Floats
    residual: Floats
    precision: Floats
    by_variance: Floats
    floor: float


@kernel
def new_workspace(sample: Sample) -> Workspace:
    rows = np.zeros((10, len(sample.parent)))
    floor = noise_floor(sample)
    return Workspace(
        rows[0],
        rows[1],
        rows[2],
        rows[3],
        rows[4],
        rows[5],
        rows[6],
        rows[7],
        rows[8],
        rows[9],
        floor,
    )


@kernel
def noise_at(coordinate: float, floor: float) -> tuple[float, float]:
    """The noise variance and its derivative: 0 at −LIMIT, linear, then exponential up to 100."""
    if floor == 0:
        return 0.0, 0.0
    speed = math.log1p(100 / floor) / (2 * LIMIT)
    noise = floor * math.expm1(speed * (coordinate + LIMIT))
    return noise, speed * (noise + floor)


def noise_coordinate(noise: float, floor: float) -> float:
    """The inverse of `noise_at`."""
    share = math.log1p(noise / floor) / math.log1p(100 / floor) if floor else 0.0
    return LIMIT * (2 * min(share, 1.0) - 1)


@kernel
def logarithmic_mean(rise: float, upper: float, lower: float) -> tuple[float, float]:
    """A branch's mean rate (e^s_c − e^s_p)/(s_c − s_p), and the derivative of its log in s_c.

    `upper` and `lower` are the rates at its ends, and `rise` is s_c − s_p.
    """
    gain = lower - upper
    inverse = 1.0 / (gain * rise)
    series = 1 + rise * (1 / 2 + rise * (1 / 6 + rise * (1 / 24 + rise * (1 / 120 + rise / 720))))
    level = abs(rise) < 0.02
    mean = upper * series if level else gain * gain * inverse
    share = 0.5 + rise * (1 / 12 - rise * rise / 720) if level else (lower * rise - gain) * inverse
    return mean, share


@kernel
def log_likelihood(sample: Sample, point: Floats, restricted: bool, work: Workspace) -> float:
    """ln L with the root at its GLS value, or integrated out if `restricted`. Fills `work`."""
    parent, rate, mean, variance = sample.parent, work.rate, work.mean, work.variance
    n_nodes, branch_variance = len(parent), work.branch_variance
    noise = noise_at(point[n_nodes], work.floor)[0] + _LEAST_NOISE
    for node in range(n_nodes):
        rate[node] = math.exp(point[node])
    for node in range(n_nodes):
        up = parent[node]
        mean_rate, work.share[node] = logarithmic_mean(
            point[node] - point[up], rate[up], rate[node]
        )
        work.mean_rate[node], branch_variance[node] = mean_rate, sample.length[node] * mean_rate
    for node in range(n_nodes):
        mean[node] = sample.value[node]
        variance[node] = sample.error[node] + noise * sample.noisy[node]
    log_det, squares = prune_upward(parent, branch_variance, mean, variance)
    if not restricted and variance[0] > 0:
        log_det += LOG_2PI + math.log(variance[0])
        variance[0] = 0.0
    smooth_downward(
        parent, branch_variance, mean, variance, work.inverse, work.residual, work.precision
    )
    return -(log_det + squares) / 2


@kernel
def _free_slopes(sample: Sample, work: Workspace) -> float:
    """Fill `by_variance`, and return the slope in the noise variance."""
    by_noise = 0.0
    for node in range(len(sample.parent)):
        slope = (work.residual[node] ** 2 - work.precision[node]) / 2
        work.by_variance[node] = slope * work.branch_variance[node]
        by_noise += slope * sample.noisy[node]
    return by_noise


@kernel
def walled_layout(sample: Sample, walls: Walls, point: Floats, work: Workspace) -> Layout:
    """The branch variances in `work`, between walls. Only a tip's branch may have none."""
    n_nodes = len(sample.parent)
    noise = noise_at(point[n_nodes], work.floor)[0] + _LEAST_NOISE
    variance, error = np.empty(n_nodes), np.empty(n_nodes)
    for node in range(n_nodes):
        flush = node == 0 or (sample.length[node] == 0 and walls.clade_end[node] == node + 1)
        variance[node] = 0.0 if flush else max(work.branch_variance[node], _RESOLVED)
        error[node] = sample.error[node] + noise * sample.noisy[node]
        error[node] = max(error[node], _RESOLVED) if error[node] > 0 else 0.0
    return Layout(sample.parent, walls.clade_end, variance, sample.value, error, walls.bounds)


@kernel
def _reflect(
    sample: Sample, walls: Walls, restricted: bool, point: Floats, work: Workspace
) -> tuple[float, float]:
    """`log_likelihood` and `_free_slopes` between walls. The rest of `work` ignores them."""
    layout = walled_layout(sample, walls, point, work)
    value, root, messages = reflected.prune_upward(layout, walls.cells, reflected.NO, restricted)
    found, by_noise, n_tips = smoothing.smooth_downward(layout, messages, root), 0.0, 0
    for node in range(len(sample.parent)):
        work.by_variance[node] = found.by_variance[node]
        by_noise += found.by_error[node] / layout.error[node] if sample.noisy[node] else 0.0
        n_tips += walls.clade_end[node] == node + 1
    return value + (n_tips - 1) * LOG_2PI / 2, by_noise


@kernel
def evaluate(
    sample: Sample,
    walls: Walls | None,
    stiffness: Floats,
    restricted: bool,
    point: Floats,
    work: Workspace,
    gradient: Floats,
) -> float:
    """ln L − ½ Σ stiffness · (s_c − s_p)², up to a constant, filling its gradient.

    `stiffness` is λ/t, or 0 for a *rigid* branch (t = 0 or λ = ∞), whose two ends share one log
    rate: its lower end hands its gradient to the upper.
    """
    value = log_likelihood(sample, point, restricted, work)
    if walls is None:  # numba compiles only the branch that the argument's type allows.
        noise_slope = _free_slopes(sample, work)
    else:
        value, noise_slope = _reflect(sample, walls, restricted, point, work)
    parent, n_nodes = sample.parent, len(sample.parent)
    for node in range(n_nodes):
        gradient[node] = 0.0
    for node in range(n_nodes - 1, 0, -1):
        up, slope = parent[node], work.by_variance[node]
        rise = point[node] - point[up]
        value -= stiffness[node] * rise * rise / 2
        own = slope * work.share[node] - stiffness[node] * rise
        own = own if stiffness[node] > 0 else -gradient[node]
        gradient[node] += own
        gradient[up] += slope - own
    gradient[n_nodes] = noise_slope * noise_at(point[n_nodes], work.floor)[1]
    return value
