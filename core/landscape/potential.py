"""A potential V as the kernels take it, and the longest step that its curvature allows.

With v = σ²t, the trait's density obeys ∂p/∂v = ½(V′p)′ + ½p″. Divided by exp(−V/2), that is the
heat equation with a sink, ∂ψ/∂v = ½ψ″ − Uψ, where U = V′²/8 − V″/4.
"""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel

DEGREE = 5
MOST_CELLS = 700
"""The range spans at most so many standard deviations of one step."""

_SAMPLES = 128
_OUT_OF_REACH = 8.0  # A wall where V is this far above its highest among the data is never met.


class Potential(NamedTuple):
    """Polynomials on equal pieces of the range between two walls.

    Attributes
    ----------
    coefficients : (pieces, DEGREE + 1)
        Of the powers of the distance from a piece's middle, from the constant up.
    """

    coefficients: Floats
    bounds: Interval


class Scheme(NamedTuple):
    """How one potential is integrated.

    Attributes
    ----------
    bounds
        The part of the range that is used.
    walls : (2, 4)
        For each end: 1 if it reflects, and γ = −V′/2, U′ and U″, with slopes taken inward.
    stride
        The variance of one step along a branch. A branch up to twice as long is not divided.
    sound
        Whether the stride is as short as it should be, and was not held to MOST_CELLS.
    spacing
        Between the points of a grid, in standard deviations of what is summed over it.
    steepness
        The largest |V′| in each of some equal cells of `bounds`.
    """

    potential: Potential
    bounds: Interval
    walls: Floats
    stride: float
    sound: bool
    spacing: float
    steepness: Floats


@kernel
def derivatives(potential: Potential, x: float) -> tuple[float, float, float, float, float]:
    """V and its first four derivatives."""
    lower, upper = potential.bounds
    c, pieces = potential.coefficients, len(potential.coefficients)
    k = int(min(max((x - lower) / (upper - lower) * pieces, 0.0), pieces - 1.0))
    t = x - lower - (k + 0.5) * (upper - lower) / pieces
    return (
        c[k, 0] + t * (c[k, 1] + t * (c[k, 2] + t * (c[k, 3] + t * (c[k, 4] + t * c[k, 5])))),
        c[k, 1] + t * (2 * c[k, 2] + t * (3 * c[k, 3] + t * (4 * c[k, 4] + t * 5 * c[k, 5]))),
        2 * c[k, 2] + t * (6 * c[k, 3] + t * (12 * c[k, 4] + t * 20 * c[k, 5])),
        6 * c[k, 3] + t * (24 * c[k, 4] + t * 60 * c[k, 5]),
        24 * c[k, 4] + t * 120 * c[k, 5],
    )


@kernel
def sink(v1: float, v2: float, v3: float, v4: float) -> tuple[float, float, float]:
    """U, U′ and U″, from the derivatives of V."""
    return v1 * v1 / 8 - v2 / 4, (v1 * v2 - v3) / 4, (v2 * v2 + v1 * v3 - v4) / 4


@kernel
def heights(potential: Potential, x: Floats) -> Floats:
    """V at each point."""
    found = np.empty(len(x))
    for i in range(len(x)):
        found[i] = derivatives(potential, x[i])[0]
    return found


@kernel
def choose_scheme(potential: Potential, seen: Interval, resolution: float, rise: float) -> Scheme:
    """Steps shrink as the square of `resolution`, and the error as its fourth power or faster.

    The range is cut short where V has climbed `rise` above its highest within the interval `seen`.
    """
    highest = -math.inf
    for i in range(_SAMPLES + 1):
        x = seen[0] + (seen[1] - seen[0]) * i / _SAMPLES
        highest = max(highest, derivatives(potential, x)[0])
    lower = _last_below(potential, seen[0], potential.bounds[0], highest + rise)
    upper = _last_below(potential, seen[1], potential.bounds[1], highest + rise)
    width, pieces = upper - lower, len(potential.coefficients)
    frequency = 100 / width**2  # of steps, per unit of variance
    if pieces > 1:
        frequency = max(frequency, (pieces / (potential.bounds[1] - potential.bounds[0])) ** 2)
    cells = _SAMPLES // 2 * (1 + pieces // 16)
    steepness = np.zeros(cells)
    for i in range(cells + 1):
        _, v1, v2, v3, v4 = derivatives(potential, lower + width * i / cells)
        frequency = max(frequency, 4 * math.sqrt(abs(sink(v1, v2, v3, v4)[2])), 2 * abs(v2))
        for cell in (max(i - 1, 0), min(i, cells - 1)):
            steepness[cell] = max(steepness[cell], abs(v1))
    walls = np.zeros((2, 4))
    for side, (wall, inward) in enumerate(((lower, 1.0), (upper, -1.0))):
        v0, v1, v2, v3, v4 = derivatives(potential, wall)
        if v0 < highest + _OUT_OF_REACH:
            _, u1, u2 = sink(v1, v2, v3, v4)
            walls[side, 0], walls[side, 1] = 1.0, -inward * v1 / 2
            walls[side, 2], walls[side, 3] = inward * u1, u2
            frequency = max(frequency, v1 * v1 / 2, (10 * abs(u1)) ** (2 / 3))
    wanted, least = 1 / (frequency * resolution**2), (width / MOST_CELLS) ** 2
    spacing = 0.8 + 0.5 / max(resolution, 1.0) ** 2
    stride, sound = max(least, wanted), wanted >= least
    return Scheme(potential, (lower, upper), walls, stride, sound, spacing, steepness)


@kernel
def _last_below(potential: Potential, start: float, end: float, level: float) -> float:
    """The furthest point from `start` toward `end` at which V is below `level`."""
    inside = 0.0
    for i in range(1, _SAMPLES + 1):
        if derivatives(potential, start + (end - start) * i / _SAMPLES)[0] < level:
            inside = i / _SAMPLES
    if inside == 1:
        return end
    for halving in range(1, 20):
        further = inside + 0.5**halving / _SAMPLES
        if derivatives(potential, start + (end - start) * further)[0] < level:
            inside = further
    return start + (end - start) * inside
