"""Which of a fitted landscape's features are real?"""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from traitscope.calibration.bootstrap import Bootstrap, check_settings
from traitscope.calibration.checks import Question, run_checks
from traitscope.calibration.result import BootstrapTest
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.gaussian.fit import fit_bm
from traitscope.landscape.fit import require_tips
from traitscope.landscape.peaks import PeaksQuestion, PeaksTest, SecondPeak
from traitscope.landscape.pull import PullQuestion, PullTest
from traitscope.multirate.scenarios import as_rival
from traitscope.parallel import Progress, part_of
from traitscope.result import Fact, Result

Test = TypeVar("Test", bound=BootstrapTest)

_UNTESTED = "The landscape was not tested, so its shape may be noise."
_ONE_PEAK = "No evidence of two peaks: a second one hardly improves the fit."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LandscapeVerdicts(Result):
    """Whether there is a pull, and whether there are two peaks.

    `p_value`, `supported` and `verdict` are about the pull.

    Attributes
    ----------
    pull
        The test of OU against Brownian motion; None if the tests were skipped.
    peaks
        The test of a second peak; None also if the data give no sign of one.
    """

    pull: PullTest | None
    peaks: PeaksTest | None

    DERIVED = ("p_value", "supported", "verdict", "two_peaks", "peaks_verdict")

    @property
    def p_value(self) -> float | None:
        return self.pull.p_value if self.pull else None

    @property
    def supported(self) -> bool:
        return bool(self.pull and self.pull.supported)

    @property
    def verdict(self) -> str:
        return self.pull.verdict if self.pull else _UNTESTED

    @property
    def two_peaks(self) -> bool:
        """Whether the data support a second peak."""
        return bool(self.peaks and self.peaks.supported)

    @property
    def peaks_verdict(self) -> str:
        return self.peaks.verdict if self.peaks else _ONE_PEAK if self.pull else _UNTESTED

    @property
    def tests(self) -> dict[str, BootstrapTest]:
        """Those of "pull" and "peaks" that were run."""
        return {name: test for name in ("pull", "peaks") if (test := getattr(self, name))}

    def in_results(self) -> list[str]:
        """The verdicts that found something, for a report's opening."""
        return [test.verdict for test in self.tests.values() if test.supported]

    def heading(self) -> str:
        return f"{self.verdict} {self.peaks_verdict}" if self.pull else _UNTESTED

    def facts(self) -> list[Fact]:
        return [fact for test in self.tests.values() for fact in test.facts()]

    def estimates(self) -> dict[str, Any]:
        p = self.peaks.p_value if self.peaks else 1.0
        found = {"p": p, "supported": self.two_peaks, "verdict": self.peaks_verdict}
        return {f"two_peaks_{name}": value for name, value in found.items() if self.pull}

    def methods(self) -> list[str]:
        return [sentence for test in self.tests.values() for sentence in test.methods()]

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with `tests` by name."""
        return super().to_dict() | {"tests": {name: t.to_dict() for name, t in self.tests.items()}}


def landscape_test(
    data: Dataset,
    replicates: int = 199,
    seed: int = 0,
    *,
    se: ErrorRule = "auto",
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> LandscapeVerdicts:
    """Test whether the trait is pulled at all, and whether its landscape has two peaks.

    AIC overstates both. Here each gain in log-likelihood is compared with that in data simulated
    without it. A finding must also survive the log or logit scale, leaving out an outlying species,
    and rates that vary. Whether the landscape ends in hard walls is a verdict of `analyse`.

    Parameters
    ----------
    data, seed, se, executor, progress
        As for `bounds_test`.
    replicates
        Data sets to simulate for each test; 0 skips them.
    """
    check_settings(replicates, seed, optional=True)
    if not replicates:
        return LandscapeVerdicts(data=data, errors=tip_errors(data, se), pull=None, peaks=None)
    return ask_landscape(data, se, Bootstrap(replicates, seed, executor), progress)


def ask_landscape(
    data: Dataset, se: ErrorRule, bootstrap: Bootstrap, progress: Progress | None = None
) -> LandscapeVerdicts:
    errors, peaks = tip_errors(data, se), None
    require_tips(data)
    pull = ask_pull(data, se, bootstrap, part_of(progress, 0, (1, 4)))
    if (fits := SecondPeak(data, errors)).gain:
        question, part = PeaksQuestion(fits), part_of(progress, 1, (1, 4))
        peaks = _ask(PeaksTest, question, data, se, bootstrap, part)
    part_of(progress, 1, 2)(1, 1)
    return LandscapeVerdicts(data=data, errors=errors, notes=pull.notes, pull=pull, peaks=peaks)


def _ask(
    kind: type[Test],
    question: Question,
    data: Dataset,
    se: ErrorRule,
    bootstrap: Bootstrap,
    progress: Progress | None = None,
) -> Test:
    # A slow clade makes a clump of tips, and fast young branches make old ones seem held back.
    varying_rates = partial(as_rival, data=data, chosen={"ties": "rounded", "se": se})
    return kind(
        data=data,
        errors=tip_errors(data, se),
        checks=run_checks(question, data, se, bootstrap, progress, [varying_rates]),
        replicates=int(bootstrap.replicates),
        seed=int(bootstrap.seed),
        fitted_se=fit_bm(data, se).fitted_se,
    )


ask_pull = partial(_ask, PullTest, PullQuestion())
