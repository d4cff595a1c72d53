"""Optima by group."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.calibration.tested import Tested, WordedTest
from traitscope.data.groups import Groups
from traitscope.gaussian.result import describe_speed
from traitscope.groups.occupancy import Occupancy
from traitscope.groups.words import among, history_method
from traitscope.result import Fact, json_value, noise_fact
from traitscope.wording import format_interval

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupOptima(Tested):
    """Ornstein–Uhlenbeck with an optimum for each group, and one pull and rate for all.

    Attributes
    ----------
    optima : (3, n_groups)
        Each group's optimum, and the ends of its 95% interval, in the order of `groups.names`.
    alpha, alpha_interval
        The pull per unit of time, and its 95% interval.
    root
        The optimum of the root's group, where the trait starts.
    tests, test
        Against one optimum ("ou") and Brownian motion ("bm"); and the one with the larger p.
    """

    groups: Groups
    optima: Floats
    alpha: float
    alpha_interval: tuple[float, float]
    sigma2: float
    root: float
    log_likelihood: float
    k: int
    fitted_se: float | None
    tests: Mapping[str, WordedTest]
    _occupancy: Occupancy

    TABLES = JSON_TABLES = ("table",)
    REFERENCES = (
        "Butler, M. A. & King, A. A. (2004). Phylogenetic comparative analysis: a modeling "
        "approach for adaptive evolution. American Naturalist 164:683–695.",
    )

    @property
    def table(self) -> "pd.DataFrame":
        """A row a group: its optimum with a 95% interval, its tips, and how often it arose."""
        import pandas as pd

        columns = dict(zip(("optimum", "lower", "upper"), self.optima, strict=True))
        about = {"n_tips": self.groups.sizes, "origins": self._occupancy.origins}
        return pd.DataFrame({**columns, **about}, index=pd.Index(self.groups.names, name="group"))

    def finding(self, test: WordedTest) -> str:
        one, free = (self.tests[null].p_in_words for null in ("ou", "bm"))
        return (
            f"The optimum differs {among(self.groups)}: this fits better than one optimum ({one}) "
            f"and than Brownian motion ({free})."
        )

    def subject(self) -> str:
        return f"Optima of {self.data.trait} by {self.groups.label}"

    def sizes(self) -> list[str]:
        ends = (int(pick(self.optima[0])) for pick in (np.argmin, np.argmax))
        low, high = (f"{self.optima[0, at]:.3g} ({self.groups.names[at]})" for at in ends)
        return [f"The optima ran from {low} to {high}."]

    def facts(self) -> list[Fact]:
        optima = zip(self.groups.names, self.optima.T.tolist(), strict=True)
        return [
            *((name, f"{best:.4g} ({format_interval(*ends)})") for name, (best, *ends) in optima),
            ("pull α", describe_speed(self.alpha, self.alpha_interval, self.data.time_unit)),
            ("rate σ²", f"{self.sigma2:.6g}"),
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
        ]

    def estimates(self) -> dict[str, Any]:
        found = {"optima_alpha": self.alpha, "optima_log_likelihood": self.log_likelihood}
        names = (f"optimum_{name}" for name in self.groups.names)
        return found | dict(zip(names, self.optima[0].tolist(), strict=True))

    def methods(self) -> list[str]:
        return [
            history_method(self.groups, self._occupancy),
            "We fitted an Ornstein–Uhlenbeck process with an optimum for each group (Butler & King "
            "2004), starting at the optimum of the root's group, with intervals from the profile "
            "likelihood.",
            *(sentence for test in self.tests.values() for sentence in test.methods()),
        ]

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, the ends of the pull's interval, and both `tests`."""
        ends = dict(
            zip(("alpha_lower", "alpha_upper"), map(json_value, self.alpha_interval), strict=True)
        )
        return super().to_dict() | ends | {"tests": {k: t.to_dict() for k, t in self.tests.items()}}
