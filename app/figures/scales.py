"""The axes and colour scales that several figures share."""

import math
import threading
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from traitscope.app.figures.spec import Axis, Colours, Limits, Ruler, log_axis, padded
from traitscope.data.dataset import Dataset
from traitscope.multirate.fit import fit_multirate

DECADE = math.log(10)
"""Divide a natural logarithm by this to get a position on a log axis."""

UNFITTED = Colours(Axis("Rate σ²", (0.0, 1.0), ()))
"""The scale of a tree whose rates are not known yet."""

_locks: WeakKeyDictionary[Dataset, threading.Lock] = WeakKeyDictionary()
_usual_rates: WeakKeyDictionary[Dataset, Limits] = WeakKeyDictionary()


def rate_label(data: Dataset) -> str:
    return f"Rate σ² (trait² per {data.time_unit or 'unit of time'})"


def rate_colours(data: Dataset, *log_rates: ArrayLike, widen: bool = False) -> Colours:
    """The data set's colour scale for rates, with its ends marked if these log rates pass them.

    It depends on the data alone, so it stays put while λ moves, and no outlier can stretch it. It
    spans the middle 96% of the rates at a λ a little below what real data choose, and at least
    tenfold around the constant rate, so that noise is not stretched into a pattern. With `widen`,
    it holds the middle 96% of these rates too.
    """
    with _locks.setdefault(data, threading.Lock()):  # Two plots may ask at once.
        if data not in _usual_rates:
            rough = fit_multirate(data, lam=data.tree.height / 4).node_log_rates / DECADE
            low, high = np.quantile(rough, [0.02, 0.98])
            one_rate = math.log10(fit_multirate(data, lam=math.inf).branch_rates[0])
            _usual_rates[data] = min(low, one_rate - 0.5), max(high, one_rate + 0.5)
    (low, high), given = _usual_rates[data], [np.ravel(s) / DECADE for s in log_rates]
    for least, most in (np.quantile(s, [0.02, 0.98]) for s in given if widen):
        low, high = min(low, least), max(high, most)
    beyond = any(s.min() < low for s in given), any(s.max() > high for s in given)
    return Colours(log_axis(rate_label(data), (float(low), float(high))), beyond=beyond)


def time_axis(data: Dataset, end: float = 1.02, youngest: float | None = None) -> Axis:
    """Ages, with room up to `end` times the tree's height. `youngest` is the last tip's age."""
    height, unit = data.tree.height, f" ({data.time_unit})" if data.time_unit else ""
    since = "youngest tip" if data.has_fossils and youngest is None else "present"
    ruler, limits = Ruler(height, youngest or 0.0), (-0.015 * height, end * height)
    return Axis(f"Time before the {since}{unit}", limits, ruler.ticks(0, height), ruler=ruler)


def trait_axis(data: Dataset, *bounds: float | None) -> Axis:
    """The trait's range, with any bounds that are near enough to leave the data some room."""
    low, high = data.values.min(), data.values.max()
    near = [b for b in bounds if b is not None and abs(b - (low + high) / 2) <= 2.5 * (high - low)]
    return Axis(data.trait, padded([low, high, *near], 0.14))
