"""One data set under the variable-rate model: its best rates and its evidence at any λ.

λ appears here as `drift` = H/λ. The *rungs* are the drifts 10^(k/4), for whole k.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal, TypeVar

import numpy as np

from traitscope.arrays import Floats
from traitscope.caching import cached_property
from traitscope.data.dataset import Dataset
from traitscope.engine import constant_rate
from traitscope.engine.sample import UNOBSERVED, Sample, Units, noise_floor, standardise
from traitscope.engine.ties import rounding_variance
from traitscope.engine.tip_errors import TipErrors, tips_at_root
from traitscope.errors import InputError
from traitscope.gaussian.fit import require_finite
from traitscope.multirate.information import Posterior, eliminate, forget, log_volume
from traitscope.multirate.objective import (
    LIMIT,
    Walls,
    Workspace,
    log_likelihood,
    new_workspace,
    noise_coordinate,
)
from traitscope.multirate.optimiser import RateOptimum, maximise
from traitscope.notes import Note

TieRule = Literal["rounded", "exact"]
Kept = TypeVar("Kept")

RUNGS = range(-12, 17)
"""From λ/H = 1e3 to 1e-4: the span of the λ path and of the search for the best λ."""

_SETTLED, _ON_A_GRID, _ROUGH = (1e-10, 500), (1e-7, 300), (1e-6, 40)
"""A search's tolerance, and the most evaluations it may take, which bounds the time of any fit.
On a grid, the evidence needs less than the rates do.
Rough searches give starts, and evidence that is far out of the running."""

_RUGGED = 8
"""Beyond this rung, λ/H = 0.01, most data sets have several maxima."""

LOOSEST = 1e9
"""By this drift every interval spans the limits, and beyond it rounding errors take over."""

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
    walls
        Reflecting bounds, if the trait has any.
    """

    def __init__(
        self,
        sample: Sample,
        units: Units,
        notes: tuple[Note, ...] = (),
        start: Floats | None = None,
        walls: Walls | None = None,
    ) -> None:
        self.sample, self.units, self.notes, self.walls = sample, units, notes, walls
        self._start = start
        self._variants: dict[str, tuple[Any, Any]] = {}
        self.noise_floor = noise_floor(sample)
        # Rival maxima begin to appear a decade before _RUGGED; two, if noise is fitted.
        self._first_rung = 0 if self.noise_floor and not walls else 4
        self._flat: dict[bool, RateOptimum] = {}
        self._ladder: dict[int, RateOptimum] = {}
        self._rung_fits: dict[int, RateOptimum] = {}
        self._rung_evidence: dict[int, float] = {}
        self._rung_modes: dict[int, RateOptimum] = {}

    def variant(self, kind: str, key: Any, make: Callable[[], Kept]) -> Kept:
        """What is made from this problem. The last of each kind is kept, for while λ moves."""
        kept = self._variants.get(kind)
        if kept is None or kept[0] != key:
            kept = self._variants[kind] = key, make()
        found: Kept = kept[1]
        return found

    def compliance(self, drift: float) -> Floats:
        """t/λ for each branch; 0 where its ends cannot differ by a rounding error."""
        compliance = min(drift, 1e30) * self.sample.length
        compliance[compliance < 1e-30] = 0.0
        return compliance

    def maximise(
        self, drift: float, start: Floats, *, restricted: bool = False, rough: bool = False
    ) -> RateOptimum:
        return self.search(self.sample, drift, start, restricted, rough)

    def search(
        self, sample: Sample, drift: float, start: Floats, restricted: bool, rough: bool
    ) -> RateOptimum:
        """The same for a sample with other branch lengths, under this one's penalty."""
        effort = _ROUGH if rough else _ON_A_GRID if self.walls and restricted else _SETTLED
        compliance = self.compliance(drift)
        return RateOptimum(*maximise(sample, self.walls, compliance, restricted, start, *effort))

    def flat(self, *, restricted: bool = False) -> RateOptimum:
        """The best single rate, which every cold start sets out from."""
        if restricted not in self._flat:
            if self._start is None:
                brownian = _brownian(self.sample)
                self._start = flat_point(self.sample, brownian.sigma2, brownian.noise)
            optimum = self.maximise(0.0, self._start, restricted=restricted)
            require_finite(optimum.value)
            self._flat[restricted] = optimum
        return self._flat[restricted]

    def fit(self, drift: float) -> RateOptimum:
        """The best rates at any drift.

        With noise or walls the starts cost more, so the nearest rung tries them for its neighbours.
        """
        if not (self.noise_floor or self.walls) or drift <= drift_at(self._first_rung):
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
            evidence = self.evidence(drift_at(rung), self.rung_mode(rung))
            self._rung_evidence[rung] = evidence - self.flat_evidence
        return self._rung_evidence[rung]

    def smooth(self, point: Floats) -> Workspace:
        """Branch variances and ancestors at a point, with the root's uncertainty included."""
        sample, point = self.laid_out(point)
        work = new_workspace(sample)
        log_likelihood(sample, point, True, work)
        return work

    def laid_out(self, point: Floats) -> tuple[Sample, Floats]:
        """The sample and the point that the kernels are to take for one of this problem's."""
        return self.sample, point

    def posterior(self, drift: float, work: Workspace) -> Posterior:
        """The uncertainty of the log rates about a smoothed point."""
        if self.walls:
            work = work._replace(residual=work.residual.copy())
            forget(work, self.walls)
        return eliminate(self.sample.parent, self.compliance(min(drift, LOOSEST)), work)

    def mode(self, drift: float) -> RateOptimum:
        """`rung_mode` at any drift."""
        if not drift:
            return self.flat(restricted=True)
        rung = min(max(round(4 * math.log10(drift)), RUNGS[0]), RUNGS[-1])
        nearest = self.rung_mode(rung)
        if drift == drift_at(rung):
            return nearest
        return self.maximise(drift, nearest.point, restricted=True, rough=rung > _RUGGED)

    def evidence(self, drift: float, mode: RateOptimum) -> float:
        """The log of the marginal likelihood, up to a constant that depends on the sample alone."""
        sample, point = self.laid_out(mode.point)
        return mode.value + log_volume(
            sample, self.walls, self.compliance(min(drift, LOOSEST)), point
        )

    @cached_property
    def flat_evidence(self) -> float:
        return self.evidence(0.0, self.flat(restricted=True))

    @cached_property
    def _noiseless(self) -> "RateProblem | None":
        """The same problem without fitted noise, if it has any and can do without."""
        if self.walls or not self.noise_floor:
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


def flat_point(sample: Sample, sigma2: float, noise: float) -> Floats:
    """One rate and a noise variance as a point."""
    point = np.full(len(sample.parent) + 1, min(max(np.log(sigma2), -LIMIT), LIMIT))
    point[-1] = noise_coordinate(noise, noise_floor(sample))
    return point


def new_problem(data: Dataset, ties: TieRule, errors: TipErrors) -> RateProblem:
    """The problem without bounds."""
    known, notes = with_rounding(data, ties, errors)
    sample, units = standardise(data, known, errors.noisy)
    brownian = _brownian(sample)
    if (stretch := headroom(brownian.sigma2)) > 1:
        sample, units = stretched(sample, units, stretch)
        brownian = _brownian(sample)
    return RateProblem(sample, units, notes, flat_point(sample, brownian.sigma2, brownian.noise))


def with_rounding(
    data: Dataset, ties: TieRule, errors: TipErrors
) -> tuple[Floats, tuple[Note, ...]]:
    """The tips' known error variances under a rule for ties, and a note if that adds any."""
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
    return known, tuple(notes)


def headroom(sigma2: float) -> float:
    """By how much the unit of the trait must grow for a single rate to lie well within LIMIT."""
    excess = sigma2 / math.exp(_HIGHEST_START)
    return math.sqrt(excess) if 1 < excess < math.inf else 1.0


def stretched(sample: Sample, units: Units, stretch: float) -> tuple[Sample, Units]:
    error = np.where(sample.error < UNOBSERVED, sample.error / stretch**2, UNOBSERVED)
    sample = sample._replace(value=sample.value / stretch, error=error)
    return sample, replace(units, spread=units.spread * stretch)
