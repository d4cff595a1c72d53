"""From the settings of a variable-rate analysis to its problem, with or without bounds."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.bounded.fit import fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import MIN_GRID, BoundSetting, Rule
from traitscope.data.dataset import Dataset
from traitscope.engine.sample import standardise
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import InputError
from traitscope.multirate.objective import Walls
from traitscope.multirate.problem import (
    RateProblem,
    TieRule,
    flat_point,
    headroom,
    new_problem,
    stretched,
    with_rounding,
)
from traitscope.notes import Note

_MOST_KEPT = 8  # Problems between bounds, of one data set: each number that is typed makes one.


class Limits(NamedTuple):
    """The bounds of a variable-rate fit in the trait's units, their rules, and the final grid."""

    lower: float | None = None
    upper: float | None = None
    lower_rule: Rule = "none"
    upper_rule: Rule = "none"
    grid: int = MIN_GRID


@dataclass(frozen=True)
class RateSettings:
    """Everything but λ that a variable-rate analysis depends on."""

    ties: TieRule = "rounded"
    se: ErrorRule = "auto"
    lower: BoundSetting = None
    upper: BoundSetting = None
    grid: int | str = "auto"

    def __post_init__(self) -> None:
        check_ties(self.ties)

    @property
    def bounded(self) -> bool:
        """Whether there is a bound. An infinite one is none."""
        sides = (self.lower, -math.inf), (self.upper, math.inf)
        return any(
            not isinstance(b, float | None) or b not in (None, absent) for b, absent in sides
        )

    @property
    def free(self) -> "RateSettings":
        """The same without bounds."""
        return RateSettings(self.ties, self.se)

    def solve(self, data: Dataset) -> "Solved":
        """The problem for these settings, which lasts as long as the data set does."""
        errors, kept = tip_errors(data, self.se), _SOLVED.setdefault(data, _Kept())
        # "auto" shares the problem of the rule that it picks.
        key: tuple = self.ties, self.se == "fit", errors.fitted
        if not self.bounded:
            if key not in kept.free:
                kept.free[key] = Solved(new_problem(data, self.ties, errors), Limits())
            return kept.free[key]
        key += tuple(map(repr, (self.lower, self.upper, self.grid)))
        if (found := kept.bounded.get(key)) is None:
            constant = fit_bounded(data, self.lower, self.upper, self.grid, self.se)
            found = _between(constant, self.ties, errors, self.grid == "auto")
            kept.bounded = dict([*list(kept.bounded.items())[1 - _MOST_KEPT :], (key, found)])
        return found


class Solved(NamedTuple):
    problem: RateProblem
    limits: Limits


@dataclass
class _Kept:
    free: dict[tuple, Solved] = field(default_factory=dict)
    bounded: dict[tuple, Solved] = field(default_factory=dict)


_SOLVED: WeakKeyDictionary[Dataset, _Kept] = WeakKeyDictionary()


def rate_problem(data: Dataset, ties: TieRule, se: ErrorRule) -> RateProblem:
    """The problem without bounds."""
    return RateSettings(ties, se).solve(data).problem


def check_ties(ties: object) -> None:
    if not isinstance(ties, str) or ties not in ("rounded", "exact"):
        raise InputError(f'ties is {ties!r}. Use "rounded" or "exact".')


def _between(constant: BoundedFit, ties: TieRule, errors: TipErrors, automatic: bool) -> Solved:
    """The bounds stay where the fit with one rate puts them, and so does a noise of zero."""
    data, noise = constant.data, constant.fitted_se or 0.0
    known, notes = with_rounding(data, ties, errors)
    sample, units = standardise(data, known, errors.noisy & (noise > 0))
    sample, units = stretched(sample, units, headroom(constant.sigma2 / units.rate))
    lower = -math.inf if constant.lower is None else constant.lower
    upper = math.inf if constant.upper is None else constant.upper
    scaled = (np.array([lower, upper]) - units.centre) / units.spread
    values, exact = sample.value, sample.error + sample.noisy == 0
    # Rounding must not put an exact tip past the wall that stands on it.
    bounds = (
        float(values[exact].min(initial=scaled[0])),
        float(values[exact].max(initial=scaled[1])),
    )
    cells = constant.rough_grid if automatic else min(constant.grid, constant.rough_grid)
    walls = Walls(bounds, cells, np.array(data.tree.clade_end))
    start = flat_point(sample, constant.sigma2 / units.rate, (noise / units.spread) ** 2)
    passed_on: tuple[Note, ...] = tuple(n for n in constant.notes if n.code == "beyond-bound")
    limits = Limits(
        constant.lower, constant.upper, constant.lower_rule, constant.upper_rule, constant.grid
    )
    return Solved(RateProblem(sample, units, (*notes, *passed_on), start, walls), limits)
