"""Trends as a process to simulate."""

from typing import Any

import numpy as np

from traitscope.data.tree import Tree
from traitscope.engine.process import Process
from traitscope.errors import InputError
from traitscope.multirate.scenarios import background


def trending(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    if not own.keys() & {"trend", "direction"}:
        raise InputError('The model "trend" needs a trend in the rate, a direction, or both.')
    if own.get("direction") and own.keys() & {"lower", "upper"}:
        raise InputError("A trait with a direction cannot be simulated between bounds.")
    log_rates = background(tree, sigma2, own, random) + own.get("trend", 0.0) * tree.depth
    return Process(tree, log_rates, direction=own.get("direction", 0.0))
