"""The variable-rate fit along the whole range of λ, with the evidence for each value."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.bounded.settings import BoundSetting
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.multirate.choice import choice_notes, choose_drift, lambda_at
from traitscope.multirate.jumps import in_clade, mean_weights
from traitscope.multirate.problem import RUNGS, TieRule, drift_at
from traitscope.multirate.settings import RateSettings
from traitscope.multirate.words import describe_lambda
from traitscope.notes import Note
from traitscope.parallel import INLINE, Progress, run_jobs
from traitscope.result import Fact, Result, json_value
from traitscope.wording import format_number

if TYPE_CHECKING:
    import pandas as pd

PLAUSIBLE_DROP = 1.92
"""A plausible λ has a log evidence within this of the best: half of χ²'s 95% point."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LambdaPath(Result):
    """Fits from λ/H = 1e-4 to 1e3, four to a decade, and at λ = ∞.

    Attributes
    ----------
    lams : (n_lams,)
        Ascending; the last is infinite.
    evidence : (n_lams,)
        The log marginal likelihood of each λ, less that of one constant rate.
    best, gain
        The λ that `lam="auto"` takes, which may lie between two of `lams`, and its evidence.
    plausible
        The lowest and highest λ whose evidence is within 1.92 of the best.
    node_log_rates : (n_lams, n_nodes)
        What `fit_multirate` gives at each λ.
    agreement : (n_lams, n_lams)
        The correlation of node log rates between two values of λ; NaN where rates are constant.
    converged : (n_lams,)
    bounded
        Whether the rates were kept inside bounds.
    """

    lams: Floats
    evidence: Floats
    best: float
    gain: float
    plausible: tuple[float, float]
    node_log_rates: Floats
    agreement: Floats
    converged: Flags
    ties: str
    bounded: bool

    TABLES = ("table", "tip_rates")
    JSON_TABLES = ("table",)

    @property
    def table(self) -> "pd.DataFrame":
        """A row a λ: its evidence, whether it is plausible, and the range of the rates."""
        import pandas as pd

        low, high = self.plausible
        columns = {
            "lam": self.lams,
            "lam_over_height": self.lams / self.data.tree.height,
            "evidence": self.evidence,
            "plausible": (self.lams >= low) & (self.lams <= high),
            "min_rate": np.exp(self.node_log_rates.min(axis=1)),
            "max_rate": np.exp(self.node_log_rates.max(axis=1)),
            "converged": self.converged,
        }
        return pd.DataFrame(columns)

    @property
    def tip_rates(self) -> "pd.DataFrame":
        """A row a λ and a column a tip."""
        import pandas as pd

        rates = np.exp(self.node_log_rates[:, self.data.tree.tips])
        return pd.DataFrame(rates, pd.Index(self.lams, name="lam"), list(self.data.tree.tip_names))

    def clade_rates(self, clade: Clade) -> Floats:
        """At each λ, the geometric mean rate over a clade's branches, its stem included.

        Parameters
        ----------
        clade
            A node's number or name, or tips whose most recent common ancestor is meant.
        """
        tree = self.data.tree
        return np.exp(self.node_log_rates @ mean_weights(tree, in_clade(tree, tree.find(clade))))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"plausible": [json_value(lam) for lam in self.plausible]}

    def methods(self) -> list[str]:
        low, high = map(format_number, self.plausible)
        return [
            f"Values of λ from {low} to {high} were within {PLAUSIBLE_DROP} of the highest log "
            "marginal likelihood (Laplace approximation)."
        ]

    def heading(self) -> str:
        within = " within bounds" * self.bounded
        return f"Evidence for λ{within}: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        meaning = describe_lambda(self.best, self.data.tree.height)
        return [
            ("best λ", f"{format_number(self.best)} ({meaning})"),
            ("plausible", " to ".join(map(format_number, self.plausible))),
            ("support over one rate", f"{self.gain:.2f}"),
        ]

    def remarks(self) -> list[str]:
        constant = "One constant rate is plausible: the evidence does not show that rates vary."
        return [constant] if math.isinf(self.plausible[1]) else []


def lambda_path(
    data: Dataset,
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    grid: int | str = "auto",
    progress: Progress | None = None,
) -> LambdaPath:
    """Fit the variable-rate model at every λ, and weigh each by its evidence.

    The evidence is the likelihood with the root and all log rates integrated out. It is not a
    test: chance and mundane causes raise it too, which `rate_variation_test` allows for.

    Parameters
    ----------
    data, ties, se, lower, upper, grid
        As for `fit_multirate`.
    progress
        Called with (values of λ done, in all). An exception raised from it cancels the work.
    """
    settings = RateSettings(ties, se, lower, upper, grid)
    problem = settings.solve(data).problem
    solved = run_jobs(
        lambda rung: (problem.rung_fit(rung), problem.rung_evidence(rung)),
        RUNGS,
        executor=INLINE,
        progress=progress,
    )
    optima, evidence = zip(*reversed(solved), (problem.flat(), 0.0), strict=True)
    drifts = np.array([*map(drift_at, reversed(RUNGS)), 0.0])
    log_rates = np.array([optimum.point[:-1] for optimum in optima])
    converged, choice = [optimum.converged for optimum in optima], choose_drift(problem)
    most, least = _plausible_drifts(drifts, np.array(evidence), *choice)
    best = lambda_at(problem, choice.drift)
    notes = problem.notes + choice_notes(problem, best)
    if not all(converged):
        text = f"The fit did not converge at {converged.count(False)} of the values of λ."
        notes += (Note("unconverged", text),)
    if max(evidence) > choice.gain + 0.01:
        text = (
            "The evidence has a second, higher peak at very small λ, which is not taken. Equal "
            "or nearly equal values in close relatives cause it, by pulling rates to zero."
        )
        notes += (Note("second-peak", text),)
    return LambdaPath(
        data=data,
        errors=tip_errors(data, se),
        notes=notes,
        lams=frozen([lambda_at(problem, drift) for drift in drifts]),
        evidence=frozen(evidence),
        best=best,
        gain=choice.gain,
        plausible=(lambda_at(problem, most), lambda_at(problem, least)),
        node_log_rates=frozen(log_rates + math.log(problem.units.rate)),
        agreement=frozen(_correlations(log_rates)),
        converged=frozen(converged, np.bool_),
        ties=ties,
        bounded=settings.bounded,
    )


def _plausible_drifts(
    drifts: Floats, evidence: Floats, best: float, gain: float
) -> tuple[float, float]:
    """The outermost crossings of the plausible level, interpolated in √drift.

    The signed root of the fall in evidence is what is interpolated: it is straight where the
    evidence is a parabola, so a peak narrower than the rungs still gets its width.
    """
    place = int(np.searchsorted(-drifts, -best))
    spread = np.sqrt(np.insert(drifts, place, best))
    fall = np.sqrt(np.maximum(gain - np.insert(evidence, place, gain), 0.0))
    level = math.sqrt(PLAUSIBLE_DROP)
    inside = np.flatnonzero(fall <= level)

    def crossing(last: int, step: int) -> float:
        pair = [last, last + step] if 0 <= last + step < len(fall) else [last]
        return float(np.interp(level, fall[pair], spread[pair])) ** 2

    return crossing(inside[0], -1), crossing(inside[-1], 1)


def _correlations(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    norms = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    unit = centred / np.where(np.ptp(rows, axis=1) > 1e-12, norms, np.nan)[:, None]
    return np.clip(unit @ unit.T, -1.0, 1.0)
