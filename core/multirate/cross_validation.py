"""A second opinion on λ: how well each value predicts tips that the fit did not see."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from traitscope.arrays import Floats, Ints, frozen
from traitscope.checks import check_seed, whole_number
from traitscope.data.dataset import Dataset
from traitscope.engine.pruning import LOG_2PI
from traitscope.engine.sample import UNOBSERVED, Sample, Units
from traitscope.engine.tip_errors import ErrorRule, tip_errors, tips_at_root
from traitscope.multirate.choice import lambda_at
from traitscope.multirate.information import variances_along
from traitscope.multirate.objective import LIMIT, noise_at
from traitscope.multirate.problem import RateProblem, TieRule, drift_at
from traitscope.multirate.settings import rate_problem
from traitscope.multirate.words import describe_lambda
from traitscope.parallel import Progress, run_jobs
from traitscope.result import Fact, Result
from traitscope.wording import format_number

if TYPE_CHECKING:
    import pandas as pd

_DRIFTS = (*map(drift_at, range(12, -9, -2)), 0.0)
_QUADRATURE = np.polynomial.hermite_e.hermegauss(25)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidation(Result):
    """Held-out scores from λ/H = 1e-3 to 100, two to a decade, and at λ = ∞.

    Attributes
    ----------
    lams : (n_lams,)
        Ascending; the last is infinite.
    score : (n_lams,)
        The mean log predictive density of a held-out tip. Higher is better.
    score_se : (n_lams,)
        The standard error of each score's difference from the best, over the tips.
    best
        The λ with the highest score.
    """

    lams: Floats
    score: Floats
    score_se: Floats
    best: float
    folds: int
    seed: int

    TABLES = JSON_TABLES = ("table",)

    @property
    def table(self) -> "pd.DataFrame":
        """A row a λ."""
        import pandas as pd

        return pd.DataFrame({"lam": self.lams, "score": self.score, "score_se": self.score_se})

    def methods(self) -> list[str]:
        return [f"We also scored λ by {self.folds}-fold cross-validation, without bounds."]

    def heading(self) -> str:
        return f"{self.folds}-fold cross-validation of λ: {self.data.trait}"

    def facts(self) -> list[Fact]:
        close = self.lams[self.score + self.score_se >= self.score.max()]
        meaning = describe_lambda(self.best, self.data.tree.height)
        span = f"{format_number(close[0])} to {format_number(close[-1])}"
        gain = self.score.max() - self.score[-1]
        return [
            ("best λ", f"{format_number(self.best)} ({meaning})"),
            ("about as good", f"{span} (within one standard error)"),
            ("gain", f"{gain:.3f} in log density a tip over one constant rate"),
        ]


def cross_validate(
    data: Dataset,
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    folds: int = 10,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Score each λ by the predictive density of held-out tips, with rates refitted without them.

    Parameters
    ----------
    data, ties, se
        As for `fit_multirate`.
    folds
        How many groups the tips are dealt into, from 3 to 1,000; one a tip if there are fewer tips.
    seed
        Decides the groups.
    executor, progress
        Where the folds run, and a function called with (folds done, in all).
    """
    whole_number("folds", folds, 3, 1000)
    check_seed(seed)
    problem = rate_problem(data, ties, se)
    groups = _deal(data, folds, seed)
    job = partial(_score_fold, problem.sample, problem.units)
    densities = np.hstack(run_jobs(job, groups, executor=executor, progress=progress))
    score = densities.mean(axis=1)
    # Of scores that differ by no more than the optimiser's error, take the smoothest.
    best = np.flatnonzero(score >= score.max() - 1e-6)[-1]
    freedom = max(densities.shape[1] - 1, 1)
    return CrossValidation(
        data=data,
        errors=tip_errors(data, se),
        notes=problem.notes,
        lams=frozen([lambda_at(problem, drift) for drift in _DRIFTS]),
        score=frozen(score),
        score_se=frozen((densities - densities[best]).std(axis=1) / math.sqrt(freedom)),
        best=lambda_at(problem, _DRIFTS[best]),
        folds=len(groups),
        seed=int(seed),
    )


def _deal(data: Dataset, folds: int, seed: int) -> list[Ints]:
    """Deal the tips' nodes by name, whatever their order. A tip that is the root stays in."""
    order = np.argsort(data.tree.tip_names)
    order = order[~np.isin(order, tips_at_root(data))]
    nodes = np.random.default_rng(seed).permutation(data.tree.tips[order])
    return [nodes[fold::folds] for fold in range(min(folds, len(nodes)))]


def _score_fold(sample: Sample, units: Units, held: Ints) -> Floats:
    """The log predictive density of each held-out tip, a row a drift."""
    value, error = sample.value.copy(), sample.error.copy()
    value[held], error[held] = 0.0, UNOBSERVED
    problem = RateProblem(sample._replace(value=value, error=error), units)
    return np.array([_log_densities(problem, drift, sample, held) for drift in _DRIFTS])


def _log_densities(problem: RateProblem, drift: float, sample: Sample, held: Ints) -> Floats:
    """Normal densities, averaged over the uncertain rate on each tip's branch by quadrature.

    Taking the fitted rate as known would make every λ but the largest overconfident.
    """
    point = problem.fit(drift).point
    work, (noise, _) = problem.smooth(point), noise_at(point[-1], problem.noise_floor)
    posterior = problem.posterior(drift, work)
    rate_sd = np.sqrt(np.maximum(variances_along(posterior, work.share)[held], 0.0))
    scores, weights = _QUADRATURE
    evolved = work.variance[held] * np.exp(
        np.clip(np.outer(scores, rate_sd), -2 * LIMIT, 2 * LIMIT)
    )
    variance = evolved + sample.error[held] + noise * sample.noisy[held]
    squares = (sample.value[held] - work.mean[held]) ** 2 / variance
    terms = np.log(weights / weights.sum())[:, None] - (LOG_2PI + np.log(variance) + squares) / 2
    return np.logaddexp.reduce(terms, axis=0) - math.log(problem.units.spread)
