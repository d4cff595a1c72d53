"""Signs of the mundane causes of a pattern: the wrong scale, and one wrong value."""

import math
import re
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale, allows, slope, whole_of
from traitscope.engine.constant_rate import left_out_residuals
from traitscope.engine.sample import standardise
from traitscope.engine.tip_errors import ErrorRule, TipErrors
from traitscope.gaussian.fit import fit_bm

_LOGIT_MARGIN = 1.0
"""On small values the logit is nearly the log, which is named unless the logit gains this much."""

_OUTLIER_LEVEL = 0.05

# Such as log_mass, logMass, ln.SVL, log10(mass) or mass_log; but not longevity or analogy.
_NAMED_AS_TRANSFORMED = re.compile(
    r"(?<![A-Za-z])(?i:logit|log|ln)(?![a-z])|(?<=[a-z])(Log|Ln)(?![a-z])"
)


class BetterScale(NamedTuple):
    """A scale, and how much higher plain BM's log-likelihood is there."""

    scale: Scale
    gain: float


def better_scale(data: Dataset, se: ErrorRule) -> BetterScale:
    """The log or the logit, if plain BM fits better there and the trait is not transformed yet."""
    best, margin = BetterScale(None, 0.0), 0.0
    transformed = data.scale or _NAMED_AS_TRANSFORMED.search(data.trait)
    scales: tuple[Scale, ...] = () if transformed else ("log", "logit")
    for scale in scales:
        if scale and allows(data.values, scale):
            fit = fit_bm(data.transformed(scale), se)
            there = fit.log_likelihood + log_jacobian(data, fit.errors, scale)
            gain = there - fit_bm(data, se).log_likelihood
            if gain > best.gain + margin:
                best, margin = BetterScale(scale, gain), _LOGIT_MARGIN
    return best


def log_jacobian(data: Dataset, errors: TipErrors, scale: Scale, whole: float = 0.0) -> float:
    """What turns a log-likelihood on another scale into one of the values as they stand."""
    whole = whole or (whole_of(data.values) if scale == "logit" else 1.0)
    has_density = ~(errors.exact & (data.tree.depth[data.tree.tips] == 0))
    return float(np.log(slope(data.values[has_density] / whole, scale) / whole).sum())


def outlying_tip(data: Dataset, se: ErrorRule) -> str | None:
    """The tip that the others predict worst under plain BM, if it is worse than chance allows."""
    fit, n = fit_bm(data, se), data.tree.n_tips
    if n < 5:
        return None
    sample, units = standardise(data, fit.errors.known, fit.errors.noisy)
    noise = ((fit.fitted_se or 0.0) / units.spread) ** 2
    squares = left_out_residuals(sample, fit.sigma2 / units.rate, noise)[0][data.tree.tips] ** 2
    tip = min(
        np.flatnonzero(squares > squares.max() * (1 - 1e-9)), key=data.tree.tip_names.__getitem__
    )
    # An outlier inflates the rate that it is measured with, which this undoes.
    z_squared = -(n - 2.5) * math.log(max(1 - squares[tip] / n, 1e-300))
    outlying = z_squared > NormalDist().inv_cdf(_OUTLIER_LEVEL / 2 / n) ** 2
    others_differ = np.ptp(np.delete(data.values, tip)) > 0
    return data.tree.tip_names[tip] if outlying and others_differ else None
