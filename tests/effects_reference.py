"""Dense matrices for the models with groups and trends."""

from dataclasses import replace

import numpy as np

from traitscope.data.groups import from_maps


def mapped(data):
    """Simulated data whose groups are known along every branch."""
    return replace(data, groups=from_maps(data.tree, [data.truth.history]))


def paths(tree):
    """(n_tips, n_nodes) Which branches lie between the root and each tip."""
    return np.array(
        [np.isin(np.arange(tree.n_nodes), tree.lineage(tip)) for tip in tree.tips], float
    )


def covariance(tree, branch_variance):
    return paths(tree) * branch_variance @ paths(tree).T


def profiled(matrix, values, design=None):
    """The log-likelihood at the GLS coefficients, those, and their covariance."""
    design = np.ones((len(values), 1)) if design is None else design
    inverse = np.linalg.inv(matrix)
    spread = np.linalg.inv(design.T @ inverse @ design)
    coefficients = spread @ design.T @ inverse @ values
    residual = values - design @ coefficients
    value = -(np.linalg.slogdet(2 * np.pi * matrix)[1] + residual @ inverse @ residual) / 2
    return value, coefficients, spread


def with_fossils(tree, seed=0):
    length = tree.branch_length.copy()
    length[tree.tips] *= np.random.default_rng(seed).uniform(0.05, 1, tree.n_tips)
    return replace(tree, branch_length=length)
