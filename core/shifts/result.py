"""The clades that stand out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from traitscope.calibration.bootstrap import describe_p
from traitscope.calibration.tested import WordedTest
from traitscope.effects.result import OnBackground
from traitscope.result import Fact
from traitscope.shifts.search import FEWEST_TIPS
from traitscope.wording import count, format_ratio, ratio_with_interval

if TYPE_CHECKING:
    import pandas as pd


class Shift(NamedTuple):
    """A clade's rate over that of the rest of `within`, other listed clades aside."""

    clade: str
    node: int
    n_tips: int
    ratio: float
    lower: float
    upper: float
    p_value: float
    within: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Shifts(OnBackground):
    """Jumps in rate, on top of its drift.

    Attributes
    ----------
    shifts
        Strongest first. Each p is corrected for the search; the intervals are not.
    n_clades
        How many clades were looked at.
    """

    shifts: tuple[Shift, ...]
    n_clades: int

    TABLES = JSON_TABLES = ("table",)

    @property
    def table(self) -> "pd.DataFrame":
        """A row a `Shift`."""
        import pandas as pd

        return pd.DataFrame(list(self.shifts), columns=list(Shift._fields))

    @property
    def supported(self) -> bool:
        """Whether any clade is listed."""
        return bool(self.shifts)

    @property
    def cause(self) -> str | None:
        return "outlier" if self.test and self.test.supported and not self.shifts else super().cause

    @property
    def p_value(self) -> float | None:
        """That of the strongest clade; 1 if each that passed rests on one species."""
        return 1.0 if self.test and self.test.supported and not self.shifts else super().p_value

    @property
    def verdict(self) -> str:
        if not self.test:
            return "No clade is listed, since the test was skipped."
        if self.test.supported and not self.shifts:
            return "No evidence that any clade stands out: each that seems to rests on one species."
        return super().verdict

    def finding(self, test: WordedTest) -> str:
        many, first = len(self.shifts) > 1, self.shifts[0]
        return (
            f"{count(len(self.shifts), 'clade')} of {self.n_clades:,} stand{'s' * (not many)} out "
            f"({test.p_in_words}, corrected for looking at them all). "
            f"{'The clearest is' if many else 'It is'} {first.clade} ({first.n_tips:,} tips), at "
            f"{format_ratio(first.ratio)} times the rate of the rest of {first.within}."
        )

    def facts(self) -> list[Fact]:
        rows: list[Fact] = [("clade", "tips", "times the rate around it", "after the search")]
        for clade, _, n_tips, ratio, lower, upper, p, _ in self.shifts:
            size = ratio_with_interval(ratio, lower, upper)
            rows.append(
                (
                    clade,
                    f"{n_tips:,}",
                    size,
                    describe_p(p, self.test.replicates if self.test else 0),
                )
            )
        return rows if self.shifts else []

    def remarks(self) -> list[str]:
        picked = [
            "A clade that is picked for standing out tends to have its ratio overstated, and its "
            "rate may have changed gradually rather than at one moment."
        ]
        return [*picked * self.supported, f"Background: {self.background_fact()[1]}."]

    def estimates(self) -> dict[str, Any]:
        if not self.test:
            return {}
        return {"n_shifts": len(self.shifts), "shifts": "; ".join(one.clade for one in self.shifts)}

    def methods(self) -> list[str]:
        searched = (
            f"We searched the {count(self.n_clades, 'clade')} with at least {FEWEST_TIPS} tips "
            "inside and outside them for jumps in log rate, on top of "
            f"{self.background_method()}."
        )
        return [searched, *super().methods()] if self.test else []
