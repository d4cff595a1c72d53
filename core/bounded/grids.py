"""Choosing the grid, and saying how far a log-likelihood is from that of a finer one."""

from collections.abc import Sequence

from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.search import Optimum, maximise
from traitscope.bounded.settings import MIN_GRID, largest_grid

GRIDS = (MIN_GRID, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
"""The grids that "auto" tries in turn."""

ACCURACY = 1e-3
"""What "auto" promises of the log-likelihood."""

# Two grids in turn must agree more closely than that, in case the convergence is slow.
_AGREEMENT = 4e-4


def first_grid(n_tips: int) -> int:
    """The coarsest grid that is likely to do. Errors add up over the nodes."""
    return GRIDS[0] if n_tips <= 1000 else GRIDS[1]


def refine(
    likelihood: Likelihood, optimum: Optimum, free: Sequence[str], wanted: int | None
) -> tuple[Optimum, int, float]:
    """Take a maximum on the first grid to the `wanted` one, or on until it has settled.

    Returns it with its grid and that grid's error. The search is repeated only while a finer
    grid changes the likelihood: after that it would not move.
    """
    n_tips = likelihood.data.tree.n_tips
    grid = min(first_grid(n_tips), wanted or GRIDS[-1])
    last = wanted or min(GRIDS[-1], largest_grid(n_tips))
    # Errors at the tips leave a thin layer at a bound, which two coarse grids can both miss.
    error, agreed, agreements = 0.0, 0, 1 if likelihood.exact.all() else 2
    for finer in (g for g in GRIDS if first_grid(n_tips) < g <= last):
        grid, value = finer, likelihood(optimum.parameters, finer)
        error = abs(value - optimum.log_likelihood)
        agreed = agreed + 1 if error < _AGREEMENT else 0
        optimum = optimum._replace(log_likelihood=value)
        if agreed == agreements:
            break
        if not agreed:
            optimum = maximise(likelihood, optimum.parameters, free, grid)
    if wanted:
        grid, value = wanted, likelihood(optimum.parameters, wanted)
        optimum = optimum._replace(log_likelihood=value)
        error = abs(likelihood(optimum.parameters, wanted * 3 // 2) - value)
    return optimum, grid, error
