"""The parametric bootstrap: a statistic in the real data, among those of simulated data."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.calibration.nulls import NullModel
from traitscope.checks import check_seed, whole_number
from traitscope.data.dataset import Dataset
from traitscope.notes import Note
from traitscope.parallel import Progress, run_jobs

LEVEL = 0.05
"""A test supports its alternative when p is at most this."""

FEWEST_REPLICATES = 19
"""With fewer, p cannot reach LEVEL."""

MOST_REPLICATES = 100_000

Statistic = Callable[[Dataset], float]


@dataclass(frozen=True)
class Trial:
    """The real data's statistic, and how to get that of a replicate of one null."""

    observed: float
    null: NullModel
    statistic: Statistic


@dataclass(frozen=True)
class Bootstrap:
    """How many replicates to draw, and where.

    With `verdict_only`, drawing stops once p can no longer reach LEVEL. The verdict is the same,
    and p is not. That is for studies of thousands of tests.
    """

    replicates: int = 199
    seed: int = 0
    executor: Executor | None = None
    verdict_only: bool = False

    def __post_init__(self) -> None:
        check_settings(self.replicates, self.seed)

    def simulate(self, trial: Trial, progress: Progress | None = None) -> Floats:
        """The statistic of each replicate. `progress` counts replicates, not jobs."""
        total, job = self.replicates, partial(_run_batch, trial, self.seed)
        size = max(1, min(10, 10_000 // trial.null.data.tree.n_tips))
        batches = [range(start, min(start + size, total)) for start in range(0, total, size)]
        if self.verdict_only:
            found: list[float] = []
            while batches and _as_extreme(trial.observed, np.array(found)) <= LEVEL * (total + 1):
                found += job(batches.pop(0))
            return frozen(found)

        def report(done: int, _: int) -> None:
            if progress:
                progress(min(done * size, total), total)

        done = run_jobs(job, batches, executor=self.executor, progress=report)
        return frozen(np.concatenate(done))


def _run_batch(trial: Trial, seed: int, indices: range) -> list[float]:
    return [trial.statistic(replicate) for replicate in trial.null.replicates(seed, indices)]


def check_settings(replicates: int, seed: int, *, optional: bool = False) -> None:
    """Refuse replicates or a seed that a test cannot use. An `optional` one takes 0 for "skip"."""
    whole_number("replicates", replicates, 0 if optional else 1, MOST_REPLICATES)
    check_seed(seed)


def _as_extreme(observed: float, null_statistics: Floats) -> int:
    """The real data count, and so does a replicate that failed."""
    return 1 + len(null_statistics) - int(np.count_nonzero(null_statistics < observed - 1e-6))


def p_value(observed: float, null_statistics: Floats) -> float:
    """(1 + replicates as extreme) / (1 + replicates)."""
    return _as_extreme(observed, null_statistics) / (1 + len(null_statistics))


def far_beyond(observed: float, null_statistics: Floats) -> bool:
    """Whether a gain in log-likelihood is so large that no other seed would reach it."""
    highest = null_statistics.max()
    return bool(observed > highest + max(highest - np.median(null_statistics), 4.0))


def is_borderline(observed: float, null_statistics: Floats) -> bool:
    """Whether another seed could well put p on the other side of LEVEL."""
    error = math.sqrt(LEVEL * (1 - LEVEL) / len(null_statistics))
    near = abs(p_value(observed, null_statistics) - LEVEL) < 1.96 * error
    return near and not far_beyond(observed, null_statistics)


def describe_p(p: float, replicates: int) -> str:
    """Such as "p = 0.24", or "p ≤ 0.005" when no replicate was as extreme as the data."""
    digits = 3 if 0.045 <= p < 0.055 else 2
    number = np.format_float_positional(p, precision=digits, fractional=False, trim="-")
    return f"p {'≤' if p * (replicates + 1) < 1.5 and p < 1 else '='} {number}"


def replicate_notes(replicates: int) -> tuple[Note, ...]:
    """Say so if there were too few replicates for any finding."""
    text = f"With fewer than {FEWEST_REPLICATES} replicates, p cannot fall to {LEVEL}."
    return (Note("few-replicates", text),) if replicates < FEWEST_REPLICATES else ()
