"""A fitted variable-rate model."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Flags, Floats, Ints, frozen
from traitscope.bounded.ancestors import Ancestors, HasAncestors, Start, is_uncertain
from traitscope.bounded.density import transition_density
from traitscope.bounded.settings import Rule
from traitscope.bounded.words import bounds_in_words, describe_bound
from traitscope.caching import cached_property
from traitscope.checks import check_numbers, check_times
from traitscope.data.node_tables import branch_table, node_table, tip_table
from traitscope.multirate.fragile import fragile_nodes
from traitscope.multirate.objective import Walls, walled_layout
from traitscope.multirate.problem import RateProblem, TieRule
from traitscope.multirate.settings import RateSettings, rate_problem
from traitscope.multirate.spreading import spread_from_root
from traitscope.multirate.words import describe_lambda
from traitscope.result import Fact, Result, noise_fact
from traitscope.wording import format_number

if TYPE_CHECKING:
    import pandas as pd

Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MultirateFit(Result, HasAncestors):
    """Variable-rate Brownian motion, fitted by penalised likelihood (Revell 2021).

    Rates are in squared trait units per unit of time. Arrays follow the nodes of `data.tree`, and
    a branch has the number of its lower node.

    Attributes
    ----------
    lam
        The smoothing parameter λ, in the tree's unit of time; infinite for one constant rate.
    lam_chosen
        Whether the evidence chose λ.
    log_likelihood, penalized_log_likelihood
        Of the trait given the rates, and the same less the penalty, which is what is maximised.
    root
        The trait at the root.
    converged
        Whether the optimiser reached a maximum.
    nodes_at_limit
        How many nodes have a log rate 10 away from ln(var(x)/H), the farthest allowed.
    fitted_se
        The common standard error of the tips, if it was fitted.
    ties
        "rounded" or "exact".
    node_log_rates : (n_nodes,)
        The natural log of the rate at each node.
    branch_rates : (n_nodes,)
        The mean rate along each branch; entry 0 is the rate at the root.
    lower, upper, lower_rule, upper_rule, grid
        The reflecting bounds as in a `BoundedFit`; None and "none" if there are none.
    settings
        What was asked for, but for λ.
    """

    lam: float
    lam_chosen: bool
    log_likelihood: float
    penalized_log_likelihood: float
    root: float
    converged: bool
    nodes_at_limit: int
    fitted_se: float | None
    ties: TieRule
    node_log_rates: Floats
    branch_rates: Floats
    lower: float | None
    upper: float | None
    lower_rule: Rule
    upper_rule: Rule
    grid: int
    settings: RateSettings
    _point: Floats
    _free_moments: tuple[Floats, Floats]
    _close_tips: Ints

    TABLES = ("branches", "tips", "ancestors")
    REFERENCES = (
        "Revell, L. J. (2021). A variable-rate quantitative trait evolution model using "
        "penalized-likelihood. PeerJ 9:e11997.",
    )

    @property
    def bounded(self) -> bool:
        return self.settings.bounded

    @property
    def background(self) -> float:
        """The geometric mean of the rate over the time on all branches."""
        tree, log_rates = self.data.tree, self.node_log_rates
        return math.exp(
            np.average(log_rates + log_rates[tree.parent], weights=tree.branch_length) / 2
        )

    @cached_property
    def problem(self) -> RateProblem:
        """What was maximised."""
        return self.settings.solve(self.data).problem

    @cached_property
    def _ancestors(self) -> Ancestors:
        problem, tree = self.problem, self.data.tree
        walls = problem.walls or Walls((-math.inf, math.inf), self.grid, np.array(tree.clade_end))
        layout = walled_layout(problem.sample, walls, self._point, problem.smooth(self._point))
        return Ancestors(self.data, problem.units, layout, self.grid)

    @cached_property
    def node_values(self) -> Floats:
        """(n_nodes,) The trait's mean at each node, given the tips and the rates."""
        if self.bounded:
            return self._ancestors.mean
        units = self.problem.units
        return frozen(units.centre + units.spread * self._free_moments[0])

    @cached_property
    def node_sd(self) -> Floats:
        """(n_nodes,) Its standard deviation, with the root's uncertainty included."""
        if self.bounded:
            return self._ancestors.sd
        return frozen(self.problem.units.spread * np.sqrt(self._free_moments[1]))

    @property
    def node_interval(self) -> tuple[Floats, Floats]:
        """The ends of its 95% interval."""
        if self.bounded:
            return self._ancestors.interval
        return self.node_values - Z_95 * self.node_sd, self.node_values + Z_95 * self.node_sd

    def density(self, times: ArrayLike, x: ArrayLike, root: Start = "best") -> Floats:
        """(n_times, n_x) The fitted process spreading from the root, not given the tips.

        It is the mean over the lineages alive at each time, each at its own rates. `root` is as for
        `BoundedFit.density`.
        """
        x = check_numbers(x, "x")

        def after(variances: Floats) -> Floats:
            if is_uncertain(root):
                return self._ancestors.spread_from_root(variances, x)
            return transition_density(x, self.root, variances[:, None], self.lower, self.upper)

        return spread_from_root(self.data.tree, self.branch_rates, check_times(times), after)

    @cached_property
    def fragile(self) -> Flags:
        """(n_nodes,) Whether a high rate rests on a tiny branch, and so is no finding."""
        free = (
            rate_problem(self.data, self.ties, self.errors.rule)
            if len(self._close_tips)
            else self.problem
        )
        flags = fragile_nodes(free, self.data.tree.height / self.lam, self._close_tips)
        return frozen(flags, np.bool_)

    @property
    def tip_rates(self) -> "pd.Series":
        """The rate at each tip, by name."""
        return self.tips["rate"]

    @property
    def tips(self) -> "pd.DataFrame":
        """A row a tip: its value, the rate at the tip, and the mean rate on its branch."""
        tips = self.data.tree.tips
        return tip_table(
            self.data.tree,
            node=tips,
            value=self.data.values,
            rate=np.exp(self.node_log_rates[tips]),
            branch_rate=self.branch_rates[tips],
            fragile=self.fragile[tips],
        )

    @property
    def branches(self) -> "pd.DataFrame":
        """A row a branch: its clade, its times, its mean rate and the rates at its ends."""
        tree, rates = self.data.tree, np.exp(self.node_log_rates)
        return branch_table(
            tree,
            rate=self.branch_rates,
            start_rate=rates[tree.parent],
            end_rate=rates,
            fragile=self.fragile,
        )

    @property
    def ancestors(self) -> "pd.DataFrame":
        """A row an internal node: the trait there with its 95% interval, and the rate."""
        tree, (lower, upper) = self.data.tree, self.node_interval
        table = node_table(
            tree,
            value=self.node_values,
            sd=self.node_sd,
            lower=lower,
            upper=upper,
            rate=np.exp(self.node_log_rates),
        )
        return table[tree.n_children > 0]

    def estimates(self) -> dict[str, Any]:
        return {
            "lam": self.lam,
            "multirate_log_likelihood": self.log_likelihood,
            "multirate_converged": self.converged,
            "rates_within_bounds": self.bounded,
        }

    def methods(self) -> list[str]:
        lam = f"λ = {format_number(self.lam)}{', a constant rate' if math.isinf(self.lam) else ''}"
        how = "chosen by its marginal likelihood" if self.lam_chosen else "set by us"
        sentences = [
            "We fitted variable-rate Brownian motion by penalised likelihood (Revell 2021), with "
            f"the smoothing parameter {how} ({lam})."
        ]
        if self.bounded:
            sentences.append(
                f"The trait was reflected at its bounds, with {bounds_in_words(self)}."
            )
        if len(set(self.data.values.tolist())) < self.data.tree.n_tips:
            gap = "rounded to the gap between neighbouring values"
            taken = gap if self.ties == "rounded" else "exact"
            sentences.append(f"In this model, values shared by several tips were taken as {taken}.")
        return sentences

    def heading(self) -> str:
        name = "Variable-rate Brownian motion" + " within bounds" * self.bounded
        return f"{name}: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        chosen = ", chosen from the data" if self.lam_chosen else ""
        meaning = describe_lambda(self.lam, self.data.tree.height)
        penalized = f"penalized {self.penalized_log_likelihood:.4f}"
        return [
            ("λ", f"{format_number(self.lam)}{chosen} ({meaning})"),
            ("rate", self._describe_rates()),
            ("root", f"{self.root:.6g}"),
            *[
                ("lower bound", describe_bound(self.lower, self.lower_rule)),
                ("upper bound", describe_bound(self.upper, self.upper_rule)),
            ]
            * self.bounded,
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} ({penalized})"),
        ]

    def remarks(self) -> list[str]:
        constant = self.lam_chosen and math.isinf(self.lam)
        return ["The data give no support for rate variation."] if constant else []

    def _describe_rates(self) -> str:
        tree = self.data.tree
        rates = np.exp(self.node_log_rates[tree.tips])
        if math.isinf(self.lam):
            return f"{rates[0]:.6g} everywhere"
        ends = rates.argmin(), np.where(self.fragile[tree.tips], 0.0, rates).argmax()
        slowest, fastest = (f"{rates[tip]:.3g} ({tree.tip_names[tip]})" for tip in ends)
        return f"from {slowest} to {fastest} at the tips"
