"""Bounded Brownian motion as a process to simulate, and as the cause of other findings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import given_bounds
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.checks import Rival
from traitscope.calibration.nulls import NullModel
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.engine.process import Process, fold
from traitscope.errors import InputError
from traitscope.gaussian.scenarios import constant


def bounded(tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator) -> Process:
    if not own:
        raise InputError('The model "bounded" needs a lower bound, an upper bound or both.')
    return constant(tree, sigma2, own, random)


def null_within(fit: BoundedFit) -> NullModel:
    """The null of one rate between the fit's bounds."""
    length = fit.data.tree.branch_length
    steps = np.ones(len(length)), np.sqrt(fit.sigma2 * length)
    folding = partial(fold, lower=fit.lower, upper=fit.upper)
    return NullModel(fit.data, fit.errors, fit.root, *steps, fit.fitted_se or 0.0, folding)


def as_rival(trial: Trial, data: Dataset, chosen: Mapping[str, Any]) -> tuple[Rival, Trial] | None:
    """Lineages near a wall change less, which can pass for a difference in rate."""
    bounds = chosen["lower"], chosen["upper"]
    if bounds == given_bounds(*bounds):  # The test has allowed for these already.
        return None
    reason = "one rate between bounds explains the data as well"
    null = null_within(fit_bounded(data, *bounds, se=chosen["se"]))
    return Rival("bounds", "allowing for bounds", reason, mild=True), replace(trial, null=null)
