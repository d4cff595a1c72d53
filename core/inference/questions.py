"""Do rates vary, and are there bounds? Each is asked allowing for the other models."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from traitscope.bounded.bounds_test import BoundsQuestion, BoundsTest, Null, ask_bounds
from traitscope.bounded.settings import BoundSetting, given_bounds
from traitscope.calibration.bootstrap import Bootstrap, describe_p
from traitscope.calibration.checks import Challenge
from traitscope.calibration.result import BORDERLINE
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.declarations import resolve
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.models import MODELS
from traitscope.multirate.problem import TieRule
from traitscope.multirate.rate_test import RateQuestion, RateVariationTest, ask_rates
from traitscope.multirate.settings import RateSettings
from traitscope.parallel import Progress, part_of
from traitscope.result import Fact, Result

_NULLS: tuple[Null, Null] = "bm", "ou"


@dataclass(frozen=True)
class Questions:
    """The settings that both verdicts depend on."""

    lower: BoundSetting = "min"
    upper: BoundSetting = "max"
    ties: TieRule = "rounded"
    se: ErrorRule = "auto"

    @property
    def has_bounds(self) -> bool:
        return RateSettings(self.ties, self.se, self.lower, self.upper).bounded

    @property
    def has_given_bounds(self) -> bool:
        return given_bounds(self.lower, self.upper) != (None, None)

    def rates(
        self, data: Dataset, bootstrap: Bootstrap, progress: Progress | None = None
    ) -> RateVariationTest:
        question = RateQuestion(self.ties, *given_bounds(self.lower, self.upper))
        return ask_rates(
            question, data, self.se, bootstrap, progress, self._challenges("rates", data)
        )

    def bounds(
        self,
        data: Dataset,
        bootstrap: Bootstrap,
        progress: Progress | None = None,
        both: bool = False,
    ) -> "BoundsVerdict":
        """The test against OU is run only if the one against BM leaves it open, or for `both`."""
        tests: dict[str, BoundsTest] = {}
        for stage, null in enumerate(_NULLS if self.has_bounds else ()):
            if both or all(test.supported for test in tests.values()):
                question, part = (
                    BoundsQuestion(null, self.lower, self.upper),
                    part_of(progress, stage, 2),
                )
                challenges = self._challenges("bounds" if null == "bm" else "walls", data)
                tests[null] = ask_bounds(question, data, self.se, bootstrap, part, challenges)
        part_of(progress, 1, 2)(1, 1)
        notes = tuple(note for test in tests.values() for note in test.notes)
        errors, given = tip_errors(data, self.se), self.has_given_bounds
        return BoundsVerdict(data=data, errors=errors, notes=notes, tests=tests, given=given)

    def _challenges(self, verdict: str, data: Dataset) -> list[Challenge]:
        return [
            partial(resolve(function), data=data, chosen=vars(self))
            for model in MODELS.values()
            for challenged, function in model.rivals
            if challenged == verdict
        ]


def rates_verdict(
    data: Dataset,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RateVariationTest:
    """`analyse(data, **settings).rates`, without waiting for the other verdict."""
    return Questions(**settings).rates(data, Bootstrap(executor=executor), progress)


def bounds_verdict(
    data: Dataset,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> "BoundsVerdict":
    """`analyse(data, **settings).bounds`, likewise."""
    return Questions(**settings).bounds(data, Bootstrap(executor=executor), progress)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundsVerdict(Result):
    """What the tests of the bounds say together.

    Attributes
    ----------
    tests
        By null, "bm" and "ou": those that were run.
    given
        Whether a bound was given as a number, and so is used whatever the tests say.
    """

    tests: Mapping[str, BoundsTest]
    given: bool

    DERIVED = ("p_value", "supported", "cause", "better_scale", "suspect", "verdict")

    @property
    def deciding(self) -> BoundsTest | None:
        """The first test that does not support the bounds, or else the weaker one."""
        failed = (test for test in self.tests.values() if not test.supported)
        return next(failed, max(self.tests.values(), key=lambda t: t.p_value, default=None))

    @property
    def supported(self) -> bool:
        """Whether both tests support the bounds. That against OU ends with a smooth landscape."""
        return self.deciding is not None and self.deciding.supported

    @property
    def p_value(self) -> float | None:
        return self.deciding.p_value if self.deciding else None

    @property
    def cause(self) -> str | None:
        """What else explains the appearance of bounds, if anything does."""
        return self.deciding.cause if self.deciding else None

    @property
    def better_scale(self) -> Scale:
        """The scale that the verdict advises, if it advises one."""
        return self.deciding.better_scale if self.deciding else None

    @property
    def suspect(self) -> str | None:
        """The species that the verdict says to check, if any."""
        return self.deciding.suspect if self.deciding else None

    @property
    def confined(self) -> bool:
        """Whether something holds the trait in, be it bounds or not."""
        return "bm" in self.tests and self.tests["bm"].supported

    @property
    def verdict(self) -> str:
        """The conclusion in plain words."""
        if not self.tests:
            return "No bounds were tested, so nothing here says whether the trait has any."
        bm = self.tests["bm"]
        if not self.confined and self.given and not (bm.explanation or bm.borderline):
            return (
                f"No evidence of bounds in the data alone ({bm.p_in_words}). Those that were given "
                "are used all the same."
            )
        if not self.confined:
            return bm.verdict
        ou = self.tests["ou"]
        if not ou.supported:
            start = f"The trait is more confined than Brownian motion allows ({bm.p_in_words}), but"
            if ou.explanation:
                return f"{start} not clearly by bounds ({ou.p_in_words}): {ou.explanation.reason}."
            return (
                f"{start} there is no {'firm ' * ou.borderline}evidence that bounds confine it "
                f"rather than a pull toward an optimum ({ou.p_in_words})."
            )
        smooth = [check for check in ou.checks if check.rival.cause == "landscape"]
        pull = replace(ou, checks=tuple(check for check in ou.checks if check not in smooth))
        both = (
            f"against both Brownian motion ({bm.p_in_words}) and a pull toward an optimum "
            f"({pull.p_in_words})"
        )
        for check in smooth:
            both += f", and {check.rival.label} ({describe_p(check.p_value, ou.replicates)})"
        if bm.borderline or ou.borderline:
            return f"Borderline evidence of bounds, {both}: {BORDERLINE}."
        return f"Evidence of bounds, {both}."

    def heading(self) -> str:
        return self.verdict

    def facts(self) -> list[Fact]:
        return [fact for test in self.tests.values() for fact in test.facts()]

    def methods(self) -> list[str]:
        return [sentence for test in self.tests.values() for sentence in test.methods()]

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with `tests` by null."""
        return super().to_dict() | {"tests": {null: t.to_dict() for null, t in self.tests.items()}}
