"""The baselines as processes to simulate."""

import math
from typing import Any

import numpy as np

from traitscope.checks import finite
from traitscope.data.tree import Tree
from traitscope.engine.process import Process
from traitscope.errors import InputError


def constant(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    return Process(tree, np.full(tree.n_nodes, math.log(sigma2)))


def pulled(tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator) -> Process:
    if "alpha" not in own:
        raise InputError('The model "ou" needs alpha, the strength of the pull.')
    pull = {"alpha": finite("alpha", own["alpha"], 0), "optimum": own["optimum"]}
    return Process(tree, np.full(tree.n_nodes, math.log(sigma2)), False, **pull)
