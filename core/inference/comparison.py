"""The four constant-rate models side by side, with the tests that say whether bounds are real."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import BoundSetting
from traitscope.data.dataset import Dataset
from traitscope.engine.sample import ErrorRule
from traitscope.gaussian.fit import fit_bm, fit_eb, fit_ou
from traitscope.gaussian.result import MODEL_NAMES, GaussianFit
from traitscope.inference.bootstrap import check_settings, describe_p
from traitscope.inference.bounds_test import BoundsTest, Null, bounds_test
from traitscope.parallel import Progress
from traitscope.result import Result, json_value

if TYPE_CHECKING:
    import pandas as pd

_NAMES = MODEL_NAMES | {"bounded": "Bounded Brownian motion"}
_NULLS: tuple[Null, Null] = "bm", "ou"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelComparison(Result):
    """BM, OU, early burst and bounded BM under one error model.

    AIC is shown but names no winner: it favours bounds in most unbounded data sets.

    Attributes
    ----------
    baselines
        The fits of "bm", "ou" and "eb".
    bounded
        The bounded fit.
    tests
        `bounds_test` against "bm" and "ou"; empty if the tests were skipped.
    supported
        Whether both tests support the bounds.
    verdict
        What the tests say together, in one plain sentence.
    """

    baselines: Mapping[str, GaussianFit]
    bounded: BoundedFit
    tests: Mapping[str, BoundsTest]
    supported: bool
    verdict: str

    @property
    def table(self) -> "pd.DataFrame":
        """A row a model, indexed by its key: name, log_likelihood, k, aic, aicc, sigma2, root.

        AICc is infinite where there are too few tips for it.
        """
        import pandas as pd

        return pd.DataFrame(self._rows()).set_index("model")

    def summary(self) -> str:
        lines = [
            f"Models of {self.data.trait} at {self.data.tree.n_tips:,} tips",
            f"  {'':24}{'log-likelihood':>15}{'k':>4}{'AIC':>12}{'AICc':>12}",
        ]
        row = "  {name:24}{log_likelihood:15.3f}{k:4d}{aic:12.2f}{aicc:12.2f}"
        lines += [row.format(**model) for model in self._rows()]
        lines += ["AIC favours bounds in most unbounded data, so it names no winner.", self.verdict]
        if self.bounded.h_over_tau is not None:
            meaning = self.bounded.describe_h_over_tau(self.supported)
            lines.append(f"H/τ = {self.bounded.h_over_tau:.3g}: {meaning}.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, with `models` (the rows of `table`) and `tests` by null."""
        models = [{key: json_value(value) for key, value in row.items()} for row in self._rows()]
        tests = {null: test.to_dict() for null, test in self.tests.items()}
        return super().to_dict() | {"models": models, "tests": tests}

    def _rows(self) -> list[dict[str, Any]]:
        fits: dict[str, GaussianFit | BoundedFit] = {**self.baselines, "bounded": self.bounded}
        return [_row(model, fit) for model, fit in fits.items()]


def _row(model: str, fit: GaussianFit | BoundedFit) -> dict[str, Any]:
    aic, spare = 2 * (fit.k - fit.log_likelihood), fit.data.tree.n_tips - fit.k - 1
    return {
        "model": model,
        "name": _NAMES[model],
        "log_likelihood": fit.log_likelihood,
        "k": fit.k,
        "aic": aic,
        "aicc": aic + 2 * fit.k * (fit.k + 1) / spare if spare > 0 else math.inf,
        "sigma2": fit.sigma2,
        "root": fit.root,
    }


def compare_models(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    se: ErrorRule = None,
    *,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> ModelComparison:
    """Fit BM, OU, early burst and bounded BM, and test the bounds against BM and against OU.

    Parameters
    ----------
    data, lower, upper, se
        As for `fit_bounded`. `se` applies to all four models.
    replicates
        For each test; 0 skips them.
    seed, executor, progress
        As for `bounds_test`.
    """
    check_settings(replicates, seed, optional=True)
    bounded = fit_bounded(data, lower, upper, se=se)
    baselines = {"bm": fit_bm(data, se), "ou": fit_ou(data, se), "eb": fit_eb(data, se)}
    tests: dict[str, BoundsTest] = {}

    def report(done: int, _: int) -> None:
        if progress:
            progress(len(tests) * replicates + done, len(_NULLS) * replicates)

    if replicates and (bounded.lower, bounded.upper) != (None, None):
        for null in _NULLS:
            tests[null] = bounds_test(
                data,
                replicates,
                seed,
                null,
                lower=lower,
                upper=upper,
                se=se,
                executor=executor,
                progress=report,
            )
    parts = [*baselines.values(), bounded, *tests.values()]
    return ModelComparison(
        data=data,
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        baselines=baselines,
        bounded=bounded,
        tests=tests,
        supported=bool(tests) and all(test.supported for test in tests.values()),
        verdict=_verdict(tests),
    )


def _verdict(tests: Mapping[str, BoundsTest]) -> str:
    if not tests:
        return "No bounds were tested, so nothing here says whether the trait has any."
    bm, ou = (describe_p(tests[null].p_value, tests[null].replicates) for null in _NULLS)
    if not tests["bm"].supported:
        return (
            f"No evidence of bounds ({bm} against Brownian motion, {ou} against a pull toward an "
            "optimum), which does not show that there are none."
        )
    if not tests["ou"].supported:
        return (
            f"The trait is more confined than Brownian motion allows ({bm}), but there is no "
            f"evidence that bounds confine it rather than a pull toward an optimum ({ou})."
        )
    return (
        f"Evidence of bounds, against both Brownian motion ({bm}) and a pull toward an "
        f"optimum ({ou})."
    )
