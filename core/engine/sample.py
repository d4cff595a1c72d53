"""A data set as the kernels take it: free of units, with one entry a node."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.jit import kernel

Parents = NDArray[np.uint32]
"""Unsigned, so that compiled loops need not check for negative indices."""

UNOBSERVED = 1e60
"""The error variance of a node that was not measured: infinite, for every purpose but overflow."""


class Sample(NamedTuple):
    """A tree of height 1 and a trait of mean 0 and variance 1.

    Attributes
    ----------
    length, depth
        Of the branch above each node, and from the root.
    value, error
        A tip's value and known error variance; 0 and UNOBSERVED at other nodes.
    noisy
        1 at the tips that take the common, fitted error variance (the *noise*); else 0.
    """

    parent: Parents
    length: Floats
    depth: Floats
    value: Floats
    error: Floats
    noisy: Floats


@kernel
def noise_floor(sample: Sample) -> float:
    """A noise variance too small to matter beside the shortest tip branch; 0 if none is fitted."""
    shortest, fitted = 1.0, False
    for node in range(len(sample.parent)):
        if sample.noisy[node] > 0:
            fitted = True
            if sample.length[node] > 0:
                shortest = min(shortest, sample.length[node])
    return max(shortest, 1e-9) / 10 if fitted else 0.0


@dataclass(frozen=True)
class Units:
    """What was divided out of a `Sample`: the trait's mean and standard deviation, and H."""

    centre: float
    spread: float
    height: float

    @property
    def rate(self) -> float:
        """var(x)/H, the unit of rates."""
        return self.spread**2 / self.height


def standardise(data: Dataset, known: Floats, noisy_tips: Flags) -> tuple[Sample, Units]:
    """Lay a data set out for the kernels, so that no result can depend on its units.

    Each tip has a `known` error variance, and the flagged ones take the fitted noise as well.
    """
    tree, centre = data.tree, float(data.values.mean())
    deviation = data.values - centre
    spread = float(np.sqrt(np.square(deviation).sum() / (tree.n_tips - 1)))
    if not 0 < spread < np.inf:
        raise InputError(f"{data.trait} must be finite and must differ between tips.")
    value, noisy = np.zeros(tree.n_nodes), np.zeros(tree.n_nodes)
    error = np.full(tree.n_nodes, UNOBSERVED)
    value[tree.tips] = deviation / spread
    error[tree.tips] = known / spread**2
    noisy[tree.tips] = noisy_tips
    parent = np.maximum(tree.parent, 0).astype(np.uint32)
    length, depth = tree.branch_length / tree.height, tree.depth / tree.height
    return Sample(parent, length, depth, value, error, noisy), Units(centre, spread, tree.height)
