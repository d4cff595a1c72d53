"""Rates by group."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.data.groups import Groups
from traitscope.effects.estimates import Estimates, along_path
from traitscope.effects.problem import EffectProblem
from traitscope.effects.result import OnBackground, describe_naive
from traitscope.groups.occupancy import Occupancy
from traitscope.groups.words import history_method
from traitscope.result import Fact, noise_fact
from traitscope.wording import format_number, ratio_with_interval, upper_first

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GroupRates(OnBackground):
    """How fast the trait evolves in each group. Arrays follow `groups.names`.

    Attributes
    ----------
    reference
        The group that the others are compared with.
    rates : (n_groups,)
        Each group's rate on a typical background.
    ratios, naive_ratios : (3, n_groups)
        Its rate over the reference's, and the ends of the 95% interval; then the same if the
        background is ignored. An end that the data do not set is 0 or infinite.
    naive_p_value
        From the usual χ² test, which ignores the background.
    log_likelihood
        Of the trait given the fitted rates. With λ = ∞ it is the maximum for one rate a group.
    markov_log_likelihood
        Of the tips' groups, under the Markov model; None if the histories were given.
    """

    groups: Groups
    reference: str
    rates: Floats
    ratios: Floats
    naive_ratios: Floats
    naive_p_value: float
    log_likelihood: float
    markov_log_likelihood: float | None
    fitted_se: float | None
    converged: bool
    _occupancy: Occupancy
    _problem: EffectProblem
    _contrasts: Floats

    TABLES = JSON_TABLES = ("table",)
    REFERENCES = (
        "O'Meara, B. C., Ané, C., Sanderson, M. J. & Wainwright, P. C. (2006). Testing for "
        "different rates of continuous trait evolution using likelihood. Evolution 60:922–933.",
    )

    @property
    def table(self) -> "pd.DataFrame":
        """A row a group: its rate and ratio, the ratio that ignores the background, and its size.

        `share` is its share of the time on the tree, and `origins` how often it arose.
        """
        import pandas as pd

        names, times = ("ratio", "lower", "upper"), self._occupancy.times.sum(axis=1)
        columns = {"rate": self.rates, **dict(zip(names, self.ratios, strict=True))}
        columns |= {f"naive_{name}": x for name, x in zip(names, self.naive_ratios, strict=True)}
        about = {"n_tips": self.groups.sizes, "share": times / times.sum()}
        index = pd.Index(self.groups.names, name="group")
        return pd.DataFrame({**columns, **about, "origins": self._occupancy.origins}, index=index)

    @property
    def transition_rates(self) -> "pd.DataFrame | None":
        """The Markov model's rates of moves, per unit of time, from each row to each column."""
        import pandas as pd

        markov, names = self._occupancy.markov, list(self.groups.names)
        return markov and pd.DataFrame(markov.rates / self.data.tree.height, names, names)

    @property
    def path(self) -> tuple[Floats, Floats]:
        """Values of λ from ∞ down, and (n_lams, 3, n_groups) the `ratios` at each."""
        problem, at = self._problem, self.groups.names.index(self.reference)
        path = problem.variant("path", at, lambda: along_path(problem, self._contrasts))
        return np.array([one.lam for one in path]), np.array([as_ratios(one, at) for one in path])

    def subject(self) -> str:
        return f"Rates of {self.data.trait} by {self.groups.label}"

    def sizes(self) -> list[str]:
        farthest = int(np.abs(np.log(self.ratios[0])).argmax())
        name, ratio = self.groups.names[farthest], ratio_with_interval(*self.ratios[:, farthest])
        few = (note for note in self.notes if note.code == "few-origins")
        return [f"The rate of {name} was {ratio} times that of {self.reference}.", *few]

    def facts(self) -> list[Fact]:
        rows: list[Fact] = [("group", "rate", f"times {self.reference}", "ignoring the background")]
        for at, name in enumerate(self.groups.names):
            ratios = (
                ratio_with_interval(*found[:, at]) for found in (self.ratios, self.naive_ratios)
            )
            compared = ratios if name != self.reference else ("1", "1")
            rows.append((name, format_number(self.rates[at]), *compared))
        return rows

    def remarks(self) -> list[str]:
        naive = describe_naive(self.naive_p_value, self.test)
        facts = [self.background_fact(), *noise_fact(self.fitted_se)]
        clear = bool((self.ratios[1] > 1).any() or (self.ratios[2] < 1).any())
        edge = self.edge_remarks(clear) if len(self.rates) == 2 else []
        return [naive, *edge, *(f"{upper_first(name)}: {words}." for name, words in facts)]

    def estimates(self) -> dict[str, Any]:
        found: dict[str, Any] = {"groups_lam": self.lam, "groups_naive_p": self.naive_p_value}
        for name, ends in zip(self.groups.names, self.ratios.T.tolist(), strict=True):
            keys = (f"{end}_{name}" for end in ("ratio", "ratio_lower", "ratio_upper"))
            found |= dict(zip(keys, ends, strict=True)) if name != self.reference else {}
        return found

    def methods(self) -> list[str]:
        return [
            history_method(self.groups, self._occupancy),
            f"We gave each group its own rate (O'Meara et al. 2006) on top of "
            f"{self.background_method()}; intervals for the ratios come from the profile of the "
            "marginal likelihood.",
            *super().methods(),
        ]


def as_ratios(found: Estimates, reference: int) -> Floats:
    """(3, n_groups) With 1 for the reference itself."""
    return np.insert(np.exp([found.value, found.lower, found.upper]), reference, 1.0, axis=1)
