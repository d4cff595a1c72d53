"""Do rates vary? The gain in evidence, against its distribution under one constant rate."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.data.dataset import Dataset
from traitscope.engine.sample import ErrorRule, tip_errors
from traitscope.inference.bootstrap import (
    LEVEL,
    BootstrapTest,
    check_settings,
    describe_p,
    fit_null,
    p_value,
    replicate_notes,
    simulate_statistics,
)
from traitscope.multirate.choice import choose_drift
from traitscope.multirate.problem import TieRule, check_ties, new_problem, rate_problem
from traitscope.parallel import Progress
from traitscope.wording import format_number


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateVariationTest(BootstrapTest):
    """A test of one constant rate against rates that drift. See `BootstrapTest` for most fields.

    Attributes
    ----------
    statistic
        The log evidence at the best λ less that at λ = ∞, with noise at the tips fitted in both.
    gain_without_noise
        The same with no noise fitted: what `lambda_path` shows by default.
    noise_explains
        Whether that gain would have been significant, while the statistic is not.
    """

    gain_without_noise: float
    noise_explains: bool

    def summary(self) -> str:
        lines = [
            self.verdict,
            f"  gain in log evidence  {self.statistic:.2f}",
            f"  under one rate        95% of {self.replicates:,} simulations gain at most "
            f"{np.quantile(self.null_statistics, 1 - LEVEL):.2f}",
        ]
        if self.fitted_se is not None:
            lines.append(
                f"  tip noise (SE)        {self.fitted_se:.3g} under one rate; "
                f"ignoring it, the gain is {self.gain_without_noise:.2f}"
            )
        if not self.supported:
            lines.append("Variation too slight for this tree to show is not ruled out.")
        return "\n".join(lines)


def rate_variation_test(
    data: Dataset,
    replicates: int = 199,
    seed: int = 0,
    *,
    ties: TieRule = "rounded",
    se: ErrorRule = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> RateVariationTest:
    """Test whether rates vary, by simulating constant-rate data on the same tree.

    Measurement noise looks like fast tips, so tips without a standard error get one common error,
    fitted under both hypotheses. The simulated data carry that noise and the real data's ties.

    Parameters
    ----------
    data, ties
        As for `fit_multirate`.
    replicates
        How many data sets to simulate. The smallest possible p is 1/(replicates + 1).
    seed
        The same seed gives the same p on any workers and for any order of the tips.
    se
        "fit" sets the data's own standard errors aside, and fits the common error for every tip.
    executor, progress
        Where the replicates run, and a function called with (replicates done, in all).
    """
    check_settings(replicates, seed)
    check_ties(ties)
    null, statistic = fit_null(data, "bm", se), partial(evidence_gain, ties=ties, se=se)
    observed = statistic(data)
    simulated = simulate_statistics(
        statistic, null, replicates, seed, executor=executor, progress=progress
    )
    p, plain = p_value(observed, simulated), choose_drift(rate_problem(data, ties, None)).gain
    noise_explains = bool(null.fit.fitted_se) and p_value(plain, simulated) <= LEVEL < p
    return RateVariationTest(
        data=data,
        notes=null.fit.notes + replicate_notes(replicates),
        statistic=observed,
        null_statistics=simulated,
        p_value=p,
        replicates=int(replicates),
        seed=int(seed),
        supported=p <= LEVEL,
        verdict=_verdict(p, replicates, null.fit.fitted_se, noise_explains, observed < plain / 2),
        fitted_se=null.fit.fitted_se,
        gain_without_noise=plain,
        noise_explains=noise_explains,
    )


def evidence_gain(data: Dataset, ties: TieRule = "rounded", se: ErrorRule = None) -> float:
    """The test's statistic."""
    problem = new_problem(data, ties, tip_errors(data, se, unreported=True))
    return choose_drift(problem, thorough=False).gain


def _verdict(
    p: float, replicates: int, noise: float | None, noise_explains: bool, mostly_noise: bool
) -> str:
    calibrated = describe_p(p, replicates)
    tip_noise = f"noise at the tips (SE about {format_number(noise or 0.0, 2)})"
    if noise_explains:
        return f"No evidence that rates vary ({calibrated}): {tip_noise} explains the data as well."
    if p > LEVEL:
        return (
            f"No evidence that rates vary ({calibrated}): differences in fitted rate may be noise."
        )
    if noise and mostly_noise:
        return f"Rates vary ({calibrated}), though {tip_noise} could explain most of the signal."
    return f"Rates vary across the tree ({calibrated})."
