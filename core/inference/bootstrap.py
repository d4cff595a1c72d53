"""The parametric bootstrap that calibrates both tests: the null, its replicates, the p-value."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from traitscope.arrays import Flags, Floats, Ints, frozen
from traitscope.checks import check_seed, whole_number
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Tree
from traitscope.engine.sample import ErrorRule, tip_errors
from traitscope.engine.ties import impose_ties, rounding_variance, tie_groups
from traitscope.errors import InputError
from traitscope.gaussian.fit import fit_gaussian
from traitscope.gaussian.result import GaussianFit
from traitscope.parallel import Progress, run_jobs
from traitscope.result import Result
from traitscope.simulation.process import descend

LEVEL = 0.05
"""A test supports its alternative when p is at most this."""

FEWEST_REPLICATES = 19
"""With fewer, p cannot reach LEVEL."""

MOST_REPLICATES = 100_000

Statistic = Callable[[Dataset], float]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BootstrapTest(Result):
    """A test calibrated by simulation on the user's tree.

    Attributes
    ----------
    statistic
        How much better the alternative fits the data than the null does.
    null_statistics : (replicates,)
        The same for each data set simulated under the null.
    p_value
        The share of data sets, the real one included, whose statistic is as large. Never 0.
    supported
        Whether p ≤ 0.05.
    verdict
        The conclusion in one plain sentence.
    fitted_se
        The common standard error fitted under the null; None if every tip has its own.
    """

    statistic: float
    null_statistics: Floats
    p_value: float
    replicates: int
    seed: int
    supported: bool
    verdict: str
    fitted_se: float | None


@dataclass(frozen=True, eq=False)
class NullModel:
    """BM or OU fitted to the data, which draws data sets spoiled as the real one is.

    A replicate carries the data's standard errors, the fitted noise on tips that have none, and
    the data's ties, rank for rank. Without these, rounding and noise pass for findings.
    """

    fit: GaussianFit
    _kept: Floats
    _change_sd: Floats
    _error_sd: Floats
    _noisy: Flags
    _draw_order: Ints
    _ties: Ints

    def replicate(self, seed: int, index: int) -> Dataset:
        """Data set number `index`. It depends on neither the workers nor the order of the tips."""
        data = self.fit.data
        tips = data.tree.tips
        draws = np.random.default_rng([seed, index]).standard_normal((2, data.tree.n_nodes))
        change = self._change_sd * draws[0, self._draw_order]
        values = descend(data.tree.parent.copy(), self._kept.copy(), change)
        values = self.fit.root + values[tips] + self._error_sd * draws[1, self._draw_order[tips]]
        if self._ties[-1] < len(values) - 1:
            values = impose_ties(values, self._ties)
        return replace(data, values=values, notes=(), truth=None)

    def less_rounding(self) -> "NullModel":
        """The same null without the part of its fitted noise that the ties will put back."""
        rounding = self._noisy * rounding_variance(self.fit.data.values)
        return replace(self, _error_sd=np.sqrt(np.maximum(self._error_sd**2 - rounding, 0.0)))


def fit_null(data: Dataset, model: str = "bm", se: ErrorRule = None) -> NullModel:
    """Fit "bm" or "ou" with one common error for the tips that have none (all, if `se="fit"`)."""
    if model not in ("bm", "ou"):
        raise InputError(f'The null model is {model!r}. Use "bm" or "ou".')
    errors = tip_errors(data, se, unreported=True)
    fit = fit_gaussian(data, "bm" if model == "bm" else "ou", errors)
    length, alpha = data.tree.branch_length, fit.alpha or 0.0
    elapsed = -np.expm1(-2 * alpha * length) / (2 * alpha) if alpha else length
    return NullModel(
        fit,
        np.exp(-alpha * length),
        np.sqrt(fit.sigma2 * elapsed),
        np.sqrt(errors.known + errors.noisy * (fit.fitted_se or 0.0) ** 2),
        errors.noisy,
        name_ranks(data.tree),
        tie_groups(np.sort(data.values)),
    )


def name_ranks(tree: Tree) -> Ints:
    """Each node's place in the alphabet, which rotating the tree does not change."""
    ranks = np.empty(tree.n_nodes, dtype=np.int64)
    ranks[sorted(range(tree.n_nodes), key=tree.node_names.__getitem__)] = np.arange(tree.n_nodes)
    return ranks


def check_settings(replicates: int, seed: int, *, optional: bool = False) -> None:
    """Refuse replicates or a seed that a test cannot use. An `optional` one takes 0 for "skip"."""
    whole_number("replicates", replicates, 0 if optional else 1, MOST_REPLICATES)
    check_seed(seed)


def simulate_statistics(
    statistic: Statistic,
    null: NullModel,
    replicates: int,
    seed: int,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Floats:
    """The statistic of each replicate. `progress` counts replicates, not jobs."""
    size = max(1, min(10, 2000 // null.fit.data.tree.n_tips))
    batches = [range(start, min(start + size, replicates)) for start in range(0, replicates, size)]

    def report(done: int, _: int) -> None:
        if progress:
            progress(min(done * size, replicates), replicates)

    job = partial(_run_batch, statistic, null, seed)
    return frozen(np.concatenate(run_jobs(job, batches, executor=executor, progress=report)))


def _run_batch(statistic: Statistic, null: NullModel, seed: int, indices: range) -> list[float]:
    return [statistic(null.replicate(seed, index)) for index in indices]


def p_value(observed: float, null_statistics: Floats) -> float:
    """(1 + replicates as extreme) / (1 + replicates). One that failed counts as extreme."""
    smaller = np.count_nonzero(null_statistics < observed - 1e-6)
    return (1 + len(null_statistics) - int(smaller)) / (1 + len(null_statistics))


def rejects(statistic: Statistic, null: NullModel, replicates: int = 199, seed: int = 0) -> bool:
    """The full test's verdict, from only as many replicates as it takes to settle it."""
    observed = statistic(null.fit.data)
    simulated = np.full(replicates, -np.inf)
    for index in range(replicates):
        simulated[index] = statistic(null.replicate(seed, index))
        if p_value(observed, simulated) > LEVEL:
            return False
    return True


def describe_p(p: float, replicates: int) -> str:
    """Such as "p = 0.24", or "p ≤ 0.005" when no replicate was as extreme as the data."""
    digits = 3 if 0.045 <= p < 0.055 else 2
    number = np.format_float_positional(p, precision=digits, fractional=False, trim="-")
    return f"p {'≤' if p * (replicates + 1) < 1.5 and p < 1 else '='} {number}"


def replicate_notes(replicates: int) -> tuple[str, ...]:
    """Say so if there were too few replicates for any finding."""
    if replicates >= FEWEST_REPLICATES:
        return ()
    return (f"With fewer than {FEWEST_REPLICATES} replicates, p cannot fall to {LEVEL}.",)
