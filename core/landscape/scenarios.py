"""A landscape as a process to simulate."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.data.tree import Tree
from traitscope.engine.process import Process
from traitscope.errors import InputError
from traitscope.landscape.shapes import FLAT, Shape, furthest_reach, potential_of, read_shape
from traitscope.landscape.walks import Walk

_FINENESS = 2.0
_LEAST_STEPS = 1000  # From the root to the last tip.
_WORTH_KEEPING = 300_000  # steps


@dataclass(frozen=True, eq=False)
class InLandscape(Process):
    """One rate, in a landscape. An absent bound is None."""

    shape: Shape = FLAT
    lower: float | None = None
    upper: float | None = None
    _taken: dict[float, tuple[Walk, Floats]] = field(default_factory=dict, repr=False)

    def evolve(self, root: float, random: np.random.Generator) -> Floats:
        walk, path = self._take(root, random)
        if len(path) <= _WORTH_KEEPING:
            self._taken[root] = walk, path
        return walk.at_nodes(path)

    def retrace(
        self, root: float, random: np.random.Generator, branch: Ints, fraction: Floats
    ) -> Floats:
        """With the generator that `evolve` had, the trait part of the way along each branch."""
        walk, path = self._taken.get(root) or self._take(root, random)
        return walk.along(path, branch, fraction)

    def _take(self, root: float, random: np.random.Generator) -> tuple[Walk, Floats]:
        sigma2, shape, ends = math.exp(self.node_log_rates[0]), self.shape, []
        for bound, outward in ((self.lower, -1), (self.upper, 1)):
            if bound is None and callable(shape):
                bound = furthest_reach(shape, root, outward, sigma2 * self.tree.height)
            ends.append(bound or 0.0)
        potential = potential_of(shape, (ends[0], ends[1]))
        walk = Walk.plan(self.tree, potential, sigma2, root, _FINENESS, _LEAST_STEPS)
        return walk, walk.take(random)


def landscape(
    tree: Tree, sigma2: float, own: dict[str, Any], random: np.random.Generator
) -> Process:
    if "shape" not in own:
        raise InputError('The model "landscape" needs a shape: (a, b, c), or a function V(x).')
    own["shape"] = shape = read_shape(own["shape"])
    lower, upper = own.get("lower"), own.get("upper")
    if not callable(shape) and None in (lower, upper):
        raise InputError(
            "A shape (a, b, c) needs both bounds, which say where u is −1.5 and 1.5. For fewer "
            "bounds, give a function V(x)."
        )
    rates = np.full(tree.n_nodes, math.log(sigma2))
    return InLandscape(tree, rates, shape=shape, lower=lower, upper=upper)
