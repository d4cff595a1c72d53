"""A Markov (Mk) model of moves between groups, and where it puts the lineages given the tips.

Time is in units of the tree's height. Vectors are carried along a branch by uniformisation, whose
terms are all positive: exp(Qt) = Σ Poisson(k; μt) · (I + Q/μ)ᵏ.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Parents
from traitscope.jit import kernel

Transitions = Literal["auto", "equal", "unequal"]

SLICES = 8
"""A branch is cut into so many pieces, each with the probabilities at its middle."""

MOST_UNEQUAL = 4
"""With more groups, "auto" does not try a rate for each ordered pair."""

_LOG_RATES = math.log(1e-6), math.log(100.0)  # For all moves out of a group together.


class Markov(NamedTuple):
    """A fitted model, with every group equally likely at the root.

    Attributes
    ----------
    rates : (n_groups, n_groups)
        Of moves from the row's group to the column's; each row adds up to 0.
    """

    rates: Floats
    log_likelihood: float
    equal: bool


def fit_markov(parent: Parents, length: Floats, seen: Floats, transitions: Transitions) -> Markov:
    """`seen` (n_nodes, n_groups) is 1 for each group that a node may be in. "auto" goes by AIC."""
    from scipy.optimize import minimize, minimize_scalar

    size = seen.shape[1]
    moves = size * (size - 1)

    def loss(log_rates: Floats | float) -> float:
        return -prune(parent, length, _matrix(log_rates, size), seen)[0]

    scan = np.linspace(*_LOG_RATES, 10)
    best = int(np.argmin([loss(x) for x in scan]))
    around = scan[max(best - 1, 0)], scan[min(best + 1, len(scan) - 1)]
    one = minimize_scalar(loss, bounds=around, method="bounded", options={"xatol": 1e-4})
    equal = Markov(_matrix(one.x, size), -float(one.fun), True)
    if transitions == "equal" or (transitions == "auto" and size > MOST_UNEQUAL):
        return equal
    many = minimize(loss, np.full(moves, one.x), method="L-BFGS-B", bounds=[_LOG_RATES] * moves)
    better = transitions == "unequal" or one.fun - many.fun > moves - 1
    return Markov(_matrix(many.x, size), -float(many.fun), False) if better else equal


def _matrix(log_rates: Floats | float, size: int) -> Floats:
    rates = np.zeros((size, size))
    rates[~np.eye(size, dtype=bool)] = np.exp(log_rates) / (size - 1)
    return rates - np.diag(rates.sum(axis=1))


@kernel
def _carry(rates: Floats, time: float, vector: Floats, work: Floats) -> None:
    """vector ← exp(rates · time) · vector."""
    size, fastest = len(vector), 1e-300
    for i in range(size):
        fastest = max(fastest, -rates[i, i])
    weight, term, moved = math.exp(-fastest * time), work[0], work[1]
    for i in range(size):
        term[i], vector[i] = vector[i], weight * vector[i]
    k = 0
    while weight > 1e-17 * min(fastest * time, 1.0) or k < fastest * time:
        k += 1
        weight *= fastest * time / k
        for i in range(size):
            moved[i] = term[i]
            for j in range(size):
                moved[i] += rates[i, j] * term[j] / fastest
        for i in range(size):
            term[i] = moved[i]
            vector[i] += weight * term[i]


@kernel
def _normalise(vector: Floats) -> float:
    total = 0.0
    for i in range(len(vector)):
        total += vector[i]
    for i in range(len(vector)):
        vector[i] /= total
    return total


@kernel
def prune(
    parent: Parents, length: Floats, rates: Floats, seen: Floats
) -> tuple[float, Floats, Floats]:
    """ln L, and what each clade's tips say of its group at the lower and upper end of its stem."""
    size = seen.shape[1]
    below, above, work, value = seen.copy(), np.empty_like(seen), np.empty((2, size)), 0.0
    for node in range(len(parent) - 1, 0, -1):
        up = parent[node]
        for i in range(size):
            above[node, i] = below[node, i]
        # Even a branch of no length allows a move, or sisters in different groups could not be.
        _carry(rates, max(length[node], 1e-7), above[node], work)
        for i in range(size):
            below[up, i] *= above[node, i]
        value += math.log(_normalise(below[up]))
    return value - math.log(size), below, above


@kernel
def expectations(
    parent: Parents, length: Floats, rates: Floats, seen: Floats
) -> tuple[Floats, Floats, Floats]:
    """Given the tips, over all histories: the probability of each group at each node, and in each
    slice (n_nodes, SLICES, n_groups); and the expected number of moves into each group.
    """
    n_nodes, size = seen.shape
    _, below, above = prune(parent, length, rates, seen)
    at_node, slices, entries = below.copy(), np.zeros((n_nodes, SLICES, size)), np.zeros(size)
    forward, outside, work = rates.T.copy(), np.empty(size), np.empty((2, size))
    for node in range(1, n_nodes):
        step, inside = max(length[node], 1e-7) / SLICES, slices[node]
        for piece in range(SLICES - 1, -1, -1):
            last = piece == SLICES - 1
            for i in range(size):
                inside[piece, i] = below[node, i] if last else inside[piece + 1, i]
            _carry(rates, step / 2 if last else step, inside[piece], work)
        for i in range(size):
            outside[i] = at_node[parent[node], i] / max(above[node, i], 1e-300)
        for piece in range(SLICES):
            _carry(forward, step if piece else step / 2, outside, work)
            for i in range(size):
                for j in range(size):
                    entries[i] += (i != j) * step * outside[j] * rates[j, i] * inside[piece, i]
            for i in range(size):
                inside[piece, i] *= outside[i]
            _normalise(inside[piece])
        _carry(forward, step / 2, outside, work)
        for i in range(size):
            at_node[node, i] = outside[i] * below[node, i]
        _normalise(at_node[node])
    return at_node, slices, entries
