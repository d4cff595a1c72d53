"""Choosing the jumps: one at a time, each with the drift that suits it best."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.data.tree import Tree
from traitscope.engine.constant_rate import left_out_residuals
from traitscope.engine.sample import UNOBSERVED
from traitscope.multirate.choice import Lambda
from traitscope.multirate.jumps import Jumps
from traitscope.multirate.objective import noise_at
from traitscope.multirate.problem import RateProblem, drift_at
from traitscope.shifts.gains import jump_gains

FEWEST_TIPS = 3
MOST_SHIFTS = 12

_RUNGS = range(-2, 10, 2)
_HOPELESS = 2.0


class Jump(NamedTuple):
    node: int
    gain: float
    drift: float


class Candidates(NamedTuple):
    """Jumps at one drift, each with its gain when the others are in the model."""

    nodes: list[int]
    gains: list[float]
    drift: float


def eligible(tree: Tree) -> Flags:
    """Clades with a few tips inside and outside. Of a root's two children, one stands for both."""
    size = tree.clade_tips
    flags = (size >= FEWEST_TIPS) & (size <= tree.n_tips - FEWEST_TIPS)
    if len(children := np.flatnonzero(tree.parent == 0).tolist()) == 2:
        flags[max(children, key=lambda node: (size[node], tree.spans[node]))] = False
    return np.asarray(flags)


def best_jump(plain: RateProblem, chosen: list[int], allowed: Flags, lam: Lambda) -> Jump:
    """The further jump, and the drift, that have the most evidence together."""
    problem, best, top = _with(plain, chosen), Jump(0, 0.0, 0.0), -math.inf
    for rung in [None, *_RUNGS] if lam == "auto" else [None]:
        given = 0.0 if lam == "auto" else plain.units.height / lam
        drift = given if rung is None else drift_at(rung)
        gains = np.where(allowed, _gains(problem, drift), 0.0)
        gains[chosen] = 0.0
        score = gains.max() + (0.0 if rung is None else problem.rung_evidence(rung))
        if score > top:
            best, top = Jump(int(gains.argmax()), float(gains.max()), drift), score
        elif score < top - _HOPELESS:
            break
    return best


def candidates(plain: RateProblem, tree: Tree, lam: Lambda) -> Candidates:
    """The best jump, and each further one that gains more than the best of so many usually does."""
    nodes: list[int] = []
    allowed, drift = eligible(tree), 0.0 if lam == "auto" else tree.height / lam
    while len(nodes) < MOST_SHIFTS:
        jump = best_jump(plain, nodes, allowed, lam)
        if jump.gain <= (math.log(tree.n_tips) if nodes else 0.0):
            break
        nodes, drift = [*nodes, jump.node], jump.drift
    return Candidates(nodes, [_own_gain(plain, nodes, node, drift) for node in nodes], drift)


def without_one_tip(
    plain: RateProblem, tree: Tree, found: Candidates, node: int
) -> tuple[str, float]:
    """The tip of a clade that the others predict worst, and the clade's gain without it."""
    sample, flat = plain.sample, plain.flat().point
    noise = noise_at(flat[-1], plain.noise_floor)[0] + 1e-12
    residuals = np.abs(left_out_residuals(sample, math.exp(flat[0]), noise)[0])
    tips = tree.tips[(tree.tips >= node) & (tree.tips < tree.clade_end[node])]
    tip = int(tips[residuals[tips].argmax()])
    value, error, noisy = sample.value.copy(), sample.error.copy(), sample.noisy.copy()
    value[tip], error[tip], noisy[tip] = 0.0, UNOBSERVED, 0.0
    rest = RateProblem(sample._replace(value=value, error=error, noisy=noisy), plain.units)
    return tree.node_names[tip], _own_gain(rest, found.nodes, node, found.drift)


def _own_gain(plain: RateProblem, nodes: list[int], node: int, drift: float) -> float:
    return float(_gains(_with(plain, [other for other in nodes if other != node]), drift)[node])


def _with(plain: RateProblem, nodes: list[int]) -> RateProblem:
    return Jumps(plain, nodes) if nodes else plain


def _gains(problem: RateProblem, drift: float) -> Floats:
    gains = jump_gains(
        problem.sample, problem.compliance(min(drift, 1e6)), problem.mode(drift).point
    )
    return gains[problem.moved] if isinstance(problem, Jumps) else gains
