"""The four constant-rate models side by side, with the tests that say whether bounds are real."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from traitscope.bounded.bounds_test import BoundsTest, Null, bounds_test
from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import BoundSetting
from traitscope.calibration.bootstrap import check_settings
from traitscope.calibration.result import BORDERLINE
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.engine.tip_errors import ErrorRule
from traitscope.gaussian.fit import fit_bm, fit_eb, fit_ou
from traitscope.gaussian.result import MODEL_NAMES, GaussianFit
from traitscope.parallel import Progress, part_of
from traitscope.result import Result, Row, json_value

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

    TABLES = ("table",)

    @property
    def deciding(self) -> BoundsTest | None:
        """The first test that does not support the bounds, if one does not."""
        return next((test for test in self.tests.values() if not test.supported), None)

    @property
    def better_scale(self) -> Scale:
        """The scale that the verdict advises, if it advises one."""
        return self.deciding.better_scale if self.deciding else None

    @property
    def suspect(self) -> str | None:
        """The species that the verdict says to check, if any."""
        return self.deciding.suspect if self.deciding else None

    def heading(self) -> str:
        return f"Models of {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Row]:
        rows: list[Row] = [("Model", "Log-likelihood", "k", "AIC", "AICc")]
        for row in self._rows():
            aicc = f"{row['aicc']:.2f}" if math.isfinite(row["aicc"]) else "–"
            numbers = f"{row['log_likelihood']:.3f}", str(row["k"]), f"{row['aic']:.2f}", aicc
            rows.append((row["name"], *numbers))
        return rows

    def remarks(self) -> list[str]:
        lines = ["AIC favours bounds in most unbounded data, so it names no winner.", self.verdict]
        if self.bounded.h_over_tau is not None and not self.bounded.saturated:
            meaning = self.bounded.describe_h_over_tau(self.supported)
            lines.append(f"H/τ = {self.bounded.h_over_tau:.3g}: {meaning}.")
        return lines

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
    se: ErrorRule = "auto",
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
    if replicates and (bounded.lower, bounded.upper) != (None, None):
        for stage, null in enumerate(_NULLS):
            tests[null] = bounds_test(
                data,
                replicates,
                seed,
                null,
                lower=lower,
                upper=upper,
                se=se,
                executor=executor,
                progress=part_of(progress, stage, len(_NULLS)),
            )
    parts = [*baselines.values(), bounded, *tests.values()]
    return ModelComparison(
        data=data,
        errors=bounded.errors,
        notes=tuple(note for part in parts for note in part.notes),
        baselines=baselines,
        bounded=bounded,
        tests=tests,
        supported=bool(tests) and all(test.supported for test in tests.values()),
        verdict=_verdict(tests),
    )


def _verdict(tests: Mapping[str, BoundsTest]) -> str:
    if not tests:
        return "No bounds were tested, so nothing here says whether the trait has any."
    bm, ou = tests["bm"], tests["ou"]
    both = (
        f"{bm.p_in_words} against Brownian motion, {ou.p_in_words} against a pull toward an optimum"
    )
    if bm.explanation:
        return bm.verdict
    if not bm.supported:
        if bm.borderline:
            return f"No firm evidence of bounds ({both}): it is borderline, and {BORDERLINE}."
        return f"No evidence of bounds ({both}), which does not show that there are none."
    if not ou.supported:
        why = (
            f": {ou.explanation.reason}"
            if ou.explanation
            else ", though that is borderline" * ou.borderline
        )
        return (
            f"The trait is more confined than Brownian motion allows ({bm.p_in_words}), but "
            "there is no evidence that bounds confine it rather than a pull toward an optimum "
            f"({ou.p_in_words}){why}."
        )
    if bm.borderline or ou.borderline:
        return f"Borderline evidence of bounds ({both}): {BORDERLINE}."
    return (
        f"Evidence of bounds, against both Brownian motion ({bm.p_in_words}) and a pull toward an "
        f"optimum ({ou.p_in_words})."
    )
