"""Rates that vary: as processes to simulate, and as the cause of other findings."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.checks import Rival
from traitscope.calibration.nulls import NullModel
from traitscope.checks import finite, positive
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.engine.process import Process, fold
from traitscope.engine.pruning import descend
from traitscope.multirate.choice import choose_drift
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.result import MultirateFit

REGIMES = (0.1, 1.0, 10.0)
RATE_SCENARIOS = ("drifting", "shuffled", "shifts", "constant")

_SOME_DRIFT = 1.0
"""Drift that gains less evidence than this is too slight to cause anything."""


def drifting(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    lam = positive("lam", own.setdefault("lam", 0.3 * tree.height))
    return Process(tree, math.log(sigma2) + drifting_log_rates(tree, lam, random))


def shuffled(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    return Process(tree, random.permutation(drifting(tree, sigma2, own, random).node_log_rates))


def shifting(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    rate = finite("shift_rate", own.setdefault("shift_rate", 1 / tree.height), 0)
    return Process(tree, math.log(sigma2) + shifting_log_rates(tree, rate, random), stepwise=True)


def background(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Floats:
    """Log rates that drift if a λ is given. The same numbers are drawn either way."""
    lam = positive("lam", own["lam"]) if "lam" in own else math.inf
    return math.log(sigma2) + drifting_log_rates(tree, lam, random)


def drifting_null(fit: MultirateFit) -> NullModel:
    """New rates for each replicate, which drift as freely as the fit's, about the same level."""
    length = fit.data.tree.branch_length
    steps = np.ones(len(length)), np.sqrt(fit.background * length)
    folding = partial(fold, lower=fit.lower, upper=fit.upper) if fit.bounded else None
    null = NullModel(fit.data, fit.errors, fit.root, *steps, fit.fitted_se or 0.0, folding)
    return null if math.isinf(fit.lam) else replace(null, drift_sd=np.sqrt(length / fit.lam))


def as_rival(trial: Trial, data: Dataset, chosen: Mapping[str, Any]) -> tuple[Rival, Trial] | None:
    """A slow clade at one edge of the data piles its tips up, as a wall would."""
    fit = fit_multirate(data, ties=chosen["ties"], se=chosen["se"])
    if choose_drift(fit.problem).gain < _SOME_DRIFT:
        return None
    reason = "unbounded evolution at varying rates explains the data as well"
    rival = Rival("rates", "allowing for varying rates", reason)
    return rival, replace(trial, null=drifting_null(fit))


def drifting_log_rates(tree: Tree, lam: float, random: np.random.Generator) -> Floats:
    """Brownian motion from 0 at the root, with variance 1/λ in unit time."""
    change = random.normal(size=tree.n_nodes) * np.sqrt(tree.branch_length / lam)
    return descend(tree.parent.copy(), np.ones(tree.n_nodes), change)


def shifting_log_rates(tree: Tree, shift_rate: float, random: np.random.Generator) -> Floats:
    """An ordered Markov chain over `REGIMES`, from the middle one; one shift a branch at most.

    The chain moves to each neighbouring regime at `shift_rate`.
    """
    wait = random.exponential(size=tree.n_nodes).tolist()
    outer = random.choice([0, 2], size=tree.n_nodes).tolist()
    parent, exposure = tree.parent.tolist(), (shift_rate * tree.branch_length).tolist()
    regime = [1] * tree.n_nodes
    for node in range(1, tree.n_nodes):
        before = regime[parent[node]]
        neighbours, after = (2, outer[node]) if before == 1 else (1, 1)
        regime[node] = after if wait[node] < neighbours * exposure[node] else before
    return np.log(REGIMES)[regime]
