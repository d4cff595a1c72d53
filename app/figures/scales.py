"""The axes and colour scales that several figures share."""

import math
import threading
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from traitscope.app.figures.spec import Axis, Colours, Limits, even_ticks, log_axis, padded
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


def rate_colours(data: Dataset, *log_rates: ArrayLike) -> Colours:
    """The data set's colour scale for rates, widened if need be to hold these log rates.

    It depends on the data alone, so it stays put while λ moves. It spans the rates at a λ a
    little below what real data choose, and at least tenfold around the constant rate, so that
    noise is not stretched into a pattern.
    """
    with _locks.setdefault(data, threading.Lock()):  # Two plots may ask at once.
        if data not in _usual_rates:
            rough = fit_multirate(data, lam=data.tree.height / 4).node_log_rates / DECADE
            low, high = np.quantile(rough, [0.02, 0.98])
            one_rate = math.log10(fit_multirate(data, lam=math.inf).branch_rates[0])
            _usual_rates[data] = min(low, one_rate - 0.5), max(high, one_rate + 0.5)
    ends = np.concatenate([_usual_rates[data], *(np.ravel(s) / DECADE for s in log_rates)])
    return Colours(log_axis(rate_label(data), (float(ends.min()), float(ends.max()))))


def time_axis(data: Dataset, end: float = 1.02) -> Axis:
    """Time from the root, with room up to `end` times the tree's height but no ticks there."""
    height = data.tree.height
    unit = f" ({data.time_unit})" if data.time_unit else ""
    limits = -0.015 * height, end * height
    return Axis(f"Time from the root{unit}", limits, even_ticks(0, height), ruler=height)


def trait_axis(data: Dataset, *bounds: float | None) -> Axis:
    """The trait's range, with any bounds that are near enough to leave the data some room."""
    low, high = data.values.min(), data.values.max()
    near = [b for b in bounds if b is not None and abs(b - (low + high) / 2) <= 2.5 * (high - low)]
    return Axis(data.trait, padded([low, high, *near], 0.14))
