"""Are the bounds real? A test calibrated by simulation on the user's tree."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Literal

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.settings import BoundSetting, read_bounds
from traitscope.data.dataset import Dataset
from traitscope.engine.sample import ErrorRule, tip_errors
from traitscope.errors import InputError
from traitscope.gaussian.fit import fit_gaussian
from traitscope.gaussian.result import MODEL_NAMES
from traitscope.inference.bootstrap import (
    LEVEL,
    BootstrapTest,
    NullModel,
    check_settings,
    describe_p,
    fit_null,
    p_value,
    replicate_notes,
    simulate_statistics,
)
from traitscope.parallel import Progress

Null = Literal["bm", "ou"]

_VERDICTS = {
    ("bm", True): "Evidence of bounds, against Brownian motion ({p}): the trait is more confined "
    "than free evolution allows, though a pull toward an optimum could also do that.",
    ("bm", False): "No evidence of bounds ({p}): unbounded Brownian motion can look this bounded "
    "by chance, so these data cannot say whether there are any.",
    ("ou", True): "Evidence of bounds, against a pull toward an optimum ({p}): hard limits fit "
    "better than that process explains by chance.",
    ("ou", False): "No evidence of bounds rather than a pull toward an optimum ({p}): these data "
    "do not rule out either.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundsTest(BootstrapTest):
    """Bounded Brownian motion against an unbounded null.

    Attributes
    ----------
    null
        "bm" or "ou".
    statistic
        The bounded model's log-likelihood less the null's, which is allowed unreported noise.
    """

    null: Null

    def summary(self) -> str:
        lines = [
            f"Test of bounds against {MODEL_NAMES[self.null]}: {self.data.trait} at "
            f"{self.data.tree.n_tips:,} tips",
            f"  gain in log-likelihood  {self.statistic:.3f}",
            f"  replicates              {self.replicates:,} (seed {self.seed})",
        ]
        if self.fitted_se is not None:
            lines.append(f"  noise in replicates     {self.fitted_se:.3g} (SE), fitted")
        return "\n".join([*lines, self.verdict])


@dataclass(frozen=True)
class BoundsGain:
    """The statistic: how much higher the bounded model's log-likelihood is than the null's.

    The null may use a common error for tips that have none. Without it, the statistic would vary
    so much among noisy replicates that real bounds would often be missed.

    A known bound gives way to data that pass it. Otherwise bounds typed in just outside the
    real data would be supported merely because most replicates overstep them.
    """

    null: Null = "bm"
    lower: BoundSetting = "min"
    upper: BoundSetting = "max"
    se: ErrorRule = None

    def __call__(self, data: Dataset) -> float:
        lower, upper = self.lower, self.upper
        if not isinstance(lower, str | None):
            lower = min(lower, float(data.values.min()))
        if not isinstance(upper, str | None):
            upper = max(upper, float(data.values.max()))
        bounded = fit_bounded(data, lower, upper, se=self.se)
        unbounded = fit_gaussian(data, self.null, tip_errors(data, self.se, unreported=True))
        return bounded.log_likelihood - unbounded.log_likelihood


def unbounded_null(data: Dataset, null: Null = "bm", se: ErrorRule = None) -> NullModel:
    """The null that draws the replicates, with the data's rounding taken out of its noise.

    The ties put the rounding back. Counted twice, it would lower every replicate's statistic.
    """
    return fit_null(data, null, se).less_rounding()


def bounds_test(
    data: Dataset,
    replicates: int = 199,
    seed: int = 0,
    null: Null = "bm",
    *,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    se: ErrorRule = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> BoundsTest:
    """Test whether bounds fit the data better than they would fit an unbounded trait.

    Bounds at the data's extremes nearly always improve the fit, so AIC and χ² mislead. Here the
    improvement is compared with that in data simulated under the null, which are given the real
    data's noise and ties and are fitted by the same rules.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    replicates
        Data sets to simulate. The smallest possible p-value is 1 / (replicates + 1).
    seed
        The same seed gives the same numbers, on any number of workers.
    null
        "bm" for Brownian motion, or "ou" for a pull toward an optimum.
    lower, upper, se
        As for `fit_bounded`. There must be at least one bound.
    executor, progress
        Where the replicates run (threads by default), and a function called with (done, in all).
    """
    check_settings(replicates, seed)
    bounds = read_bounds(Likelihood(data, se), lower, upper)
    if all(bound.rule == "none" for bound in bounds):
        raise InputError("There is no bound to test. Give a lower or an upper one.")
    model, gain = unbounded_null(data, null, se), BoundsGain(null, lower, upper, se)
    observed = gain(data)
    simulated = simulate_statistics(
        gain, model, replicates, seed, executor=executor, progress=progress
    )
    p = p_value(observed, simulated)
    return BoundsTest(
        data=data,
        notes=replicate_notes(replicates),
        null=null,
        statistic=observed,
        null_statistics=simulated,
        p_value=p,
        replicates=int(replicates),
        seed=int(seed),
        supported=p <= LEVEL,
        verdict=_VERDICTS[null, p <= LEVEL].format(p=describe_p(p, replicates)),
        fitted_se=model.fit.fitted_se,
    )
