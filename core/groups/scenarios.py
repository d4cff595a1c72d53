"""Groups that differ in rate or in optimum, as processes to simulate."""

from string import ascii_uppercase
from typing import Any

import numpy as np

from traitscope.checks import positive, whole_number
from traitscope.data.groups import MOST_GROUPS
from traitscope.data.history import History, tidy_history
from traitscope.data.tree import Tree
from traitscope.effects.mapped import Mapped
from traitscope.engine.process import Process
from traitscope.engine.pruning import descend
from traitscope.errors import InputError
from traitscope.gaussian.scenarios import pulled
from traitscope.multirate.scenarios import background

_MOST_DRAWS = 200
_MOST_SWITCHES = 100  # in the tree's height


def rates(tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator) -> Process:
    log_rates, history = background(tree, sigma2, own, random), _history(tree, own, random)
    factors = positive("ratio", own.setdefault("ratio", 3.0)) ** np.arange(own["n_groups"])
    return Mapped(tree, log_rates, states=history, factors=factors, steps=0 * factors)


def optima(tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator) -> Process:
    own.setdefault("alpha", 3 / tree.height)
    one, history = pulled(tree, sigma2, own, random), _history(tree, own, random)
    steps = own.setdefault("step", 1.0) * np.arange(own["n_groups"])
    pull = {"alpha": one.alpha, "optimum": one.optimum, "factors": np.ones(len(steps))}
    return Mapped(tree, one.node_log_rates, states=history, steps=steps, **pull)  # type: ignore[arg-type]


def _history(tree: Tree, own: dict[str, Any], random: np.random.Generator) -> History:
    """From the first group at the root, drawn again until each has a fifth of an equal share."""
    size = whole_number("n_groups", own.setdefault("n_groups", 2), 2, MOST_GROUPS)
    rate = positive("switch_rate", own.setdefault("switch_rate", 2 / tree.height))
    if rate * tree.height > _MOST_SWITCHES:
        raise InputError(
            f"switch_rate can be at most {_MOST_SWITCHES / tree.height:g} on this tree."
        )
    for _ in range(_MOST_DRAWS):
        history = _markov_chain(tree, size, rate, random)
        last = history.state[np.searchsorted(history.branch, tree.tips, side="right") - 1]
        if np.bincount(last, minlength=size).min() >= tree.n_tips / size / 5:
            return history
    raise InputError(
        "Some group keeps ending with too few tips. Raise switch_rate, or use fewer groups."
    )


def _markov_chain(tree: Tree, size: int, rate: float, random: np.random.Generator) -> History:
    length = tree.branch_length
    branch = np.repeat(np.arange(1, tree.n_nodes), 1 + random.poisson(rate * length[1:]))
    gaps = random.exponential(size=len(branch))  # Scaled to add up, they are gaps between uniforms.
    time = gaps / np.bincount(branch, gaps)[branch] * length[branch]
    layout = History((), branch, np.zeros(len(branch), int), time)
    moves = random.integers(1, size, len(branch)) * np.append(False, np.diff(branch) == 0)
    state = descend(layout.previous(tree), np.ones(len(branch)), moves.astype(float)) % size
    return tidy_history(tuple(ascii_uppercase[:size]), branch, state.astype(int), time)
