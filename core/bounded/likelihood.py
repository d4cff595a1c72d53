"""The likelihood of one data set as a function of the parameters, free of units."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.pruning import NO, prune_upward
from traitscope.bounded.smoothing import smooth_downward
from traitscope.bounded.windows import Layout
from traitscope.data.dataset import Dataset
from traitscope.engine.sample import standardise
from traitscope.engine.tip_errors import TipErrors
from traitscope.jit import kernel

_TINY_ERROR = 1e-10  # Below this variance, the slope in a tip's value is lost to rounding.
_NUDGE = 1e-5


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


def resolved(variance: Floats) -> Floats:
    """Raise a variance that is positive but too small for its window to be told from a point."""
    return np.maximum(variance, 1e-16 * (variance > 0))


class Likelihood:
    """Bounded BM on one data set, with given errors at the tips."""

    def __init__(self, data: Dataset, errors: TipErrors) -> None:
        self.data, self.errors, self.exact = data, errors, errors.exact
        sample, self.units = standardise(data, errors.known, errors.noisy)
        self.sample = sample._replace(length=resolved(sample.length), error=resolved(sample.error))
        self.n_densities = data.tree.n_tips - errors.fixes_root
        self.jacobian = -self.n_densities * math.log(self.units.spread)
        self._clade_end = np.array(data.tree.clade_end)

    def __call__(self, parameters: Parameters, grid: int) -> float:
        """The log-likelihood of the trait in its own units."""
        return self.with_root(parameters, grid)[0]

    def with_root(self, parameters: Parameters, grid: int) -> tuple[float, float]:
        """The log-likelihood, and the root value at which it was taken."""
        value, root = log_likelihood_and_root(self.layout(parameters), grid)
        return value + self.jacobian, root

    def with_slopes(
        self, parameters: Parameters, grid: int, names: list[str]
    ) -> tuple[float, dict[str, float]]:
        """The log-likelihood, and its derivatives by name. Those in `names` are never NaN."""
        sigma2, lower, upper, se, _ = parameters
        value, by_rate, by_noise, by_lower, by_upper = _slopes(
            self.layout(parameters), grid, self.sample.noisy * se**2, self.n_densities
        )
        value += self.jacobian
        slopes = {"sigma2": by_rate / sigma2, "lower": by_lower, "upper": by_upper}
        slopes["se"] = 2 * by_noise / se if se else 0.0
        for name, bound, nudge in (("lower", lower, -_NUDGE), ("upper", upper, _NUDGE)):
            if name in names and math.isnan(slopes[name]):
                moved = parameters._replace(**{name: bound + nudge})
                slopes[name] = (self(moved, grid) - value) / nudge
        return value, slopes

    def uniform(self, parameters: Parameters) -> float:
        """−n·ln L: the limit for a huge rate and exact tips, and above it for noisy ones."""
        return self.jacobian - self.n_densities * math.log(parameters.upper - parameters.lower)

    def layout(self, parameters: Parameters) -> Layout:
        """The parameters laid out by node, as the kernels take them."""
        sigma2, lower, upper, se, root = parameters
        sample = self.sample
        value, error = sample.value, sample.error
        if se:
            error = error + se**2 * sample.noisy
        if root is not None:
            value, error = value.copy(), error.copy()
            value[0], error[0] = root, 0.0
        variance, bounds = sigma2 * sample.length, (float(lower), float(upper))
        return Layout(sample.parent, self._clade_end, variance, value, error, bounds)

    def scale(self, trait: float) -> float:
        """A value of the trait in the units of the sample."""
        return (trait - self.units.centre) / self.units.spread

    def unscale(self, value: float) -> float:
        """The inverse of `scale`."""
        return self.units.centre + value * self.units.spread


@kernel
def log_likelihood_and_root(layout: Layout, cells: int) -> tuple[float, float]:
    value, root, _ = prune_upward(layout, cells, NO, NO)
    return value, root


@kernel
def _slopes(
    layout: Layout, cells: int, noise: Floats, n_densities: int
) -> tuple[float, float, float, float, float]:
    """ln L, and its slopes in ln σ², in the log of the `noise` variance, and in the two bounds.

    Shifting the tips and the bounds together changes nothing, and stretching them with all the
    variances changes only the Jacobian. That gives the bounds' slopes from the others, unless a
    node is observed exactly, when they are NaN.
    """
    value, root, messages = prune_upward(layout, cells, NO, NO)
    found = smooth_downward(layout, messages, root)
    by_rate = by_noise = by_error = by_shift = by_stretch = 0.0
    for node in range(len(noise)):
        by_rate += found.by_variance[node]
        by_error += found.by_error[node]
        by_noise += found.by_error[node] * noise[node] / layout.error[node] if noise[node] else 0.0
        by_shift += found.by_value[node] if layout.error[node] > _TINY_ERROR else math.nan
        by_stretch += found.by_value[node] * layout.value[node]
    by_stretch += 2 * (by_rate + by_error) + n_densities
    lower, upper = layout.bounds
    if math.isinf(upper - lower):
        return value, by_rate, by_noise, -by_shift, -by_shift
    by_lower = (by_stretch - upper * by_shift) / (upper - lower)
    return value, by_rate, by_noise, by_lower, (lower * by_shift - by_stretch) / (upper - lower)
