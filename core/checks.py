"""Checks on the numbers that public functions are given."""

import math
from numbers import Integral, Real
from typing import Any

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
