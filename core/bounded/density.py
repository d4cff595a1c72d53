"""The transition density of Brownian motion between reflecting bounds."""

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Floats

# Up to this variance / L² the mirror images are summed, and past it the cosines. Either way
# the first term left out is below 1e-15 of the sum.
_SWITCH = 0.2
_PERIODS = 2
_COSINES = 5


def transition_density(
    x: ArrayLike,
    x0: ArrayLike,
    variance: ArrayLike,
    lower: float | None = None,
    upper: float | None = None,
) -> Floats:
    """The density at `x` of a process that began at `x0` and has gathered `variance` = σ²t.

    The first three arguments broadcast. A bound of None is absent. The density is 0 outside the
    bounds, and with no variance it is infinite at `x0` and 0 elsewhere.
    """
    x, x0, variance = (np.asarray(a, dtype=np.float64) for a in (x, x0, variance))
    spread = np.where(variance > 0, variance, 1.0)
    if lower is not None and upper is not None:
        width = upper - lower
        scaled = (x - lower) / width, (x0 - lower) / width, spread / width / width
        density = np.where(scaled[2] < _SWITCH, _images(*scaled), _cosines(*scaled)) / width
    else:
        density = _normal(x - x0, spread)
        for bound in (lower, upper):
            if bound is not None:
                density = density + _normal((x - bound) + (x0 - bound), spread)
    density = np.where(variance > 0, density, np.where(x == x0, np.inf, 0.0))
    low, high = -np.inf if lower is None else lower, np.inf if upper is None else upper
    return np.where((x >= low) & (x <= high), density, 0.0)


def _normal(distance: Floats, variance: Floats) -> Floats:
    return np.exp(distance**2 * (-0.5 / variance)) / np.sqrt(2 * np.pi * variance)


def _images(x: Floats, x0: Floats, variance: Floats) -> Floats:
    """Σₖ φ(x − x0 − 2k) + φ(x + x0 − 2k), between bounds 0 and 1."""
    gaps = [x - x0 - 2 * k for k in range(-_PERIODS, _PERIODS + 1)]
    gaps += [x + x0 - 2 * k for k in range(1 - _PERIODS, _PERIODS + 1)]
    return np.asarray(sum(_normal(gap, variance) for gap in gaps))


def _cosines(x: Floats, x0: Floats, variance: Floats) -> Floats:
    """1 + 2 Σⱼ exp(−j²π²v/2) cos(jπx) cos(jπx0), between bounds 0 and 1."""
    waves = np.pi * np.arange(1, _COSINES + 1)
    terms = (np.exp(-0.5 * w**2 * variance) * np.cos(w * x0) * np.cos(w * x) for w in waves)
    return np.asarray(1 + 2 * sum(terms))
