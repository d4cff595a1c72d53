"""The rate of a clade, and how it compares with the rest of the tree.

A clade is a node's own branch and every branch below it, so a tip is one too. Its rate is the
geometric mean over the time on those branches, whose logarithm is linear in the nodes' log rates.
"""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.result import Result
from traitscope.wording import format_number


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CladeRate(Result):
    """A clade's rate as a multiple of the rate in the rest of the tree.

    The interval is for a clade named in advance. Among many picked for their colour, some will
    look distinct by chance.

    Attributes
    ----------
    clade, node, n_tips
        Its name, its number in `data.tree`, and its size.
    ratio, lower, upper
        The estimate and its 95% interval.
    distinct
        Whether the interval excludes 1.
    lam_range
        The lowest and highest λ of the nearest stretch of the path over which the interval at
        that λ excludes 1, on the estimate's side; None if there is none.
    lams, ratios, ratio_lower, ratio_upper : (n_lams,)
        The estimate and interval at each finite λ of the path, ascending.
    """

    clade: str
    node: int
    n_tips: int
    ratio: float
    lower: float
    upper: float
    distinct: bool
    lam_range: tuple[float, float] | None
    lams: Floats
    ratios: Floats
    ratio_lower: Floats
    ratio_upper: Floats

    def summary(self) -> str:
        name = self.clade if self.n_tips == 1 else f"The clade {self.clade} ({self.n_tips:,} tips)"
        ratio, lower, upper = (format_number(x, 2) for x in (self.ratio, self.lower, self.upper))
        text = f"{name} evolves at {ratio} times the rate of the rest (95%: {lower} to {upper})."
        if not self.distinct:
            text += " It cannot be told from the rest."
        if self.lam_range is None:
            return text
        low, high = (format_number(lam, 2) for lam in self.lam_range)
        span = f"at λ = {low}" if low == high else f"for λ from {low} to {high}"
        side = "faster" if self.ratios[self.lams == self.lam_range[0]] > 1 else "slower"
        return f"{text} It {'is' if self.distinct else 'would look'} clearly {side} {span}."


def in_clade(tree: Tree, node: int) -> Flags:
    """Which branches belong to a node's clade."""
    nodes = np.arange(tree.n_nodes)
    return (nodes >= node) & (nodes < tree.clade_end[node])


def mean_weights(tree: Tree, branches: Flags) -> Floats:
    """The weights on the nodes that average log rate over the time on these branches."""
    time = np.where(branches, tree.branch_length, 0.0)
    if not time.any():
        time = branches.astype(float)
    ends = time + np.bincount(np.maximum(tree.parent, 0), time, tree.n_nodes)
    return ends / ends.sum()


def contrast_weights(tree: Tree, node: int) -> Floats:
    """The weights on the nodes that give the log of a clade's rate over the rest's."""
    if node == 0:
        raise InputError("That clade is the whole tree, which leaves nothing to compare it with.")
    inside = in_clade(tree, node)
    return mean_weights(tree, inside) - mean_weights(tree, ~inside)


def nearest_run(lams: Floats, holds: Flags, lam: float) -> tuple[float, float] | None:
    """The ends of the unbroken run of `holds` that lies nearest to `lam`."""
    if not holds.any():
        return None
    distance = np.abs(np.log(lams / min(lam, lams[-1])))
    run = np.cumsum(~holds)
    chosen = lams[holds & (run == run[holds][distance[holds].argmin()])]
    return float(chosen[0]), float(chosen[-1])
