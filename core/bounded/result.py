"""A fitted model of Brownian motion between reflecting bounds."""

import math
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from traitscope.arrays import Floats
from traitscope.bounded.ancestors import Ancestors, Start, WithAncestors, is_uncertain
from traitscope.bounded.density import transition_density
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.settings import BoundSetting, Rule
from traitscope.bounded.words import bounds_in_words, describe_bound, describe_crossing
from traitscope.caching import cached_property
from traitscope.checks import check_numbers, check_times
from traitscope.result import Fact, Result, noise_fact


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundedFit(Result, WithAncestors):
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
    REFERENCES = (
        "Boucher, F. C. & Démery, V. (2016). Inferring bounded evolution in phenotypic characters "
        "from phylogenetic comparative data. Systematic Biology 65:651.",
    )

    @property
    def saturated(self) -> bool:
        """Whether the tips have lost their history, so that σ² and the root are not estimates."""
        return any(note.code == "saturated" for note in self.notes)

    def estimates(self) -> dict[str, Any]:
        found = {
            name: getattr(self, name) for name in ("sigma2", "root", "lower", "upper", "h_over_tau")
        }
        return found | {
            "bounded_log_likelihood": self.log_likelihood,
            "bounded_converged": self.converged,
        }

    def methods(self) -> list[str]:
        return [
            "We fitted Brownian motion with reflecting bounds (Boucher & Démery 2016) by maximum "
            f"likelihood, with {bounds_in_words(self)}, integrating each ancestor over "
            f"{self.grid} points."
        ]

    def heading(self) -> str:
        return f"Bounded Brownian motion: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        rows: list[Fact] = [
            ("rate σ²", "too high to estimate" if self.saturated else f"{self.sigma2:.6g}"),
            ("root", "cannot be estimated" if self.saturated else f"{self.root:.6g}"),
            ("lower bound", describe_bound(self.lower, self.lower_rule)),
            ("upper bound", describe_bound(self.upper, self.upper_rule)),
        ]
        if self.h_over_tau is not None and not self.saturated:
            rows.append(("crossings", self.describe_crossings()))
        return [
            *rows,
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
            ("grid", f"{self.grid} (error {self.grid_error:.1g})"),
        ]

    def describe_crossings(self, supported: bool = False) -> str:
        """What H/τ says, in words: nothing, unless the bounds are known or `supported`."""
        if self.h_over_tau is None:
            return "without two bounds, there is no interval for lineages to cross"
        words = "the time to cross these bounds means nothing unless the tests support them"
        if supported or self.lower_rule == self.upper_rule == "known":
            words = describe_crossing(self.h_over_tau)
        return f"{words} (tree's age over the time to cross, H/τ = {self.h_over_tau:.2g})"

    @cached_property
    def _ancestors(self) -> Ancestors:
        """The ancestors given the data, which the attributes below read."""
        layout = self.likelihood.layout(self.parameters)
        return Ancestors(self.data, self.likelihood.units, layout, self.grid)

    def density(self, times: ArrayLike, x: ArrayLike, root: Start = "best") -> Floats:
        """(n_times, n_x) The fitted process spreading from the root, not given the tips.

        Times run from the root. It starts at the "best" root, where at time 0 the density is
        infinite; or if the root is "uncertain", from the root's density given the tips.
        """
        variances, x = self.sigma2 * check_times(times), check_numbers(x, "x")
        if is_uncertain(root):
            return self._ancestors.spread_from_root(variances, x)
        return transition_density(x, self.root, variances[:, None], self.lower, self.upper)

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
