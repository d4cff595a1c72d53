"""One task of `analyse_many`: one trait on one tree."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.bounded.settings import given_bounds
from traitscope.data.dataset import Dataset
from traitscope.declarations import Analysis, applies
from traitscope.engine.tip_errors import tip_errors
from traitscope.errors import InputError
from traitscope.models import MODELS, batch_of, settings_of, shared_by
from traitscope.multirate.result import MultirateFit
from traitscope.notes import Note
from traitscope.parallel import INLINE, Cancelled, Progress, part_of, run_jobs
from traitscope.readers.loading import load
from traitscope.readers.tables.table_file import Table


@dataclass(frozen=True)
class Task:
    """`tree` is one tree, read but not yet parsed; the error in reading it; or a data set."""

    number: int
    name: str
    tree: Any
    column: str
    se: Any


@dataclass
class TaskOutcome:
    """What a task sends back: plain values, without the tree."""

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
            if isinstance(error.__cause__, KeyboardInterrupt):  # as it comes out of a kernel
                raise error.__cause__ from None
            message = str(error) if isinstance(error, InputError) else repr(error)
            self.failures.append((step, message))

    def add(self, analysis: Analysis, result: Any) -> None:
        self.row |= result.estimates()
        self.notes += result.notes
        if analysis.finding and result.p_value is not None:
            found = {"p": result.p_value, "supported": result.supported, "verdict": result.verdict}
            self.row |= {f"{analysis.finding[0]}_{name}": value for name, value in found.items()}
        if isinstance(result, MultirateFit):
            tree = result.data.tree
            self.tip_names, self.fragile = tree.tip_names, result.fragile[tree.tips]
            self.tip_rates = np.exp(result.node_log_rates[tree.tips])


@dataclass(frozen=True)
class Batch:
    """What every task shares. With `inside`, rates stay within bounds that were not given too."""

    table: Table | None
    loading: dict[str, Any]
    models: tuple[str, ...]
    settings: dict[str, Any]
    inside: bool

    def load(self, task: Task) -> Dataset:
        if isinstance(task.tree, InputError):
            raise task.tree
        if isinstance(task.tree, Dataset):
            return task.tree
        return load(task.tree, self.table, task.column, se=task.se, **self.loading)

    def run(
        self, task: Task, executor: Executor | None = INLINE, progress: Progress | None = None
    ) -> TaskOutcome:
        """`executor` runs the tests' replicates, and `progress` counts those of all the tests."""
        outcome, data = TaskOutcome(), None
        with outcome.attempt("load"):
            data = self.load(task)
        if data is None:
            return outcome
        outcome.notes += data.notes
        chosen = self._settings_for(task.column)
        bounds = chosen["lower"], chosen["upper"]
        within = bounds if self.inside else given_bounds(*bounds)
        for at, model in enumerate(self.models):
            fit, *tests = batch_of(model)
            with outcome.attempt(model):
                for analysis in [
                    fit,
                    *(t for t in tests if chosen["replicates"] and applies(t, data)),
                ]:
                    own, part = (
                        shared_by(analysis, chosen, within),
                        part_of(progress, at, len(self.models)),
                    )
                    outcome.add(analysis, analysis.run(data, own, executor, part))
        if outcome.row:
            errors = tip_errors(data, chosen["se"])
            about = {"tips": data.tree.n_tips, "height": data.tree.height}
            about |= {"noise_fitted": errors.fitted, "inherited_share": errors.inherited}
            outcome.row = about | outcome.row
        return outcome

    def _settings_for(self, column: str) -> dict[str, Any]:
        defaults = settings_of(MODELS["bounded"].fit)
        return {
            name: value.get(column, defaults[name].default) if isinstance(value, Mapping) else value
            for name, value in self.settings.items()
        }


def run_plan(
    plan: Batch, tasks: list[Task], executor: Executor | None, progress: Progress | None
) -> list[TaskOutcome]:
    """Processes and clusters get whole trees, which cost least to send.

    Threads share each test's replicates instead, so that a few trees keep them all busy and
    cancelling does not wait for a whole test.
    """
    if not plan.settings["replicates"] or not isinstance(executor, ThreadPoolExecutor | None):
        return run_jobs(plan.run, tasks, executor=executor, progress=progress)

    def report(done: int, total: int) -> None:
        try:
            if progress:
                progress(done, total)
        except Exception as error:
            raise Cancelled(error) from None

    try:
        outcomes = [
            plan.run(task, executor, part_of(report, at, len(tasks)))
            for at, task in enumerate(tasks)
        ]
        part_of(report, len(tasks) - 1, len(tasks))(1, 1)
    except Cancelled as cancelled:
        raise (cancelled.args[0] if cancelled.args else cancelled) from None
    return outcomes
