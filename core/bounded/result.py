"""A fitted model of Brownian motion between reflecting bounds."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from traitscope.arrays import Floats, frozen
from traitscope.bounded.ancestors import NodeDensities, along_lineage
from traitscope.bounded.density import transition_density
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.settings import BoundSetting, Rule
from traitscope.bounded.words import describe_bound, describe_crossing
from traitscope.data.tree import Clade
from traitscope.errors import InputError
from traitscope.result import Result, Row, noise_fact

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundedFit(Result):
    """Brownian motion between reflecting bounds, fitted by maximum likelihood.

    Ancestors are conditional on the fitted rate and bounds, but not on the fitted root: its
    uncertainty is included, through a flat prior.

    Attributes
    ----------
    sigma2
        The rate, in squared trait units per unit of time.
    root
        The most likely value at the root.
    lower, upper
        The bounds; None for one that is absent.
    lower_rule, upper_rule
        Where each came from: "none", "known", "extreme" (of the data) or "fit".
    k
        The number of fitted parameters: σ², the root, bounds taken from the data, `fitted_se`.
    grid
        The number of points on which each ancestor's value was integrated.
    grid_error
        How much the log-likelihood differs on the next grid.
    rough_grid
        The coarsest grid that was good enough for the search.
    h_over_tau
        The tree's height over τ = (upper − lower)²/σ², the time to cross the interval. None
        unless there are two bounds. It means little unless they are known or supported.
    converged
        Whether the search for the maximum finished.
    fitted_se
        The common standard error of the tips, if it was fitted.
    """

    sigma2: float
    root: float
    lower: float | None
    upper: float | None
    lower_rule: Rule
    upper_rule: Rule
    log_likelihood: float
    k: int
    grid: int
    grid_error: float
    rough_grid: int
    h_over_tau: float | None
    converged: bool
    fitted_se: float | None

    TABLES = ("ancestors",)

    @property
    def saturated(self) -> bool:
        """Whether the tips have lost their history, so that σ² and the root are not estimates."""
        return any(note.code == "saturated" for note in self.notes)

    def heading(self) -> str:
        return f"Bounded Brownian motion: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Row]:
        rows: list[Row] = [
            ("rate σ²", "too high to estimate" if self.saturated else f"{self.sigma2:.6g}"),
            ("root", "cannot be estimated" if self.saturated else f"{self.root:.6g}"),
            ("lower bound", describe_bound(self.lower, self.lower_rule)),
            ("upper bound", describe_bound(self.upper, self.upper_rule)),
        ]
        if self.h_over_tau is not None and not self.saturated:
            rows.append(("H/τ", f"{self.h_over_tau:.3g}: {self.describe_h_over_tau()}"))
        return [
            *rows,
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
            ("grid", f"{self.grid} (error {self.grid_error:.1g})"),
        ]

    def describe_h_over_tau(self, supported: bool = False) -> str:
        """What H/τ says, in words: nothing, unless the bounds are known or `supported`."""
        if self.h_over_tau is None:
            return "not defined without two bounds"
        if supported or self.lower_rule == self.upper_rule == "known":
            return describe_crossing(self.h_over_tau)
        return "not to be interpreted unless the bounds test supports these bounds"

    @cached_property
    def node_values(self) -> Floats:
        """(n_nodes,) Each node's mean given the data; at a tip, its value without error."""
        return self._in_trait_units(self._summaries[0])

    @cached_property
    def node_sd(self) -> Floats:
        """(n_nodes,) Each node's standard deviation given the data."""
        return frozen(self._summaries[1] * self.likelihood.units.spread)

    @property
    def ancestors(self) -> "pd.DataFrame":
        """A row an ancestor: clade, time, value (its mean), sd, and 95% from lower to upper."""
        import pandas as pd

        tree = self.data.tree
        columns = {
            "clade": tree.node_names,
            "time": tree.depth,
            "value": self.node_values,
            "sd": self.node_sd,
            "lower": self._in_trait_units(self._summaries[2]),
            "upper": self._in_trait_units(self._summaries[3]),
        }
        return pd.DataFrame(columns).rename_axis("node")[tree.n_children > 0]

    def density(self, times: ArrayLike, x: ArrayLike) -> Floats:
        """(n_times, n_x) The fitted process spreading from the root, not given the tips.

        Times run from the root. At time 0 the density is infinite at the root and 0 elsewhere.
        """
        variance = self.sigma2 * _times(times)[:, None]
        return transition_density(_numbers(x, "x"), self.root, variance, self.lower, self.upper)

    def ancestor_density(self, node: Clade, x: ArrayLike) -> Floats:
        """(n_x,) The density of a node's value given the data.

        `node` is a number, a name, or the tips whose most recent common ancestor is meant.
        """
        density = self._posterior.density(self.data.tree.find(node), self._scaled(x))
        return density / self.likelihood.units.spread

    def lineage_density(self, node: Clade, times: ArrayLike, x: ArrayLike) -> Floats:
        """(n_times, n_x) The density along the lineage from the root to `node`, given the data.

        It is 0 after the lineage ends. At a tip with no error it is infinite at the tip's value.
        """
        tree = self.data.tree
        path = tree.find(node), _times(times) / tree.height, self._scaled(x)
        layout = self.likelihood.layout(self.parameters)
        density = along_lineage(self.likelihood, layout, self._ancestor_grid, *path)
        return density / self.likelihood.units.spread

    @property
    def bound_settings(self) -> tuple[BoundSetting, BoundSetting]:
        """The `lower` and `upper` that ask for these bounds' rules again."""
        lower = {"extreme": "min", "fit": "fit"}.get(self.lower_rule, self.lower)
        upper = {"extreme": "max", "fit": "fit"}.get(self.upper_rule, self.upper)
        return lower, upper

    @cached_property
    def likelihood(self) -> Likelihood:
        """The function that was maximised."""
        return Likelihood(self.data, self.errors)

    @property
    def parameters(self) -> Parameters:
        """The estimates, as `likelihood` takes them."""
        scale, units = self.likelihood.scale, self.likelihood.units
        return Parameters(
            self.sigma2 / units.rate,
            -math.inf if self.lower is None else scale(self.lower),
            math.inf if self.upper is None else scale(self.upper),
            (self.fitted_se or 0.0) / units.spread,
        )

    @property
    def _ancestor_grid(self) -> int:
        """Densities need more points than their integrals do, but no more than can be shown."""
        return min(max(self.grid, 48 if self.data.tree.n_tips <= 1000 else 24), 128)

    @cached_property
    def _posterior(self) -> NodeDensities:
        return NodeDensities.of(self.likelihood.layout(self.parameters), self._ancestor_grid)

    @cached_property
    def _summaries(self) -> Floats:
        return self._posterior.summaries()

    def _scaled(self, x: ArrayLike) -> Floats:
        units = self.likelihood.units
        return (_numbers(x, "x") - units.centre) / units.spread

    def _in_trait_units(self, by_node: Floats) -> Floats:
        """Exact tips keep their values to the last digit."""
        units, tips = self.likelihood.units, self.data.tree.tips
        values = units.centre + units.spread * by_node
        values[tips] = np.where(self._summaries[1, tips] == 0, self.data.values, values[tips])
        return frozen(values)


def _numbers(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.atleast_1d(np.asarray(values, dtype=np.float64))
    except (TypeError, ValueError):
        array = np.array([math.nan])
    if array.ndim > 1 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a finite number, or a list of them.")
    return array


def _times(values: ArrayLike) -> Floats:
    times = _numbers(values, "times")
    if (times < 0).any():
        raise InputError(f"A time is {times.min():g}. Times run forward from 0 at the root.")
    return times
