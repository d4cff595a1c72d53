"""A fitted variable-rate model."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from traitscope.arrays import Flags, Floats, Ints, frozen
from traitscope.data.node_tables import branch_table, node_table, tip_table
from traitscope.multirate.fragile import fragile_nodes
from traitscope.multirate.problem import RateProblem, TieRule, rate_problem
from traitscope.multirate.words import describe_lambda
from traitscope.result import Result, Row, noise_fact
from traitscope.wording import format_number

if TYPE_CHECKING:
    import pandas as pd

Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MultirateFit(Result):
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
    node_values, node_sd : (n_nodes,)
        The trait's mean and standard deviation at each node, given the tips and the rates.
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
    node_values: Floats
    node_sd: Floats
    _close_tips: Ints

    TABLES = ("branches", "tips", "ancestors")

    @property
    def problem(self) -> RateProblem:
        """What was maximised."""
        return rate_problem(self.data, self.ties, self.errors.rule)

    @cached_property
    def fragile(self) -> Flags:
        """(n_nodes,) Whether a high rate rests on a tiny branch, and so is no finding."""
        drift = self.data.tree.height / self.lam
        flags = fragile_nodes(self.problem, drift, self.node_log_rates, self._close_tips)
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
        tree, margin = self.data.tree, Z_95 * self.node_sd
        table = node_table(
            tree,
            value=self.node_values,
            sd=self.node_sd,
            lower=self.node_values - margin,
            upper=self.node_values + margin,
            rate=np.exp(self.node_log_rates),
        )
        return table[tree.n_children > 0]

    def heading(self) -> str:
        return f"Variable-rate Brownian motion: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Row]:
        chosen = ", chosen from the data" if self.lam_chosen else ""
        meaning = describe_lambda(self.lam, self.data.tree.height)
        penalized = f"penalized {self.penalized_log_likelihood:.4f}"
        return [
            ("λ", f"{format_number(self.lam)}{chosen} ({meaning})"),
            ("rate", self._describe_rates()),
            ("root", f"{self.root:.6g}"),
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
