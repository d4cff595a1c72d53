"""Generalised least squares on a tree, for any number of predictors, in one pass."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.pruning import UNJOINED
from traitscope.engine.sample import Parents
from traitscope.jit import kernel

_PINNED = 1e-10  # The variance that stands for none, at a root that an exact tip fixes.
_COLLINEAR = 1e-13


@kernel
def regress(
    parent: Parents, branch_variance: Floats, variance: Floats, columns: Floats
) -> tuple[float, Floats, bool]:
    """Regress the last of `columns` on the others, with errors that start from 0 at the root.

    `variance` and `columns` (n_nodes, k + 1) are as `prune_upward` takes them, and are overwritten.
    Returns ln det of the covariance; a table with minus the coefficients' covariance in [:k, :k],
    the coefficients in [:k, k] and the residual sum of squares in [k, k]; and whether an exact tip
    fixes the root, and so has no density.
    """
    size = columns.shape[1]
    products, contrast = np.zeros((size, size)), np.empty(size)
    log_det, product = 0.0, 1.0
    for node in range(len(parent) - 1, 0, -1):
        up = parent[node]
        child, others = variance[node] + branch_variance[node], variance[up]
        precision = 1.0 / (child + others)
        for i in range(size):
            contrast[i] = columns[node, i] - columns[up, i]
            columns[up, i] = (columns[node, i] * others + columns[up, i] * child) * precision
        variance[up] = child * others * precision
        if child + others < UNJOINED:
            _add_products(products, contrast, precision)
            product *= child + others
        if not 1e-100 < product < 1e100:
            log_det, product = log_det + math.log(product), 1.0
    fixed = variance[0] == 0
    _add_products(products, columns[0], 1 / (_PINNED if fixed else variance[0]))
    _sweep(products)
    return log_det + math.log(product) + (0.0 if fixed else math.log(variance[0])), products, fixed


@kernel
def _add_products(products: Floats, contrast: Floats, precision: float) -> None:
    for i in range(len(contrast)):
        for j in range(len(contrast)):
            products[i, j] += contrast[i] * contrast[j] * precision


@kernel
def _sweep(table: Floats) -> None:
    """Sweep every predictor out of the cross products. A redundant one gets a huge variance."""
    size = len(table)
    for k in range(size - 1):
        table[k, k] = table[k, k] * (1 + _COLLINEAR) + 1e-300
    for k in range(size - 1):
        pivot = table[k, k]
        for i in range(size):
            for j in range(size):
                if i != k and j != k:
                    table[i, j] -= table[i, k] * table[k, j] / pivot
        for i in range(size):
            table[i, k] = table[k, i] = table[i, k] / pivot
        table[k, k] = -1 / pivot
