"""Hard walls, or a smooth landscape? The rival that bounds have to beat once they have beaten OU."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.checks import Rival
from traitscope.data.dataset import Dataset
from traitscope.landscape.fit import STAND_IN
from traitscope.landscape.rough import ROUGH, RoughFits

SMOOTH = Rival(
    "landscape",
    "against a smooth landscape",
    "a smooth landscape without walls, such as one with two peaks, explains the data as well",
)
_STEEP_SIDES = 4.0, -2.0, 0.0  # The terms of V at the data's edge that come closest to two walls.


def as_rival(trial: Trial, data: Dataset, chosen: Mapping[str, Any]) -> tuple[Rival, Trial]:
    """Two peaks, or one with steep sides, give the tips sharp edges as walls would."""
    fits = RoughFits(data, trial.null.errors, STAND_IN)
    family = fits.family(least=(0.0, -math.inf))
    pulled = fits.pulled(family)
    best = family.best_of([family.with_terms(pulled, _STEEP_SIDES), pulled], ROUGH)
    return SMOOTH, replace(trial, null=fits.null(family, best))
