"""What a jump in log rate on each branch would gain, for all branches in linear time.

At a maximum, a jump has the slope U: the sum over its clade of ∂ ln L/∂ ln v. With the other log
rates free to follow, its information is H = (c − Var Δs)/c², for a branch of compliance c. The gain
U²/2H is that of a normal likelihood. That of a variance is skewed, and `_skew` puts this right for
the clade and for the rest.
"""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Sample
from traitscope.jit import kernel
from traitscope.multirate.information import eliminate, variances_along
from traitscope.multirate.objective import log_likelihood, new_workspace

_PROBE = 1e-6  # Added to each compliance, so that H is defined where there is no drift.
_LEAST_INFORMATION = 0.01


@kernel
def jump_gains(sample: Sample, compliance: Floats, point: Floats) -> Floats:
    """The gain in log-likelihood at each node, from a maximum with the root integrated out."""
    parent, n_nodes, work = sample.parent, len(sample.parent), new_workspace(sample)
    log_likelihood(sample, point, True, work)
    probed, gains = compliance + _PROBE, np.zeros(n_nodes)
    posterior = eliminate(parent, probed, work)
    at_node = variances_along(posterior, np.ones(n_nodes))
    halfway = variances_along(posterior, np.full(n_nodes, 0.5))
    squares, expected, total = np.zeros(n_nodes), np.zeros(n_nodes), 0.0
    for node in range(1, n_nodes):
        total += work.branch_variance[node] * work.residual[node] ** 2
    for node in range(n_nodes - 1, 0, -1):
        up, share, c = parent[node], work.share[node], probed[node]
        square = work.branch_variance[node] * work.residual[node] ** 2
        leverage = work.branch_variance[node] * work.precision[node]
        inside = squares[node] + share * square
        excess = inside - expected[node] - share * leverage
        squares[up] += squares[node] + square
        expected[up] += expected[node] + leverage
        step_variance = 2 * (at_node[node] + at_node[up]) - 4 * halfway[node]
        information = max((c - step_variance) / (c * c), 0.0) + _LEAST_INFORMATION
        skew = _skew(excess / (inside + 1e-9)) * _skew(-excess / (total - inside + 1e-9))
        gains[node] = excess * excess / 8 / information * skew
    return gains


@kernel
def _skew(excess: float) -> float:
    """A variance's true gain over the normal one, if this share of its squares is unexpected."""
    excess = min(excess, 1 - 1e-12)
    if abs(excess) < 1e-4:
        return 1 + excess / 3
    return 2 * (excess + (1 - excess) * math.log1p(-excess)) / (excess * excess)
