"""Do rates vary? The gain in evidence, against its distribution under one constant rate."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.scenarios import null_within
from traitscope.bounded.settings import BoundSetting, reachable_bounds, read_bounds
from traitscope.calibration.bootstrap import LEVEL, Bootstrap, Trial, p_value
from traitscope.calibration.causes import better_scale
from traitscope.calibration.checks import Challenge, Rival, advise, noise_rival, run_checks
from traitscope.calibration.nulls import null_from
from traitscope.calibration.result import BootstrapTest, Wording
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import InputError
from traitscope.gaussian.fit import fit_bm
from traitscope.multirate.choice import choose_drift
from traitscope.multirate.problem import TieRule, new_problem
from traitscope.multirate.settings import RateSettings, rate_problem
from traitscope.parallel import Progress

_MUCH_BETTER = 6.0
"""Another scale is advised, whatever the verdict, if it raises the evidence by this much."""

_WORDING = Wording(
    "that rates vary",
    "Rates vary across the tree ({p}).",
    "one constant rate can give differences this large by chance",
    "support for varying rates over one rate",
    "for variation in rate against one constant rate",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateVariationTest(BootstrapTest):
    """A test of one constant rate against rates that drift. See `BootstrapTest` for most fields.

    Its `statistic` is the log evidence at the best λ less that at λ = ∞: `lambda_path`'s `gain`.

    Attributes
    ----------
    gain_without_noise
        The same if no noise is fitted; infinite if the data cannot be fitted so.
    fits_better
        The log or the logit, if the data fit that scale much better than their own.
    bounded
        Whether the replicates were simulated inside bounds. The statistic ignores them.
    """

    gain_without_noise: float
    fits_better: Scale
    bounded: bool

    DERIVED = (*BootstrapTest.DERIVED, "noise_explains")

    @property
    def wording(self) -> Wording:
        words = _WORDING
        causes = ["measurement noise"] * self.errors.fitted + ["the bounds"] * self.bounded
        if causes:
            verb = "explains" if causes == ["measurement noise"] else "explain"
            found = (
                f"Rates vary across the tree, beyond what {' and '.join(causes)} {verb} ({{p}})."
            )
            words = words._replace(found=found)
        if self.bounded:
            statistic, tested = (
                f"{words.statistic}, without bounds",
                f"{words.tested} within the bounds",
            )
            words = words._replace(statistic=statistic, tested=tested)
        return words

    @property
    def explanation(self) -> Rival | None:
        """Fitted noise is named too, if rates would have seemed to vary without it."""
        masked = p_value(self.gain_without_noise, self.null_statistics) <= LEVEL
        if self.fitted_se and masked and self.checks[0].p_value > LEVEL and not self.borderline:
            return noise_rival(self.fitted_se)
        return super().explanation

    @property
    def noise_explains(self) -> bool:
        return self.cause == "noise"

    @property
    def better_scale(self) -> Scale:
        return super().better_scale or (None if self.suspect else self.fits_better)

    @property
    def verdict(self) -> str:
        if not self.better_scale or self.cause == "scale":
            return super().verdict
        advice = advise(self.data, self.better_scale)
        return f"{super().verdict} The {self.better_scale} scale fits much better. {advice}."

    def remarks(self) -> list[str]:
        return (
            []
            if self.supported
            else ["Variation too slight for this tree to show is not ruled out."]
        )


@dataclass(frozen=True)
class RateQuestion:
    """Do drifting rates have more evidence than they would in data with one rate?"""

    ties: TieRule = "rounded"
    lower: BoundSetting = None
    upper: BoundSetting = None
    has_one_scale = False

    @property
    def bounded(self) -> bool:
        return RateSettings(self.ties, lower=self.lower, upper=self.upper).bounded

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        """The statistic ignores any bounds, which keeps it quick. The replicates do not."""
        data = data.transformed(scale) if scale else data
        observed = choose_drift(rate_problem(data, self.ties, se)).gain
        if self.bounded and not scale:
            bounds = reachable_bounds(data, se, self.lower, self.upper)
            null = null_within(fit_bounded(data, *bounds, se=se))
        else:
            null = null_from(fit_bm(data, se))
        return Trial(observed, null, partial(_evidence_gain, self.ties, null.errors))


def _evidence_gain(ties: TieRule, errors: TipErrors, replicate: Dataset) -> float:
    return choose_drift(new_problem(replicate, ties, errors), thorough=False).gain


def rate_variation_test(
    data: Dataset,
    replicates: int = 199,
    seed: int = 0,
    *,
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> RateVariationTest:
    """Test whether rates vary, by simulating constant-rate data on the same tree.

    The simulated data carry the real data's noise and ties. A finding must also survive the log or
    logit scale, if that fits better, and leaving out an outlying species.

    Parameters
    ----------
    data, ties, se
        As for `fit_multirate`. With `se=None`, a finding must survive fitted noise as well.
    lower, upper
        Bounds as for `fit_bounded`, inside which the constant-rate data are simulated.
    replicates
        How many data sets to simulate. The smallest possible p is 1/(replicates + 1).
    seed
        The same seed gives the same p on any workers and for any order of the tips.
    executor, progress
        Where the replicates run, and a function called with (work done, in all).
    """
    question = RateQuestion(ties, lower, upper)
    return ask_rates(question, data, se, Bootstrap(replicates, seed, executor), progress)


def ask_rates(
    question: RateQuestion,
    data: Dataset,
    se: ErrorRule,
    bootstrap: Bootstrap,
    progress: Progress | None = None,
    challenges: Iterable[Challenge] = (),
) -> RateVariationTest:
    if question.bounded:
        read_bounds(Likelihood(data, tip_errors(data, se)), question.lower, question.upper)
    errors, checks = (
        tip_errors(data, se),
        run_checks(question, data, se, bootstrap, progress, challenges),
    )
    try:
        plain = (
            choose_drift(rate_problem(data, question.ties, None), thorough=False).gain
            if errors.fitted
            else checks[0].statistic
        )
    except InputError:
        plain = float("inf")
    scale, lead = better_scale(data, se)
    there = next((check.statistic for check in checks if check.rival.cause == "scale"), 0.0)
    return RateVariationTest(
        data=data,
        errors=errors,
        checks=checks,
        replicates=int(bootstrap.replicates),
        seed=int(bootstrap.seed),
        fitted_se=errors.noise if errors.fitted else None,
        gain_without_noise=plain,
        bounded=question.bounded,
        fits_better=scale if lead + there - checks[0].statistic > _MUCH_BETTER else None,
    )
