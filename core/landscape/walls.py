"""Hard walls, or a smooth landscape? The rival that bounds must beat once they have beaten OU."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from traitscope.caching import cached_property
from traitscope.calibration.bootstrap import Statistic, Trial
from traitscope.calibration.checks import Rival
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import TipErrors
from traitscope.landscape.fit import STAND_IN
from traitscope.landscape.rough import RoughFits
from traitscope.landscape.search import COARSE, ROUGH, Family, Optimum, Point

SMOOTH = Rival(
    "landscape",
    "against a smooth landscape without walls",
    "a smooth landscape without walls, such as one with two peaks, explains the data as well",
)
_PLAINLY = 0.1
_STEEP_SIDES = 3.4, -2.7, 0.0  # The terms of V at the data's edge that come closest to two walls.


def as_rival(trial: Trial, data: Dataset, chosen: Mapping[str, Any]) -> tuple[Rival, Trial]:
    """Two peaks, or one with steep sides, give the tips sharp edges as walls would.

    The trial's statistic is what bounds gain over OU. This one is what they gain over the best
    landscape that has no walls, or 0 as soon as one is found that fits better than they do.
    """
    errors = trial.null.errors
    fits = SmoothFit(data, errors, STAND_IN)
    best = fits.search(enough=fits.ou.log_likelihood + trial.observed)
    observed = max(trial.observed - fits.gain(best.log_likelihood), 0.0)
    gain = partial(_gain, trial.statistic, errors, observed)
    return SMOOTH, Trial(observed, fits.null(fits.smooth, best), gain)


class SmoothFit(RoughFits):
    @cached_property
    def smooth(self) -> Family:
        return self.family(least=(0.0, -math.inf))

    @cached_property
    def start(self) -> Point:
        return self.smooth.with_terms(self.smooth.like(self.ou), _STEEP_SIDES)

    def search(self, enough: float = math.inf) -> Optimum:
        return self.smooth.maximise(self.start, tolerance=ROUGH, enough=enough)

    def gain(self, log_likelihood: float) -> float:
        """Over OU, which is one of these landscapes."""
        return max(log_likelihood - self.ou.log_likelihood, 0.0)


def _gain(over_ou: Statistic, errors: TipErrors, observed: float, data: Dataset) -> float:
    """A search can only lower it, so there is none once it is plainly below the `observed`."""
    fits, gain = SmoothFit(data, errors, STAND_IN), over_ou(data)
    if gain > observed - _PLAINLY:
        at_start = fits.likelihood.evaluate(fits.smooth.landscape(fits.start), COARSE)
        if (most := gain - fits.gain(at_start.log_likelihood)) < observed - _PLAINLY:
            return most
        return gain - fits.gain(fits.search().log_likelihood)
    return gain
