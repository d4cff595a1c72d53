"""Are the bounds real? A test calibrated by simulation on the user's tree."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.search import Effort
from traitscope.bounded.settings import Bound, BoundSetting, reachable_bounds, read_bounds
from traitscope.bounded.starts import find_optima
from traitscope.calibration.bootstrap import Bootstrap, Trial
from traitscope.calibration.causes import log_jacobian
from traitscope.calibration.checks import Challenge, run_checks
from traitscope.calibration.nulls import null_from
from traitscope.calibration.result import BootstrapTest, Wording
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale, slope, untransformed, whole_of
from traitscope.engine.constant_rate import TOLERANCE
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import InputError
from traitscope.gaussian.fit import fit_gaussian
from traitscope.parallel import Progress

Null = Literal["bm", "ou"]

_ROUGH = 0.06
"""A replicate's search ends with a step that promises this little, and so is off by far less."""

_PLAIN_NOISE = 16.0
"""Noisy BM on the logit scale can pass for almost any trait between two walls. So where the
bounded model needs no noise, that rival is given any only if it gains this much by it."""

_WORDINGS = {
    "bm": Wording(
        "of bounds",
        "Evidence of bounds, against Brownian motion ({p}): the trait is more confined than free "
        "evolution allows, though a pull toward an optimum could also do that.",
        "unbounded Brownian motion can look this bounded by chance, so these data cannot say "
        "whether there are any",
        "log-likelihood gained over BM",
        "the bounds against Brownian motion",
    ),
    "ou": Wording(
        "of bounds rather than a pull toward an optimum",
        "Evidence of bounds, against a pull toward an optimum ({p}): hard limits fit better than "
        "that process explains by chance.",
        "these data do not rule out either",
        "log-likelihood gained over OU",
        "the bounds against an Ornstein–Uhlenbeck process",
    ),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundsTest(BootstrapTest):
    """Bounded Brownian motion against an unbounded null.

    Its `statistic` is the bounded model's log-likelihood less the null's, as in `compare_models`.

    Attributes
    ----------
    null
        "bm" or "ou".
    """

    null: Null

    @property
    def wording(self) -> Wording:
        return _WORDINGS[self.null]


@dataclass(frozen=True)
class BoundsQuestion:
    """Do bounds, by these rules, fit better than they would fit an unbounded trait?"""

    null: Null = "bm"
    lower: BoundSetting = "min"
    upper: BoundSetting = "max"
    has_one_scale = True

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        fit = fit_bounded(data, *reachable_bounds(data, se, self.lower, self.upper), se=se)
        evolving = data.transformed(scale) if scale else data
        model = "bm" if scale else self.null
        null = fit_gaussian(evolving, model, tip_errors(evolving, se))
        if scale == "logit" and null.fitted_se and not fit.fitted_se and se == "auto":
            exact = fit_gaussian(evolving, model, tip_errors(evolving, None))
            null = null if null.log_likelihood > exact.log_likelihood + _PLAIN_NOISE else exact
        gain = _BoundsGain(
            model,
            _margins(data, read_bounds(fit.likelihood, *fit.bound_settings)),
            Effort(fit.rough_grid, _ROUGH),
            fit.errors,
            _OtherScale(scale, whole_of(data.values) if scale == "logit" else 1.0, null.errors),
        )
        observed = fit.log_likelihood - gain.unbounded(data, fit.errors, evolving)
        # The ties put the rounding back. Counted twice, it would lower every replicate's gain.
        return Trial(observed, null_from(null).less_rounding(), gain)


def _margins(data: Dataset, bounds: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    """Each bound as its distance above the data's extreme on that side, in ranges of the data."""
    low, high = data.values.min(), data.values.max()
    lower, upper = bounds
    return (
        lower._replace(value=(lower.value - low) / (high - low)),
        upper._replace(value=(upper.value - high) / (high - low)),
    )


@dataclass(frozen=True)
class _OtherScale:
    """The scale on which the null evolves, what its proportions are shares of, and its errors."""

    scale: Scale
    whole: float
    errors: TipErrors


@dataclass(frozen=True)
class _BoundsGain:
    """A replicate's statistic.

    A known bound stands as far from the replicate's extreme as from the real data's. Otherwise a
    bound typed in after a look at the data would be supported for fitting them so snugly.
    """

    null: Null
    margins: tuple[Bound, Bound]
    effort: Effort
    errors: TipErrors
    evolves: _OtherScale

    def __call__(self, evolved: Dataset) -> float:
        data, errors = self._as_measured(evolved)
        low, high, exact = data.values.min(), data.values.max(), data.values[errors.exact]
        below, above = self.margins
        lower = below._replace(value=exact.min(initial=low + below.value * (high - low)))
        upper = above._replace(value=exact.max(initial=high + above.value * (high - low)))
        best = find_optima(Likelihood(data, errors), (lower, upper), self.effort)[0]
        return best.optimum.log_likelihood - self.unbounded(data, errors, evolved, 0.01)

    def unbounded(
        self, data: Dataset, errors: TipErrors, evolved: Dataset, tolerance: float = TOLERANCE
    ) -> float:
        """The null's log-likelihood, on the better of its two scales."""
        here, other = fit_gaussian(data, self.null, errors, tolerance).log_likelihood, self.evolves
        if other.scale is None:
            return here
        there = fit_gaussian(evolved, self.null, other.errors, tolerance).log_likelihood
        return max(here, there + log_jacobian(data, other.errors, other.scale, other.whole))

    def _as_measured(self, evolved: Dataset) -> tuple[Dataset, TipErrors]:
        other = self.evolves
        if other.scale is None:
            return evolved, self.errors
        shares = untransformed(np.clip(evolved.values, *_REPRESENTABLE[other.scale]), other.scale)
        known = other.errors.known * (other.whole / slope(shares, other.scale)) ** 2
        return replace(evolved, values=other.whole * shares), replace(self.errors, known=known)


_REPRESENTABLE = {"log": (-300.0, 300.0), "logit": (-30.0, 30.0)}


def bounds_test(
    data: Dataset,
    replicates: int = 199,
    seed: int = 0,
    null: Null = "bm",
    *,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    se: ErrorRule = "auto",
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> BoundsTest:
    """Test whether bounds fit the data better than they would fit an unbounded trait.

    Bounds at the data's extremes nearly always improve the fit, so AIC and χ² mislead. Here the
    improvement is compared with that in data simulated under the null, which are given the real
    data's noise and ties and are fitted by the same rules. A finding must also survive the log or
    logit scale, if that fits better, and leaving out an outlying species.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    replicates
        Data sets to simulate. The smallest possible p-value is 1 / (replicates + 1).
    seed
        The same seed gives the same numbers, on any number of workers.
    null
        "bm" for Brownian motion, or "ou" for a pull toward an optimum.
    lower, upper, se
        As for `fit_bounded`. There must be at least one bound.
    executor, progress
        Where the replicates run (threads by default), and a function called with (done, in all).
    """
    question = BoundsQuestion(null, lower, upper)
    return ask_bounds(question, data, se, Bootstrap(replicates, seed, executor), progress)


def ask_bounds(
    question: BoundsQuestion,
    data: Dataset,
    se: ErrorRule,
    bootstrap: Bootstrap,
    progress: Progress | None = None,
    challenges: Iterable[Challenge] = (),
) -> BoundsTest:
    if question.null not in ("bm", "ou"):
        raise InputError(f'The null model is {question.null!r}. Use "bm" or "ou".')
    errors = tip_errors(data, se)
    bounds = read_bounds(Likelihood(data, errors), question.lower, question.upper)
    if all(bound.rule == "none" for bound in bounds):
        raise InputError("There is no bound to test. Give a lower or an upper one.")
    return BoundsTest(
        data=data,
        errors=errors,
        null=question.null,
        checks=run_checks(question, data, se, bootstrap, progress, challenges),
        replicates=int(bootstrap.replicates),
        seed=int(bootstrap.seed),
        fitted_se=fit_gaussian(data, question.null, errors).fitted_se,
    )
