"""A tree-shaped matrix close to the objective's Hessian, which steers the optimiser.

It is the penalty's Laplacian plus, for each branch, a curvature q in the log of the branch's mean
rate, spread over its two ends.
"""

from typing import NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.engine.sample import Parents
from traitscope.jit import kernel
from traitscope.multirate.objective import LEAST_PRECISION

_STIFFENING = 0.1
"""Stiffens each branch in proportion to q·a·b. Where λ is tiny, nothing else keeps its two ends
from flying apart, and one wild node shortens the step of the whole tree."""


class Factors(NamedTuple):
    """The matrix after elimination from the tips to the root.

    Read as a precision, it describes log rates that are each `follows` times their parent's plus
    independent noise of variance `own_variance`.
    """

    parent: Parents
    follows: Floats
    own_variance: Floats


@kernel
def new_factors(parent: Parents) -> Factors:
    return Factors(parent, np.zeros(len(parent)), np.zeros(len(parent)))


@kernel
def factorise(
    compliance: Floats, share: Floats, curvature: Floats, free: Floats, factors: Factors
) -> None:
    """Fill `factors`, holding still the nodes at which `free` is 0.

    A branch has compliance c = t/λ and shares a and b = 1 − a. If its clade gives its lower end
    the precision d, eliminating that end passes (d + q + c·d·q·b²)/(1 + c·(d + q·a²)) upward.
    Written in c, and not 1/c, this holds for rigid branches too.
    """
    parent, follows, own_variance = factors
    gathered = own_variance
    for node in range(len(parent)):
        gathered[node] = 0.0
    for node in range(len(parent) - 1, 0, -1):
        c, q, d = compliance[node], curvature[node], gathered[node]
        a, b = share[node], 1 - share[node]
        c /= 1 + _STIFFENING * c * q * a * b
        if free[node]:
            damping = 1 / (1 + c * (d + q * a * a))
            gathered[parent[node]] += (d + q + c * d * q * b * b) * damping
            follows[node], own_variance[node] = (1 - c * q * a * b) * damping, c * damping
        else:
            gathered[parent[node]] += q * b * b + 1 / c
            follows[node], own_variance[node] = 0.0, 0.0
    own_variance[0] = free[0] / max(gathered[0], LEAST_PRECISION)


@kernel
def solve(factors: Factors, vector: Floats) -> None:
    """Multiply a vector by the matrix's inverse, in place."""
    parent, follows, own_variance = factors
    for node in range(len(parent) - 1, 0, -1):
        vector[parent[node]] += follows[node] * vector[node]
    vector[0] *= own_variance[0]
    for node in range(1, len(parent)):
        vector[node] = own_variance[node] * vector[node] + follows[node] * vector[parent[node]]
