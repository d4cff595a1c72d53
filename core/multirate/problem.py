"""One data set under the variable-rate model: its best rates and its evidence at any λ.

λ appears here as `drift` = H/λ. The *rungs* are the drifts 10^(k/4), for whole k.
"""

import math
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.engine.constant_rate import TOLERANCE, maximise
from traitscope.engine.sample import (
    UNOBSERVED,
    ErrorRule,
    Sample,
    TipErrors,
    Units,
    noise_floor,
    root_notes,
    standardise,
    tip_errors,
    tips_at_root,
)
from traitscope.engine.ties import rounding_variance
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
from traitscope.multirate.optimiser import Summit, climb

TieRule = Literal["rounded", "exact"]

RUNGS = range(-12, 17)
"""From λ/H = 1e3 to 1e-4: the span of the λ path and of the search for the best λ."""

_SETTLED, _ROUGH = (1e-10, 500), (1e-6, 40)
"""A climb's tolerance, and the most evaluations it may take, which bounds the time of any fit.
Rough climbs give starts, and evidence that is far out of the running."""

_RUGGED = 8
"""Beyond this rung, λ/H = 0.01, most data sets have several maxima."""

_LAST_RUNG = 24


def drift_at(rung: float) -> float:
    return float(10 ** (rung / 4))


class RateProblem:
    """Solves a `Sample` at any drift, and keeps what it finds on the rungs.

    Every answer depends on the sample and the drift alone. So threads need no lock: at worst two
    of them store the same thing.
    """

    def __init__(self, sample: Sample, units: Units, notes: tuple[str, ...] = ()) -> None:
        self.sample, self.units, self.notes = sample, units, notes
        self.noise_floor = noise_floor(sample)
        # Rival maxima begin to appear a decade before _RUGGED; two, if noise is fitted.
        self._first_rung = 0 if self.noise_floor else 4
        self._flat: dict[bool, Summit] = {}
        self._ladder: dict[int, Summit] = {}
        self._rung_fits: dict[int, Summit] = {}
        self._rung_evidence: dict[int, float] = {}

    def compliance(self, drift: float) -> Floats:
        """t/λ for each branch; 0 where its ends cannot differ by a rounding error."""
        compliance = min(drift, 1e30) * self.sample.length
        compliance[compliance < 1e-30] = 0.0
        return compliance

    def climb(
        self, drift: float, start: Floats, *, restricted: bool = False, rough: bool = False
    ) -> Summit:
        effort = _ROUGH if rough else _SETTLED
        return climb(self.sample, self.compliance(drift), restricted, start, *effort)

    def flat(self, *, restricted: bool = False) -> Summit:
        """The best single rate, which every cold start sets out from."""
        if restricted not in self._flat:
            summit = self.climb(0.0, _brownian_point(self.sample), restricted=restricted)
            require_finite(summit.value)
            self._flat[restricted] = summit
        return self._flat[restricted]

    def fit(self, drift: float) -> Summit:
        """The better of a cold start and, where there are several maxima, the ladder."""
        summits = [self.climb(drift, self.flat().point)]
        if drift > drift_at(self._first_rung) * (1 + 1e-9):
            above = int(min(4 * math.log10(drift) + 1e-9, _LAST_RUNG))
            summits.append(self.climb(drift, self._descend(above).point))
        if self._noiseless and drift > 0:
            # Noise and fast tips are rival explanations, each with a maximum of its own.
            summits.append(self.climb(drift, self._noiseless.fit(drift).point))
        return max(summits, key=lambda summit: summit.value)

    def rung_fit(self, rung: int) -> Summit:
        if rung not in self._rung_fits:
            self._rung_fits[rung] = self.fit(drift_at(rung))
        return self._rung_fits[rung]

    def rung_evidence(self, rung: int) -> float:
        """The log of the marginal likelihood by Laplace's method, less that of a single rate."""
        if rung not in self._rung_evidence:
            rugged = rung > _RUGGED
            start = self.rung_fit(rung) if rugged else self.flat(restricted=True)
            summit = self.climb(drift_at(rung), start.point, restricted=True, rough=rugged)
            self._rung_evidence[rung] = self._evidence(drift_at(rung), summit) - self._flat_evidence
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

    def _evidence(self, drift: float, summit: Summit) -> float:
        return summit.value + self.posterior(drift, self.smooth(summit.point)).log_volume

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

    def _descend(self, last: int) -> Summit:
        """Walk down the ladder as far as rung `last`, starting each rung from the one before."""
        summit = self.flat()
        for rung in range(self._first_rung, last + 1):
            if rung not in self._ladder:
                self._ladder[rung] = self.climb(drift_at(rung), summit.point, rough=True)
            summit = self._ladder[rung]
        return summit


def _brownian_point(sample: Sample) -> Floats:
    """BM's estimate as a point. For speed, fitted noise stands in for any known errors."""
    floor = noise_floor(sample)
    if floor:
        known = (sample.error > 0) & (sample.error < UNOBSERVED)
        sample = sample._replace(
            error=np.where(known, 0.0, sample.error), noisy=np.maximum(sample.noisy, known)
        )
    estimate = maximise(sample, 0.0, TOLERANCE)
    point = np.full(len(sample.parent) + 1, min(max(np.log(estimate.sigma2), -LIMIT), LIMIT))
    point[-1] = noise_coordinate(estimate.noise, floor)
    return point


def new_problem(data: Dataset, ties: TieRule, errors: TipErrors) -> RateProblem:
    """Add the rule for ties to the tips' errors, and lay the data out."""
    notes = root_notes(data, errors)
    if ties == "rounded":
        rounding = np.where(errors.known == 0, rounding_variance(data.values), 0.0)
        rounding[tips_at_root(data)] = 0.0
        errors = TipErrors(errors.known + rounding, errors.noisy)
        if tied := np.count_nonzero(rounding):
            notes += (
                f"Tips that share their value with another ({tied:,}) are treated as rounded, so "
                "that equal values do not pull rates to zero.",
            )
    return RateProblem(*standardise(data, errors), notes)


_PROBLEMS: WeakKeyDictionary[Dataset, dict[tuple, RateProblem]] = WeakKeyDictionary()


def rate_problem(data: Dataset, ties: TieRule, se: ErrorRule) -> RateProblem:
    """The problem for these settings, which lasts as long as the data set does."""
    check_ties(ties)
    errors = tip_errors(data, se)
    problems = _PROBLEMS.setdefault(data, {})
    if (ties, se) not in problems:
        problems[ties, se] = new_problem(data, ties, errors)
    return problems[ties, se]


def check_ties(ties: object) -> None:
    if not isinstance(ties, str) or ties not in ("rounded", "exact"):
        raise InputError(f'ties is {ties!r}. Use "rounded" or "exact".')
