"""One clade with a rate of its own, as a process to simulate."""

from typing import Any

import numpy as np

from traitscope.checks import positive
from traitscope.data.history import tidy_history
from traitscope.data.tree import Tree
from traitscope.effects.mapped import Mapped
from traitscope.engine.process import Process
from traitscope.multirate.jumps import in_clade
from traitscope.multirate.scenarios import background


def one_clade(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    """Of clades that are equally near the size that was asked for, the first by name."""
    log_rates, size = (
        background(tree, sigma2, own, random),
        own.setdefault("clade_tips", max(tree.n_tips // 6, 1)),
    )
    node = min(
        range(1, tree.n_nodes), key=lambda at: (abs(tree.clade_tips[at] - size), tree.spans[at])
    )
    state = in_clade(tree, node)[1:].astype(int)
    history = tidy_history(
        ("rest", "shifted"), np.arange(1, tree.n_nodes), state, tree.branch_length[1:]
    )
    factors = np.array([1.0, positive("ratio", own.setdefault("ratio", 3.0))])
    return Mapped(tree, log_rates, states=history, factors=factors, steps=np.zeros(2), seen=False)
