"""The ways in which the rate can vary over a tree."""

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend

REGIMES = (0.1, 1.0, 10.0)


def drifting_log_rates(tree: Tree, lam: float, random: np.random.Generator) -> Floats:
    """Brownian motion from 0 at the root, with variance 1/λ in unit time."""
    change = random.normal(size=tree.n_nodes) * np.sqrt(tree.branch_length / lam)
    return descend(tree.parent.copy(), np.ones(tree.n_nodes), change)


def shifting_log_rates(tree: Tree, shift_rate: float, random: np.random.Generator) -> Floats:
    """An ordered Markov chain over `REGIMES`, from the middle one; one shift a branch at most.

    The chain moves to each neighbouring regime at `shift_rate`.
    """
    wait = random.exponential(size=tree.n_nodes).tolist()
    outer = random.choice([0, 2], size=tree.n_nodes).tolist()
    parent, exposure = tree.parent.tolist(), (shift_rate * tree.branch_length).tolist()
    regime = [1] * tree.n_nodes
    for node in range(1, tree.n_nodes):
        before = regime[parent[node]]
        neighbours, after = (2, outer[node]) if before == 1 else (1, 1)
        regime[node] = after if wait[node] < neighbours * exposure[node] else before
    return np.log(REGIMES)[regime]
