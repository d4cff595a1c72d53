"""Is there a pull at all? OU against Brownian motion, calibrated by simulation."""

from dataclasses import dataclass
from functools import partial

from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.nulls import null_from
from traitscope.calibration.result import BootstrapTest, Wording
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.gaussian.fit import fit_gaussian

_TOLERANCE = 0.01
_WORDING = Wording(
    "of a pull toward one optimum",
    "Evidence of a pull ({p}): the trait is held in more than Brownian motion allows, toward "
    "an optimum or by bounds.",
    "under Brownian motion, one optimum can improve the fit this much by chance",
    "log-likelihood gained by OU over BM",
    "a pull toward an optimum against Brownian motion",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PullTest(BootstrapTest):
    """Its `statistic` is the log-likelihood of `fit_ou` less that of `fit_bm`."""

    @property
    def wording(self) -> Wording:
        return _WORDING


class PullQuestion:
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        data = data.transformed(scale) if scale else data
        errors = tip_errors(data, se)
        null = null_from(fit_gaussian(data, "bm", errors)).less_rounding()
        return Trial(_gain(errors, data), null, partial(_gain, errors))


def _gain(errors: TipErrors, data: Dataset) -> float:
    pulled, free = (fit_gaussian(data, model, errors, _TOLERANCE) for model in ("ou", "bm"))
    return max(pulled.log_likelihood - free.log_likelihood, 0.0)
