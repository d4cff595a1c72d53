"""Lineages in a landscape, simulated in small steps.

This shares no approximation with the likelihood, so each checks the other.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.bounded.windows import Interval
from traitscope.calibration.nulls import name_ranks
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.jit import kernel
from traitscope.landscape.equilibrium import relaxation_variance
from traitscope.landscape.potential import Potential, choose_scheme, derivatives, heights

_MOST_STEPS = 20_000_000
_FEW_STEPS, _ROUGH_STEPS = 200_000, 2_000_000
_FORGOTTEN = 10.0  # After so many relaxation times a lineage keeps nothing of where it began.
_UNREACHED = 30.0  # In V, above the root.


@dataclass(frozen=True, eq=False)
class Walk:
    """The steps of every branch of one tree.

    Attributes
    ----------
    variance, steps, first : (n_nodes,)
        Of each step of a branch, how many it has, and where its draws start. Draws are dealt out by
        the nodes' names, so that the order of the tips does not matter.
    """

    tree: Tree
    potential: Potential
    bounds: Interval
    root: float
    variance: Floats
    steps: Ints
    first: Ints

    @classmethod
    def plan(
        cls,
        tree: Tree,
        potential: Potential,
        sigma2: float,
        root: float,
        fineness: float,
        least: int = 0,
        rough: bool = False,
    ) -> "Walk":
        """With `fineness` steps to a stride of the likelihood, and `least` from root to tip.

        A `rough` walk takes any landscape that a fit may end on. Where that needs too many steps,
        a branch stops early, long after its lineage has settled into the nearest peak.
        """
        scheme = choose_scheme(potential, (root, root), 1.0, _UNREACHED)
        variance, longest = sigma2 * tree.branch_length, scheme.stride / fineness
        if variance.sum() > _FEW_STEPS * longest:
            relaxation = relaxation_variance(partial(heights, potential), scheme.bounds)
            # A lineage that starts high up the potential has first to come down.
            descent = np.ptp(heights(potential, np.linspace(*scheme.bounds, 100)))
            variance = np.minimum(variance, (_FORGOTTEN + descent / 2) * relaxation)
        if rough:
            variance = np.minimum(variance, longest * max(_ROUGH_STEPS / tree.n_nodes, 500))
        steps = np.ceil(np.maximum(variance / longest, least * tree.branch_length / tree.height))
        if not rough and (steps.sum() > _MOST_STEPS or not scheme.sound):
            raise InputError(
                "This landscape is too steep to simulate at so high a rate. Make it gentler, or "
                "lower sigma2."
            )
        steps, ranks = np.maximum(steps, 1).astype(np.int64), name_ranks(tree)
        first = np.r_[0, np.cumsum(steps[np.argsort(ranks)])][ranks]
        return cls(tree, potential, scheme.bounds, root, variance / steps, steps, first)

    def take(self, random: np.random.Generator) -> Floats:
        """The trait after every step."""
        total, parent = int(self.steps.sum()), np.maximum(self.tree.parent, 0)
        draws = random.standard_normal(total), random.standard_exponential(total)
        where = self.potential, self.bounds, float(self.root)
        return _walk(*where, parent, self.variance, self.steps, self.first, *draws)

    def at_nodes(self, path: Floats) -> Floats:
        return path[self.first + self.steps - 1]

    def along(self, path: Floats, branch: Ints, fraction: Floats) -> Floats:
        """The trait at the step nearest to each fraction of the way along a branch."""
        step = np.rint(fraction * self.steps[branch]).astype(np.int64)
        start = self.at_nodes(path)[self.tree.parent[branch]]
        return np.where(step == 0, start, path[self.first[branch] + step - 1])


@kernel
def _walk(
    potential: Potential,
    bounds: Interval,
    root: float,
    parent: Ints,
    variance: Floats,
    steps: Ints,
    first: Ints,
    normal: Floats,
    exponential: Floats,
) -> Floats:
    """Heun's method: a step takes the mean of the slopes where it starts and where it would end."""
    path = np.full(len(normal), root)
    for node in range(1, len(parent)):
        x, v = path[first[parent[node]] + steps[parent[node]] - 1], variance[node]
        for i in range(first[node], first[node] + steps[node]):
            kick, slope = math.sqrt(v) * normal[i], derivatives(potential, x)[1]
            trial = _reflect(x, kick - v * slope / 2, v * exponential[i], bounds)
            change = kick - v * (slope + derivatives(potential, trial)[1]) / 4
            path[i] = x = _reflect(x, change, v * exponential[i], bounds)
    return path


@kernel
def _reflect(x: float, change: float, draw: float, bounds: Interval) -> float:
    """Push the end back by as far as the path overshot a wall, which is exact at constant drift.

    Given its ends, a path's furthest point lies ½√(change² + 2·draw) beyond their middle, where
    `draw` is exponential with the step's variance as its mean (Lépingle 1995).
    """
    middle, furthest = x + change / 2, math.sqrt(change * change + 2 * draw) / 2
    pushed = max(bounds[0] - (middle - furthest), 0.0) - max(middle + furthest - bounds[1], 0.0)
    return min(max(x + change + pushed, bounds[0]), bounds[1])
