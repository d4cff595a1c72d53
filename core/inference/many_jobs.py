"""One job of `analyse_many`: one trait on one tree."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.bounded.bounds_test import bounds_test
from traitscope.bounded.fit import fit_bounded
from traitscope.calibration.result import BootstrapTest
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import tip_errors
from traitscope.errors import InputError
from traitscope.multirate.choice import Lambda
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.problem import TieRule
from traitscope.multirate.rate_test import rate_variation_test
from traitscope.notes import Note
from traitscope.parallel import INLINE, Progress, part_of, run_jobs
from traitscope.readers.loading import load
from traitscope.readers.tables.table_file import Table


@dataclass(frozen=True)
class Job:
    """`tree` is one tree, read but not yet parsed, or the error that reading it raised."""

    number: int
    name: str
    tree: Any
    column: str
    se: Any


@dataclass
class Outcome:
    """What a job sends back: plain values, without the tree."""

    row: dict[str, Any] = field(default_factory=dict)
    tip_names: tuple[str, ...] = ()
    tip_rates: Floats = field(default_factory=lambda: np.empty(0))
    fragile: Flags = field(default_factory=lambda: np.empty(0, bool))
    notes: list[Note] = field(default_factory=list)
    failures: list[tuple[str, str]] = field(default_factory=list)

    @contextmanager
    def attempt(self, step: str) -> Iterator[None]:
        """Record a failure in place of raising it: one bad tree must not lose the rest."""
        try:
            yield
        except Exception as error:
            message = str(error) if isinstance(error, InputError) else repr(error)
            self.failures.append((step, message))

    def add_test(self, name: str, test: BootstrapTest) -> None:
        self.row[f"{name}_p"] = test.p_value
        self.row[f"{name}_supported"] = test.supported
        self.row[f"{name}_verdict"] = test.verdict
        self.notes += test.notes


@dataclass(frozen=True)
class Plan:
    """What every job shares."""

    table: Table
    loading: dict[str, Any]
    models: tuple[str, ...]
    lam: Lambda
    ties: TieRule
    bounds: dict[str, Any]
    grid: int | str
    se: Any
    replicates: int
    seed: int

    def load(self, job: Job) -> Dataset:
        if isinstance(job.tree, InputError):
            raise job.tree
        return load(job.tree, self.table, job.column, se=job.se, **self.loading)

    def run(
        self, job: Job, executor: Executor | None = INLINE, progress: Progress | None = None
    ) -> Outcome:
        """`executor` runs the tests' replicates, and `progress` counts those of all the tests."""
        outcome, data = Outcome(), None
        with outcome.attempt("load"):
            data = self.load(job)
        if data is None:
            return outcome
        outcome.notes += data.notes
        analyses: dict[str, Any] = {"multirate": self._rates}
        analyses["bounded"] = partial(self._bounds, job.column)
        for at, model in enumerate(self.models):
            testing = {"replicates": self.replicates, "seed": self.seed, "se": self.se}
            testing |= {"executor": executor, "progress": part_of(progress, at, len(self.models))}
            with outcome.attempt(model):
                analyses[model](data, outcome, testing)
        if outcome.row:
            errors = tip_errors(data, self.se)
            about = {"tips": data.tree.n_tips, "height": data.tree.height}
            about |= {"noise_fitted": errors.fitted, "inherited_share": errors.inherited}
            outcome.row = about | outcome.row
        return outcome

    def _rates(self, data: Dataset, outcome: Outcome, testing: dict[str, Any]) -> None:
        fit = fit_multirate(data, self.lam, self.ties, self.se)
        outcome.row |= {
            "lam": fit.lam,
            "multirate_log_likelihood": fit.log_likelihood,
            "multirate_converged": fit.converged,
        }
        outcome.tip_names = data.tree.tip_names
        outcome.tip_rates = np.exp(fit.node_log_rates[data.tree.tips])
        outcome.fragile = fit.fragile[data.tree.tips]
        outcome.notes += fit.notes
        if self.replicates:
            outcome.add_test("rates", rate_variation_test(data, ties=self.ties, **testing))

    def _bounds(
        self, column: str, data: Dataset, outcome: Outcome, testing: dict[str, Any]
    ) -> None:
        bounds = {
            side: bound.get(column, extreme) if isinstance(bound, Mapping) else bound
            for (side, bound), extreme in zip(self.bounds.items(), ("min", "max"), strict=True)
        }
        fit = fit_bounded(data, **bounds, grid=self.grid, se=self.se)
        estimates = ("sigma2", "root", "lower", "upper", "h_over_tau")
        outcome.row |= {name: getattr(fit, name) for name in estimates}
        outcome.row["bounded_log_likelihood"] = fit.log_likelihood
        outcome.row["bounded_converged"] = fit.converged
        outcome.notes += fit.notes
        if self.replicates:
            outcome.add_test("bounds", bounds_test(data, **bounds, **testing))


class _Cancelled(BaseException):
    """Carries an exception of the caller's `progress` past `Outcome.attempt`."""


def run_plan(
    plan: Plan, jobs: list[Job], executor: Executor | None, progress: Progress | None
) -> list[Outcome]:
    """Processes and clusters get whole trees, which cost least to send.

    Threads share each test's replicates instead, so that a few trees keep them all busy and
    cancelling does not wait for a whole test.
    """
    if not plan.replicates or not isinstance(executor, ThreadPoolExecutor | None):
        return run_jobs(plan.run, jobs, executor=executor, progress=progress)

    def report(done: int, total: int) -> None:
        try:
            if progress:
                progress(done, total)
        except Exception as error:
            raise _Cancelled(error) from None

    try:
        outcomes = [
            plan.run(job, executor, part_of(report, at, len(jobs))) for at, job in enumerate(jobs)
        ]
        part_of(report, len(jobs) - 1, len(jobs))(1, 1)
    except _Cancelled as cancelled:
        raise cancelled.args[0] from None
    return outcomes
