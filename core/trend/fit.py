"""Has evolution slowed down or sped up, beyond the background's drift?"""

import math
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import numpy as np

from traitscope.bounded.settings import BoundSetting
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.checks import Challenge, Rival
from traitscope.calibration.nulls import null_from
from traitscope.calibration.result import Wording
from traitscope.calibration.tested import Testing
from traitscope.data.dataset import Dataset
from traitscope.effects.estimates import estimate, log_likelihood, naive_p_value
from traitscope.effects.problem import EffectProblem
from traitscope.effects.result import background_fields, beyond, by_chance
from traitscope.effects.testing import EffectQuestion
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.gaussian.fit import fit_ou
from traitscope.multirate.choice import Lambda
from traitscope.multirate.fit import convergence_notes
from traitscope.multirate.problem import TieRule
from traitscope.multirate.result import Z_95
from traitscope.multirate.settings import RateSettings
from traitscope.notes import Note
from traitscope.parallel import Progress
from traitscope.trend.direction import fit_slope, less_slope
from traitscope.trend.effect import TimeEffect
from traitscope.trend.result import RateTrend
from traitscope.wording import format_number

_SLOPE = np.ones((1, 1))
_SLIGHT_NOISE = Rival(
    "noise", "allowing for noise", "slight measurement noise explains the data as well"
)


def rate_trend(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> RateTrend:
    """Let log rate change steadily with time, on top of its drift, and test that change.

    If fossils show a direction in the trait itself (see `trait_trend`), it is taken out first.

    Parameters
    ----------
    data, lam, ties, se, lower, upper, replicates, seed, executor, progress
        As for `group_rates`.
    """
    settings, testing = RateSettings(ties, se, lower, upper), Testing(replicates, seed, executor)
    return ask_trend(data, lam, settings, testing, progress)


def ask_trend(
    data: Dataset,
    lam: Lambda,
    settings: RateSettings,
    testing: Testing,
    progress: Progress | None = None,
) -> RateTrend:
    direction, level = _levelled(data, settings)
    problem, errors = _problem(level, settings), tip_errors(level, settings.se)
    found = estimate(problem, _SLOPE, lam)
    naive = problem.variant("naive", None, partial(estimate, problem, _SLOPE, math.inf))
    trend, low, high = np.concatenate(found[2:]).tolist()
    question = EffectQuestion(TimeEffect.of, lam, settings, _without_direction)
    pull: Challenge = partial(_pull, level, settings.se)
    rivals = [pull] * (trend > 0 and data.has_fossils)
    # Noise that is too slight for the rule to fit it still passes for a speed-up.
    if trend > 0 and settings.se == "auto" and not errors.fitted and data.se is None:
        noisy = estimate(_problem(level, replace(settings, se="fit")), _SLOPE, lam)
        low = min(low, float(noisy.lower[0]))
        rivals.insert(0, lambda _: (_SLIGHT_NOISE, question.trial(data, "fit", None)))
    words, height = _wording(lam, trend, data.has_fossils), data.tree.height
    return RateTrend(
        data=data,
        errors=errors,
        notes=(*_direction_notes(data, direction), *convergence_notes(found.optimum.converged)),
        test=testing.run(question, data, settings.se, words, progress, rivals),
        **background_fields(lam, found.lam, settings),
        trend=trend / height,
        lower=low / height,
        upper=high / height,
        naive=tuple((np.concatenate(naive[2:]) / height).tolist()),
        naive_p_value=naive_p_value(problem),
        log_likelihood=log_likelihood(problem, found, errors.fixes_root),
        direction=direction,
        converged=found.optimum.converged,
        _problem=problem,
    )


def _problem(data: Dataset, settings: RateSettings) -> EffectProblem:
    plain = settings.solve(data).problem
    return plain.variant("trend", None, partial(EffectProblem, plain, TimeEffect.of(data)))


def _levelled(data: Dataset, settings: RateSettings) -> tuple[float | None, Dataset]:
    """A clear direction in the trait, and the data without it. Left in, it would pass for speed."""
    errors = tip_errors(data, settings.se)
    if settings.bounded or not data.has_fossils:
        return None, data

    def level() -> tuple[float, Dataset] | None:
        line = fit_slope(data, "auto", settings.ties, errors)
        clear = abs(line.slope) > Z_95 * line.se
        return (line.slope, less_slope(data, line.slope)) if clear else None

    return settings.solve(data).problem.variant("level", None, level) or (None, data)


def _without_direction(data: Dataset, settings: RateSettings) -> Dataset:
    return _levelled(data, settings)[1]


def _direction_notes(data: Dataset, slope: float | None) -> list[Note]:
    if slope is None:
        return []
    change = f"{format_number(slope)} per {data.time_unit or 'unit of time'}"
    text = f"The trait itself seems to change by {change}, which was taken out first."
    return [Note("direction-removed", text)]


def _pull(data: Dataset, se: ErrorRule, trial: Trial) -> tuple[Rival, Trial]:
    """A pull wears old differences away, which passes for a rate that has risen."""
    reason = "a pull toward an optimum, at one rate, explains the data as well"
    return Rival("pull", "allowing for a pull", reason), replace(
        trial, null=null_from(fit_ou(data, se))
    )


def _wording(lam: Lambda, trend: float, has_fossils: bool) -> Wording:
    found = f"Evolution has {'slowed down' if trend < 0 else 'sped up'}, {beyond(lam)} ({{p}})."
    if trend > 0 and not has_fossils:
        found = (
            "Close relatives differ more than a steady rate allows ({p}). Evolution has sped up, "
            "or something holds the trait in: without fossils the two look alike."
        )
    return Wording(
        "that evolution has slowed down or sped up",
        found,
        by_chance(lam, "a trend this steep"),
        "support for a trend in the rate",
        "the trend in the rate against the background alone",
    )
