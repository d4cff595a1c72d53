"""The rate of a clade, and how it compares with the rest of the tree or with another clade."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.data.tree import Clade, Tree
from traitscope.errors import InputError
from traitscope.multirate.choice import lambda_at
from traitscope.multirate.jumps import Jumps, as_ratio, in_clade
from traitscope.multirate.problem import RUNGS, RateProblem, drift_at
from traitscope.multirate.result import Z_95, MultirateFit
from traitscope.result import Result
from traitscope.wording import count, format_number, format_ratio

_UNINFORMED = 1e4  # Across so wide an interval, an estimate would only mislead.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CladeRate(Result):
    """A clade's rate as a multiple of the rate in the rest of the tree, or in another clade.

    A clade is a node's own branch and every branch below it, so a tip is one too.

    The interval is for a clade named in advance. Among many picked for their colour, some will
    look distinct by chance.

    Attributes
    ----------
    clade, node, n_tips
        Its name, its number in `data.tree`, and its size.
    n_named
        How many species were listed to name it, if those are only some of its tips; otherwise 0.
    against
        What it is compared with, in words.
    ratio, lower, upper
        The estimate and its 95% interval.
    distinct
        Whether the interval excludes 1.
    lam_range
        The lowest and highest λ of the nearest stretch of the path over which the interval at
        that λ excludes 1, on the estimate's side; None unless the clade is `distinct`.
    lams, ratios, ratio_lower, ratio_upper : (n_lams,)
        The estimate and interval at each finite λ of the path, ascending.
    """

    clade: str
    node: int
    n_tips: int
    n_named: int
    against: str
    ratio: float
    lower: float
    upper: float
    distinct: bool
    lam_range: tuple[float, float] | None
    lams: Floats
    ratios: Floats
    ratio_lower: Floats
    ratio_upper: Floats

    def methods(self) -> list[str]:
        return [
            f"We compared the geometric mean rate of a clade with that of {self.against} by "
            "letting log rate jump at the top of the clade's stem, as well as drift.",
            f"One such clade was {self.clade} ({count(self.n_tips, 'tip')}).",
        ]

    def heading(self) -> str:
        name = self.clade if self.n_tips == 1 else f"The clade {self.clade} ({self.n_tips:,} tips)"
        ratio, lower, upper = map(format_ratio, (self.ratio, self.lower, self.upper))
        other = self.against.removesuffix(" of the tree")
        text = f"{name} evolves at {ratio} times the rate of {other} (95%: {lower} to {upper})."
        if self.upper > _UNINFORMED * self.lower and not self.distinct:
            text = (
                f"{name} may evolve at anything from {lower} to {upper} times the rate of {other}."
            )
        if self.n_named:
            text = (
                f"The {self.n_named:,} species that you named are not a clade, so this is about "
                f"all {self.n_tips:,} descendants of their common ancestor. To compare scattered "
                f"species with the others, make them a group and use group_rates. {text}"
            )
        if not self.distinct:
            return f"{text} The data do not show that it differs from {self.against}."
        if self.lam_range is None:
            return text
        low, high = (format_number(lam, 2) for lam in self.lam_range)
        span = f"at λ = {low}" if low == high else f"for λ from {low} to {high}"
        return f"{text} It is clearly {'faster' if self.ratio > 1 else 'slower'} {span}."


class _Comparison:
    """Two sets of branches, and the log of their ratio at each finite λ of the path."""

    def __init__(self, plain: RateProblem, tree: Tree, node: int, other: int) -> None:
        these, those = in_clade(tree, node), in_clade(tree, other)
        # Of two nested clades, the outer one is taken without the inner.
        these, those = (these, those & ~these) if node > other else (these & ~those, those)
        self.problem = problem = Jumps(plain, {node, other} - {0})
        self.contrast = problem.contrast(these, those)
        drifts = [drift_at(rung) for rung in reversed(RUNGS)]
        self.lams = np.array([lambda_at(problem, drift) for drift in drifts])
        self.means, self.sds = np.hstack([problem.moments(d, [self.contrast]) for d in drifts])


def compare_clade(fit: MultirateFit, clade: Clade, against: Clade | None = None) -> CladeRate:
    """At the fit's λ, or averaged over λ if the data chose it."""
    tree = fit.data.tree
    clade = clade if isinstance(clade, int | np.integer | str) else list(clade)
    node, other = tree.find(clade), 0 if against is None else tree.find(against)
    if node == 0:
        raise InputError("That clade is the whole tree, which leaves nothing to compare it with.")
    if node == other:
        raise InputError(f"Both clades are {tree.node_names[node]}. Name two that differ.")
    make = partial(_Comparison, fit.problem, tree, node, other)
    found = fit.problem.variant("clade", (node, other), make)
    lam = "auto" if fit.lam_chosen else fit.lam
    ratio, lower, upper = found.problem.ratios(lam, [found.contrast])[:, 0].tolist()  # type: ignore[arg-type]
    distinct = lower > 1 or upper < 1
    clear = np.sign(ratio - 1) * found.means > Z_95 * found.sds
    named = len({tree.find(name) for name in clade}) if isinstance(clade, list) else 0
    return CladeRate(
        data=fit.data,
        errors=fit.errors,
        clade=tree.node_names[node],
        node=node,
        n_tips=int(tree.clade_tips[node]),
        n_named=named if 2 < named < tree.clade_tips[node] else 0,  # Two tips only span a clade.
        against=_describe_other(tree, node, other),
        ratio=ratio,
        lower=lower,
        upper=upper,
        distinct=distinct,
        lam_range=nearest_run(found.lams, clear, fit.lam) if distinct else None,
        lams=frozen(found.lams),
        ratios=frozen(as_ratio(found.means)),
        ratio_lower=frozen(as_ratio(found.means - Z_95 * found.sds)),
        ratio_upper=frozen(as_ratio(found.means + Z_95 * found.sds)),
    )


def _describe_other(tree: Tree, node: int, other: int) -> str:
    name = tree.node_names[other] if other else "the tree"
    return f"the rest of {name}" if other < node < tree.clade_end[other] else name


def nearest_run(lams: Floats, holds: Flags, lam: float) -> tuple[float, float] | None:
    """The ends of the unbroken run of `holds` that lies nearest to `lam`."""
    if not holds.any():
        return None
    distance = np.abs(np.log(lams / min(lam, lams[-1])))
    run = np.cumsum(~holds)
    chosen = lams[holds & (run == run[holds][distance[holds].argmin()])]
    return float(chosen[0]), float(chosen[-1])
