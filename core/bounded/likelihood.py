"""The likelihood of one data set as a function of the parameters, free of units."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.pruning import Model, prune_upward
from traitscope.data.dataset import Dataset
from traitscope.engine.sample import ErrorRule, root_notes, standardise, tip_errors


class Parameters(NamedTuple):
    """In the units of a `Sample`.

    An absent bound is infinite, `se` is the common standard error, and a root of None is left
    at its best value.
    """

    sigma2: float
    lower: float
    upper: float
    se: float = 0.0
    root: float | None = None


def _resolved(variance: Floats) -> Floats:
    """Raise a variance that is positive but too small for its window to be told from a point."""
    return np.maximum(variance, 1e-16 * (variance > 0))


class Likelihood:
    """Bounded BM on one data set, under one rule for the errors at the tips."""

    def __init__(self, data: Dataset, se: ErrorRule) -> None:
        self.data = data
        self.errors = tip_errors(data, se)
        sample, self.units = standardise(data, self.errors)
        self.sample = sample._replace(
            length=_resolved(sample.length), error=_resolved(sample.error)
        )
        self.notes = root_notes(data, self.errors)
        self.root_is_fixed = bool(self.notes)
        self.n_densities = data.tree.n_tips - self.root_is_fixed
        self.exact = (self.errors.known == 0) & ~self.errors.noisy
        self.jacobian = -self.n_densities * math.log(self.units.spread)
        self._clade_end = np.array(data.tree.clade_end)

    def __call__(self, parameters: Parameters, grid: int) -> float:
        """The log-likelihood of the trait in its own units."""
        return self.with_root(parameters, grid)[0]

    def with_root(self, parameters: Parameters, grid: int) -> tuple[float, float]:
        """The log-likelihood, and the root value at which it was taken."""
        value, root, _, _ = prune_upward(self.sample.parent, self.model(parameters), grid)
        return value + self.jacobian, root

    def uniform(self, parameters: Parameters) -> float:
        """−n·ln L: the limit for a huge rate and exact tips, and above it for noisy ones."""
        return self.jacobian - self.n_densities * math.log(parameters.upper - parameters.lower)

    def model(self, parameters: Parameters) -> Model:
        """The parameters laid out by node, as the kernels take them."""
        sigma2, lower, upper, se, root = parameters
        value, error = self.sample.value, self.sample.error
        if se:
            error = error + se**2 * self.sample.noisy
        if root is not None:
            value, error = value.copy(), error.copy()
            value[0], error[0] = root, 0.0
        bounds = float(lower), float(upper)
        return self._clade_end, sigma2 * self.sample.length, value, error, bounds

    def scale(self, trait: float) -> float:
        """A value of the trait in the units of the sample."""
        return (trait - self.units.centre) / self.units.spread

    def unscale(self, value: float) -> float:
        """The inverse of `scale`."""
        return self.units.centre + value * self.units.spread
