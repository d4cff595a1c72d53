"""Is an effect real? Its gain in evidence, against what the background gives by itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from traitscope.bounded.settings import reachable_bounds
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.nulls import NullModel
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.effects.problem import Effect, EffectProblem
from traitscope.engine.tip_errors import ErrorRule, TipErrors
from traitscope.multirate.choice import Lambda, choose_drift
from traitscope.multirate.fit import fit_rates
from traitscope.multirate.problem import RateProblem, TieRule, drift_at, new_problem
from traitscope.multirate.scenarios import drifting_null
from traitscope.multirate.settings import RateSettings

_PILOT_SEED, _PILOTS = 2**32, 20


@dataclass(frozen=True)
class EffectQuestion:
    """The statistic ignores any bounds, which keeps it quick. The replicates do not.

    Attributes
    ----------
    effect
        Gives a data set's effect; None if it has none left to fit.
    prepare
        Takes out of a data set what neither model has.
    """

    effect: Callable[[Dataset], Effect | None]
    lam: Lambda
    settings: RateSettings
    prepare: Callable[[Dataset, RateSettings], Dataset] = lambda data, settings: data
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        data, settings = on_scale(data, replace(self.settings, se=se), scale)
        data = self.prepare(data, settings)
        null, effect = drifting_null(fit_rates(data, self.lam, settings)), self.effect(data)
        gain = partial(_gain, effect, self.lam, settings.ties, null.errors)
        if settings.bounded and effect and effect.size == 1:
            gain = partial(_off_centre, gain, _usual(gain, null))
        else:
            gain = partial(_size, gain)
        return Trial(gain(data), null, gain)


def on_scale(data: Dataset, settings: RateSettings, scale: Scale) -> tuple[Dataset, RateSettings]:
    """Bounds belong to the data's own scale."""
    if scale:
        return data.transformed(scale), settings.free
    lower, upper = reachable_bounds(data, settings.se, settings.lower, settings.upper)
    return data, replace(settings, lower=lower, upper=upper)


def _gain(
    effect: Effect | None, lam: Lambda, ties: TieRule, errors: TipErrors, data: Dataset
) -> float:
    """The gain in log evidence, with the sign of the first coefficient.

    For speed, β is fitted at the λ that is best without it, and λ is then chosen once more.
    """
    if effect is None:
        return 0.0
    plain = new_problem(data, ties, errors)
    drift, without = _best_evidence(plain, lam)
    problem = EffectProblem(plain, effect)
    best = problem.maximise(drift, problem.without_effect(plain.mode(drift)), restricted=True)
    evidence = problem.evidence(drift, best)
    if lam == "auto":
        evidence = max(evidence, _best_evidence(problem.held_at(best.point), lam)[1])
    return math.copysign(max(evidence - without, 0.0), problem.beta(best.point)[0])


def _best_evidence(problem: RateProblem, lam: Lambda) -> tuple[float, float]:
    """The drift that λ stands for, or the rung nearest the best; and the evidence."""
    if lam == "auto":
        drift, gain = choose_drift(problem, thorough=False)
        return drift and drift_at(round(4 * math.log10(drift))), problem.flat_evidence + gain
    drift = problem.units.height / lam
    return drift, problem.evidence(drift, problem.mode(drift))


def _size(gain: Callable[[Dataset], float], data: Dataset) -> float:
    return abs(gain(data))


def _signed_root(gain: float) -> float:
    return math.copysign(math.sqrt(2 * abs(gain)), gain)


def _usual(gain: Callable[[Dataset], float], null: NullModel) -> float:
    """Bounds push a free fit's coefficient one way, so the test measures from where they put it."""
    pilots = null.replicates(_PILOT_SEED, range(_PILOTS))
    return float(np.mean([_signed_root(gain(pilot)) for pilot in pilots]))


def _off_centre(gain: Callable[[Dataset], float], usual: float, data: Dataset) -> float:
    return (_signed_root(gain(data)) - usual) ** 2 / 2
