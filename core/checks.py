"""Checks on the numbers that public functions are given."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Floats
from traitscope.errors import InputError


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int:
    """Return `value` if it is a whole number in the range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def finite(name: str, value: Any, least: float = -math.inf) -> float:
    """Return `value` if it is a finite number, `least` or more."""
    if not isinstance(value, Real) or not math.isfinite(value) or float(value) < least:
        limit = "" if least == -math.inf else f" of at least {least:g}"
        raise InputError(f"{name} must be a finite number{limit}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    """Return `value` if it is a finite number above zero."""
    if finite(name, value) <= 0:
        raise InputError(f"{name} must be above 0, not {value!r}.")
    return float(value)


def check_seed(seed: Any) -> int:
    """Return `seed` if NumPy's generators take it."""
    return whole_number("seed", seed, 0)


def check_numbers(values: ArrayLike, name: str) -> Floats:
    """Return one finite number, or a list of them, as an array."""
    try:
        array = np.atleast_1d(np.asarray(values, dtype=np.float64))
    except (TypeError, ValueError):
        array = np.array([math.nan])
    if array.ndim > 1 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a finite number, or a list of them.")
    return array


def check_times(values: ArrayLike) -> Floats:
    times = check_numbers(values, "times")
    if (times < 0).any():
        raise InputError(f"A time is {times.min():g}. Times run forward from 0 at the root.")
    return times
