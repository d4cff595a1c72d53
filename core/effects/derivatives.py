"""The slope and curvature of the variable-rate objective in an effect's coefficients β.

An effect multiplies the variance of branch i by a factor whose log has the slopes z_i in β. At the
best log rates the gradient is Σ z_i ∂ ln L/∂ ln v_i. The coefficients border the precision of
(s, y) in `information`, so what is left of their information takes one solve for each.
"""

from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Sample
from traitscope.jit import kernel
from traitscope.multirate.information import eliminate, forget, solve_pair
from traitscope.multirate.objective import Walls, evaluate, new_workspace


class Derivatives(NamedTuple):
    """With the log rates at their best for each β.

    Attributes
    ----------
    gradient : (k,)
    information : (k, k)
    follows : (k, n_nodes)
        How far each node's best log rate moves for a unit of each coefficient.
    """

    gradient: Floats
    information: Floats
    follows: Floats


@kernel
def derivatives(
    sample: Sample,
    walls: Walls | None,
    compliance: Floats,
    restricted: bool,
    point: Floats,
    slopes: Floats,
) -> Derivatives:
    """`point` must be the maximum for `sample`, whose lengths hold the effect."""
    parent, (size, n_nodes), work = sample.parent, slopes.shape, new_workspace(sample)
    evaluate(sample, walls, np.zeros(n_nodes), restricted, point, work, np.empty(n_nodes + 1))
    if walls is not None:
        forget(work, walls)
    gradient, information = np.zeros(size), np.zeros((size, size))
    border = np.zeros((size, 2, n_nodes))
    for node in range(1, n_nodes):
        up, share, residual = parent[node], work.share[node], work.residual[node]
        diagonal = work.branch_variance[node] * residual * residual / 2
        for i in range(size):
            slope = slopes[i, node]
            gradient[i] += slope * work.by_variance[node]
            border[i, 0, node] += slope * diagonal * share
            border[i, 0, up] += slope * diagonal * (1 - share)
            border[i, 1, node] += slope * residual
            border[i, 1, up] -= slope * residual
            for j in range(size):
                information[i, j] += slope * diagonal * slopes[j, node]
    posterior, follows = eliminate(parent, compliance, work), np.empty((size, n_nodes))
    for i in range(size):
        s, y = border[i, 0].copy(), border[i, 1].copy()
        solve_pair(posterior, s, y)
        for node in range(n_nodes):
            follows[i, node] = -s[node]
            for j in range(size):
                information[i, j] -= border[j, 0, node] * s[node] + border[j, 1, node] * y[node]
    return Derivatives(gradient, information, follows)
