"""What a user may ask of a bounded fit: the rule for each bound, and the grid."""

import math
from numbers import Integral, Real
from typing import Literal, NamedTuple

import numpy as np

from traitscope.bounded.likelihood import Likelihood
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.errors import InputError
from traitscope.wording import quote

BoundSetting = float | str | None
Rule = Literal["none", "known", "extreme", "fit"]

MIN_GRID = 16
MAX_GRID = 2048
_MOST_POINTS = 16_000_000  # tips × grid, which sets the memory of a pass


class Bound(NamedTuple):
    """A bound's rule, and its value in trait units: infinite if absent, a start if fitted."""

    rule: Rule
    value: float

    @property
    def from_data(self) -> bool:
        return self.rule in ("extreme", "fit")


def read_bounds(
    likelihood: Likelihood, lower: BoundSetting, upper: BoundSetting
) -> tuple[Bound, Bound]:
    """Check both settings against the data."""
    below, above = _read_bound(likelihood, lower, -1), _read_bound(likelihood, upper, 1)
    if below.value >= above.value:
        raise InputError(
            f"The lower bound ({below.value:g}) must be below the upper one ({above.value:g})."
        )
    return below, above


def _read_bound(likelihood: Likelihood, setting: BoundSetting, outward: int) -> Bound:
    side, word = ("lower", "min") if outward < 0 else ("upper", "max")
    values = likelihood.data.values
    if setting is None:
        return Bound("none", outward * math.inf)
    if isinstance(setting, str) and setting in (word, "fit"):
        rule: Rule = "extreme" if setting == word and likelihood.exact.all() else "fit"
        return Bound(rule, float(values.min() if outward < 0 else values.max()))
    if isinstance(setting, bool) or not isinstance(setting, Real) or math.isnan(setting):
        raise InputError(
            f'The {side} bound is {setting!r}. Use a number, "{word}", "fit", or None for no bound.'
        )
    value = float(setting)
    if value == outward * math.inf:
        return Bound("none", value)
    _check_known(likelihood, value, outward, side)
    return Bound("known", value)


def _check_known(likelihood: Likelihood, bound: float, outward: int, side: str) -> None:
    """Only measurement error can put a tip beyond a bound, and not every tip."""
    data = likelihood.data
    beyond = outward * (data.values - bound)
    suspects = beyond if beyond.min() >= 0 else np.where(likelihood.exact, beyond, 0.0)
    tip = int(suspects.argmax())
    if suspects[tip] > 0:
        where = "inside" if beyond.min() < 0 else "on the wrong side of"
        raise InputError(
            f"The {side} bound, {bound!r}, is {where} the data: {quote(data.tree.tip_names[tip])} "
            f"has {data.trait} = {float(data.values[tip])!r}. Use a bound at or "
            f"{'below' if outward < 0 else 'above'} that value, or take it from the data."
        )


def largest_grid(n_tips: int) -> int:
    """The most points a node may have on a tree of this size."""
    return min(MAX_GRID, _MOST_POINTS // n_tips)


def read_grid(grid: object, n_tips: int) -> int | None:
    """The grid as a number; None for "auto"."""
    if isinstance(grid, str) and grid == "auto":
        return None
    most = largest_grid(n_tips)
    if not isinstance(grid, Integral) or not MIN_GRID <= int(grid) <= most:
        raise InputError(
            f'grid is {grid!r}. Use "auto", or a whole number from {MIN_GRID} to {most:,}.'
        )
    return int(grid)


def given_bounds(lower: BoundSetting, upper: BoundSetting) -> tuple[BoundSetting, BoundSetting]:
    """The bounds that are known in advance, with None for any that the data would set."""
    return (
        None if isinstance(lower, str) or lower == -math.inf else lower,
        None if isinstance(upper, str) or upper == math.inf else upper,
    )


def reachable_bounds(
    data: Dataset, se: ErrorRule, lower: BoundSetting, upper: BoundSetting
) -> tuple[BoundSetting, BoundSetting]:
    """Leaving a tip out can make the rest exact, and then a known bound must give way to them."""
    exact = data.values[tip_errors(data, se).exact]
    return (
        lower if isinstance(lower, str | None) else float(exact.min(initial=lower)),
        upper if isinstance(upper, str | None) else float(exact.max(initial=upper)),
    )
