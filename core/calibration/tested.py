"""Estimates that come with a calibrated test, which may be skipped."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, ClassVar

from traitscope.calibration.bootstrap import Bootstrap, check_settings
from traitscope.calibration.checks import Challenge, Question, run_checks
from traitscope.calibration.result import BORDERLINE, BootstrapTest, Wording
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.parallel import Progress
from traitscope.result import Result

_SPARED = 0.5
"""A fast group or clade holds the tip that looks most outlying, and loses something without it."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WordedTest(BootstrapTest):
    """A `BootstrapTest` that is given its words."""

    words: Wording

    @property
    def wording(self) -> Wording:
        return self.words


@dataclass(frozen=True)
class Testing:
    """How an analysis is to run its tests. With 0 replicates there are none."""

    replicates: int
    seed: int
    executor: Executor | None = None
    verdict_only: bool = False

    def __post_init__(self) -> None:
        check_settings(self.replicates, self.seed, optional=True)

    def run(
        self,
        question: Question,
        data: Dataset,
        se: ErrorRule,
        words: Wording,
        progress: Progress | None = None,
        challenges: Iterable[Challenge] = (),
    ) -> WordedTest | None:
        if not self.replicates:
            return None
        bootstrap = Bootstrap(self.replicates, self.seed, self.executor, self.verdict_only)
        errors = tip_errors(data, se)
        return WordedTest(
            data=data,
            errors=errors,
            checks=run_checks(question, data, se, bootstrap, progress, challenges, _SPARED),
            replicates=int(self.replicates),
            seed=int(self.seed),
            fitted_se=errors.noise if errors.fitted else None,
            words=words,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tested(Result):
    """A result with a verdict.

    Attributes
    ----------
    test
        The test behind the verdict; None if it was skipped.
    """

    test: WordedTest | None

    DERIVED: ClassVar[tuple[str, ...]] = ("p_value", "supported", "cause", "verdict")

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", (*self.notes, *(self.test.notes if self.test else ())))
        super().__post_init__()

    @property
    def p_value(self) -> float | None:
        """Calibrated by simulation, and the largest over the checks for mundane causes."""
        return self.test.p_value if self.test else None

    @property
    def supported(self) -> bool:
        """Whether the test was run and gave p ≤ 0.05."""
        return bool(self.test and self.test.supported)

    @property
    def cause(self) -> str | None:
        """What else explains an apparent finding, if anything does."""
        return self.test.cause if self.test else None

    @property
    def verdict(self) -> str:
        """The conclusion in plain words."""
        if not (test := self.test):
            return f"{self.subject()}, without a test."
        if not test.supported:
            return test.verdict
        return self.finding(test) + f" This is borderline: {BORDERLINE}." * test.borderline

    def finding(self, test: WordedTest) -> str:
        """What a test that passed has found."""
        return test.wording.found.format(p=test.p_in_words)

    def in_results(self) -> list[str]:
        """Its sentences in a paragraph of results: the verdict, and the size of a finding."""
        return [self.verdict, *(self.sizes() if self.supported else ())]

    def sizes(self) -> list[str]:
        return []

    def subject(self) -> str:
        """What was estimated, as a title."""
        raise NotImplementedError

    def heading(self) -> str:
        return self.verdict

    def methods(self) -> list[str]:
        return self.test.methods() if self.test else []

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, and the `test`."""
        return super().to_dict() | {"test": self.test and self.test.to_dict()}
