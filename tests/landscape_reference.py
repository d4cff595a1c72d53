"""A landscape the slow way: the generator's eigenfunctions, on one dense Gauss–Legendre rule.

It is good only on long branches, and so serves for small, hand-made trees.
"""

import numpy as np
import pandas as pd
from numpy.polynomial import legendre
from scipy.linalg import cho_factor, cho_solve, eigh
from scipy.optimize import minimize_scalar
from scipy.stats import norm

import traitscope as ts

TREE = "(((A:0.3,B:0.45):0.25,C:0.6,D:0.2):0.4,(E:0.5,F:0.35):0.5);"
VALUES = {"A": 0.0, "B": 0.7, "C": 2.4, "D": 1.1, "E": 3.0, "F": 2.2}


def small(se=None):
    """A polytomy, fossils, and a tip on each bound."""
    table = pd.DataFrame({"x": VALUES, "se": se})
    return ts.load(TREE, table if se else table[["x"]], "x", se=se and "se", rooted=True)


def quartic(shape, lower, upper):
    def potential(x):
        u = 3 * (x - lower) / (upper - lower) - 1.5
        return shape[0] * u**4 + shape[1] * u**2 + shape[2] * u

    return potential


def normal_log_likelihood(data, sigma2, alpha=0.0, optimum=0.0, trend=0.0):
    """OU or a trend by dense matrices, at the root that generalised least squares gives."""
    tree = data.tree
    depth, shared = tree.depth[tree.tips], np.zeros((tree.n_tips, tree.n_tips))
    for node in range(tree.n_nodes):  # In preorder, so the latest common ancestor comes last.
        own = slice(*np.searchsorted(tree.tips, [node, tree.clade_end[node]]))
        shared[own, own] = tree.depth[node]
    gathered = np.expm1(2 * alpha * shared) / (2 * alpha) if alpha else shared
    kept = np.exp(-alpha * depth)
    factor = cho_factor(sigma2 * gathered * np.outer(kept, kept) + np.diag(data.se**2))
    rest, weights = data.values - optimum - trend * depth, cho_solve(factor, kept)
    rest -= kept * (weights @ rest) / (weights @ kept)
    log_determinant = np.log(2 * np.pi * np.diag(factor[0]) ** 2).sum()
    return -(log_determinant + rest @ cho_solve(factor, rest)) / 2


class Spectral:
    """∫ ½f′g′·exp(−V) = λ ∫ fg·exp(−V), in Legendre polynomials. The walls then reflect."""

    def __init__(self, potential, sigma2, lower, upper, modes=70, points=300):
        self.potential, self.sigma2, self.bounds, self.modes = (
            potential,
            sigma2,
            (lower, upper),
            modes,
        )
        t, weights = legendre.leggauss(points)
        half = (upper - lower) / 2
        self.x, self.weights = lower + half * (t + 1), half * weights
        values = legendre.legvander(t, modes - 1)
        slopes = legendre.legval(t, legendre.legder(np.eye(modes))).T / half
        mass = (self.weights * np.exp(-potential(self.x)))[:, None]
        self.rates, self.vectors = eigh(slopes.T @ (mass * slopes) / 2, values.T @ (mass * values))

    def density(self, start, end, time):
        """(n_start, n_end)"""
        first, second = self._modes(start), self._modes(end)
        fading = np.exp(-self.rates * self.sigma2 * time)
        return (first * fading) @ second.T * np.exp(-self.potential(np.atleast_1d(end)))

    def message(self, data, node, at, factors=()):
        """p(the clade's tips | the values `at`), with each of `factors` applied at its node."""
        tree, factors = data.tree, dict(factors)
        total = factors[node](at) if node in factors else np.ones(len(at))
        for child in np.flatnonzero(tree.parent == node):
            time, tip = tree.branch_length[child], np.flatnonzero(tree.tips == child)
            if len(tip) and data.se is None:
                total = total * self.density(at, data.values[tip], time)[:, 0]
                continue
            below = self.message(data, child, self.x, factors)
            if len(tip):
                below = below * norm.pdf(data.values[tip], self.x, data.se[tip])
            total = total * (self.density(at, self.x, time) @ (self.weights * below))
        return total

    def log_likelihood(self, data):
        """At the best root."""
        roots = np.linspace(*self.bounds, 61)
        best = int(self.message(data, 0, roots).argmax())
        ends = roots[max(best - 1, 0)], roots[min(best + 1, 60)]

        def cost(root):
            return -np.log(self.message(data, 0, np.array([root]))[0])

        return -minimize_scalar(cost, bounds=ends, options={"xatol": 1e-3}).fun

    def expect(self, data, node, function):
        """The mean of a function of one node's value, with a flat prior on the root."""
        whole = self.weights @ self.message(data, 0, self.x)
        return self.weights @ self.message(data, 0, self.x, {node: function}) / whole

    def _modes(self, x):
        t = np.interp(np.atleast_1d(x), self.bounds, (-1, 1))
        return legendre.legvander(t, self.modes - 1) @ self.vectors
