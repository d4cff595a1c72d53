"""Bounded Brownian motion the slow way: one dense Gauss–Legendre rule for the whole interval."""

import numpy as np
from scipy.stats import norm

import traitscope as ts
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.engine.tip_errors import tip_errors


def reflected(x, y, variance, lower, upper):
    """The sum over mirror images, as it is printed."""
    period = 2 * (upper - lower)
    most = 1 + int(10 * np.sqrt(variance) / period)
    shifts = period * np.arange(-most, most + 2)
    gaps = (gap - k for gap in (x - y, x + y - 2 * lower) for k in shifts)
    return sum(np.exp(-(gap**2) / (2 * variance)) for gap in gaps) / np.sqrt(2 * np.pi * variance)


class Dense:
    def __init__(self, data, sigma2, lower, upper, se=None, points=120):
        self.data, self.sigma2, self.bounds = data, sigma2, (lower, upper)
        nodes, weights = np.polynomial.legendre.leggauss(points)
        self.x, self.weights = (
            lower + (upper - lower) * (nodes + 1) / 2,
            weights * (upper - lower) / 2,
        )
        se = data.se if se is None else se
        errors = np.broadcast_to(0.0 if se is None else se, data.values.shape)
        self.tips = dict(zip(data.tree.tips, zip(data.values, errors, strict=True), strict=True))

    def message(self, node, at, factors):
        """p(the clade's tips | the values `at`), with each of `factors` applied at its node."""
        total = factors[node](at) if node in factors else np.ones(len(at))
        if node in self.tips:
            value, se = self.tips[node]
            return total * norm.pdf(value, at, se)
        for child in np.flatnonzero(self.data.tree.parent == node):
            total = total * self.arriving(child, at, factors)
        return total

    def arriving(self, node, at, factors):
        tree = self.data.tree
        variance = self.sigma2 * tree.branch_length[node]
        if variance == 0:
            return (
                np.ones(len(at))
                if self.known(node) is not None
                else self.message(node, at, factors)
            )
        y, weights = (self.x, self.weights) if self.known(node) is None else ([self.known(node)], 1)
        y = np.asarray(y)
        below = np.ones(1) if node in self.tips and len(y) == 1 else self.message(node, y, factors)
        return reflected(at[:, None], y, variance, *self.bounds) @ (weights * below)

    def known(self, node):
        """The value of an exact tip at distance zero from this node."""
        tree = self.data.tree
        for tip, (value, se) in self.tips.items():
            if se == 0 and (
                tip == node or (tree.parent[tip] == node and not tree.branch_length[tip])
            ):
                return value
        return None

    def log_likelihood(self, roots):
        return np.log(self.message(0, np.atleast_1d(roots).astype(float), {}))

    def mean(self, node, function):
        """E[function(the node's value) | tips], under a flat prior on the root."""
        weighted, plain = (self.message(0, self.x, f) for f in ({node: function}, {}))
        return (self.weights @ weighted) / (self.weights @ plain)


def dataset(newick, values, se=None):
    """Tips are named a, b, c, …, and `values` and `se` are in that order."""

    def by_name(numbers):
        return dict(zip("abcdefghij", numbers, strict=False))

    return ts.load(newick, by_name(values), se=None if se is None else by_name(se), rooted=True)


def log_likelihood(data, sigma2, lower, upper, grid=32):
    """The project's likelihood at given parameters and the best root."""
    likelihood = Likelihood(data, tip_errors(data, None))
    scaled = sigma2 / likelihood.units.rate, likelihood.scale(lower), likelihood.scale(upper)
    return likelihood(Parameters(*scaled), grid)


def bounded_data(tips=50, h_over_tau=0.3, seed=0, shape="birth", **options):
    tree = ts.simulate_tree(tips, seed=seed, shape=shape)
    options = {"root": "random", "lower": 0.0, "upper": 1.0} | options
    return ts.simulate(tree, "bounded", sigma2=h_over_tau, seed=seed, **options)
