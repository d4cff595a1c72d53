"""95% intervals for the rate at every node, on every branch and in any clade."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.bounded.settings import BoundSetting
from traitscope.data.dataset import Dataset
from traitscope.data.node_tables import branch_table, node_table, tip_table
from traitscope.data.tree import Clade
from traitscope.engine.mixture import quantiles, share_below_zero
from traitscope.engine.tip_errors import ErrorRule
from traitscope.multirate.choice import Lambda, rung_weights
from traitscope.multirate.clades import CladeRate, compare_clade
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.information import covariances_with, variances_along
from traitscope.multirate.jumps import in_clade, mean_weights
from traitscope.multirate.objective import LIMIT
from traitscope.multirate.problem import RateProblem, TieRule, drift_at
from traitscope.multirate.result import Z_95, MultirateFit
from traitscope.result import Fact, Result
from traitscope.wording import format_number

if TYPE_CHECKING:
    import pandas as pd


class _Component(NamedTuple):
    """The fit at one λ, and its weight in the average."""

    weight: float
    drift: float
    point: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateIntervals(Result):
    """95% intervals for rates. Arrays follow the nodes of `data.tree`, and hold rates, not logs.

    Attributes
    ----------
    fit
        The fit whose rates these are the intervals of.
    lam, averaged
        Its λ, and whether that was chosen from the data, in which case the intervals average
        over λ.
    node_lower, node_upper : (n_nodes,)
        For the rate at each node.
    branch_lower, branch_upper : (n_nodes,)
        For the mean rate along each branch; entry 0 is the root's.
    background
        The geometric mean of the fitted rate over the whole tree.
    distinct : (n_nodes,)
        Whether the 95% interval for a branch's rate over the background excludes 1. A
        rate that is `fragile` in the fit does not count.
    """

    fit: MultirateFit
    lam: float
    averaged: bool
    node_lower: Floats
    node_upper: Floats
    branch_lower: Floats
    branch_upper: Floats
    background: float
    distinct: Flags

    TABLES = ("branches", "tips", "nodes")
    JSON_TABLES = ("branches", "nodes")

    @property
    def nodes(self) -> "pd.DataFrame":
        """A row a node: its rate and interval."""
        rate = np.exp(self.fit.node_log_rates)
        return node_table(self.data.tree, rate=rate, lower=self.node_lower, upper=self.node_upper)

    @property
    def tips(self) -> "pd.DataFrame":
        """A row a tip, by name: its rate and interval."""
        tips = self.data.tree.tips
        rate = np.exp(self.fit.node_log_rates[tips])
        lower, upper = self.node_lower[tips], self.node_upper[tips]
        return tip_table(
            self.data.tree, rate=rate, lower=lower, upper=upper, fragile=self.fit.fragile[tips]
        )

    @property
    def branches(self) -> "pd.DataFrame":
        """A row a branch: its mean rate and interval, and whether it is distinct."""
        return branch_table(
            self.data.tree,
            rate=self.fit.branch_rates,
            lower=self.branch_lower,
            upper=self.branch_upper,
            distinct=self.distinct,
            fragile=self.fit.fragile,
        )

    def clade(self, clade: Clade, against: Clade | None = None) -> CladeRate:
        """Compare a clade's rate with the rest of the tree's, at this λ and along the path.

        Parameters
        ----------
        clade
            A node's number or name, or tips whose most recent common ancestor is meant.
        against
            Another clade to compare it with instead. If one holds the other, the outer one is taken
            without the inner.
        """
        return compare_clade(self.fit, clade, against)

    def methods(self) -> list[str]:
        how = ", averaged over λ" if self.averaged else " at that λ"
        source = "the curvature of the penalised likelihood"
        return [f"Approximate 95% intervals for rates come from {source}{how}."]

    def heading(self) -> str:
        lam = f"λ = {format_number(self.lam)}"
        at = f"averaged over λ (best {lam})" if self.averaged else f"at {lam}"
        return f"95% intervals for the rates of {self.data.trait}, {at}"

    def facts(self) -> list[Fact]:
        faster = np.count_nonzero(self.distinct & (self.fit.branch_rates > self.background))
        slower, branches = np.count_nonzero(self.distinct) - faster, self.data.tree.n_nodes - 1
        width = format_number(float(np.median(self.branch_upper[1:] / self.branch_lower[1:])), 2)
        return [
            ("background rate", f"{self.background:.4g}"),
            (
                "clearly different",
                f"{faster:,} faster and {slower:,} slower, of {branches:,} branches",
            ),
            ("typical width", f"×{width} from end to end"),
        ]


def rate_intervals(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    grid: int | str = "auto",
) -> RateIntervals:
    """95% intervals for every node's and branch's rate, and a way to compare clades.

    At one λ the log rates are taken as normal about the fit, with the precision that the penalty
    and their average information give. With `lam="auto"` these laws are averaged over λ, weighted
    by the evidence and a prior flat in 1/√λ. Intervals stop at the limits of the fit.

    Parameters
    ----------
    data, lam, ties, se, lower, upper, grid
        As for `fit_multirate`.
    """
    return intervals_of(fit_multirate(data, lam, ties, se, lower=lower, upper=upper, grid=grid))


def intervals_of(fit: MultirateFit) -> RateIntervals:
    """The intervals that go with a fit: averaged over λ if that was chosen from the data."""
    data, problem = fit.data, fit.problem
    if fit.lam_chosen:
        components = tuple(
            _rung_component(problem, *pair) for pair in rung_weights(problem).items()
        )
    else:
        components = (_Component(1.0, data.tree.height / fit.lam, fit._point),)
    weights = np.array([component.weight for component in components])
    background = mean_weights(data.tree, in_clade(data.tree, 0))
    nodes, branches, contrasts = np.stack(
        [_moments(problem, component, background) for component in components], axis=2
    )

    node_lower, node_upper = _interval(problem, weights, nodes, np.exp(fit.node_log_rates))
    branch_lower, branch_upper = _interval(problem, weights, branches, fit.branch_rates)
    distinct = np.abs(share_below_zero(weights, *contrasts) - 0.5) > 0.475
    distinct &= ~fit.fragile
    distinct[0] = False
    return RateIntervals(
        data=data,
        errors=fit.errors,
        notes=fit.notes,
        fit=fit,
        lam=fit.lam,
        averaged=fit.lam_chosen,
        node_lower=node_lower,
        node_upper=node_upper,
        branch_lower=branch_lower,
        branch_upper=branch_upper,
        background=fit.background,
        distinct=frozen(distinct, np.bool_),
    )


def _interval(
    problem: RateProblem, weights: Floats, moments: Floats, estimate: Floats
) -> tuple[Floats, Floats]:
    """The mixture's central 95% as rates, within the limits and never short of the estimate."""
    log_lower, log_upper = np.clip(_central(weights, *moments), -LIMIT, LIMIT)
    lower, upper = problem.units.rate * np.exp([log_lower, log_upper])
    return frozen(np.minimum(lower, estimate)), frozen(np.maximum(upper, estimate))


def _central(weights: Floats, means: Floats, sds: Floats) -> Floats:
    return np.array([quantiles(weights, means, sds, z) for z in (-Z_95, Z_95)])


def _rung_component(problem: RateProblem, rung: int | None, weight: float) -> _Component:
    if rung is None:
        return _Component(weight, 0.0, problem.flat().point)
    return _Component(weight, drift_at(rung), problem.rung_fit(rung).point)


def _moments(problem: RateProblem, component: _Component, background: Floats) -> Floats:
    """(mean, sd) of the log rate at nodes, on branches, and there over the background."""
    parent, log_rate = problem.sample.parent, component.point[:-1]
    work = problem.smooth(component.point)
    posterior = problem.posterior(component.drift, work)
    with_background = covariances_with(posterior, background)
    contrast = (log_rate + log_rate[parent]) / 2 - background @ log_rate
    shared = with_background + with_background[parent] - background @ with_background
    return np.array(
        [
            (log_rate, _sd(variances_along(posterior, np.ones(len(parent))))),
            (np.log(work.mean_rate), _sd(variances_along(posterior, work.share))),
            (contrast, _sd(variances_along(posterior, np.full(len(parent), 0.5)) - shared)),
        ]
    )


def _sd(variance: Floats) -> Floats:
    """A contrast has no variance at λ = ∞; a trace of it keeps the mixture continuous."""
    return np.sqrt(np.maximum(variance, 1e-16))
