"""Seeded random numbers."""

from enum import IntEnum

import numpy as np

from traitscope.checks import check_seed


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
    seed = check_seed(seed)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0x51A1, stream)))


def job_seeds(seed: int, count: int) -> list[int]:
    """A seed for each of `count` simulations. A longer list begins with the shorter one."""
    return generator(seed, Stream.JOBS).integers(2**62, size=count).tolist()
