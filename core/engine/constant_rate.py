"""Maximum likelihood for BM, OU and early burst, on a `Sample`.

All three are Brownian motion whose rate grows as exp(growth · time). Early burst has growth = r.
OU has growth = 2α once each tip's distance from the optimum is multiplied by exp(α · depth).
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.pruning import LOG_2PI, prune_upward, smooth_downward, sum_contrast_products
from traitscope.engine.regression import regress
from traitscope.engine.sample import UNOBSERVED, Sample, noise_floor
from traitscope.engine.search import record, searching, start_search, trial
from traitscope.jit import kernel

TOLERANCE = 1e-5
"""On the logarithm of each parameter. The log-likelihood's error is of the order of its square."""


class Estimate(NamedTuple):
    """A maximum, in the units of a `Sample`. `noise` is the common error variance."""

    log_likelihood: float
    sigma2: float
    root: float
    growth: float
    noise: float


@kernel
def maximise(sample: Sample, growth_limit: float, tolerance: float) -> Estimate:
    """Fit every parameter, with growth between 0 and `growth_limit`, of either sign."""
    estimate = Estimate(0.0, 0.0, 0.0, 0.0, 0.0)
    search = start_search(0.0, math.log1p(abs(growth_limit)), 10.0, tolerance)
    while searching(search):
        growth = math.copysign(math.expm1(trial(search)), growth_limit)
        estimate = at_growth(sample, growth, tolerance, None)
        record(search, estimate.log_likelihood)
    return estimate


@kernel
def at_growth(sample: Sample, growth: float, tolerance: float, design: Floats | None) -> Estimate:
    """Fit the other parameters. With a `design` (n_nodes, k), the tips' means are linear in it."""
    unit_variance, stretch = np.empty(len(sample.parent)), np.empty(len(sample.parent))
    unit_rate = warp_time(sample, growth, unit_variance, stretch)
    value, scale, root, noise = _maximise_variances(
        sample, unit_variance, stretch, tolerance, design
    )
    return Estimate(value, scale * unit_rate, root, growth, noise)


@kernel
def warp_time(sample: Sample, growth: float, unit_variance: Floats, stretch: Floats) -> float:
    """Fill each branch's variance and each tip's multiplier; return the σ² that these stand for.

    Variances are ∫ exp(growth · time) over the branch, scaled to add up to 1 at depth 1.
    """
    whole = math.expm1(growth)
    for node in range(len(sample.parent)):
        length, start = sample.length[node], sample.depth[sample.parent[node]]
        observed = sample.error[node] < UNOBSERVED
        unit_variance[node], stretch[node] = length, 1.0 if observed else 0.0
        if growth != 0:
            unit_variance[node] = math.exp(growth * start) * math.expm1(growth * length) / whole
        if growth > 0 and observed:
            stretch[node] = math.exp(growth * (sample.depth[node] - 1) / 2)
    return math.exp(max(growth, 0.0)) * (growth / whole) if growth != 0 else 1.0


@kernel
def _maximise_variances(
    sample: Sample, unit_variance: Floats, stretch: Floats, tolerance: float, design: Floats | None
) -> tuple[float, float, float, float]:
    """The log-likelihood, scale, root and noise at their best for one shape of tree.

    Noise is searched as a ratio to the scale. If no tip has a known error, the covariance is
    then proportional to the scale, which has a closed form.
    """
    n_tips, log_stretch, known, uneven = 0, 0.0, False, False
    for node in range(len(stretch)):
        if stretch[node] > 0:
            n_tips += 1
            uneven |= abs(stretch[node] / stretch[len(stretch) - 1] - 1) > 1e-12
            known |= sample.error[node] > 0
            log_stretch += math.log(stretch[node]) if stretch[node] != 1 else 0.0
    floor, work = noise_floor(sample), np.empty((5, len(stretch)))
    value = scale = root = ratio = 0.0
    ratios = start_search(0.0, math.log1p(1e7 / floor) if floor else 0.0, 14.0, tolerance)
    while searching(ratios):
        ratio = floor * math.expm1(trial(ratios))
        scales = start_search(-25.0 * known, 20.0 * known, 10.0, tolerance)
        while searching(scales):
            scale = math.exp(trial(scales))
            if design is None:  # numba compiles only the branch that the argument's type allows.
                log_det, squares, root, fixed = _regress(
                    sample, unit_variance, stretch, uneven, scale, scale * ratio, work
                )
            else:
                log_det, table, fixed = regress_on(
                    design, sample, unit_variance, stretch, scale, scale * ratio
                )
                squares = table[-1, -1]
            count = n_tips - fixed
            factor = 1.0 if known else squares / count
            value = log_stretch - (count * (LOG_2PI + math.log(factor)) + log_det) / 2
            value -= squares / factor / 2
            scale *= factor
            record(scales, value)
        record(ratios, value)
    return value, scale, root, scale * ratio


@kernel
def _regress(
    sample: Sample,
    unit_variance: Floats,
    stretch: Floats,
    uneven: bool,
    scale: float,
    noise: float,
    work: Floats,
) -> tuple[float, float, float, bool]:
    """GLS of the stretched tips on their stretch, whose coefficient is the root.

    Unless the stretch is `uneven` (OU with fossil tips) it has no contrasts, which saves a pass.
    Returns ln det of the covariance, the residual sum of squares, the root, and whether an exact
    tip fixes it. Such a tip's stretch goes in ln det, where it cancels from the Jacobian.
    """
    parent, branch_variance, variance = sample.parent, work[0], work[1]
    mean, design, design_variance = work[2], work[3], work[4]
    for node in range(len(parent)):
        branch_variance[node] = scale * unit_variance[node]
        error = (sample.error[node] + noise * sample.noisy[node]) * stretch[node] ** 2
        variance[node] = design_variance[node] = error if stretch[node] else UNOBSERVED
        mean[node], design[node] = stretch[node] * sample.value[node], stretch[node]
    log_det, squares = prune_upward(parent, branch_variance, mean, variance)
    products, design_squares = 0.0, 0.0
    if uneven:
        _, design_squares = prune_upward(parent, branch_variance, design, design_variance)
        products = sum_contrast_products(parent, branch_variance, mean, design, variance)
    else:
        design[0] = stretch[len(parent) - 1]
    spread = variance[0]
    root = (products * spread + mean[0] * design[0]) / (design_squares * spread + design[0] ** 2)
    squares += root * (root * design_squares - 2 * products)
    if spread == 0:
        return log_det + 2 * math.log(design[0]), squares, root, True
    squares += (mean[0] - root * design[0]) ** 2 / spread
    return log_det + math.log(spread), squares, root, False


@kernel
def regress_on(
    design: Floats,
    sample: Sample,
    unit_variance: Floats,
    stretch: Floats,
    scale: float,
    noise: float,
) -> tuple[float, Floats, bool]:
    """`regress` of the stretched tips on a stretched design."""
    n_nodes, size = design.shape
    columns, variance, at_root = np.empty((n_nodes, size + 1)), np.empty(n_nodes), 1.0
    for node in range(n_nodes):
        error = (sample.error[node] + noise * sample.noisy[node]) * stretch[node] ** 2
        variance[node] = error if stretch[node] else UNOBSERVED
        for i in range(size):
            columns[node, i] = stretch[node] * design[node, i]
        columns[node, size] = stretch[node] * sample.value[node]
        at_root = stretch[node] if stretch[node] and sample.depth[node] == 0 else at_root
    log_det, table, fixed = regress(sample.parent, scale * unit_variance, variance, columns)
    return log_det + (2 * math.log(at_root) if fixed else 0.0), table, fixed


@kernel
def left_out_residuals(sample: Sample, sigma2: float, noise: float) -> tuple[Floats, Floats]:
    """Under plain BM, how many sds each tip lies from what the others predict, and 1/sd²."""
    n, work = len(sample.parent), np.zeros((6, len(sample.parent)))
    branch_variance, mean, variance, residual, precision = (
        work[0],
        work[1],
        work[2],
        work[4],
        work[5],
    )
    for node in range(n):
        branch_variance[node], mean[node] = sigma2 * sample.length[node], sample.value[node]
        variance[node] = sample.error[node] + noise * sample.noisy[node]
    prune_upward(sample.parent, branch_variance, mean, variance)
    smooth_downward(sample.parent, branch_variance, mean, variance, work[3], residual, precision)
    for node in range(n):
        residual[node] = residual[node] / math.sqrt(precision[node]) if precision[node] else 0.0
    return residual, precision


@kernel
def expected_information(sample: Sample, sigma2: float, noise: float) -> Floats:
    """Plain BM's information on (ln σ², ln noise).

    With u the share of each eigenvalue of the covariance that is error, its entries are half the
    sums of (1 − u)², u(1 − u) and u². Σu is the errors' leverage, and Σu(1 − u) its slope.
    """
    leverage, n_tips = np.zeros(2), 0
    for trial_number, factor in enumerate((1.0, 1.01)):
        precision = left_out_residuals(sample, sigma2 / factor, noise)[1]
        for node in range(len(precision)):
            if sample.error[node] < UNOBSERVED:
                error = sample.error[node] + noise * sample.noisy[node]
                leverage[trial_number] += error * precision[node]
                n_tips += trial_number
    shared = max((leverage[1] - leverage[0]) / 0.01, 0.0)
    information = np.empty((2, 2))
    information[0, 0] = max(n_tips - leverage[0] - shared, 0.0) / 2
    information[1, 1] = max(leverage[0] - shared, 0.0) / 2
    information[0, 1] = information[1, 0] = shared / 2
    return information
