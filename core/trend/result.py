"""A trend in the rate."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from traitscope.arrays import Floats
from traitscope.caching import cached_property
from traitscope.data.tree import Clade
from traitscope.effects.estimates import along_path
from traitscope.effects.problem import EffectProblem
from traitscope.effects.result import OnBackground, describe_naive
from traitscope.errors import InputError
from traitscope.multirate.jumps import in_clade
from traitscope.multirate.result import Z_95
from traitscope.result import Fact
from traitscope.trend.curve import rate_curve
from traitscope.trend.effect import TimeEffect
from traitscope.wording import format_interval, format_number, ratio_with_interval

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateTrend(OnBackground):
    """A steady change in log rate with time, shared by all lineages.

    Attributes
    ----------
    trend, lower, upper
        In log rate per unit of time, with a 95% interval. Below 0, evolution slows down.
    naive, naive_p_value
        The same three numbers if the background is ignored, and the usual χ² test of that trend.
    log_likelihood
        Of the trait given the fitted rates.
    direction
        The slope in the trait itself that was taken out first; None if there was no clear one.
    """

    trend: float
    lower: float
    upper: float
    naive: tuple[float, ...]
    naive_p_value: float
    log_likelihood: float
    direction: float | None
    converged: bool
    _problem: EffectProblem

    TABLES = JSON_TABLES = ("curve",)

    @cached_property
    def curve(self) -> "pd.DataFrame":
        """A row a time: the geometric mean rate of the `lineages` alive then, with a 95% band."""
        return self.clade_curve(0)

    def clade_curve(self, clade: Clade) -> "pd.DataFrame":
        """The same for one clade, from the top of its stem."""
        import pandas as pd

        tree = self.data.tree
        branches = in_clade(tree, node := tree.find(clade))
        if not tree.branch_length[branches].any():
            raise InputError(f"{tree.node_names[node]} has no branch with any length.")
        reach = min(self.trend - self.lower, self.upper - self.trend) * tree.height
        middle, sd = cast(TimeEffect, self._problem.effect).middle, min(reach / Z_95, 100.0)
        return pd.DataFrame(rate_curve(self._problem, self.asked_lam, branches, middle, sd))

    @property
    def path(self) -> tuple[Floats, Floats]:
        """Values of λ from ∞ down, and (n_lams, 3) the trend and its interval at each."""
        problem = self._problem
        path = problem.variant("path", None, lambda: along_path(problem, np.ones((1, 1))))
        trends = np.array([np.concatenate(one[2:]) for one in path]) / self.data.tree.height
        return np.array([one.lam for one in path]), trends

    def subject(self) -> str:
        return f"The trend in the rate of {self.data.trait}"

    def sizes(self) -> list[str]:
        overall = self._overall(self.trend, self.lower, self.upper)
        return [f"By that trend, the rate ended at {overall} times that at the root."]

    def facts(self) -> list[Fact]:
        own, unit = (self.trend, self.lower, self.upper), self.data.time_unit or "unit of time"
        return [
            ("rate at the end", f"{self._overall(*own)} times that at the root"),
            ("ignoring the background", f"{self._overall(*self.naive)} times"),
            ("log rate", f"{format_number(own[0])} per {unit} ({format_interval(*own[1:])})"),
            self.background_fact(),
        ]

    def _overall(self, *trends: float) -> str:
        return ratio_with_interval(*(math.exp(trend * self.data.tree.height) for trend in trends))

    def remarks(self) -> list[str]:
        return [
            describe_naive(self.naive_p_value, self.test),
            *self.edge_remarks(self.lower > 0 or self.upper < 0),
        ]

    def estimates(self) -> dict[str, Any]:
        return {"trend": self.trend, "trend_lower": self.lower, "trend_upper": self.upper}

    def methods(self) -> list[str]:
        first = "" if self.direction is None else ", after removing a linear trend in the trait"
        return [
            f"We let log rate change linearly with time on top of {self.background_method()}"
            f"{first}; its interval comes from the profile of the marginal likelihood.",
            *super().methods(),
        ]
