"""Gaussian traits on a tree in linear time: one pass up for the likelihood, one down for the rest.

Arrays have one entry a node, in preorder. A node's *message* is what the tips of its clade say
about its value: a mean and a variance.
"""

import math

from traitscope.arrays import Floats, Ints
from traitscope.engine.sample import UNOBSERVED, Parents
from traitscope.jit import kernel

LOG_2PI = math.log(2 * math.pi)

UNJOINED = 1e-20 * UNOBSERVED
"""A message of more than this variance has no observation in it."""


@kernel
def prune_upward(
    parent: Parents, branch_variance: Floats, mean: Floats, variance: Floats
) -> tuple[float, float]:
    """Turn observations into messages, in place; return Σ ln w and Σ u²/w over the contrasts.

    On entry `mean` and `variance` hold each tip's value and error variance, and 0 and UNOBSERVED
    elsewhere. Joining a child's message (m, T), with T including its branch, to its parent's
    (m′, T′) leaves the contrast u = m − m′ of variance w = T + T′.
    """
    log_det, product, squares = 0.0, 1.0, 0.0
    for node in range(len(parent) - 1, 0, -1):
        up = parent[node]
        child, others = variance[node] + branch_variance[node], variance[up]
        total = child + others
        precision = 1.0 / total
        contrast = mean[node] - mean[up]
        squares += contrast * contrast * precision
        mean[up] = (mean[node] * others + mean[up] * child) * precision
        variance[up] = child * others * precision
        # A logarithm costs as much as all the rest, so it is taken of a running product.
        product *= total if total < UNJOINED else 1.0
        if not 1e-100 < product < 1e100:
            log_det, product = log_det + math.log(product), 1.0
    return log_det + math.log(product), squares


@kernel
def smooth_downward(
    parent: Parents,
    branch_variance: Floats,
    mean: Floats,
    variance: Floats,
    inverses: Floats,
    residual: Floats,
    precision: Floats,
) -> None:
    """Turn messages into each node's mean and variance given all tips, in place.

    The root's message is taken as it stands; set its variance to 0 first to hold it fixed. With T
    the variance of a node's message and branch v, and (μ, V) its parent's moments, this also fills
    `inverses` with 1/T, and

        residual  g = (m − μ)/T          ∂ ln L/∂v = (g² − M)/2
        precision M = (1 − V/T)/T        leverage h = vM
    """
    for node in range(1, len(parent)):
        up, own = parent[node], branch_variance[node]
        total = variance[node] + own
        inverse = inverses[node] = 1.0 / total if total > 0.0 else 0.0
        residual[node] = (mean[node] - mean[up]) * inverse
        precision[node] = max(1.0 - variance[up] * inverse, 0.0) * inverse
        follows = variance[node] * inverse
        mean[node] = mean[up] + own * residual[node]
        variance[node] = follows * (follows * variance[up] + own)


@kernel
def sum_contrast_products(
    parent: Parents, branch_variance: Floats, first: Floats, second: Floats, variance: Floats
) -> float:
    """Σ u₁u₂/w over the contrasts of two traits, from the messages that pruning left for each."""
    products = 0.0
    for node in range(1, len(parent)):
        up, total = parent[node], variance[node] + branch_variance[node]
        if total > 0.0:
            products += (first[node] - first[up]) * (second[node] - second[up]) / total
    return products


@kernel
def descend(parent: Ints, decay: Floats, change: Floats) -> Floats:
    """x = decay · x[parent] + change, where parents come first and −1 stands for none."""
    value = change.copy()
    for node in range(len(parent)):
        if parent[node] >= 0:
            value[node] += decay[node] * value[parent[node]]
    return value
