"""The coordinates in which a bounded fit's parameters are searched."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.engine.constant_rate import expected_information

LOG_RATE_LIMITS = -25.0, 45.0
"""Of σ²H / var(x). Past either end the likelihood is flat, or has long since fallen."""

SIDES = ("lower", "upper")
_USUAL_CURVATURE = {"sigma2": 0.1, "se": 0.1, "lower": 2.0, "upper": 2.0}


class Coordinate(NamedTuple):
    """A parameter as origin + scale·sinh(z): even steps near the origin, and ratios far from it.

    z runs from `low` to `high`.
    """

    origin: float
    scale: float
    low: float
    high: float

    def value(self, z: float) -> float:
        return self.origin + self.scale * math.sinh(z)

    def slope(self, z: float) -> float:
        return self.scale * math.cosh(z)

    def position(self, value: float) -> float:
        return min(max(math.asinh((value - self.origin) / self.scale), self.low), self.high)


def coordinate(likelihood: Likelihood, name: str, parameters: Parameters) -> Coordinate:
    """The range of a parameter. A bound's z is 0 at the data's extreme, and grows outward."""
    if name == "sigma2":
        least, most = LOG_RATE_LIMITS
        return Coordinate(0.0, math.exp(least), 1.0, most - least)
    if name == "se":
        least = parameters.se / 30
        return Coordinate(0.0, least, 1.0, math.asinh(10 / least))
    outward = -1 if name == "lower" else 1
    sample, tips = likelihood.sample, likelihood.data.tree.tips
    values, error = outward * sample.value[tips], sample.error[tips]
    # A bound stops at exact tips and a fixed root, and short of the other bound and the middle.
    middle = np.average(values, weights=1 / (error + 1e-6))
    other = outward * (parameters.upper if outward < 0 else parameters.lower)
    exact = likelihood.exact if parameters.se else error == 0
    root = -math.inf if parameters.root is None else outward * parameters.root
    innermost = np.max(values[exact], initial=max(middle + 1e-3, other + 1e-3, root))
    # Near the outermost tip, the likelihood changes within that tip's standard error.
    scale = min(2 * math.sqrt(error[values.argmax()] + parameters.se**2), 0.5) or 0.2
    return Coordinate(
        outward * float(values.max()),
        outward * scale,
        math.asinh((innermost - values.max()) / scale),
        math.asinh(1000 / scale),
    )


class SearchSpace:
    """The `free` parameters as one point.

    A bound lies about one error inside the outermost tip, so its distance from that tip is held in
    proportion to the noise. Otherwise the search would creep along a bent valley.
    """

    def __init__(self, likelihood: Likelihood, start: Parameters, free: list[str]) -> None:
        self._likelihood, self._start = likelihood, start
        self._axes = {name: coordinate(likelihood, name, start) for name in free}
        self._following = [name for name in free if name in SIDES and "se" in free]

    def origin(self) -> Floats:
        return np.array([a.position(getattr(self._start, name)) for name, a in self._axes.items()])

    def box(self) -> tuple[Floats, Floats]:
        axes = self._axes.values()
        return np.array([a.low for a in axes]), np.array([a.high for a in axes])

    def parameters(self, position: list[float]) -> Parameters:
        values = {
            name: a.value(z) for (name, a), z in zip(self._axes.items(), position, strict=True)
        }
        for name in self._following:
            axis = self._axes[name]
            outward = (values[name] - axis.origin) / axis.scale * values["se"] / self._start.se
            values[name] = axis.origin + axis.scale * max(outward, math.sinh(axis.low))
        return self._start._replace(**values)

    def gradient(self, position: list[float], at: Parameters, slopes: dict[str, float]) -> Floats:
        """From the slopes in the parameters themselves."""
        for name in self._following:
            slopes["se"] += slopes[name] * (getattr(at, name) - self._axes[name].origin) / at.se
            slopes[name] *= at.se / self._start.se
        axes = zip(self._axes.items(), position, strict=True)
        return np.array([a.slope(z) * slopes[name] for (name, a), z in axes])

    def curvature(self) -> Floats:
        """Plain BM's information on the rate and the noise, and a usual value for a bound."""
        start, names = self._start, self._axes
        information = expected_information(self._likelihood.sample, start.sigma2, start.se**2)
        weights = np.array([(name == "sigma2", 2 * (name == "se")) for name in names], dtype=float)
        return weights @ information @ weights.T + np.diag([_USUAL_CURVATURE[n] for n in names])
