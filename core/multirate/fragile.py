"""Rates that rest on a tiny branch, where the least error in a value or a date inflates them."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.arrays import Flags, Floats, Ints
from traitscope.data.dataset import Dataset
from traitscope.engine.constant_rate import left_out_residuals
from traitscope.engine.sample import UNOBSERVED
from traitscope.multirate.objective import noise_at
from traitscope.multirate.problem import RateProblem
from traitscope.notes import Note, listed

_TINY = 0.01
"""As a share of the median tip's distance from the others."""

_MUCH = math.log(3)

_NEAR: WeakKeyDictionary[RateProblem, tuple[Ints, Floats, float]] = WeakKeyDictionary()


def close_tips(problem: RateProblem, point: Floats) -> Ints:
    """The nodes of fast tips so near another that, with their errors, they can hardly differ."""
    nodes, distance, typical = _near_tips(problem)
    if not len(nodes):
        return nodes
    sample, usual = problem.sample, float(np.median(point[:-1]))
    error = sample.error[nodes] + noise_at(point[-1], problem.noise_floor)[0] * sample.noisy[nodes]
    tiny = distance + 2 * error / math.exp(usual) < _TINY * typical
    return nodes[tiny & (point[nodes] > usual + _MUCH)]


def _near_tips(problem: RateProblem) -> tuple[Ints, Floats, float]:
    """A tip's distance from the others is its variance given them, at a rate of 1."""
    if problem not in _NEAR:
        sample = problem.sample
        observed = sample.error < UNOBSERVED
        exact = sample._replace(error=np.where(observed, 1e-15, UNOBSERVED))
        distance = 1 / np.maximum(left_out_residuals(exact, 1.0, 0.0)[1][observed], 1e-15)
        typical = float(np.partition(distance, len(distance) // 2)[len(distance) // 2])
        near = distance < _TINY * typical
        _NEAR[problem] = np.flatnonzero(observed)[near], distance[near], typical
    return _NEAR[problem]


def fragile_nodes(problem: RateProblem, drift: float, close: Ints) -> Flags:
    """The nodes whose rate falls to less than a third once the `close` tips are left out."""
    sample = problem.sample
    value, error, noisy = sample.value.copy(), sample.error.copy(), sample.noisy.copy()
    value[close], error[close], noisy[close] = 0.0, UNOBSERVED, 0.0
    if not len(close) or np.count_nonzero(error < UNOBSERVED) < 3:
        return np.isin(np.arange(len(value)), close)
    rest = RateProblem(sample._replace(value=value, error=error, noisy=noisy), problem.units)
    return problem.fit(drift).point[:-1] > rest.fit(drift).point[:-1] + _MUCH


def close_notes(data: Dataset, close: Ints) -> list[Note]:
    what = (
        "Some high rates may rest on a tiny branch, where a small error in a value or a date is "
        "enough to cause them. Rates that do are marked fragile, and are not ranked. The tips"
    )
    tips = np.searchsorted(data.tree.tips, close)
    return listed("tiny-branches", what, (data.tree.tip_names[tip] for tip in tips))
