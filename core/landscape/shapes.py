"""What a user may give as a landscape: three coefficients, or any function V(x)."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.windows import Interval
from traitscope.errors import InputError
from traitscope.landscape.potential import DEGREE, Potential, heights
from traitscope.wording import quote

Coefficients = tuple[float, float, float]
Function = Callable[[Floats], Any]
Shape = Coefficients | Function

FLAT: Coefficients = 0.0, 0.0, 0.0
POWERS = 4, 2, 1
HALF_WIDTH = 1.5
"""V = a·u⁴ + b·u² + c·u, where u runs from minus this at the lower bound to this at the upper."""

_SAMPLES = 2049
_PIECES = 8, 16, 32, 64, 128, 256
_CLOSE, _CLOSE_ENOUGH = 1e-4, 0.02  # A spline's error in V, near the floor of the landscape.
_UNVISITED = 200.0  # An open side ends where V has risen by this much.


def read_shape(shape: Any) -> Shape:
    """A function as it is, or three finite numbers as a tuple."""
    if callable(shape):
        function: Function = shape
        return function
    listed = isinstance(shape, tuple | list) or (isinstance(shape, np.ndarray) and shape.ndim == 1)
    given = list(shape) if listed else []
    if len(given) != 3 or not all(isinstance(x, Real) and math.isfinite(x) for x in given):
        raise InputError(
            f"The shape is {quote(repr(shape))}. Give three finite numbers (a, b, c), or a "
            "function V(x)."
        )
    return float(given[0]), float(given[1]), float(given[2])


def quartic(shape: Coefficients, bounds: Interval) -> Potential:
    """The potential with these coefficients between two walls."""
    coefficients = np.zeros((1, DEGREE + 1))
    coefficients[0, POWERS] = np.array(shape) * per_unit(bounds)
    return Potential(coefficients, bounds)


def per_unit(bounds: Interval) -> Floats:
    """What a, b and c are multiplied by, to be those of the distance from the middle."""
    return (2 * HALF_WIDTH / (bounds[1] - bounds[0])) ** np.array(POWERS)


def height_of(shape: Shape, bounds: Interval, x: Floats) -> Floats:
    """V at each point."""
    return _called(shape, x) if callable(shape) else heights(quartic(shape, bounds), x.copy())


def open_end(function: Function, seen: Interval, far: float, rise: float = _UNVISITED) -> float:
    """Where to end a side that has no bound: at `far`, or before it once V has made this rise."""
    start = seen[0] if far < seen[0] else seen[1]
    level = _called(function, np.linspace(*seen, _SAMPLES)).max() + rise
    x = np.linspace(start, far, _SAMPLES)
    return float(x[np.append(np.flatnonzero(_values(function, x) > level), _SAMPLES - 1)[0]])


def furthest_reach(function: Function, start: float, outward: int, variance: float) -> float:
    """Where to end a side that has no bound, so that neither chance nor the slope gets there."""
    for doubling in range(8):
        far = start + outward * 8 * 2**doubling * math.sqrt(variance)
        if (end := open_end(function, (start, start), far)) != far:
            return end
        x = np.linspace(start, far, _SAMPLES)
        downhill = max(-np.diff(_called(function, x)).min() / abs(x[1] - x[0]), 0.0)
        if 8 * math.sqrt(variance) + downhill * variance / 2 <= abs(far - start) * (1 + 1e-9):
            return far
    side = "a lower" if outward < 0 else "an upper"
    raise InputError(f"V(x) falls so steeply that the trait runs away. Give {side} bound.")


def potential_of(shape: Shape, bounds: Interval, centre: float = 0, spread: float = 1) -> Potential:
    """A shape between bounds in the trait's units, as a potential in (x − centre)/spread.

    A function is matched by one polynomial, or else by a spline of as few pieces as will do.
    """
    scaled = float((bounds[0] - centre) / spread), float((bounds[1] - centre) / spread)
    if not callable(shape):
        return quartic(shape, scaled)
    x, z = np.linspace(*bounds, _SAMPLES), np.linspace(*scaled, _SAMPLES)
    wanted = _called(shape, x)
    wanted = wanted - wanted.min()
    single = np.polynomial.Polynomial.fit(z - z.mean(), wanted, DEGREE).convert().coef
    potential = Potential(np.r_[single, np.zeros(DEGREE)][None, : DEGREE + 1].copy(), scaled)
    for pieces in (*_PIECES, None):
        miss = np.abs(heights(potential, z) - wanted) / (1 + wanted / 20) ** 2
        if miss.max() < (_CLOSE if pieces else _CLOSE_ENOUGH):
            return potential
        if pieces:
            potential = _spline(wanted[:: (_SAMPLES - 1) // pieces], scaled)
    raise InputError(
        f"V(x) jumps or changes too sharply near x = {x[miss.argmax()]:.6g}. Round it off there, "
        "or put a bound in place of a cliff."
    )


def _spline(values: Floats, bounds: Interval) -> Potential:
    from scipy.interpolate import make_interp_spline

    knots = np.linspace(*bounds, len(values))
    spline, middles = make_interp_spline(knots, values, DEGREE), (knots[1:] + knots[:-1]) / 2
    taylor = [spline(middles, nu) / math.factorial(nu) for nu in range(DEGREE + 1)]
    return Potential(np.column_stack(taylor), bounds)


def _called(function: Function, x: Floats) -> Floats:
    values = _values(function, x)
    if not np.isfinite(values).all():
        at = int(np.isfinite(values).argmin())
        raise InputError(
            f"V(x) is {values[at]} at x = {x[at]:.6g}. It must be finite wherever the trait can "
            "go, so give bounds that keep the trait where V is defined."
        )
    return values


def _values(function: Function, x: Floats) -> Floats:
    advice = "It must take an array of trait values and give one number for each, as NumPy does."
    try:
        with np.errstate(all="ignore"):
            values = np.asarray(function(x.copy()))
            constant = values.ndim == 0 and values == function(x[:1] + 0.1 * np.ptp(x))
    except Exception as error:
        raise InputError(f"V(x) failed on an array, with {quote(repr(error))}. {advice}") from error
    if values.dtype.kind not in "fiub" or not (values.shape == x.shape or np.all(constant)):
        raise InputError(f"V(x) did not give {len(x):,} numbers for as many values. {advice}")
    return np.broadcast_to(values, x.shape).astype(np.float64)
