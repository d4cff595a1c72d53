"""Seeded random numbers, and the checks on the numbers that a simulation is given."""

import math
from enum import IntEnum
from numbers import Integral, Real
from typing import Any

import numpy as np

from traitscope.errors import InputError


class Stream(IntEnum):
    """One seed feeds several independent streams, so that models can share the draws they need."""

    TREE = 1
    TRAIT = 2
    ROOT = 3
    RATES = 4
    NOISE = 5
    PATHS = 6
    JOBS = 7


def generator(seed: int, stream: Stream) -> np.random.Generator:
    """The stream's generator, apart from any that a bootstrap derives from the same seed."""
    seed = whole_number("seed", seed, 0)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0x51A1, stream)))


def job_seeds(seed: int, count: int) -> list[int]:
    """A seed for each of `count` simulations. A longer list begins with the shorter one."""
    return generator(seed, Stream.JOBS).integers(2**62, size=count).tolist()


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
