"""Tied trait values: the sign that measurements were rounded."""

import numpy as np

from traitscope.arrays import Floats, Ints

_NEIGHBOURS = 5
"""How many gaps on each side of a value count as nearby."""


def tie_groups(ordered: Floats) -> Ints:
    """Number the distinct values of an ascending array, overlooking floating-point dust."""
    distinct = np.diff(ordered) > 1e-12 * (ordered[-1] - ordered[0])
    return np.concatenate(([0], np.cumsum(distinct)))


def rounding_variance(values: Floats) -> Floats:
    """g²/12 for each value that occurs more than once, and 0 for the rest.

    g is the gap to the nearest distinct value. It is capped at the median of the gaps nearby,
    or a tied pair of outliers would be explained away as rounding.
    """
    order = np.argsort(values)
    ordered = values[order]
    group = tie_groups(ordered)
    variance = np.zeros(len(values))
    if not 0 < group[-1] < len(values) - 1:
        return variance
    counts = np.bincount(group)
    tied, padding = np.flatnonzero(counts > 1), np.full(_NEIGHBOURS, np.inf)
    gaps = np.concatenate((padding, np.diff(ordered[np.cumsum(counts) - 1]), padding))
    nearby = gaps[tied[:, None] + np.arange(2 * _NEIGHBOURS)]
    nearest = np.minimum(nearby[:, _NEIGHBOURS - 1], nearby[:, _NEIGHBOURS])
    nearby.sort(axis=1)
    median = nearby[np.arange(len(tied)), (np.isfinite(nearby).sum(axis=1) - 1) // 2]
    gap = np.zeros(len(counts))
    gap[tied] = np.minimum(nearest, median)
    variance[order] = gap[group] ** 2 / 12
    return variance


def impose_ties(values: Floats, group: Ints) -> Floats:
    """Tie values rank for rank as `tie_groups` found them in others; each group takes its mean."""
    order = np.argsort(values)
    tied = np.empty(len(values))
    tied[order] = (np.bincount(group, values[order]) / np.bincount(group))[group]
    return tied
