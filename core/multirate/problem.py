"""One data set under the variable-rate model: its best rates and its evidence at any λ.

λ appears here as `drift` = H/λ. The *rungs* are the drifts 10^(k/4), for whole k.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.engine import constant_rate
from traitscope.engine.sample import UNOBSERVED, Sample, Units, noise_floor, standardise
from traitscope.engine.ties import rounding_variance
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors, tips_at_root
from traitscope.errors import InputError
from traitscope.gaussian.fit import require_finite
from traitscope.multirate.information import Posterior, eliminate
from traitscope.multirate.objective import (
    LIMIT,
    Workspace,
    log_likelihood,
    new_workspace,
    noise_coordinate,
)
from traitscope.multirate.optimiser import RateOptimum, maximise
from traitscope.notes import Note

TieRule = Literal["rounded", "exact"]

RUNGS = range(-12, 17)
"""From λ/H = 1e3 to 1e-4: the span of the λ path and of the search for the best λ."""

_SETTLED, _ROUGH = (1e-10, 500), (1e-6, 40)
"""A search's tolerance, and the most evaluations it may take, which bounds the time of any fit.
Rough searches give starts, and evidence that is far out of the running."""

_RUGGED = 8
"""Beyond this rung, λ/H = 0.01, most data sets have several maxima."""

_LAST_RUNG = 24
_START_TOLERANCE = 1e-4

_HIGHEST_START = LIMIT - 3
"""A single rate above this would leave the others no room, so the limits are moved up."""


def drift_at(rung: float) -> float:
    return float(10 ** (rung / 4))


class RateProblem:
    """Solves a `Sample` at any drift, and keeps what it finds on the rungs.

    Every answer depends on the sample and the drift alone. So threads need no lock: at worst two
    of them store the same thing.

    Parameters
    ----------
    start
        The point from which the single rate is sought; by default plain BM's estimate.
    """

    def __init__(
        self,
        sample: Sample,
        units: Units,
        notes: tuple[Note, ...] = (),
        start: Floats | None = None,
    ) -> None:
        self.sample, self.units, self.notes = sample, units, notes
        self._start = start
        self.shifted: Any = None  # `clades` keeps its variant of this problem here.
        self.noise_floor = noise_floor(sample)
        # Rival maxima begin to appear a decade before _RUGGED; two, if noise is fitted.
        self._first_rung = 0 if self.noise_floor else 4
        self._flat: dict[bool, RateOptimum] = {}
        self._ladder: dict[int, RateOptimum] = {}
        self._rung_fits: dict[int, RateOptimum] = {}
        self._rung_evidence: dict[int, float] = {}
        self._rung_modes: dict[int, RateOptimum] = {}

    def compliance(self, drift: float) -> Floats:
        """t/λ for each branch; 0 where its ends cannot differ by a rounding error."""
        compliance = min(drift, 1e30) * self.sample.length
        compliance[compliance < 1e-30] = 0.0
        return compliance

    def maximise(
        self, drift: float, start: Floats, *, restricted: bool = False, rough: bool = False
    ) -> RateOptimum:
        effort = _ROUGH if rough else _SETTLED
        return maximise(self.sample, self.compliance(drift), restricted, start, *effort)

    def flat(self, *, restricted: bool = False) -> RateOptimum:
        """The best single rate, which every cold start sets out from."""
        if restricted not in self._flat:
            if self._start is None:
                self._start = _brownian_point(self.sample, _brownian(self.sample))
            optimum = self.maximise(0.0, self._start, restricted=restricted)
            require_finite(optimum.value)
            self._flat[restricted] = optimum
        return self._flat[restricted]

    def fit(self, drift: float) -> RateOptimum:
        """The best rates at any drift.

        With noise there are more starts to try, so the nearest rung does that for its neighbours.
        """
        if not self.noise_floor or drift <= drift_at(self._first_rung):
            return self._from_every_start(drift)
        rung = min(round(4 * math.log10(drift)), _LAST_RUNG)
        nearest = self.rung_fit(rung)
        return nearest if drift == drift_at(rung) else self.maximise(drift, nearest.point)

    def _from_every_start(self, drift: float, rough: bool = False) -> RateOptimum:
        """The better of a cold start and, where there are several maxima, the ladder."""
        optima = [self.maximise(drift, self.flat().point, rough=rough)]
        if drift > drift_at(self._first_rung) * (1 + 1e-9):
            above = int(min(4 * math.log10(drift) + 1e-9, _LAST_RUNG))
            optima.append(self.maximise(drift, self._descend(above).point, rough=rough))
            if self._noiseless:
                # Noise and fast tips are rival explanations, each with a maximum of its own.
                rival = self._noiseless._from_every_start(drift, rough=True)
                optima.append(self.maximise(drift, rival.point, rough=rough))
        return max(optima, key=lambda optimum: optimum.value)

    def rung_fit(self, rung: int) -> RateOptimum:
        if rung not in self._rung_fits:
            self._rung_fits[rung] = self._from_every_start(drift_at(rung))
        return self._rung_fits[rung]

    def rung_mode(self, rung: int) -> RateOptimum:
        """The maximum with the root integrated out, about which the evidence is taken."""
        if rung not in self._rung_modes:
            rugged = rung > _RUGGED
            start = self.rung_fit(rung) if rugged else self.flat(restricted=True)
            mode = self.maximise(drift_at(rung), start.point, restricted=True, rough=rugged)
            self._rung_modes[rung] = mode
        return self._rung_modes[rung]

    def rung_evidence(self, rung: int) -> float:
        """The log of the marginal likelihood by Laplace's method, less that of a single rate."""
        if rung not in self._rung_evidence:
            evidence = self._evidence(drift_at(rung), self.rung_mode(rung))
            self._rung_evidence[rung] = evidence - self._flat_evidence
        return self._rung_evidence[rung]

    def smooth(self, point: Floats) -> Workspace:
        """Branch variances and ancestors at a point, with the root's uncertainty included."""
        work = new_workspace(self.sample)
        log_likelihood(self.sample, point, True, work)
        return work

    def posterior(self, drift: float, work: Workspace) -> Posterior:
        """The uncertainty of the log rates about a smoothed point."""
        # By this drift every interval spans the limits, and beyond it rounding errors take over.
        return eliminate(self.sample.parent, self.compliance(min(drift, 1e9)), work)

    def _evidence(self, drift: float, optimum: RateOptimum) -> float:
        return optimum.value + self.posterior(drift, self.smooth(optimum.point)).log_volume

    @cached_property
    def _flat_evidence(self) -> float:
        return self._evidence(0.0, self.flat(restricted=True))

    @cached_property
    def _noiseless(self) -> "RateProblem | None":
        """The same problem without fitted noise, if it has any and can do without."""
        if not self.noise_floor:
            return None
        problem = RateProblem(self.sample._replace(noisy=0 * self.sample.noisy), self.units)
        try:
            problem.flat()
        except InputError:
            return None
        return problem

    def _descend(self, last: int) -> RateOptimum:
        """Walk down the ladder as far as rung `last`, starting each rung from the one before."""
        optimum = self.flat()
        for rung in range(self._first_rung, last + 1):
            if rung not in self._ladder:
                self._ladder[rung] = self.maximise(drift_at(rung), optimum.point, rough=True)
            optimum = self._ladder[rung]
        return optimum


def _brownian(sample: Sample) -> constant_rate.Estimate:
    """Plain BM's estimate. For speed, fitted noise stands in for any known errors."""
    if noise_floor(sample):
        known = (sample.error > 0) & (sample.error < UNOBSERVED)
        sample = sample._replace(
            error=np.where(known, 0.0, sample.error), noisy=np.maximum(sample.noisy, known)
        )
    return constant_rate.maximise(sample, 0.0, _START_TOLERANCE)


def _brownian_point(sample: Sample, estimate: constant_rate.Estimate) -> Floats:
    point = np.full(len(sample.parent) + 1, min(max(np.log(estimate.sigma2), -LIMIT), LIMIT))
    point[-1] = noise_coordinate(estimate.noise, noise_floor(sample))
    return point


def new_problem(data: Dataset, ties: TieRule, errors: TipErrors) -> RateProblem:
    """Add the rule for ties to the tips' errors, and lay the data out."""
    known, notes = errors.known, []
    if ties == "rounded":
        rounding = np.where(known == 0, rounding_variance(data.values), 0.0)
        rounding[tips_at_root(data)] = 0.0
        known = known + rounding
        if tied := np.count_nonzero(rounding):
            text = (
                f"Tips that share their value with another ({tied:,}) are treated as rounded, so "
                "that equal values do not pull rates to zero."
            )
            notes.append(Note("ties", text))
    sample, units = standardise(data, known, errors.noisy)
    brownian = _brownian(sample)
    if math.exp(_HIGHEST_START) < brownian.sigma2 < math.inf:
        stretch = math.sqrt(brownian.sigma2 / math.exp(_HIGHEST_START))
        error = np.where(sample.error < UNOBSERVED, sample.error / stretch**2, UNOBSERVED)
        sample = sample._replace(value=sample.value / stretch, error=error)
        units, brownian = replace(units, spread=units.spread * stretch), _brownian(sample)
    return RateProblem(sample, units, tuple(notes), _brownian_point(sample, brownian))


_PROBLEMS: WeakKeyDictionary[Dataset, dict[tuple, RateProblem]] = WeakKeyDictionary()


def rate_problem(data: Dataset, ties: TieRule, se: ErrorRule) -> RateProblem:
    """The problem for these settings, which lasts as long as the data set does."""
    check_ties(ties)
    errors = tip_errors(data, se)
    problems = _PROBLEMS.setdefault(data, {})
    key = ties, se == "fit", errors.fitted  # "auto" shares the problem of the rule that it picks.
    if key not in problems:
        problems[key] = new_problem(data, ties, errors)
    return problems[key]


def check_ties(ties: object) -> None:
    if not isinstance(ties, str) or ties not in ("rounded", "exact"):
        raise InputError(f'ties is {ties!r}. Use "rounded" or "exact".')
