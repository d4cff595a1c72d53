"""Slow references for the Gaussian models, from dense matrices, and data to try them on."""

import dataclasses
import json
from pathlib import Path

import numpy as np
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

import traitscope as ts

PEERS = json.loads(Path(__file__).with_name("gaussian_peers.json").read_text())
"""What the R packages give on the example data; see its "source"."""


def ancestry(tree):
    """(n_nodes, n_nodes): 1 where the column's branch lies between the root and the row's node."""
    below = np.eye(tree.n_nodes)
    for node in range(1, tree.n_nodes):
        below[node] += below[tree.parent[node]]
    below[:, 0] = 0
    return below


def node_covariance(tree, branch_variance):
    return (ancestry(tree) * branch_variance) @ ancestry(tree).T


def tip_covariance(tree, branch_variance, se=None):
    errors = np.zeros(tree.n_tips) + (0 if se is None else np.square(se))
    return node_covariance(tree, branch_variance)[np.ix_(tree.tips, tree.tips)] + np.diag(errors)


def model_covariance(tree, sigma2, alpha=None, r=None, se=None):
    """The textbook covariances of BM, OU from a fixed root, and early burst."""
    shared, depth = tip_covariance(tree, tree.branch_length), tree.depth[tree.tips]
    if alpha:
        apart = depth[:, None] + depth - 2 * shared
        shared = np.exp(-alpha * apart) * -np.expm1(-2 * alpha * shared) / (2 * alpha)
    if r:
        shared = np.expm1(r * shared) / r
    return sigma2 * shared + tip_covariance(tree, 0.0, se)


def gls_root(values, covariance):
    weights = np.linalg.solve(covariance, np.ones(len(values)))
    return weights @ values / weights.sum()


def log_likelihood(values, covariance, root=None):
    root = gls_root(values, covariance) if root is None else root
    return multivariate_normal.logpdf(values, np.full(len(values), root), covariance)


def mean_rates(tree, log_rates):
    """Each branch's mean rate, by quadrature along it."""
    at, weights = np.polynomial.legendre.leggauss(30)
    upper = log_rates[np.maximum(tree.parent, 0)]
    return weights / 2 @ np.exp(upper + np.outer((at + 1) / 2, log_rates - upper))


def rate_log_likelihood(data, log_rates, se=None):
    variance = data.tree.branch_length * mean_rates(data.tree, log_rates)
    return log_likelihood(data.values, tip_covariance(data.tree, variance, se))


def penalized_log_likelihood(data, log_rates, lam, se=None):
    tree, timed = data.tree, data.tree.branch_length > 0
    rise, length = (log_rates - log_rates[tree.parent])[timed], tree.branch_length[timed]
    penalty = lam / 2 * np.sum(rise**2 / length + np.log(2 * np.pi * length))
    return rate_log_likelihood(data, log_rates, se) - penalty


def contrast_projector(covariance):
    """P: the inverse covariance once the root is integrated out."""
    inverse = np.linalg.inv(covariance)
    return inverse - np.outer(inverse.sum(0), inverse.sum(0)) / inverse.sum()


def rate_precision(data, log_rates, lam):
    """The penalty's Laplacian and the average information ½ x′P Vᵢ P Vⱼ P x, on node log rates."""
    tree, unit = data.tree, np.eye(data.tree.n_nodes)

    def covariance(at):
        return tip_covariance(tree, tree.branch_length * mean_rates(tree, at), data.se)

    projector = contrast_projector(covariance(log_rates))
    slopes = [(covariance(log_rates + d) - covariance(log_rates - d)) / 2e-5 for d in 1e-5 * unit]
    moved = np.array(slopes) @ projector @ data.values
    rises = (unit - unit[tree.parent])[1:]
    laplacian = lam * rises.T @ (rises / tree.branch_length[1:, None])
    return laplacian, moved @ projector @ moved.T / 2


def uneven_data(seed, n_tips=12, shape="birth", errors=False, ancestor=False):
    """Drifting rates on a tree with fossil tips; perhaps with errors, or a sampled ancestor."""
    random, tree = np.random.default_rng(seed), ts.simulate_tree(n_tips, seed=seed, shape=shape)
    length = 7 * (tree.branch_length + 0.01) * random.lognormal(0, 0.5, tree.n_nodes)
    length[0] = 0
    if ancestor and tree.parent[tree.tips].any():
        length[tree.tips[tree.parent[tree.tips] > 0][0]] = 0
    tree = ts.Tree(tree.parent, length, tree.tip_names)
    values = ts.simulate(tree, "drifting", lam=tree.height, root=5, seed=seed).values
    se = values.std() * random.uniform(0.05, 0.3, n_tips) if errors else None
    return ts.Dataset(tree, values, se)


random_data = st.builds(
    uneven_data,
    seed=st.integers(0, 10_000),
    n_tips=st.integers(4, 25),
    shape=st.sampled_from(["birth", "balanced", "ladder", "star"]),
    errors=st.booleans(),
    ancestor=st.booleans(),
)


def with_tip_at_root(data, value):
    """The same data, and one more tip at distance zero from the root."""
    old = data.tree
    tree = ts.Tree([*old.parent, 0], [*old.branch_length, 0.0], (*old.tip_names, "first"))
    return ts.Dataset(tree, [*data.values, value])


def rescaled(data, trait, time, shift=0.0):
    tree = ts.Tree(data.tree.parent, time * data.tree.branch_length, data.tree.tip_names)
    se = None if data.se is None else abs(trait) * data.se
    return ts.Dataset(tree, trait * data.values + shift, se)


def mirrored(data):
    """The same data with every node's children in reverse order, and each new node's old number."""
    tree, order, waiting = data.tree, [], [0]
    while waiting:
        order.append(waiting.pop())
        waiting.extend(np.flatnonzero(tree.parent == order[-1]))
    order = np.array(order)
    parent = np.r_[-1, np.argsort(order)[tree.parent[order[1:]]]]
    tips = np.searchsorted(tree.tips, order[tree.n_children[order] == 0])
    new = ts.Tree(parent, tree.branch_length[order], tuple(tree.tip_names[i] for i in tips))
    se = None if data.se is None else data.se[tips]
    return ts.Dataset(new, data.values[tips], se), order


def rounded(data, step):
    return dataclasses.replace(data, values=step * np.round(data.values / step))
