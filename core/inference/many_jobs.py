"""One job of `analyse_many`: one trait on one tree."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.fit import fit_bounded
from traitscope.data.dataset import Dataset
from traitscope.data.loading import load
from traitscope.data.table_reader import Table
from traitscope.errors import InputError
from traitscope.inference.bootstrap import BootstrapTest
from traitscope.inference.bounds_test import bounds_test
from traitscope.inference.rate_test import rate_variation_test
from traitscope.multirate.choice import Lambda
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.problem import TieRule
from traitscope.parallel import INLINE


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
    notes: list[str] = field(default_factory=list)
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
    fit_se: Any
    replicates: int
    seed: int

    def load(self, job: Job) -> Dataset:
        if isinstance(job.tree, InputError):
            raise job.tree
        return load(job.tree, self.table, job.column, se=job.se, **self.loading)

    def run(self, job: Job) -> Outcome:
        outcome, data = Outcome(), None
        with outcome.attempt("load"):
            data = self.load(job)
        if data is None:
            return outcome
        outcome.notes += data.notes
        for model, analyse in (("multirate", self._rates), ("bounded", self._bounds)):
            if model in self.models:
                with outcome.attempt(model):
                    analyse(data, outcome)
        if outcome.row:
            outcome.row = {"tips": data.tree.n_tips, "height": data.tree.height, **outcome.row}
        return outcome

    @property
    def _testing(self) -> dict[str, Any]:
        settings = {"replicates": self.replicates, "seed": self.seed}
        return settings | {"se": self.fit_se, "executor": INLINE}

    def _rates(self, data: Dataset, outcome: Outcome) -> None:
        fit = fit_multirate(data, self.lam, self.ties, self.fit_se)
        outcome.row |= {
            "lam": fit.lam,
            "multirate_log_likelihood": fit.log_likelihood,
            "multirate_converged": fit.converged,
        }
        outcome.tip_names = data.tree.tip_names
        outcome.tip_rates = np.exp(fit.node_log_rates[data.tree.tips])
        outcome.notes += fit.notes
        if self.replicates:
            outcome.add_test("rates", rate_variation_test(data, ties=self.ties, **self._testing))

    def _bounds(self, data: Dataset, outcome: Outcome) -> None:
        fit = fit_bounded(data, **self.bounds, grid=self.grid, se=self.fit_se)
        estimates = ("sigma2", "root", "lower", "upper", "h_over_tau")
        outcome.row |= {name: getattr(fit, name) for name in estimates}
        outcome.row["bounded_log_likelihood"] = fit.log_likelihood
        outcome.row["bounded_converged"] = fit.converged
        outcome.notes += fit.notes
        if self.replicates:
            outcome.add_test("bounds", bounds_test(data, **self.bounds, **self._testing))
