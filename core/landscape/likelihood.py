"""The likelihood of one data set as a function of the rate, the noise and the potential."""

import math
from typing import Any, NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.ancestors import NodeDensities
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.windows import Interval, Layout
from traitscope.landscape.grids import lay_grids
from traitscope.landscape.potential import Potential, Scheme, choose_scheme
from traitscope.landscape.pruning import hold_best_root, prune_upward
from traitscope.landscape.smoothing import (
    noise_slope,
    on_even_cells,
    polynomial_slopes,
    smooth_downward,
)

_OPEN: Any = -math.inf, math.inf


class Landscape(NamedTuple):
    """A process in the units of a `Sample`. `se` is the tips' common standard error."""

    sigma2: float
    potential: Potential
    se: float = 0.0


class Detail(NamedTuple):
    """How finely the likelihood is taken: see `choose_scheme`."""

    resolution: float = 1.0
    rise: float = 12.0


class Evaluation(NamedTuple):
    """The log-likelihood of the trait in its own units, at the best root.

    Attributes
    ----------
    by_rate, by_noise, by_coefficient
        Its slopes in ln σ², in the noise's variance, and in the potential's coefficients.
    """

    log_likelihood: float
    root: float
    by_rate: float = math.nan
    by_noise: float = math.nan
    by_coefficient: Floats = np.empty(0)


class LandscapeLikelihood(Likelihood):
    """The flat likelihood's data, in any landscape."""

    def evaluate(self, landscape: Landscape, detail: Detail, slopes: bool = False) -> Evaluation:
        layout, scheme = self.lay_out(landscape), self.scheme(landscape.potential, detail)
        grids = lay_grids(layout, scheme, False)
        messages = prune_upward(layout, scheme, grids)
        value, root = hold_best_root(layout, scheme, grids, messages)
        if not slopes:
            return Evaluation(value + self.jacobian, root)
        mass, found = smooth_downward(layout, scheme, grids, messages)
        by_noise = noise_slope(layout, grids, mass, self.sample.noisy)
        by_coefficient = polynomial_slopes(scheme, grids, found)
        return Evaluation(value + self.jacobian, root, found.rate[0], by_noise, by_coefficient)

    def lay_out(self, landscape: Landscape) -> Layout:
        return self.layout(Parameters(landscape.sigma2, *landscape.potential.bounds, landscape.se))

    def scheme(self, potential: Potential, detail: Detail) -> Scheme:
        return choose_scheme(potential, self.seen(potential.bounds), *detail)

    def seen(self, bounds: Interval) -> Interval:
        """The range of the tips, as far as it lies between the bounds."""
        low, high = self.scale(self.data.values.min()), self.scale(self.data.values.max())
        return float(min(max(low, bounds[0]), bounds[1])), float(
            max(min(high, bounds[1]), bounds[0])
        )


def node_densities(scheme: Scheme, layout: Layout, grid: int) -> NodeDensities:
    """Every node's density given the tips, with a flat prior on the root."""
    grids = lay_grids(layout, scheme, True)
    mass = smooth_downward(layout, scheme, grids, prune_upward(layout, scheme, grids))[0]
    return NodeDensities(*on_even_cells(grids, mass, grid), _OPEN)
