"""A rate that is multiplied by exp(β · time), with time in units of the tree's height."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class TimeEffect:
    """Time counts from its mean over the branches, `middle`, which leaves the rates' level be.

    Attributes
    ----------
    midpoint, length : (n_nodes,)
        Of each branch.
    """

    midpoint: Floats
    length: Floats
    middle: float
    size = 1
    limit = 25.0

    @classmethod
    def of(cls, data: Dataset) -> "TimeEffect":
        tree = data.tree
        length = tree.branch_length / tree.height
        midpoint = tree.depth / tree.height - length / 2
        middle = float(np.average(midpoint, weights=length))
        return cls(midpoint - middle, length, middle)

    def stretch(self, beta: Floats) -> tuple[Floats, Floats]:
        """∫ exp(βt) dt = length · exp(β · midpoint) · sinh(h)/h, for h = β · length/2."""
        half = beta[0] * self.length / 2
        small = np.abs(half) < 1e-4
        safe = np.where(small, 1.0, half)
        bulge = np.where(small, 1 + half * half / 6, np.sinh(safe) / safe)
        lean = np.where(small, half / 3, 1 / np.tanh(safe) - 1 / safe)
        slope = self.midpoint + self.length / 2 * lean
        return self.length * np.exp(beta[0] * self.midpoint) * bulge, slope[None]
