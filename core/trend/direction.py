"""Has the trait itself risen or fallen? Only tips of different ages can show it."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.calibration.bootstrap import LEVEL, Trial
from traitscope.calibration.result import Wording
from traitscope.calibration.tested import Testing
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.effects.result import OnBackground, background_fields
from traitscope.engine.constant_rate import regress_on
from traitscope.engine.sample import UNOBSERVED
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import InputError
from traitscope.multirate.choice import Lambda, check_lambda, choose_drift, lambda_at
from traitscope.multirate.fit import fit_rates
from traitscope.multirate.objective import noise_at
from traitscope.multirate.problem import RateProblem, TieRule, new_problem
from traitscope.multirate.result import Z_95
from traitscope.multirate.scenarios import drifting_null
from traitscope.multirate.settings import RateSettings
from traitscope.parallel import Progress
from traitscope.result import Fact
from traitscope.wording import format_interval, format_number


class Slope(NamedTuple):
    """The line of the trait's mean against time, in the data's units, and the λ of its weights."""

    root: float
    slope: float
    se: float
    lam: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TraitTrend(OnBackground):
    """A steady change in the trait's mean, as in Cope's rule.

    Attributes
    ----------
    trend, lower, upper
        In units of the trait per unit of time, with a 95% interval.
    root
        The trait at the root.
    """

    trend: float
    lower: float
    upper: float
    root: float

    def subject(self) -> str:
        return f"The direction of {self.data.trait}"

    def sizes(self) -> list[str]:
        return [f"It changed by {self.facts()[0][1]}."]

    def facts(self) -> list[Fact]:
        unit, ends = self.data.time_unit or "unit of time", format_interval(self.lower, self.upper)
        return [
            ("change", f"{format_number(self.trend)} per {unit} ({ends})"),
            ("root", f"{self.root:.6g}"),
            self.background_fact(),
        ]

    def estimates(self) -> dict[str, Any]:
        return {
            "direction": self.trend,
            "direction_lower": self.lower,
            "direction_upper": self.upper,
        }

    def methods(self) -> list[str]:
        fitted = (
            "We regressed the trait on the ages of the tips by generalised least squares, under"
        )
        return [f"{fitted} {self.background_method()}.", *super().methods()]


def trait_trend(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> TraitTrend:
    """Estimate and test a steady rise or fall of the trait, on a tree with fossils.

    The interval takes its width from the test's simulations, or is the normal one without them.

    Parameters
    ----------
    data, lam, ties, se, replicates, seed, executor, progress
        As for `group_rates`.
    """
    settings, errors = RateSettings(ties, se), tip_errors(data, se)
    testing = Testing(replicates, seed, executor)
    check_lambda(lam)
    if not data.has_fossils:
        raise InputError(
            "All tips are of one age, so a direction in the trait would look just like a different "
            "value at the root. It takes fossils to see one."
        )
    line = fit_slope(data, lam, ties, errors)
    test = testing.run(_Question(lam, ties), data, se, _wording(line.slope), progress)
    z = Z_95 if not test or replicates < 19 else _reach(test.null_statistics)
    return TraitTrend(
        data=data,
        errors=errors,
        test=test,
        **background_fields(lam, line.lam, settings),
        trend=line.slope,
        lower=line.slope - z * line.se,
        upper=line.slope + z * line.se,
        root=line.root,
    )


def _reach(null_statistics: Floats) -> float:
    """The number of standard errors beyond which the test gives p ≤ LEVEL."""
    return math.sqrt(2 * np.sort(null_statistics)[-int(LEVEL * (len(null_statistics) + 1))])


def fit_slope(data: Dataset, lam: Lambda, ties: TieRule, errors: TipErrors) -> Slope:
    """The rates are fitted about the line that one rate gives, or they would soak the slope up."""
    plain = new_problem(data, ties, errors)
    sample, units = plain.sample, plain.units
    observed, design = (
        sample.error < UNOBSERVED,
        np.column_stack([0 * sample.depth + 1, sample.depth]),
    )

    def line(problem: RateProblem, point: Floats) -> Floats:
        variance, noise = (
            problem.smooth(point).branch_variance,
            noise_at(point[-1], problem.noise_floor),
        )
        return regress_on(design, sample, variance, observed.astype(float), 1.0, noise[0] + 1e-12)[
            1
        ]

    first = line(plain, plain.flat().point)
    rest = RateProblem(
        sample._replace(value=observed * (sample.value - design @ first[:2, 2])), units
    )
    drift = choose_drift(rest, thorough=False).drift if lam == "auto" else units.height / lam
    table, per_time = line(rest, rest.mode(drift).point), units.spread / units.height
    root, slope, se = table[0, 2], table[1, 2], math.sqrt(abs(table[1, 1]))
    return Slope(
        float(units.centre + units.spread * root),
        float(slope * per_time),
        se * per_time,
        lambda_at(rest, drift),
    )


def less_slope(data: Dataset, slope: float) -> Dataset:
    """The values that the tips would have had at the present, had only the trend gone on."""
    ages = data.tree.height - data.tree.depth[data.tree.tips]
    ages[ages < 1e-6 * data.tree.height] = 0.0  # So that equal values of living species stay equal.
    return replace(data, values=data.values + slope * ages)


@dataclass(frozen=True)
class _Question:
    lam: Lambda
    ties: TieRule
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        data = data.transformed(scale) if scale else data
        level = less_slope(data, fit_slope(data, self.lam, self.ties, tip_errors(data, se)).slope)
        null = drifting_null(fit_rates(level, self.lam, RateSettings(self.ties, se)))
        statistic = partial(_half_z_squared, self.lam, self.ties, null.errors)
        observed = _half_z_squared(self.lam, self.ties, tip_errors(data, se), data)
        return Trial(observed if data.has_fossils else 0.0, null, statistic)


def _half_z_squared(lam: Lambda, ties: TieRule, errors: TipErrors, data: Dataset) -> float:
    line = fit_slope(data, lam, ties, errors)
    return (line.slope / line.se) ** 2 / 2


def _wording(slope: float) -> Wording:
    return Wording(
        "that the trait has moved in one direction",
        f"The trait has {'risen' if slope > 0 else 'fallen'} through time ({{p}}).",
        "evolution without a direction can leave old and young tips this far apart",
        "support for a direction",
        "the trait's slope against evolution without a direction",
    )
