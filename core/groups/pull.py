"""Ornstein–Uhlenbeck with an optimum for each group, on a `Sample`.

The trait starts at the optimum of the root's group. A tip's mean is then a weighted mean of the
optima, in which time in a group counts for less the longer ago it was.
"""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.constant_rate import Estimate, at_growth, regress_on, warp_time
from traitscope.engine.sample import Sample
from traitscope.engine.search import record, searching, start_search, trial
from traitscope.groups.occupancy import Stretches
from traitscope.jit import kernel

GROWTHS = 0.02, 300.0
"""The range of 2αH. With no pull at all the optima would mean nothing."""


@kernel
def weights(sample: Sample, stretches: Stretches, alpha: float) -> Floats:
    """(n_nodes, n_groups) The weight of each optimum in each node's mean."""
    size = len(stretches.root)
    design = np.zeros((len(sample.parent), size))
    for piece in range(len(stretches.branch)):
        kept = math.exp(-alpha * stretches.before_end[piece])
        pulled = -math.expm1(-alpha * stretches.time[piece]) * kept
        for group in range(size):
            design[stretches.branch[piece], group] += pulled * stretches.shares[piece, group]
    for node in range(len(design)):
        kept = math.exp(-alpha * sample.length[node])
        for group in range(size):
            before = design[sample.parent[node], group] if node else stretches.root[group]
            design[node, group] += kept * before
    return design


@kernel
def at_pull(sample: Sample, stretches: Stretches, growth: float, tolerance: float) -> Estimate:
    return at_growth(sample, growth, tolerance, weights(sample, stretches, growth / 2))


@kernel
def maximise(sample: Sample, stretches: Stretches, tolerance: float) -> Estimate:
    """Fit the pull, the rate and any noise, with the optima at their best for each."""
    estimate = Estimate(0.0, 0.0, 0.0, 0.0, 0.0)
    search = start_search(math.log1p(GROWTHS[0]), math.log1p(GROWTHS[1]), 10.0, tolerance)
    while searching(search):
        estimate = at_pull(sample, stretches, math.expm1(trial(search)), tolerance)
        record(search, estimate.log_likelihood)
    return estimate


def optima_at(sample: Sample, stretches: Stretches, estimate: Estimate) -> tuple[Floats, Floats]:
    """The optima and their standard errors, given the other parameters."""
    unit_variance, stretch = np.empty((2, len(sample.parent)))
    scale = estimate.sigma2 / warp_time(sample, estimate.growth, unit_variance, stretch)
    design = weights(sample, stretches, estimate.growth / 2)
    table = regress_on(design, sample, unit_variance, stretch, scale, estimate.noise)[1]
    return table[:-1, -1], np.sqrt(np.abs(np.diag(table)[:-1]))
