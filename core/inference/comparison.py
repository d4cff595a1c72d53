"""The models side by side, with the tests that say whether bounds are real."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import BoundSetting
from traitscope.calibration.bootstrap import Bootstrap, check_settings
from traitscope.data.dataset import Dataset
from traitscope.declarations import applies, resolve
from traitscope.engine.tip_errors import ErrorRule
from traitscope.errors import InputError, TooFewTips
from traitscope.gaussian.model import NAMES
from traitscope.gaussian.result import GaussianFit
from traitscope.inference.questions import BoundsVerdict, Questions
from traitscope.models import MODELS
from traitscope.multirate.problem import TieRule
from traitscope.parallel import INLINE, Progress, part_of, run_jobs
from traitscope.result import Fact, Score, json_value
from traitscope.wording import upper_first

if TYPE_CHECKING:
    import pandas as pd

_DECLARED = {row.key: row for model in MODELS.values() for row in model.rows}
ALWAYS = (*NAMES, "bounded")
ROWS = {key: _DECLARED[key] for key in (*ALWAYS, *_DECLARED)}

TRUST = (
    "AIC is a fair guide between rows that have the same bounds, or none, though it leans toward "
    "Ornstein–Uhlenbeck. It favours bounds that come from the data even where there are none, so "
    "only the test can speak for those. Variable rates are scored with their rates integrated out."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelComparison(BoundsVerdict):
    """The models under one rule for errors, and the verdict on the bounds.

    Attributes
    ----------
    scores
        By key: each model's fit, log-likelihood and number of parameters.
    tests
        `bounds_test` against "bm" and "ou"; empty if the tests were skipped.
    """

    scores: Mapping[str, Score]

    TABLES = ("table",)

    @property
    def baselines(self) -> dict[str, GaussianFit]:
        """The fits of "bm", "ou" and "eb"."""
        return {key: cast(GaussianFit, self.scores[key].fit) for key in NAMES}

    @property
    def bounded(self) -> BoundedFit:
        return cast(BoundedFit, self.scores["bounded"].fit)

    @property
    def table(self) -> "pd.DataFrame":
        """A row a model, indexed by its key: name, log_likelihood, k, aic, aicc, sigma2, root.

        AICc is infinite where there are too few tips for it. Where rates vary, `sigma2` is their
        geometric mean.
        """
        import pandas as pd

        return pd.DataFrame(self._rows()).set_index("model")

    def heading(self) -> str:
        return f"Models of {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        rows: list[Fact] = [("Model", "Log-likelihood", "k", "AIC", "AICc")]
        for row in self._rows():
            aicc = f"{row['aicc']:.2f}" if math.isfinite(row["aicc"]) else "–"
            numbers = f"{row['log_likelihood']:.2f}", str(row["k"]), f"{row['aic']:.2f}", aicc
            rows.append((row["name"], *numbers))
        return rows

    def remarks(self) -> list[str]:
        if not self.tests:
            return [TRUST]
        fit, lines = self.bounded, [TRUST, self.verdict]
        if fit.h_over_tau is not None and not fit.saturated:
            lines.append(f"{upper_first(fit.describe_crossings(self.supported))}.")
        return lines

    def methods(self) -> list[str]:
        compared = (
            "For comparison we fitted Brownian motion, an Ornstein–Uhlenbeck process with its "
            "optimum at the root, and an early burst; models with variable rates entered the "
            "comparison through their marginal likelihood."
        )
        return [compared, *super().methods()]

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with `models` (the rows of `table`) and `tests` by null."""
        models = [{key: json_value(value) for key, value in row.items()} for row in self._rows()]
        return super().to_dict() | {"models": models}

    def _rows(self) -> list[dict[str, Any]]:
        return [_row(key, score) for key, score in self.scores.items()]


def _row(key: str, score: Score) -> dict[str, Any]:
    fit, log_likelihood, k, sigma2, root = score
    aic, spare = 2 * (k - log_likelihood), fit.data.tree.n_tips - k - 1
    return {
        "model": key,
        "name": ROWS[key].name,
        "log_likelihood": log_likelihood,
        "k": k,
        "aic": aic,
        "aicc": aic + 2 * k * (k + 1) / spare if spare > 0 else math.inf,
        "sigma2": sigma2,
        "root": root,
    }


def _is_usual(key: str, data: Dataset) -> bool:
    return applies(ROWS[key], data) and data.tree.n_tips <= ROWS[key].most_tips


def _score(data: Dataset, questions: Questions, insisted: bool, key: str) -> Score | None:
    try:
        score: Score = resolve(ROWS[key].function)(data, vars(questions))
    except TooFewTips:
        if insisted:
            raise
        return None
    return score


def compare_models(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    se: ErrorRule = "auto",
    *,
    ties: TieRule = "rounded",
    models: Iterable[str] | None = None,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> ModelComparison:
    """Fit every model, and test the bounds against BM and against OU as `analyse` does.

    Parameters
    ----------
    data, lower, upper, se
        As for `fit_bounded`. `se` applies to every model.
    ties
        As for `fit_multirate`.
    models
        The keys of the rows to give besides "bm", "ou", "eb" and "bounded". By default all, but
        "landscape" only up to 1,000 tips.
    replicates
        For each test; 0 skips them.
    seed, executor, progress
        As for `bounds_test`.
    """
    check_settings(replicates, seed, optional=True)
    questions, wanted = (
        Questions(lower, upper, ties, se),
        {*ALWAYS, *(ROWS if models is None else models)},
    )
    for key in wanted - set(ROWS):
        raise InputError(f"There is no model {key!r} to compare. Choose from {', '.join(ROWS)}.")
    insisted, shares = models is not None, (1, replicates / 20)
    keys = [key for key in ROWS if key in wanted and (insisted or _is_usual(key, data))]
    found = run_jobs(
        partial(_score, data, questions, insisted),
        keys,
        executor=INLINE if wanted == set(ALWAYS) else None,
        progress=part_of(progress, 0, shares),
    )
    scores = {key: score for key, score in zip(keys, found, strict=True) if score}
    tests: Mapping = {}
    if replicates:
        bootstrap = Bootstrap(replicates, seed, executor)
        tests = questions.bounds(data, bootstrap, part_of(progress, 1, shares), both=True).tests
    parts = [*(score.fit for score in scores.values()), *tests.values()]
    return ModelComparison(
        data=data,
        errors=parts[0].errors,
        notes=tuple(note for part in parts for note in part.notes),
        scores=scores,
        tests=tests,
        given=questions.has_given_bounds,
    )
