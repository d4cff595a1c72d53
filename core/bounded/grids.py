"""Choosing the grid, and saying how far a log-likelihood is from that of a finer one."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.search import Effort, Optimum, maximise
from traitscope.bounded.settings import MIN_GRID, largest_grid

GRIDS = (MIN_GRID, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
"""The grids that "auto" tries in turn."""

ACCURACY = 1e-3
"""What "auto" promises of the log-likelihood."""

# Two grids in turn must agree more closely than that, in case the convergence is slow.
_AGREEMENT = 4e-4


class Refined(NamedTuple):
    """A maximum with its root, its grid, and that grid's error.

    `rough_grid` is the coarsest that would do for a search.
    """

    optimum: Optimum
    root: float
    grid: int
    error: float
    rough_grid: int = MIN_GRID


def refine(
    likelihood: Likelihood, optimum: Optimum, free: Sequence[str], wanted: int | None
) -> Refined:
    """Take a maximum on the coarsest grid to the `wanted` one, or on until it has settled."""
    evaluate, n_tips = cache(likelihood.with_root), likelihood.data.tree.n_tips
    grids, values = [MIN_GRID], [optimum.log_likelihood]
    # Errors at the tips leave a thin layer at a bound, which two coarse grids can both miss.
    agreeing = 3 if optimum.parameters.se or likelihood.errors.known.any() else 2
    for grid in (finer for finer in GRIDS[1:] if finer <= (wanted or largest_grid(n_tips))):
        grids.append(grid)
        values.append(evaluate(optimum.parameters, grid)[0])
        last = values[-agreeing:]
        if len(last) == agreeing and max(last) - min(last) < _AGREEMENT:
            break
    harmless = _harmless_error(n_tips, free)
    enough = next(g for g, v in zip(grids, values, strict=True) if abs(v - values[-1]) < harmless)
    if enough > MIN_GRID:
        optimum = maximise(likelihood, optimum.parameters, free, Effort(enough))
    grid = wanted or grids[-1]
    value, root = evaluate(optimum.parameters, grid)
    error = likelihood(optimum.parameters, grid * 3 // 2) - value if wanted else np.diff(values)[-1]
    return Refined(optimum._replace(log_likelihood=value), root, grid, float(abs(error)), enough)


def _harmless_error(n_tips: int, free: Sequence[str]) -> float:
    """An error in the log-likelihood too small to move its maximum.

    The curvature in ln σ² is near n/2, so an error e moves σ² by a few times e/n of itself, at a
    cost of a few times e²/n. Bounds and noise can be far less well fixed.
    """
    in_rate = min(1e-5 * n_tips, 1e-3 * math.sqrt(n_tips))
    return max(in_rate if len(free) == 1 else min(in_rate, 0.01), _AGREEMENT)
