"""The uncertainty of the log rates, from their average information, exactly and in linear time.

The mean of the observed and the expected information on the log variances of branches i and j is

    ½ · g_i g_j · (v_i δ_ij − Cov(d_i, d_j | tips))

where d is the trait's change along a branch, and terms that average to zero are dropped. It is
dense, but never indefinite, and given the tips the trait is a Markov process on the tree. Let y be
that process, centred and divided by √2, and let b = 1 − v/T:

    y_c = b·y_p + ξ        Var ξ = v·b/2        Var y_root = Var(root | tips)/2

Coupling each branch's g·(y_c − y_p) to its log variance, and eliminating y, gives exactly the
covariance term. So the pair (s, y) has a tree-shaped precision of 2 × 2 blocks, whose determinant,
inverse diagonal and solves each take one or two passes.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Parents, Sample
from traitscope.jit import kernel
from traitscope.multirate.objective import (
    LEAST_PRECISION,
    Walls,
    Workspace,
    log_likelihood,
    new_workspace,
)


class Posterior(NamedTuple):
    """A Gaussian in which a node's (s, y) is `follows` times its parent's, plus its own noise.

    Attributes
    ----------
    follows, own_variance : (n_nodes, 2, 2)
    log_volume
        ½ Σ ln(λ/t) − ½ ln det(precision): how much of the prior's volume the data leave open.
    """

    parent: Parents
    follows: Floats
    own_variance: Floats
    log_volume: float


@kernel
def forget(work: Workspace, walls: Walls) -> None:
    """A lineage that has crossed between the walls has forgotten how fast it went.

    So each step counts only as far as the walls' slowest cosine remembers where it began.
    """
    width = walls.bounds[1] - walls.bounds[0]
    for node in range(len(work.residual)):
        crossings = 1 / max(work.inverse[node], 1e-300) / (width * width)
        work.residual[node] *= math.exp(-math.pi * math.pi / 2 * crossings)


@kernel
def eliminate(parent: Parents, compliance: Floats, work: Workspace) -> Posterior:
    """Factorise the precision from the tips to the root. `compliance` is t/λ."""
    n_nodes = len(parent)
    follows, own = np.zeros((n_nodes, 2, 2)), np.zeros((n_nodes, 2, 2))
    gathered, log_det = np.zeros((n_nodes, 3)), 0.0
    for node in range(n_nodes - 1, 0, -1):
        up, a = parent[node], work.share[node]
        v, g = work.branch_variance[node], work.residual[node]
        b, diagonal = max(1 - v * work.inverse[node], 0.0), v * g * g / 2
        pull = -g * v * work.inverse[node]
        ss, sy, yy = gathered[node, 0], gathered[node, 1], gathered[node, 2]
        # The variance n of the branch's two changes (Δs, ξ), their coupling k to the parent's
        # (s, y), and so their regression r on it.
        det, n00, n01, n11 = _condition(
            compliance[node], v * b / 2, diagonal * a * a + ss, a * g + sy, yy
        )
        k00, k01, k10, k11 = diagonal * a + ss, a * pull + b * sy, g + sy, b * yy
        r00, r01 = n00 * k00 + n01 * k10, n00 * k01 + n01 * k11
        r10, r11 = n01 * k00 + n11 * k10, n01 * k01 + n11 * k11
        gathered[up, 0] += diagonal + ss - k00 * r00 - k10 * r10
        gathered[up, 1] += pull + b * sy - k00 * r01 - k10 * r11
        gathered[up, 2] += b * b * yy - k01 * r01 - k11 * r11
        _store(follows, node, 1 - r00, -r01, -r10, b - r11)
        _store(own, node, n00, n01, n01, n11)
        log_det += math.log(det)
    ss, sy, yy = gathered[0, 0], gathered[0, 1], gathered[0, 2]
    det, _, _, y_variance = _condition(0.0, work.variance[0] / 2, 0.0, 0.0, yy)
    slope = y_variance * sy
    variance = 1 / max(ss - slope * sy, LEAST_PRECISION)
    covariance = -slope * variance
    _store(own, 0, variance, covariance, covariance, y_variance - slope * covariance)
    return Posterior(parent, follows, own, (math.log(variance / det) - log_det) / 2)


@kernel
def log_volume(sample: Sample, walls: Walls | None, compliance: Floats, point: Floats) -> float:
    """That of the `Posterior` at a point."""
    work = new_workspace(sample)
    log_likelihood(sample, point, True, work)
    if walls is not None:
        forget(work, walls)
    return eliminate(sample.parent, compliance, work).log_volume


@kernel
def _condition(
    first: float, second: float, k00: float, k01: float, k11: float
) -> tuple[float, float, float, float]:
    """det(I + KC) and (C⁻¹ + K)⁻¹ for C = diag(first, second), either of which may be 0."""
    det = (1 + first * k00) * (1 + second * k11) - first * second * k01 * k01
    n00, n11 = first * (1 + second * k11), second * (1 + first * k00)
    return det, n00 / det, -first * second * k01 / det, n11 / det


@kernel
def _store(blocks: Floats, node: int, b00: float, b01: float, b10: float, b11: float) -> None:
    blocks[node, 0, 0], blocks[node, 0, 1] = b00, b01
    blocks[node, 1, 0], blocks[node, 1, 1] = b10, b11


@kernel
def covariances_with(posterior: Posterior, weights: Floats) -> Floats:
    """The covariance of each node's log rate with Σ weights · s."""
    s = weights.copy()
    solve_pair(posterior, s, np.zeros(len(s)))
    return s


@kernel
def solve_pair(posterior: Posterior, s: Floats, y: Floats) -> None:
    """Multiply (s, y) by its covariance, in place."""
    parent, follows, own, _ = posterior
    for node in range(len(parent) - 1, 0, -1):
        s[parent[node]] += follows[node, 0, 0] * s[node] + follows[node, 1, 0] * y[node]
        y[parent[node]] += follows[node, 0, 1] * s[node] + follows[node, 1, 1] * y[node]
    for node in range(len(parent)):
        up, s_own, y_own = parent[node], s[node], y[node]
        s[node] = own[node, 0, 0] * s_own + own[node, 0, 1] * y_own
        y[node] = own[node, 1, 0] * s_own + own[node, 1, 1] * y_own
        s[node] += follows[node, 0, 0] * s[up] + follows[node, 0, 1] * y[up]
        y[node] += follows[node, 1, 0] * s[up] + follows[node, 1, 1] * y[up]


@kernel
def variances_along(posterior: Posterior, share: Floats) -> Floats:
    """The variance of the log rate this `share` of the way down each branch: 1 is at its node."""
    parent, follows, own, _ = posterior
    ss, sy, yy = own[:, 0, 0].copy(), own[:, 0, 1].copy(), own[:, 1, 1].copy()
    variance = ss.copy()
    for node in range(1, len(parent)):
        up = parent[node]
        f00, f01 = follows[node, 0, 0], follows[node, 0, 1]
        f10, f11 = follows[node, 1, 0], follows[node, 1, 1]
        with_s, with_y = f00 * ss[up] + f01 * sy[up], f00 * sy[up] + f01 * yy[up]
        ss[node] += with_s * f00 + with_y * f01
        sy[node] += with_s * f10 + with_y * f11
        yy[node] += f10 * f10 * ss[up] + 2 * f10 * f11 * sy[up] + f11 * f11 * yy[up]
        a, b = share[node], 1 - share[node]
        variance[node] = a * a * ss[node] + 2 * a * b * with_s + b * b * ss[up]
    return variance
