"""Drifting rates, multiplied by an effect whose coefficients β are fitted with them.

The effect stretches the branches that the trait evolves along, and leaves the penalty alone. A
*point* here is one of the plain problem's, followed by β.
"""

from typing import Protocol

import numpy as np

from traitscope.arrays import Floats
from traitscope.effects.derivatives import Derivatives, derivatives
from traitscope.engine.sample import Sample, noise_floor
from traitscope.multirate.objective import LIMIT, noise_at, noise_coordinate
from traitscope.multirate.optimiser import RateOptimum
from traitscope.multirate.problem import LOOSEST, RateProblem

_LONGEST_STEP = 2.5
_PROBE, _STALE = 0.2, 0.75  # The step that measures a tilt, and how far the tilt holds.
_LEAST_INFORMATION = 1e-4  # Keeps a step defined where the data say nothing of a coefficient.
_MOST_STEPS, _MOST_BACKTRACKS = 40, 4
_FINE, _COARSE = 1e-7, 2e-3  # The gain in log-likelihood that one more step may still promise.


class Effect(Protocol):
    """Something known about the branches, on which their rates may depend."""

    @property
    def size(self) -> int:
        """How many coefficients it has. With all of them 0 it has no effect."""

    @property
    def limit(self) -> float:
        """How large a coefficient may be."""

    def stretch(self, beta: Floats) -> tuple[Floats, Floats]:
        """Each branch's stretched length, and (size, n_nodes) the slopes of its log in β."""


class Stretched(RateProblem):
    """The plain problem with an effect that is held as it is."""

    def __init__(self, plain: RateProblem, sample: Sample, start: Floats) -> None:
        super().__init__(sample, plain.units, start=start, walls=plain.walls)
        self.compliance = plain.compliance  # type: ignore[method-assign]


class EffectProblem(RateProblem):
    """Every maximum is at the β of highest evidence."""

    def __init__(self, plain: RateProblem, effect: Effect) -> None:
        self.plain, self.effect = plain, effect
        self._last: tuple = (None,)  # Each β is asked for several times running.
        start = self.without_effect(plain.flat(restricted=True))
        super().__init__(plain.sample, plain.units, plain.notes, start, plain.walls)

    def without_effect(self, optimum: RateOptimum) -> Floats:
        """A maximum of the plain problem as a point of this one."""
        return np.append(optimum.point, np.zeros(self.effect.size))

    def held_at(self, point: Floats) -> Stretched:
        sample, own = self.laid_out(point)
        own[:-1] = own[:-1].mean()
        return Stretched(self.plain, sample, own)

    def beta(self, point: Floats) -> Floats:
        return point[-self.effect.size :]

    def log_rates(self, point: Floats) -> Floats:
        """Those of the background, at each node."""
        return point[: len(self.sample.parent)]

    def noise(self, point: Floats) -> float:
        return noise_at(point[len(self.sample.parent)], self.noise_floor)[0]

    def maximise(
        self,
        drift: float,
        start: Floats,
        *,
        restricted: bool = False,
        rough: bool = False,
        held: Floats | None = None,
    ) -> RateOptimum:
        """Quasi-Newton steps in β, from its average information. `held` · β stays as it starts."""
        tolerance = _COARSE if restricted or self.walls or held is not None else _FINE
        best = self.at_beta(drift, start, restricted, rough)
        if held is not None and self.effect.size == 1:
            return best
        score, tilt = self.score(drift, best), np.zeros(self.effect.size)
        tilted_at = tilt + np.inf
        gradient, information, follows = self.derivatives(drift, best.point, restricted)
        for _ in range(_MOST_STEPS):
            beta = self.beta(best.point)
            if drift and np.abs(beta - tilted_at).max() > _STALE:
                tilt, tilted_at = self._tilt(drift, best, follows, rough), beta
            step = self._step(beta, gradient + tilt, information, held)
            if (gradient + tilt) @ step / 2 < tolerance:
                return best
            step *= min(1.0, _LONGEST_STEP / np.abs(step).max())
            for _ in range(_MOST_BACKTRACKS):
                trial = self.at_beta(
                    drift, self.moved(best.point, step, follows), restricted, rough
                )
                if (higher := self.score(drift, trial)) > score:
                    break
                step /= 4
            else:
                return best
            step, best, score = self.beta(trial.point) - beta, trial, higher
            latest, _, follows = self.derivatives(drift, best.point, restricted)
            gradient, information = latest, _updated(information, step, gradient - latest)
        return best._replace(converged=False)

    def score(self, drift: float, optimum: RateOptimum) -> float:
        """What β maximises: the evidence, which with no drift is the likelihood."""
        return self.evidence(drift, optimum) if drift else optimum.value

    def _tilt(self, drift: float, at: RateOptimum, follows: Floats, rough: bool) -> Floats:
        """The slope in β of what the evidence adds to the penalised likelihood.

        Without it, β would move to where the drifting rates can best fit the noise.
        """
        steps = np.diag(np.where(self.beta(at.point) > 0, -_PROBE, _PROBE))
        near = [self.at_beta(drift, self.moved(at.point, h, follows), True, rough) for h in steps]
        volumes = np.array([self.evidence(drift, one) - one.value for one in (at, *near)])
        return (volumes[1:] - volumes[0]) / np.diag(steps)

    def moved(self, point: Floats, step: Floats, follows: Floats) -> Floats:
        """A start near the maximum for another β."""
        log_rates = np.clip(self.log_rates(point) + step @ follows, -LIMIT, LIMIT)
        beta = np.clip(self.beta(point) + step, -self.effect.limit, self.effect.limit)
        return np.concatenate([log_rates, point[[follows.shape[1]]], beta])

    def derivatives(self, drift: float, point: Floats, restricted: bool = False) -> Derivatives:
        sample, slopes, own = self._stretched(point)
        compliance = self.compliance(min(drift, LOOSEST))
        found = derivatives(sample, self.walls, compliance, restricted, own, slopes)
        found.information.flat[:: self.effect.size + 1] += _LEAST_INFORMATION
        return found

    def laid_out(self, point: Floats) -> tuple[Sample, Floats]:
        sample, _, own = self._stretched(point)
        return sample, own

    def rung_fit(self, rung: int) -> RateOptimum:
        """Where there are several maxima, the search sets out from the one without an effect."""
        fit = self.plain.rung_fit(rung)
        return fit._replace(point=self.without_effect(fit))

    def fit(self, drift: float) -> RateOptimum:
        """With drift, the root is integrated out. Without, it is plain maximum likelihood."""
        return self.mode(drift) if drift else self.flat()

    def at_beta(
        self, drift: float, point: Floats, restricted: bool, rough: bool = False
    ) -> RateOptimum:
        """The best log rates and noise for the point's β."""
        sample, own = self.laid_out(point)
        found = self.search(sample, drift, own, restricted, rough)
        own = _renoised(
            found.point, noise_floor(sample) if self.noise_floor else 0.0, self.noise_floor
        )
        return found._replace(point=np.concatenate([own, self.beta(point)]))

    def _stretched(self, point: Floats) -> tuple[Sample, Floats, Floats]:
        """The sample under the point's β, the effect's slopes, and the point for that sample."""
        beta, last = self.beta(point), self._last
        if last[0] != beta.tobytes():
            length, slopes = self.effect.stretch(beta)
            sample = self.sample._replace(length=length)
            last = self._last = (
                beta.tobytes(),
                sample,
                slopes,
                self.noise_floor and noise_floor(sample),
            )
        (_, sample, slopes, floor), own = last, point[: -len(beta)]
        return sample, slopes, _renoised(own, self.noise_floor, floor)

    def _step(
        self, beta: Floats, gradient: Floats, information: Floats, held: Floats | None
    ) -> Floats:
        """Newton's step, with the coefficients at their limit kept there."""
        free = (np.abs(beta) < self.effect.limit) | (gradient * beta < 0)
        covariance = np.linalg.inv(information + np.diag(1e12 * ~free))
        step = covariance @ gradient
        if held is not None:
            along = covariance @ held
            step -= along * (held @ step) / (held @ along)
        return np.asarray(step)


def _renoised(point: Floats, old_floor: float, new_floor: float) -> Floats:
    """The coordinate of the noise depends on the shortest branch, which an effect stretches."""
    point = point.copy()
    if old_floor != new_floor:
        point[-1] = noise_coordinate(noise_at(point[-1], old_floor)[0], new_floor)
    return point


def _updated(information: Floats, step: Floats, fall: Floats) -> Floats:
    """The BFGS update, unless the step met no curvature."""
    pushed = information @ step
    if not step @ fall > 1e-3 * (step @ pushed):
        return information
    change = np.outer(fall, fall) / (step @ fall) - np.outer(pushed, pushed) / (step @ pushed)
    return np.asarray(information + change)
