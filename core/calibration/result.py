"""The outcome of a calibrated test, and its verdict in words."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.calibration.bootstrap import LEVEL, describe_p, is_borderline, replicate_notes
from traitscope.calibration.checks import Check, Rival
from traitscope.data.scales import Scale
from traitscope.result import Fact, Result, json_value

BORDERLINE = "another seed could change this verdict"


class Wording(NamedTuple):
    """How a test's outcomes are put.

    Attributes
    ----------
    subject
        What follows "No evidence", such as "that rates vary".
    found
        The whole sentence for a finding, with {p} in it.
    not_found
        What it means if chance alone explains the data.
    statistic
        The statistic's name.
    tested
        What follows "We tested".
    """

    subject: str
    found: str
    not_found: str
    statistic: str
    tested: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BootstrapTest(Result):
    """A test calibrated by simulation on the user's tree.

    Attributes
    ----------
    checks
        The test on the data as given, then each repeat that ruled a mundane cause in or out.
    fitted_se
        The common standard error in the simulated data; None if none was fitted.
    """

    checks: tuple[Check, ...]
    replicates: int
    seed: int
    fitted_se: float | None

    DERIVED: ClassVar[tuple[str, ...]] = (
        *("statistic", "p_value", "supported", "borderline"),
        *("cause", "better_scale", "suspect", "verdict"),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", (*self.notes, *replicate_notes(self.replicates)))
        super().__post_init__()

    @property
    def wording(self) -> Wording:
        raise NotImplementedError

    @property
    def statistic(self) -> float:
        """How much better the alternative fits the data than the null does."""
        return self.checks[0].statistic

    @property
    def null_statistics(self) -> Floats:
        """(replicates,) The same for each data set simulated under the null."""
        return self.checks[0].null_statistics

    @property
    def deciding(self) -> Check:
        """The check with the largest p."""
        return max(self.checks, key=lambda check: check.p_value)

    @property
    def p_value(self) -> float:
        """The share of data sets, the real one included, whose statistic is as large. Never 0.

        Of the checks' p-values, it is the largest.
        """
        return self.deciding.p_value

    @property
    def supported(self) -> bool:
        """Whether p ≤ 0.05, after every check."""
        return self.p_value <= LEVEL

    @property
    def borderline(self) -> bool:
        """Whether another seed could well change `supported`."""
        check = self.deciding
        return bool(len(check.null_statistics)) and is_borderline(
            check.statistic, check.null_statistics
        )

    @property
    def explanation(self) -> Rival | None:
        """The mundane cause that accounts for an apparent finding, if one does."""
        rival = self.deciding.rival
        return rival if rival.cause and not self.supported else None

    @property
    def cause(self) -> str | None:
        """That cause in a word, such as "noise", "scale" or "outlier"."""
        return self.explanation and self.explanation.cause

    @property
    def better_scale(self) -> Scale:
        """The scale that the verdict advises, if it advises one: see `Dataset.transformed`."""
        return self.explanation.scale if self.explanation and self.cause == "scale" else None

    @property
    def suspect(self) -> str | None:
        """The species that the verdict says to check, if any: see `Dataset.without`."""
        return self.explanation and self.explanation.tip

    @property
    def p_in_words(self) -> str:
        """Such as "p = 0.02 without Homo_sapiens", if a finding was weaker in one of its checks."""
        p, check = describe_p(self.p_value, self.replicates), self.deciding
        return f"{p} {check.rival.label}" if check.rival.cause and self.supported else p

    @property
    def verdict(self) -> str:
        """The conclusion in plain words."""
        words, p = self.wording, self.p_in_words
        if self.explanation:
            opening = "No firm evidence" if self.borderline else "No evidence"
            return f"{opening} {words.subject} ({p}): {self.explanation.reason}."
        if self.borderline:
            opening = "Borderline evidence" if self.supported else "No firm evidence"
            link = "" if self.supported else "it is borderline, and "
            return f"{opening} {words.subject} ({p}): {link}{BORDERLINE}."
        if self.supported:
            return words.found.format(p=p)
        return f"No evidence {words.subject} ({p}): {words.not_found}."

    def methods(self) -> list[str]:
        errors = "the ties" if self.errors.exact.all() else "the measurement error and the ties"
        repeats = ", then ".join(check.rival.label for check in self.checks[1:])
        return [
            f"Tests were calibrated by parametric bootstrap ({self.replicates:,} data sets each, "
            f"seed {self.seed}), simulating on the same tree with {errors} of the real data.",
            f"We tested {self.wording.tested}"
            + (f"; we repeated the test {repeats}, and report its largest p." if repeats else "."),
        ]

    def heading(self) -> str:
        return self.verdict

    def facts(self) -> list[Fact]:
        usual = np.nanquantile(self.null_statistics, 1 - LEVEL)
        simulations = f"95% of {self.replicates:,} simulations (seed {self.seed})"
        rows: list[Fact] = [
            (self.wording.statistic, f"{self.statistic:.2f}"),
            ("by chance", f"{simulations} reach at most {usual:.2f}"),
        ]
        for check in self.checks if len(self.checks) > 1 else ():
            p = describe_p(check.p_value, self.replicates)
            rows.append((check.rival.label, f"{check.statistic:.2f} ({p})"))
        return rows

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with a row for each of `checks`."""
        checks = [
            {"label": c.rival.label, "statistic": json_value(c.statistic), "p_value": c.p_value}
            for c in self.checks
        ]
        return super().to_dict() | {"checks": checks}
