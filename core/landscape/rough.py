"""Quick fits between walls that follow from the data's extremes, for tests and their replicates."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.arrays import Floats
from traitscope.caching import cached_property
from traitscope.calibration.nulls import NullModel
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import TipErrors
from traitscope.gaussian.fit import fit_gaussian
from traitscope.gaussian.result import GaussianFit
from traitscope.landscape.likelihood import LandscapeLikelihood
from traitscope.landscape.search import COARSE, Family, Optimum
from traitscope.landscape.walks import Walk

_FINENESS = 1.0


@dataclass(frozen=True, eq=False)
class RoughFits:
    """The landscapes of one data set, with walls `margin` ranges beyond its extremes."""

    data: Dataset
    errors: TipErrors
    margin: float = 0.0

    @cached_property
    def likelihood(self) -> LandscapeLikelihood:
        return LandscapeLikelihood(self.data, self.errors)

    @cached_property
    def ou(self) -> GaussianFit:
        return fit_gaussian(self.data, "ou", self.errors, 0.02)

    def family(self, least: tuple[float, float], steepest: float = 1.0) -> Family:
        low, high = self.likelihood.seen((-math.inf, math.inf))
        room = self.margin * (high - low)
        return Family(self.likelihood, (low - room, high + room), least=least, steepest=steepest)

    def null(self, family: Family, optimum: Optimum) -> NullModel:
        """The null that a fit stands for."""
        landscape, units, tree = (
            family.landscape(optimum.point),
            self.likelihood.units,
            self.data.tree,
        )
        root = self.likelihood.evaluate(landscape, COARSE).root
        sigma2 = landscape.sigma2 / units.height
        walk = Walk.plan(tree, landscape.potential, sigma2, root, _FINENESS, rough=True)
        unused, evolve = np.zeros(tree.n_nodes), partial(_evolve, walk, units.centre, units.spread)
        noise = landscape.se * units.spread
        null = NullModel(self.data, self.errors, 0.0, unused, unused, noise, evolve=evolve)
        return null.less_rounding()


def _evolve(walk: Walk, centre: float, spread: float, random: np.random.Generator) -> Floats:
    return centre + spread * walk.at_nodes(walk.take(random))
