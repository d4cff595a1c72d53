"""A data set as the kernels take it: free of units, with one entry a node."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.jit import kernel

Parents = NDArray[np.uint32]
"""Unsigned, so that compiled loops need not check for negative indices."""

ErrorRule = Literal["fit"] | None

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


@dataclass(frozen=True)
class TipErrors:
    """Each tip's known error variance, and whether it takes the common, fitted one as well."""

    known: Floats
    noisy: Flags


def tip_errors(data: Dataset, se: ErrorRule, *, unreported: bool = False) -> TipErrors:
    """The data's standard errors, or with `se="fit"` one common value in their place.

    With `unreported`, the common value is fitted for every tip that has no standard error.
    """
    if not isinstance(data, Dataset):
        raise InputError(
            f"Models take a Dataset, not a {type(data).__name__}. Make one with load(tree, traits)."
        )
    if not (se is None or (isinstance(se, str) and se == "fit")):
        raise InputError(
            f'se is {se!r}. Use None for the standard errors given to load(), or "fit" to '
            "estimate one common value."
        )
    known = np.zeros(len(data.values)) if se or data.se is None else data.se**2
    noisy = (known == 0) & (se == "fit" or unreported)
    # Fitted noise on a lone tip at the root would shrink to nothing, at infinite likelihood.
    at_root = tips_at_root(data)
    if len(at_root) == 1:
        noisy[at_root] = False
    return TipErrors(known, noisy)


def tips_at_root(data: Dataset) -> NDArray[np.intp]:
    """The tips at distance zero from the root, as positions in `data.values`."""
    return np.flatnonzero(data.tree.depth[data.tree.tips] == 0)


def root_notes(data: Dataset, errors: TipErrors) -> tuple[str, ...]:
    """Say so if an exact tip fixes the root."""
    return tuple(
        f"{data.tree.tip_names[tip]} is at distance zero from the root, so the root is fixed at "
        "its value and its density is left out of the likelihood."
        for tip in tips_at_root(data)
        if errors.known[tip] == 0 and not errors.noisy[tip]
    )


def standardise(data: Dataset, errors: TipErrors) -> tuple[Sample, Units]:
    """Lay a data set out for the kernels, so that no result can depend on its units."""
    tree, centre = data.tree, float(data.values.mean())
    deviation = data.values - centre
    spread = float(np.sqrt(np.square(deviation).sum() / (tree.n_tips - 1)))
    if not 0 < spread < np.inf:
        raise InputError(f"{data.trait} must be finite and must differ between tips.")
    value, noisy = np.zeros(tree.n_nodes), np.zeros(tree.n_nodes)
    error = np.full(tree.n_nodes, UNOBSERVED)
    value[tree.tips] = deviation / spread
    error[tree.tips] = errors.known / spread**2
    noisy[tree.tips] = errors.noisy
    parent = np.maximum(tree.parent, 0).astype(np.uint32)
    length, depth = tree.branch_length / tree.height, tree.depth / tree.height
    return Sample(parent, length, depth, value, error, noisy), Units(centre, spread, tree.height)
