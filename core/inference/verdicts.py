"""Which model do the data support?"""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.settings import BoundSetting, given_bounds
from traitscope.caching import cached_property
from traitscope.calibration.bootstrap import Bootstrap
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule
from traitscope.inference.questions import BoundsVerdict, Questions
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.problem import TieRule
from traitscope.multirate.rate_test import RateVariationTest
from traitscope.multirate.result import MultirateFit
from traitscope.parallel import Progress, part_of
from traitscope.result import Result
from traitscope.wording import format_number

_NAMES = {
    "bm": "plain Brownian motion at one rate",
    "multirate": "Brownian motion at rates that vary",
    "bounded": "Brownian motion at one rate between bounds",
    "multirate_bounded": "Brownian motion at rates that vary, between bounds",
}
_UNTRUSTED = ("tiny-lambda", "at-limit", "unconverged")


class Verdict(str):
    """A conclusion in plain words, with the `question` that it answers and the `test` behind it."""

    question: str
    test: Any

    def __new__(cls, question: str, test: Any) -> Self:
        verdict = super().__new__(cls, test.verdict)
        verdict.question, verdict.test = question, test
        return verdict

    def __reduce__(self) -> tuple:
        return Verdict, (self.question, self.test)

    @property
    def supported(self) -> bool:
        return bool(self.test.supported)

    @property
    def p_value(self) -> float | None:
        p: float | None = self.test.p_value
        return p


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verdicts(Result):
    """Whether rates vary and whether there are bounds, each tested allowing for the other.

    Attributes
    ----------
    rates, bounds
        The tests behind the two `verdicts`.
    """

    questions: Questions
    rates: RateVariationTest
    bounds: BoundsVerdict

    DERIVED = ("model", "conclusion", "paragraph")

    @classmethod
    def of(cls, questions: Questions, rates: RateVariationTest, bounds: BoundsVerdict) -> Self:
        parts = {"questions": questions, "rates": rates, "bounds": bounds}
        notes = (*rates.notes, *bounds.notes)
        return cls(data=rates.data, errors=rates.errors, notes=notes, **parts)  # type: ignore[arg-type]

    @property
    def verdicts(self) -> tuple[Verdict, ...]:
        """The verdict on the rates, then the one on the bounds. Each is a string."""
        return Verdict("Do rates vary?", self.rates), Verdict("Are there bounds?", self.bounds)

    @property
    def within(self) -> tuple[BoundSetting, BoundSetting]:
        """The `lower` and `upper` to fit rates with: the bounds that are supported or given."""
        bounds = self.questions.lower, self.questions.upper
        return bounds if self.bounds.supported else given_bounds(*bounds)

    @property
    def model(self) -> str:
        """The model to report: "bm", "multirate", "bounded" or "multirate_bounded"."""
        free = "multirate" if self.rates.supported else "bm"
        if self.within == (None, None):
            return free
        return "multirate_bounded" if self.rates.supported else "bounded"

    @cached_property
    def fit(self) -> MultirateFit:
        """The rates to report: λ is chosen from the data, and the bounds are those of `within`."""
        (lower, upper), asked = self.within, self.questions
        return fit_multirate(self.data, "auto", asked.ties, asked.se, lower=lower, upper=upper)

    @property
    def conclusion(self) -> str:
        """Which model the data support, in a sentence."""
        rates, bounds = self.rates, self.bounds
        if scale := rates.better_scale or bounds.better_scale:
            return f"Try the {scale} scale before choosing a model."
        if not (rates.supported or bounds.confined) and (tip := rates.suspect or bounds.suspect):
            if any(test and test.borderline for test in (rates, bounds.deciding)):
                return f"The case for more than plain Brownian motion is borderline without {tip}."
            return f"Apart from {tip}, plain Brownian motion at one rate is enough for these data."
        if (rates.cause, bounds.cause) == ("bounds", "rates"):
            return (
                "Plain Brownian motion is not enough, but the data cannot say whether varying "
                "rates or bounds are the reason."
            )
        if bounds.confined and not bounds.supported:
            vary = "seem to vary" if rates.borderline else "vary"
            varying = f"Rates {vary}, and something" if rates.supported else "Something"
            return f"{varying} holds the trait in, but the data cannot say that it is bounds."
        given = "" if bounds.supported or self.within == (None, None) else " that were given"
        if rates.supported or bounds.supported:
            tests = [rates] * rates.supported + [*bounds.tests.values()] * bounds.supported
            narrowly = "narrowly " * any(test.borderline for test in tests)
            return f"The data {narrowly}support {_NAMES[self.model]}{given}."
        return f"The data ask for nothing more than {_NAMES[self.model]}{given}."

    @cached_property
    def paragraph(self) -> str:
        """What was found, as the start of a Results section."""
        tips = f"{self.data.tree.n_tips:,} species"
        return " ".join(
            [
                f"We asked how {self.data.trait} evolved among {tips}.",
                self.conclusion,
                self.rates.verdict,
                *self._describe_rates(),
                self.bounds.verdict,
                *self._describe_bounds(),
                self.assumption(),
            ]
        )

    def _describe_rates(self) -> list[str]:
        if not self.rates.supported or np.isinf(self.fit.lam):
            return []
        fit, tree = self.fit, self.data.tree
        if doubts := [note for note in fit.notes if note.code in _UNTRUSTED]:
            return ["By how much is not clear.", *doubts]
        slow, fast = np.quantile(fit.branch_rates[1:][~fit.fragile[1:]], (0.05, 0.95))
        rates = np.where(fit.fragile, -np.inf, fit.node_log_rates)[tree.tips]
        return [
            "The fastest twentieth of the branches evolved at least "
            f"{format_number(fast / slow, 2)} times as fast as the slowest twentieth "
            f"(λ = {format_number(fit.lam)}), and the highest rate at a tip was that of "
            f"{tree.tip_names[int(rates.argmax())]}."
        ]

    def _describe_bounds(self) -> list[str]:
        if self.within == (None, None):
            return []
        fit = fit_bounded(self.data, *self.within, se=self.questions.se)
        sides = (("lower", fit.lower), ("upper", fit.upper))
        where = " and ".join(f"the {side} bound at {x:.4g}" for side, x in sides if x is not None)
        if fit.h_over_tau is None or fit.saturated:
            return [f"The trait was reflected at {where}."]
        return [f"With {where}, {fit.describe_crossings(supported=True)}."]

    def heading(self) -> str:
        return self.paragraph

    def summary(self) -> str:
        return self.paragraph

    def methods(self) -> list[str]:
        return [*self.rates.methods(), *self.bounds.methods()]

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, the `verdicts`, and the tests under `rates` and `bounds`."""
        tests = {"rates": self.rates.to_dict(), "bounds": self.bounds.to_dict()}
        return super().to_dict() | {"verdicts": list(map(str, self.verdicts)), **tests}


def analyse(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    *,
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Verdicts:
    """Test whether rates vary and whether there are bounds, and say which model the data support.

    Each finding must survive the other model, as well as the mundane causes that each test checks.

    Parameters
    ----------
    data, lower, upper, se
        As for `fit_bounded`. A bound that is given as a number is taken to be real.
    ties
        As for `fit_multirate`.
    replicates, seed, executor, progress
        As for `bounds_test`.
    """
    questions, bootstrap = Questions(lower, upper, ties, se), Bootstrap(replicates, seed, executor)
    fit_bounded(data, lower, upper, se=se)  # So that a bad bound is refused before the slow work.
    rates = questions.rates(data, bootstrap, part_of(progress, 0, (1, 3)))
    bounds = questions.bounds(data, bootstrap, part_of(progress, 1, (1, 3)))
    return Verdicts.of(questions, rates, bounds)
