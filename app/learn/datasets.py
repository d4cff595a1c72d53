"""The classroom's simulated data sets, each named by a short text that fits in a link."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from traitscope.app.learn.settings import (
    H_OVER_TAU,
    HEIGHTS,
    MAX_SEED,
    MYSTERY_PROCESSES,
    SETTLING,
    TALLEST,
    WALLED_PROCESSES,
)
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.multirate.scenarios import RATE_SCENARIOS
from traitscope.simulation.traits import simulate
from traitscope.simulation.trees import simulate_tree

BOUND = 5.0
_WIDTH = 2 * BOUND
HANDLES = np.linspace(-BOUND, BOUND, len(HEIGHTS))


def _walled(process: str, h_over_tau: float) -> dict[str, Any]:
    """Settings on a tree of height 1. OU's pull gives it the long-run variance of the bounds."""
    own = {"bounded": {"lower": -BOUND, "upper": BOUND}, "ou": {"alpha": 6 * h_over_tau}}
    return {"model": process, "sigma2": h_over_tau * _WIDTH**2, **own.get(process, {})}


def _paths(process: str, h_over_tau: float, seed: int) -> Dataset:
    return simulate(simulate_tree(16, seed=seed), seed=seed, **_walled(process, h_over_tau))


def _spread(shape: str, h_over_tau: float, start: float, seed: int) -> Dataset:
    tree = simulate_tree(1000, seed=seed, shape=shape)
    return simulate(tree, root=start, seed=seed, **_walled("bounded", h_over_tau))


def _rates(scenario: str, seed: int) -> Dataset:
    return simulate(simulate_tree(100, seed=seed), scenario, seed=seed)


def _mystery(seed: int) -> Dataset:
    """One of four processes, in units and from a start that do not give it away."""
    random = np.random.default_rng(seed)
    process = MYSTERY_PROCESSES[random.integers(len(MYSTERY_PROCESSES))]
    root, scale = random.uniform(20, 60), math.exp(random.uniform(0, 1.5))
    own: dict[str, Any] = {
        "bm": {"sigma2": scale**2},
        "bounded": {"sigma2": 9 * scale**2, "lower": root - 2 * scale, "upper": root + 2 * scale},
        "ou": {"sigma2": 8 * scale**2, "alpha": 4.0},
        "drifting": {"sigma2": 0.5 * scale**2, "lam": 0.2},
    }
    return simulate(simulate_tree(100, seed=seed), process, root=root, seed=seed, **own[process])


def _nothing(seed: int) -> Dataset:
    return simulate(simulate_tree(60, seed=seed), "bm", seed=seed)


def through(heights: Sequence[float]) -> np.polynomial.Polynomial:
    """The potential V of the smooth landscape that has these heights at the HANDLES."""
    return -np.polynomial.Polynomial.fit(HANDLES, heights, len(HANDLES) - 1)


def _shaped(*arguments: Any) -> Dataset:
    *heights, h_over_tau, seed = arguments
    walled = _walled("bounded", h_over_tau)
    walled.update(model="landscape", shape=through(heights))
    return simulate(_shared_tree(seed), seed=seed, **walled)


@lru_cache(maxsize=64)
def _shared_tree(seed: int) -> Tree:
    """A drag makes many data sets on one tree."""
    return simulate_tree(120, seed=seed)


def _word(*choices: str) -> Callable[[str], str]:
    return lambda text: choices[choices.index(text)]


def _number(kind: type, least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise ValueError(text)
        return value

    return parse


_SEED, _RATIO = _number(int, 0, MAX_SEED), _number(float, *H_OVER_TAU)
_KINDS: dict[str, tuple[Callable[..., Dataset], list[Callable[[str], Any]]]] = {
    "paths": (_paths, [_word(*WALLED_PROCESSES), _RATIO, _SEED]),
    "spread": (_spread, [_word("star", "birth"), _RATIO, _number(float, -BOUND, BOUND), _SEED]),
    "rates": (_rates, [_word(*RATE_SCENARIOS), _SEED]),
    "mystery": (_mystery, [_SEED]),
    "nothing": (_nothing, [_SEED]),
    "shaped": (
        _shaped,
        [*[_number(float, 0, TALLEST)] * len(HEIGHTS), _number(float, *SETTLING), _SEED],
    ),
}


def spec_of(kind: str, *arguments: str | float) -> str:
    """The text that `simulated` turns into a data set, such as "paths_bounded_0.3_1"."""
    return "_".join([kind, *(a if isinstance(a, str) else f"{a:.12g}" for a in arguments)])


# Data sets are immutable, so a class that follows one link shares the fits kept for each.
@lru_cache(maxsize=64)
def simulated(spec: str) -> Dataset:
    """The data set that `spec` names. No text asks for more than 1,000 tips."""
    kind, *texts = spec.split("_")
    try:
        make, parsers = _KINDS[kind]
        arguments = [parse(text) for parse, text in zip(parsers, texts, strict=True)]
    except (KeyError, ValueError):
        raise InputError(
            f'"{spec[:60]}" names no simulation. Open one from the Learn page, and copy that link.'
        ) from None
    return replace(make(*arguments), trait="simulated trait")
