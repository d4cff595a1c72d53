"""Maximising the likelihood over the rate, the noise and the shape, between given walls."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.bounded.coordinates import LOG_RATE_LIMITS
from traitscope.bounded.windows import Interval
from traitscope.caching import cached_property
from traitscope.engine import quasi_newton
from traitscope.engine.constant_rate import expected_information
from traitscope.gaussian.result import GaussianFit
from traitscope.landscape.likelihood import Detail, Landscape, LandscapeLikelihood
from traitscope.landscape.potential import Potential
from traitscope.landscape.shapes import FLAT, POWERS, Coefficients, per_unit, quartic

SETTLED, ROUGH = 5e-4, 0.03
"""A search ends with a step that promises so little, and is then off by less."""
COARSE = Detail()

_LARGE = 4.0  # A change in a term of V, at the edge of the data, that is one step of the search.
_LONGEST = 8.0  # So many steps may be taken as one.
_LIMITS = 60.0, 90.0, 90.0  # Of each term of V there.
_MOST_CROSSINGS = 1e6  # H/τ
_QUIETEST = 0.05  # The least noise that a start has, if noise is fitted.
_NUDGE = 0.02


class Point(NamedTuple):
    """The parameters, in the units of a `Sample`."""

    sigma2: float
    shape: Coefficients = FLAT
    se: float = 0.0


class Optimum(NamedTuple):
    log_likelihood: float
    point: Point
    converged: bool = True


@dataclass(frozen=True, eq=False)
class Family:
    """The landscapes among which one is sought.

    Attributes
    ----------
    given
        A potential that is held fixed. Without one, a, b and c are fitted.
    least
        The lowest that a and b may be.
    steepest
        The share of the usual limits on V that it may use.
    """

    likelihood: LandscapeLikelihood
    bounds: Interval
    given: Potential | None = None
    fits_rate: bool = True
    least: tuple[float, float] = (-math.inf, -math.inf)
    steepest: float = 1.0

    def landscape(self, point: Point) -> Landscape:
        return Landscape(point.sigma2, self.given or quartic(point.shape, self.bounds), point.se)

    def maximise(
        self,
        start: Point,
        detail: Detail = COARSE,
        tolerance: float = SETTLED,
        to_beat: float = -math.inf,
        enough: float = math.inf,
    ) -> Optimum:
        """The maximum above `start`. Noise that starts at 0 stays there."""
        free, (low, high) = self._free(start), self._box(start)
        position = np.where(free, np.clip(self._position(start), low, high), self._position(start))
        if not free.any():
            return Optimum(self.likelihood.evaluate(self.landscape(start), detail)[0], start)

        def with_slopes(moving: Floats) -> tuple[float, Floats]:
            position[free] = moving
            value, slopes = self._slopes(self._point(position), detail)
            return value, slopes[free]

        curvature = self._curvature(self._point(position))[np.ix_(free, free)]
        box, ends = (low[free], high[free]), (tolerance, to_beat, enough)
        best = quasi_newton.maximise(with_slopes, position[free], box, curvature, *ends, _LONGEST)
        position[free] = best.point
        return Optimum(best.value, self._point(position), best.converged)

    def best_of(self, starts: Iterable[Point], to_beat: float = -math.inf) -> Optimum:
        """Roughly the highest maximum above some starts. A search is left once it cannot win."""
        found: list[Optimum] = []
        for start in starts:
            found.append(self.maximise(start, COARSE, ROUGH, to_beat))
            to_beat = max(to_beat, found[-1].log_likelihood)
        return max(found, key=lambda optimum: np.nan_to_num(optimum.log_likelihood, nan=-np.inf))

    def like(self, fit: GaussianFit) -> Point:
        """The parabola that a fit of OU stands for, or for BM the flat landscape."""
        units = self.likelihood.units
        sigma2, off = fit.sigma2 / units.rate, self.likelihood.scale(fit.root) - self._middle
        bend = (fit.alpha or 0.0) * units.height / sigma2
        a, b, c = np.array([0.0, bend, -2 * bend * off]) / per_unit(self.bounds)
        se = 0.0 if fit.fitted_se is None else max(fit.fitted_se / units.spread, _QUIETEST)
        return Point(sigma2, (a, b, c), se)

    def with_terms(self, point: Point, terms: Coefficients) -> Point:
        """A point whose three terms of V are these at the edge of the data."""
        a, b, c = np.array(terms) * self._scales / _LARGE
        return point._replace(shape=(a, b, c))

    def is_at_limit(self, point: Point) -> bool:
        return bool((np.abs(self._position(point)[1:4]) * _LARGE > np.array(_LIMITS) - 1e-6).any())

    def shape_covariance(self, point: Point, detail: Detail) -> Floats:
        """Of a, b and c, from the curvature of the log-likelihood at its maximum.

        Where that is flat or bends the wrong way, they are taken to be known only to their limits.
        """
        free, position = self._free(point), self._position(point)
        rises = [
            self._slopes(self._point(position - nudge), detail)[1]
            - self._slopes(self._point(position + nudge), detail)[1]
            for nudge in _NUDGE * np.eye(5)[free]
        ]
        curvature = np.array(rises)[:, free] / (2 * _NUDGE)
        bends, axes = np.linalg.eigh((curvature + curvature.T) / 2)
        covariance = np.zeros((5, 5))
        least = (_LARGE / _LIMITS[0]) ** 2
        covariance[np.ix_(free, free)] = axes / np.maximum(np.abs(bends), least) @ axes.T
        return covariance[1:4, 1:4] * np.outer(self._scales, self._scales)

    def _free(self, point: Point) -> Flags:
        return np.array([self.fits_rate, *[self.given is None] * 3, point.se > 0])

    def _position(self, point: Point) -> Floats:
        noise = math.log(point.se) if point.se else -math.inf
        return np.array([math.log(point.sigma2), *np.array(point.shape) / self._scales, noise])

    def _point(self, position: Floats) -> Point:
        a, b, c = (position[1:4] * self._scales).tolist()
        return Point(math.exp(position[0]), (a, b, c), math.exp(position[4]))

    def _box(self, start: Point) -> tuple[Floats, Floats]:
        most = self.steepest * np.array(_LIMITS) / _LARGE
        least = np.maximum(-most, np.array([*self.least, -math.inf]) / self._scales)
        fastest = math.log(_MOST_CROSSINGS * (self.bounds[1] - self.bounds[0]) ** 2)
        quietest = math.log(min(start.se or 1.0, 0.1) / 100)
        return np.array([LOG_RATE_LIMITS[0], *least, quietest]), np.array([fastest, *most, 2.0])

    def _slopes(self, point: Point, detail: Detail) -> tuple[float, Floats]:
        found = self.likelihood.evaluate(self.landscape(point), detail, slopes=True)
        by_shape = found.by_coefficient[list(POWERS)] * self._per_step
        by_se = 2 * point.se**2 * found.by_noise
        return found.log_likelihood, np.array([found.by_rate, *by_shape, by_se])

    def _curvature(self, point: Point) -> Floats:
        """A guess at the information.

        On the shape it is that of seeing whole paths, which is ¼∫V′² per unit of variance, but no
        more than that of independent tips.
        """
        sample, curvature = self.likelihood.sample, np.diag([0.3, 0.05, 0.05, 0.05, 0.3])
        variances = expected_information(sample, point.sigma2, point.se**2)
        curvature[::4, ::4] += variances * np.array([[1, 2], [2, 4]])
        x, powers = sample.value[self.likelihood.data.tree.tips, None] - self._middle, POWERS
        terms, slopes = self._per_step * x**powers, self._per_step * x ** (np.array(powers) - 1)
        slopes *= powers
        paths = point.sigma2 * sample.length.sum() / 4 * slopes.T @ slopes / len(x)
        tips = len(x) * np.cov(terms.T)
        inverses = (np.linalg.inv(matrix + 0.01 * np.eye(3)) for matrix in (paths, tips))
        curvature[1:4, 1:4] += np.linalg.inv(sum(inverses))
        return curvature

    @property
    def _middle(self) -> float:
        return (self.bounds[0] + self.bounds[1]) / 2

    @cached_property
    def _per_step(self) -> Floats:
        """The change in each coefficient of the distance from the middle, in one step."""
        edge = max(abs(end - self._middle) for end in self.likelihood.seen(self.bounds))
        return _LARGE / edge ** np.array(POWERS, float)

    @cached_property
    def _scales(self) -> Floats:
        return self._per_step / per_unit(self.bounds)
