"""Mixtures of normal laws, one component for each λ that is averaged over.

`means` and `sds` have a row a component and a column a quantity. `weights` add up to 1.
"""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.jit import kernel


@kernel
def share_below_zero(weights: Floats, means: Floats, sds: Floats) -> Floats:
    """The probability that each quantity is negative."""
    shares = np.empty(means.shape[1])
    for column in range(len(shares)):
        shares[column], _ = _distribution(weights, means, sds, column, 0.0)
    return shares


@kernel
def quantiles(weights: Floats, means: Floats, sds: Floats, z: float) -> Floats:
    """Each quantity's quantile at the probability Φ(z), by Newton's method within a bracket."""
    target, found = math.erfc(-z / math.sqrt(2)) / 2, np.empty(means.shape[1])
    for column in range(len(found)):
        low, high, x = math.inf, -math.inf, 0.0
        for row in range(len(weights)):
            own = means[row, column] + z * sds[row, column]
            low, high, x = min(low, own), max(high, own), x + weights[row] * own
        for _ in range(100):
            share, density = _distribution(weights, means, sds, column, x)
            if abs(share - target) < 1e-9 or high - low < 1e-12:
                break
            low, high = (x, high) if share < target else (low, x)
            x += (target - share) / density
            x = x if low < x < high else (low + high) / 2
        found[column] = x
    return found


@kernel
def _distribution(
    weights: Floats, means: Floats, sds: Floats, column: int, x: float
) -> tuple[float, float]:
    share = density = 0.0
    for row in range(len(weights)):
        scale = 1 / (math.sqrt(2) * sds[row, column])
        distance = (x - means[row, column]) * scale
        share += weights[row] * math.erfc(-distance) / 2
        density += weights[row] * math.exp(-distance * distance) * scale / math.sqrt(math.pi)
    return share, density
