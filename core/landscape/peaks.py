"""One peak or two? A landscape with a valley in it against the best without, by simulation.

Both have walls at the data's extremes, so that sharp edges are not taken for peaks.
"""

import math
from dataclasses import dataclass
from functools import partial

from traitscope.caching import cached_property
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.result import BootstrapTest, Wording
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.landscape.equilibrium import find_peaks
from traitscope.landscape.potential import heights
from traitscope.landscape.rough import RoughFits
from traitscope.landscape.search import ROUGH, Family, Optimum

_SLIGHT = 1.0  # A second peak that gains less than this in log-likelihood counts as none.
_STEEPEST = 0.4  # Steeper walls are slow to evaluate, and say nothing more about a valley.
_TWO_WELLS = 8.0, -8.0, 0.0  # The terms of V at the data's edge.
_WORDING = Wording(
    "of two peaks",
    "Evidence of two peaks ({p}): the trait avoids the middle of its range more than one peak, "
    "or none, explains by chance.",
    "a landscape with one peak, or none, can leave such a gap among the tips by chance",
    "log-likelihood gained by a second peak",
    "a landscape with two peaks against one with at most one",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PeaksTest(BootstrapTest):
    """Its `statistic` is the log-likelihood gained by a second peak, or 0 if that is under 1."""

    @property
    def wording(self) -> Wording:
        return _WORDING


@dataclass(frozen=True)
class PeaksQuestion:
    """`known` are fits that need not be made again."""

    known: "SecondPeak"
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        data = data.transformed(scale) if scale else data
        errors = tip_errors(data, se)
        same = data is self.known.data and errors is self.known.errors
        fits = self.known if same else SecondPeak(data, errors)
        return Trial(fits.gain, fits.null(fits.convex, fits.single), partial(_gain, fits.errors))


class SecondPeak(RoughFits):
    """With a ≥ 0, the landscape has at most one peak unless b < 0."""

    @cached_property
    def convex(self) -> Family:
        return self.family((0.0, 0.0), _STEEPEST)

    @cached_property
    def single(self) -> Optimum:
        return self.convex.maximise(self.convex.like(self.ou), tolerance=ROUGH)

    @cached_property
    def gain(self) -> float:
        family, single = self.family((0.0, -math.inf), _STEEPEST), self.single
        if single.point.shape[1] > 0:  # Nothing held it back from a valley.
            return 0.0
        start = family.with_terms(single.point, _TWO_WELLS)
        best = family.maximise(start, tolerance=ROUGH, to_beat=single.log_likelihood + _SLIGHT)
        gain, potential = (
            best.log_likelihood - single.log_likelihood,
            family.landscape(best.point).potential,
        )
        two = len(find_peaks(partial(heights, potential), family.bounds, at_walls=True)) > 1
        return gain if two and gain > _SLIGHT else 0.0


def _gain(errors: TipErrors, data: Dataset) -> float:
    return SecondPeak(data, errors).gain
