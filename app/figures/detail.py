"""Fits a figure's detail to the pixels that will show it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from traitscope.app.figures.spec import Axis, Figure, Layer, Limits, spans
from traitscope.app.figures.style import LETTER
from traitscope.arrays import Floats
from traitscope.jit import kernel
from traitscope.wording import clipped

# A browser draws a segment in a few microseconds, so past this many an image is quicker.
MOST_BRANCHES = 1300
_MOST_POINTS = 3000
_PIECES_ACROSS = 16
_LEGIBLE_ROW = 7.0
_TALLEST = 760  # A still picture grows until all names fit, but no further than a page.
_PAINTED = ("x0", "y0", "x1", "y1", "color0", "color1")

Zoom = tuple[float, float, float, float]
"""Left, right, bottom and top."""


@dataclass(frozen=True)
class Window:
    """The part of a figure that is in view, and its size in pixels."""

    x: Limits
    y: Limits
    width: int
    height: int

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Positions in pixels from the lower left corner."""
        return (
            (x - self.x[0]) * (self.width / (self.x[1] - self.x[0])),
            (y - self.y[0]) * (self.height / (self.y[1] - self.y[0])),
        )


def whole(figure: Figure) -> Window:
    return Window(figure.x.limits, figure.y.limits, *figure.frame)


def within(zoom: Zoom | None, home: Zoom) -> Zoom | None:
    """The zoom, moved and cut to lie inside the whole figure; None if it is all of that."""
    if zoom is None:
        return None
    sides: list[float] = []
    for (low, high), (first, last) in ((zoom[:2], home[:2]), (zoom[2:], home[2:])):
        span = min(max(high - low, 1e-7 * (last - first)), last - first)
        moved = min(max(low, first), last - span)
        sides += (low, high) if (moved, span) == (low, high - low) else (moved, moved + span)
    left, right, bottom, top = sides
    share = (right - left) * (top - bottom) / ((home[1] - home[0]) * (home[3] - home[2]))
    return None if share > 0.999 else (left, right, bottom, top)


def scaled(zoom: Zoom, across: float, up: float) -> Zoom:
    """So many times as wide and as high, about the same middle."""
    left, right, bottom, top = zoom
    dx, dy = (across - 1) * (right - left) / 2, (up - 1) * (top - bottom) / 2
    return left - dx, right + dx, bottom - dy, top + dy


def zoomed(figure: Figure, zoom: Zoom) -> Figure:
    """A still picture of part of a figure."""
    left, right, bottom, top = within(zoom, figure.limits) or figure.limits
    x = replace(_ruled(figure.x, (left, right)), limits=(left, right))
    layers, frame = dict(figure.layers), figure.frame
    for name, layer in figure.layers.items():
        if layer.kind == "labels":  # Words are not cut off at the frame, as other marks are.
            at, row = layer.columns["x"], layer.columns["y"]
            layers[name] = _select(
                layer, (at >= left) & (at <= right) & (row >= bottom) & (row <= top)
            )
        if layer.rows:
            frame = frame[0], height_for_rows(round(top - bottom))
    y = replace(figure.y, limits=(bottom, top))
    return replace(figure, layers=layers, x=x, y=y, frame=frame)


def height_for_rows(n_rows: int) -> int:
    """The pixels that a still picture needs to name so many tips."""
    return min(max(200, min(16, max(9, 560 // max(n_rows, 1))) * (n_rows + 1)), _TALLEST)


def for_print(figure: Figure) -> Figure:
    """The figure with every branch as vectors, and only the names that fit."""
    window = whole(figure)
    layers = {name: _fitted(layer, window) for name, layer in figure.layers.items()}
    return replace(
        figure, layers={k: _within_frame(v, window) if v.rows else v for k, v in layers.items()}
    )


def for_screen(figure: Figure, window: Window) -> tuple[Figure, NDArray[np.uint8] | None]:
    """The figure cut down to the window, and an image of its branches if they are too many.

    In the image 0 is empty, 1 is a faded branch and 2 to 255 run along the colour scale.
    """
    layers, image = {}, None
    for name, layer in figure.layers.items():
        if layer.kind == "painted" and len(layer.columns["x0"]) > MOST_BRANCHES:
            layer = _select(layer, _in_view(layer, window))
            if len(layer.columns["x0"]) > MOST_BRANCHES and figure.colours:
                image = _rasterise(layer, window, figure.colours.axis.limits)
                layer = _select(layer, slice(0))
        elif layer.kind == "points" and len(layer.columns["x"]) > _MOST_POINTS:
            layer = _select(layer, _one_per_spot(layer, window))
        layer = _fitted(layer, window)
        layers[name] = _within_frame(layer, window) if layer.rows else layer
    y = replace(figure.y, label=clipped(figure.y.label, max(36, window.height // 7)))
    return replace(figure, layers=layers, x=_ruled(figure.x, window.x), y=y), image


def _ruled(axis: Axis, in_view: Limits) -> Axis:
    return replace(axis, ticks=axis.ruler.ticks(*in_view)) if axis.ruler else axis


def nearest_node(layer: Layer, window: Window, x: float, y: float, reach: float = 12) -> int | None:
    """The node of the painted segment nearest to a point, if one is within `reach` pixels."""
    x0, y0, x1, y1 = _ends_in_pixels(layer, window)
    x, y = window.pixels(x, y)
    dx, dy = x1 - x0, y1 - y0
    along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx**2 + dy**2 + 1e-12), 0, 1)
    distance = np.hypot(x0 + along * dx - x, y0 + along * dy - y)
    return int(layer.columns["node"][distance.argmin()]) if distance.min() <= reach else None


def cut(layer: Layer, pieces: Floats) -> Layer:
    """Cut each painted segment into so many pieces, each of one colour."""
    count = np.maximum(np.ceil(pieces), 1).astype(np.int64)
    segment = np.repeat(np.arange(len(count)), count)
    step = 1 / count[segment]
    start = (np.arange(len(segment)) - (np.cumsum(count) - count)[segment]) * step
    x0, y0, x1, y1, color0, color1 = (layer.columns[name][segment] for name in _PAINTED)
    columns = spans(
        x0 + start * (x1 - x0),
        y0 + start * (y1 - y0),
        x0 + (start + step) * (x1 - x0),
        y0 + (start + step) * (y1 - y0),
        color=color0 + (start + step / 2) * (color1 - color0),
    )
    return replace(layer, kind="segments", columns=columns)


def _fitted(layer: Layer, window: Window) -> Layer:
    if layer.kind == "painted":
        across = np.abs(layer.columns["x1"] - layer.columns["x0"]) / (window.x[1] - window.x[0])
        painted = ~np.isnan(layer.columns["color1"])  # The joints of a faded branch would show.
        return cut(layer, np.minimum(across, 1) * painted * _PIECES_ACROSS)
    return _legible(layer, window) if layer.rows else layer


def _legible(labels: Layer, window: Window) -> Layer:
    """Every name in view if there is room, and otherwise every k-th."""
    row = window.height / abs(window.y[1] - window.y[0])
    every = 1 if row >= _LEGIBLE_ROW else math.ceil(12 / row)
    y = labels.columns["y"]
    in_view = (y >= window.y[0] - 1) & (y <= window.y[1] + 1)
    shown = in_view & (np.arange(len(y)) % every == 0)
    edge = labels.columns["x"][in_view].max(initial=-np.inf)
    size = min(round(2 * (row + 0.6)) / 2, labels.size) if every == 1 else min(10, labels.size)
    labels = replace(_select(labels, shown), size=size)
    if every > 1:  # A name then covers other rows, whose branches may reach further.
        x = np.full_like(labels.columns["x"], edge)
        return replace(labels, columns=labels.columns | {"x": x})
    return labels


def _within_frame(labels: Layer, window: Window) -> Layer:
    """Shorten the names that the frame would cut."""
    room = window.width - window.pixels(labels.columns["x"], 0)[0]
    letters = np.maximum(room / (0.92 * LETTER * labels.size), 6).astype(int)
    text = np.array(list(map(clipped, labels.columns["text"], letters)), object)
    return replace(labels, columns=labels.columns | {"text": text})


def _select(layer: Layer, rows: Any) -> Layer:
    return replace(layer, columns={name: column[rows] for name, column in layer.columns.items()})


def _ends_in_pixels(layer: Layer, window: Window) -> tuple[Floats, Floats, Floats, Floats]:
    x0, y0, x1, y1 = (layer.columns[name] for name in _PAINTED[:4])
    return (*window.pixels(x0, y0), *window.pixels(x1, y1))


def _in_view(layer: Layer, window: Window) -> NDArray[np.bool_]:
    x0, y0, x1, y1 = _ends_in_pixels(layer, window)
    across = (np.maximum(x0, x1) >= 0) & (np.minimum(x0, x1) <= window.width)
    return across & (np.maximum(y0, y1) >= 0) & (np.minimum(y0, y1) <= window.height)


def _one_per_spot(points: Layer, window: Window) -> NDArray[np.intp]:
    """The last point on each spot in view, with spots just large enough to leave few points."""
    x, y = window.pixels(points.columns["x"], points.columns["y"])
    rows = np.flatnonzero((x >= 0) & (x <= window.width) & (y >= 0) & (y <= window.height))[::-1]
    spot = 2
    while len(rows) > _MOST_POINTS // 2:
        cell = (x[rows] // spot) * (window.height + 1) + y[rows] // spot
        rows = rows[np.sort(np.unique(cell, return_index=True)[1])]
        spot *= 2
    return rows[::-1]


def _rasterise(layer: Layer, window: Window, limits: Limits) -> NDArray[np.uint8]:
    low, high = limits
    shade0, shade1 = ((layer.columns[name] - low) / (high - low) for name in _PAINTED[4:])
    ends = _ends_in_pixels(layer, window)
    return _mean_shade(*ends, shade0, shade1, window.width, window.height)


@kernel
def _mean_shade(
    x0: Floats,
    y0: Floats,
    x1: Floats,
    y1: Floats,
    shade0: Floats,
    shade1: Floats,
    width: int,
    height: int,
) -> NDArray[np.uint8]:
    """Give each pixel the mean shade of the segments that cross it."""
    total = np.zeros((height, width))
    count = np.zeros((height, width))
    image = np.zeros((height, width), np.uint8)
    for i in range(len(x0)):
        dx, dy = x1[i] - x0[i], y1[i] - y0[i]
        enter_x, leave_x = _inside(x0[i], dx, width)
        enter_y, leave_y = _inside(y0[i], dy, height)
        enter, leave = max(enter_x, enter_y), min(leave_x, leave_y)
        steps = int((leave - enter) * max(abs(dx), abs(dy))) + 1
        for step in range(steps + 1 if leave >= enter else 0):
            along = enter + (leave - enter) * step / steps
            column, row = int(x0[i] + along * dx), int(y0[i] + along * dy)
            if 0 <= column < width and 0 <= row < height:
                shade = shade0[i] + along * (shade1[i] - shade0[i])
                image[row, column] = 1
                if not math.isnan(shade):
                    total[row, column] += shade
                    count[row, column] += 1
    for row in range(height):
        for column in range(width):
            if count[row, column]:
                shade = min(max(total[row, column] / count[row, column], 0.0), 1.0)
                image[row, column] = 2 + int(253 * shade)
    return image


@kernel
def _inside(start: float, change: float, size: int) -> tuple[float, float]:
    """The part of 0 ≤ u ≤ 1 where start + u × change lies between 0 and size."""
    if change == 0:
        return 0.0, 1.0
    first, second = -start / change, (size - start) / change
    return max(0.0, min(first, second)), min(1.0, max(first, second))
