"""What a figure is: named layers of columns, two axes and a colour scale.

Making one costs only array arithmetic, so a live view can make one at every move of a slider
and send the browser just the columns that differ.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from traitscope.app.figures.style import INK, RATE_PALETTE

Limits = tuple[float, float]
Kind = Literal["line", "area", "segments", "painted", "boxes", "points", "labels", "image"]


class Ruler(NamedTuple):
    """Time as figures show it. Positions run from the root to `height`, and ticks give ages."""

    height: float
    youngest: float = 0.0

    def position(self, age: float) -> float:
        return self.height + self.youngest - age

    def ticks(self, left: float, right: float) -> tuple[tuple[float, str], ...]:
        """Round ages between two positions, and never beyond the tree."""
        young, old = self.position(min(right, self.height)), self.position(max(left, 0.0))
        ages = even_ticks(young, old) if young < old else ()
        return tuple((self.position(age), text) for age, text in ages[::-1])


@dataclass(frozen=True)
class Axis:
    """An axis. `ticks` are (position, text) pairs, or None for automatic ones.

    An axis with a `ruler` is one of time, and is ticked more finely when zoomed.
    """

    label: str
    limits: Limits
    ticks: tuple[tuple[float, str], ...] | None = None
    visible: bool = True
    ruler: Ruler | None = None


@dataclass(frozen=True)
class Colours:
    """How the `color` columns of a figure become colours.

    `beyond` says whether values lie past its lower and its upper end, and take that end's colour.
    """

    axis: Axis
    palette: tuple[str, ...] = RATE_PALETTE
    beyond: tuple[bool, bool] = (False, False)


@dataclass(frozen=True)
class Layer:
    """One kind of mark, drawn from columns.

    ====================  ========================================================================
    line, area            x, y. NaN breaks a line, and ends one closed outline of an area.
    segments, boxes       x0, y0, x1, y1
    painted               x0, y0, x1, y1, color0, color1: the colour changes along each segment.
    points                x, y
    labels                x, y, text, and perhaps angle (degrees)
    image                 image (rows run up the y axis), and x0, y0, x1, y1 for its corners
    ====================  ========================================================================

    A `color` column replaces `colour`. `size` is a line's width, a point's diameter or a font's
    size, in pixels. `tooltip` pairs a heading with a column. A `node` column lets a view tell
    which node is under the pointer. Labels that are `rows` sit one unit of y apart, and are
    sized and thinned to the room that they have. A layer that `moves` is animated in the browser.
    `meaning` is what the figure's key says of its colour.
    """

    kind: Kind
    columns: dict[str, Any]
    colour: str = INK
    size: float = 1.5
    alpha: float = 1.0
    dashed: bool = False
    align: Literal["left", "center", "right"] = "left"
    rows: bool = False
    moves: bool = False
    italic: bool = False
    meaning: str = ""
    tooltip: tuple[tuple[str, str], ...] = ()

    @property
    def is_empty(self) -> bool:
        return not np.size(next(iter(self.columns.values())))

    @property
    def is_scaled(self) -> bool:
        """Whether it takes its colours from the figure's scale."""
        return self.kind == "image" or "color" in self.columns


@dataclass(frozen=True)
class Figure:
    """Layers from back to front. `frame` is the plotting area of a still picture, in pixels.

    A `square` one keeps that shape at any size. `caption` explains it without the text around it.
    """

    layers: dict[str, Layer]
    x: Axis
    y: Axis
    title: str = ""
    colours: Colours | None = None
    colour_bar: bool = True
    frame: tuple[int, int] = (480, 300)
    square: bool = False
    caption: str = ""

    @property
    def key(self) -> dict[str, Layer]:
        """What each colour means, for the layers that say."""
        shown = (layer for layer in self.layers.values() if layer.meaning and not layer.is_empty)
        return {layer.meaning: layer for layer in shown}

    @property
    def limits(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        return (*self.x.limits, *self.y.limits)


def xy(x: ArrayLike = (), y: ArrayLike = (), **others: ArrayLike) -> dict[str, Any]:
    """Columns x, y and any others, broadcast to one length."""
    return _columns(x=x, y=y, **others)


def spans(
    x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **others: ArrayLike
) -> dict[str, Any]:
    """Columns x0, y0, x1, y1 and any others, broadcast to one length."""
    return _columns(x0=x0, y0=y0, x1=x1, y1=y1, **others)


def _columns(**columns: ArrayLike) -> dict[str, Any]:
    arrays = np.broadcast_arrays(*map(np.atleast_1d, columns.values()))
    return dict(zip(columns, arrays, strict=True))


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> dict[str, Any]:
    """The outline of the area between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    return xy(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]))


def padded(values: ArrayLike, margin: float = 0.05) -> Limits:
    """The range of the finite values, with a margin on each side."""
    values = np.asarray(values, dtype=float)
    low, high = (float(end(values[np.isfinite(values)])) for end in (np.min, np.max))
    room = margin * (high - low or abs(high) or 1.0)
    return low - room, high + room


def even_ticks(low: float, high: float) -> tuple[tuple[float, str], ...]:
    """Up to eight round values between two limits."""
    decade = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(decade * k for k in (1, 2, 5, 10) if decade * k * 7 >= high - low)
    places = range(math.ceil(low / step - 1e-6), int(high / step + 1e-6) + 1)
    return tuple((k * step, f"{k * step + 0:.10g}") for k in places)


def log_axis(label: str, limits: Limits, most: int = 7) -> Axis:
    """An axis whose positions are log₁₀ of a quantity, ticked with round values of the quantity."""
    low, high = limits
    decades = range(math.floor(low), math.ceil(high) + 1)
    for steps in ((1, 1.5, 2, 3, 4, 5, 7), (1, 2, 5), (1, 3), (1,)):
        values = [step * 10.0**decade for decade in decades for step in steps]
        values = [value for value in values if low - 1e-9 <= math.log10(value) <= high + 1e-9]
        if len(values) <= most:
            break
    if len(values) < 3 and high - low < 1:
        values = [value for value, _ in even_ticks(10**low, 10**high)]
    values = values[:: math.ceil(len(values) / most)] if values else [10**low, 10**high]
    return Axis(label, limits, tuple((math.log10(value), f"{value:g}") for value in values))
