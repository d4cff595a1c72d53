"""The rate of a clade, and how it compares with the rest of the tree.

A clade is a node's own branch and every branch below it, so a tip is one too. Its rate is the
geometric mean over the time on those branches, whose logarithm is linear in the nodes' log rates.

Smoothing would shrink a real shift away, so the comparison lets log rate jump at the top of the
clade's stem, on top of its drift. The ratio is the whole of it, jump and drift together.
"""

import math
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.data.tree import Clade, Tree
from traitscope.engine.mixture import quantiles
from traitscope.engine.sample import UNOBSERVED, Sample
from traitscope.errors import InputError
from traitscope.multirate.choice import lambda_at, rung_weights
from traitscope.multirate.information import covariances_with
from traitscope.multirate.objective import LIMIT
from traitscope.multirate.optimiser import RateOptimum
from traitscope.multirate.problem import RUNGS, RateProblem, drift_at
from traitscope.multirate.result import Z_95, MultirateFit
from traitscope.result import Result
from traitscope.wording import count, format_number, format_ratio

_UNINFORMED = 1e4  # Across so wide an interval, an estimate would only mislead.
_JUMP_VARIANCE = 3.0**2
"""Of the prior on the jump: so wide that a shift of ×350 either way is within its 95%."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CladeRate(Result):
    """A clade's rate as a multiple of the rate in the rest of the tree.

    The interval is for a clade named in advance. Among many picked for their colour, some will
    look distinct by chance.

    Attributes
    ----------
    clade, node, n_tips
        Its name, its number in `data.tree`, and its size.
    n_named
        How many species were listed to name it, if those are only some of its tips; otherwise 0.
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
            "We compared the geometric mean rate of a clade with that of the rest of the tree by "
            "letting log rate jump at the top of the clade's stem, as well as drift.",
            f"One such clade was {self.clade} ({count(self.n_tips, 'tip')}).",
        ]

    def heading(self) -> str:
        name = self.clade if self.n_tips == 1 else f"The clade {self.clade} ({self.n_tips:,} tips)"
        ratio, lower, upper = map(format_ratio, (self.ratio, self.lower, self.upper))
        text = f"{name} evolves at {ratio} times the rate of the rest (95%: {lower} to {upper})."
        if self.upper > _UNINFORMED * self.lower and not self.distinct:
            text = (
                f"{name} may evolve at anything from {lower} to {upper} times the rate of the rest."
            )
        if self.n_named:
            text = (
                f"The {self.n_named:,} species that you named are not a clade, so this is about "
                f"all {self.n_tips:,} descendants of their common ancestor. Scattered species are "
                f"a group, which is another question. {text}"
            )
        if not self.distinct:
            return f"{text} The data do not show that it differs from the rest of the tree."
        if self.lam_range is None:
            return text
        low, high = (format_number(lam, 2) for lam in self.lam_range)
        span = f"at λ = {low}" if low == high else f"for λ from {low} to {high}"
        return f"{text} It is clearly {'faster' if self.ratio > 1 else 'slower'} {span}."


class _Shifted(RateProblem):
    """A problem with one more node, at the top of a clade's stem, where log rate may jump."""

    def __init__(self, plain: RateProblem, node: int, contrast: Floats) -> None:
        self._plain, self._node, old = plain, node, plain.sample
        up = old.parent[node]
        parent = np.insert(old.parent + (old.parent >= node), node, up)
        parent[node + 1] = node
        added = 0.0, old.depth[up], 0.0, UNOBSERVED, 0.0
        columns = (np.insert(column, node, new) for column, new in zip(old[1:], added, strict=True))
        start = self._with_jump(plain.flat().point)
        if walls := plain.walls:
            ends = walls.clade_end + (walls.clade_end > node)
            walls = walls._replace(clade_end=np.insert(ends, node, ends[node]))
        super().__init__(Sample(parent, *columns), plain.units, start=start, walls=walls)
        self._contrast = contrast
        self._found: dict[int | None, tuple[float, float]] = {}

    def _with_jump(self, point: Floats) -> Floats:
        return np.insert(point, self._node, point[self._plain.sample.parent[self._node]])

    def compliance(self, drift: float) -> Floats:
        compliance = super().compliance(drift)
        compliance[self._node] = _JUMP_VARIANCE
        return compliance

    def rung_fit(self, rung: int) -> RateOptimum:
        """Where there are several maxima, the search sets out from the one without a jump."""
        fit = self._plain.rung_fit(rung)
        return fit._replace(point=self._with_jump(fit.point))

    def at_rung(self, rung: int | None) -> tuple[float, float]:
        """The mean and sd of the log ratio. None stands for no drift."""
        if rung not in self._found:
            mode = self.flat(restricted=True) if rung is None else self.rung_mode(rung)
            self._found[rung] = self._moments(0.0 if rung is None else drift_at(rung), mode.point)
        return self._found[rung]

    def at_drift(self, drift: float) -> tuple[float, float]:
        if not drift:
            return self.at_rung(None)
        rung = min(max(round(4 * math.log10(drift)), RUNGS[0]), RUNGS[-1])
        mode = self.maximise(drift, self.rung_mode(rung).point, restricted=True, rough=True)
        return self._moments(drift, mode.point)

    def _moments(self, drift: float, point: Floats) -> tuple[float, float]:
        posterior, contrast = self.posterior(drift, self.smooth(point)), self._contrast
        variance = float(contrast @ covariances_with(posterior, contrast))
        return float(contrast @ point[:-1]), math.sqrt(max(variance, 1e-16))


def _shifted(problem: RateProblem, tree: Tree, node: int) -> _Shifted:
    """Only the last clade's problem is kept, which is enough to follow it while λ moves."""
    kept = problem.shifted
    if kept is None or kept[0] != node:
        contrast, inside = contrast_weights(tree, node), in_clade(tree, node)
        stem = mean_weights(tree, inside)[tree.parent[node]]  # This end now lies below the jump.
        contrast[tree.parent[node]] -= stem
        kept = problem.shifted = node, _Shifted(problem, node, np.insert(contrast, node, stem))
    return kept[1]


def compare_clade(fit: MultirateFit, clade: Clade) -> CladeRate:
    """At the fit's λ, or averaged over λ if the data chose it."""
    tree = fit.data.tree
    clade = clade if isinstance(clade, int | np.integer | str) else list(clade)
    node = tree.find(clade)
    problem = _shifted(fit.problem, tree, node)
    if fit.lam_chosen:
        weights = rung_weights(problem)
        shares, moments = list(weights.values()), [problem.at_rung(rung) for rung in weights]
    else:
        shares, moments = [1.0], [problem.at_drift(tree.height / fit.lam)]
    means, sds = np.array(moments).T.reshape(2, -1, 1).copy()
    ends = (quantiles(np.array(shares), means, sds, z) for z in (-Z_95, 0.0, Z_95))
    lower, estimate, upper = (float(end[0]) for end in ends)
    distinct = lower > 0 or upper < 0

    lams = np.array([lambda_at(problem, drift_at(rung)) for rung in reversed(RUNGS)])
    means, sds = np.array([problem.at_rung(rung) for rung in reversed(RUNGS)]).T
    clear = np.sign(estimate) * means > Z_95 * sds
    named = len({tree.find(name) for name in clade}) if isinstance(clade, list) else 0
    return CladeRate(
        data=fit.data,
        errors=fit.errors,
        clade=tree.node_names[node],
        node=node,
        n_tips=int(tree.clade_tips[node]),
        n_named=named if 2 < named < tree.clade_tips[node] else 0,  # Two tips only span a clade.
        ratio=float(_ratio(estimate)),
        lower=float(_ratio(lower)),
        upper=float(_ratio(upper)),
        distinct=distinct,
        lam_range=nearest_run(lams, clear, fit.lam) if distinct else None,
        lams=frozen(lams),
        ratios=frozen(_ratio(means)),
        ratio_lower=frozen(_ratio(means - Z_95 * sds)),
        ratio_upper=frozen(_ratio(means + Z_95 * sds)),
    )


def _ratio(log_ratio: Floats | float) -> Floats:
    return np.exp(np.clip(log_ratio, -2 * LIMIT, 2 * LIMIT))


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
