"""One figure in a box on a page: its axes, with the title, colour bar and key around them.

Lengths are in pixels, 96 to the inch, and y runs upward.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure as Page
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from traitscope.app.figures import style
from traitscope.app.figures.detail import for_print
from traitscope.app.figures.marks import POINTS, add_layer
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, even_ticks, spans, xy
from traitscope.wording import clipped

Draw = Callable[[tuple[int, int] | None], Figure]
"""Gives a figure for a frame of this size, or for the frame that suits it."""

_TITLE, _LABEL, _TICK = 12.0, 10.7, 9.3
_LINE = 1.25  # The height of a line of text, in font sizes.
_BAR, _SWATCH, _EDGE = 8.0, 12.0, 3.0
_SMALLEST_FRAME = 40


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float


class Surround:
    """What stands around a figure's frame in a box of this width, and the room that it takes."""

    def __init__(self, figure: Figure, width: float, height: float | None = None) -> None:
        x, y = figure.x, figure.y
        self.y_label = _wrapped(y.label, _LABEL, 0.8 * (height or figure.frame[1] + 60))[:2]
        ticks = [text for _, text in _ticks(y)]
        self.left = _EDGE + y.visible * (
            max((text_width(text, _TICK) for text in ticks), default=0)
            + 8
            + len(self.y_label) * _LINE * _LABEL
        )
        self.right = _EDGE + 8 * x.visible
        self.left = max(self.left, self.right)
        inner = width - self.left - self.right
        self.title = _wrapped(figure.title, _TITLE, inner)
        self.x_label = _wrapped(x.label, _LABEL, inner)
        self.top = _EDGE + 3 + len(self.title) * _LINE * _TITLE
        self.key = _key_rows(figure, width - 2 * _EDGE)
        self.below_bar = _EDGE + len(self.key) * _LINE * _LABEL
        has_bar = bool(figure.colours and figure.colour_bar)
        self.below_axis = self.below_bar + has_bar * (_BAR + 12 + _LINE * (_TICK + _LABEL))
        self.bottom = self.below_axis + x.visible * (
            8 + _LINE * (_TICK + len(self.x_label) * _LABEL)
        )


def natural_height(figure: Figure, width: float) -> float:
    """That of a box of this width, for the frame to keep its shape; a tree's rows keep theirs."""
    around = Surround(figure, width)
    inner, (across, up) = width - around.left - around.right, figure.frame
    has_rows = not figure.y.visible and not figure.square
    height = inner if figure.square else up if has_rows else max(up * inner / across, 0.6 * up)
    return height + around.top + around.bottom


def natural_width(figure: Figure) -> float:
    around = Surround(figure, figure.frame[0] + 60)
    return figure.frame[0] + around.left + around.right


def place(page: Page, box: Box, draw: Draw, zoom: float, first: Figure | None = None) -> Figure:
    """Draw a figure in a box, and return it as it was drawn. `first` is `draw(None)`."""
    around = Surround(first or draw(None), box.width, box.height)
    width = max(box.width - around.left - around.right, _SMALLEST_FRAME)
    height = max(box.height - around.top - around.bottom, _SMALLEST_FRAME)
    figure = draw((int(width), int(height)))
    left, bottom = box.left + around.left, box.bottom + box.height - around.top - height
    if figure.square:
        side = min(width, height)
        left, bottom, width, height = (
            left + (width - side) / 2,
            bottom + (height - side) / 2,
            side,
            side,
        )
    figure = for_print(replace(figure, frame=(round(width), round(height))))
    axes = _axes(page, Box(left, bottom, width, height), zoom)
    _dress(axes, figure, around, zoom)
    scale = _scale(figure.colours) if figure.colours else None
    for depth, layer in enumerate(figure.layers.values()):
        add_layer(axes, layer, scale, depth / len(figure.layers), zoom)
    if figure.colours and figure.colour_bar:
        start = box.left + max(around.left, 14)
        length = min(box.left + box.width - 14 - start, 260)
        bar = Box(start, box.bottom + around.below_axis - _BAR - 5, length, _BAR)
        _add_colour_bar(_axes(page, bar, zoom), figure.colours, length, zoom)
    if around.key:
        strip = Box(box.left + _EDGE, box.bottom, box.width, around.below_bar)
        _add_key(_axes(page, strip, zoom), around.key, strip, zoom)
    return figure


@cache
def text_width(text: str, size: float) -> float:
    font = FontProperties(size=size)
    return float(text_to_path.get_text_width_height_descent(text, font, False)[0]) if text else 0.0


def _wrapped(text: str, size: float, width: float) -> list[str]:
    """Up to three lines, of which any that is still too long is cut short."""
    lines: list[str] = []
    for word in text.split():
        if len(lines) == 3 or (lines and text_width(f"{lines[-1]} {word}", size) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [
        clipped(line, max(int(len(line) * width / text_width(line, size)), 4)) for line in lines
    ]


def _key_rows(figure: Figure, width: float) -> list[list[tuple[float, str, Layer]]]:
    rows: list[list[tuple[float, str, Layer]]] = []
    at = math.inf
    for meaning, layer in figure.key.items():
        for number, text in enumerate(_wrapped(meaning, _TICK, 0.94 * (width - _SWATCH - 4))):
            need = _SWATCH + 4 + 1.06 * text_width(text, _TICK)
            if at + need > width:
                rows.append([])
                at = 0.0
            rows[-1].append((at, text, replace(layer, alpha=0) if number else layer))
            at += need + 10
    return rows


def _axes(page: Page, box: Box, zoom: float) -> Axes:
    across, up = page.get_size_inches() * 96 / zoom
    return page.add_axes((box.left / across, box.bottom / up, box.width / across, box.height / up))


def _scale(colours: Colours) -> ScalarMappable:
    palette = ListedColormap(colours.palette).with_extremes(bad=style.FADED_ON_PAPER)
    return ScalarMappable(Normalize(*colours.axis.limits), palette)


def _ticks(axis: Axis) -> tuple[tuple[float, str], ...]:
    low, high = axis.limits
    ticks = even_ticks(low, high) if axis.ticks is None else axis.ticks
    return tuple((at, text) for at, text in ticks if low <= at <= high) if axis.visible else ()


def _dress(axes: Axes, figure: Figure, around: Surround, zoom: float) -> None:
    axes.set(xlim=figure.x.limits, ylim=figure.y.limits)
    axes.patch.set_visible(False)
    if around.title:
        axes.set_title(
            "\n".join(around.title), loc="left", fontsize=_TITLE * POINTS * zoom, pad=3, y=1.0
        )
    sides = (
        (axes.xaxis, "bottom", figure.x, around.x_label),
        (axes.yaxis, "left", figure.y, around.y_label),
    )
    for (guide, spine, axis, label), length in zip(sides, figure.frame, strict=True):
        _label(guide, axis, label, length, zoom)
        guide.set_visible(axis.visible)
        axes.spines[spine].set(visible=axis.visible, linewidth=0.6 * zoom)
    if ruler := figure.x.ruler:  # The axis ends with the tree, and its label stands under that.
        left, right = figure.x.limits
        axes.spines["bottom"].set_bounds(max(left, 0), min(right, ruler.height))
        half = max((text_width(line, _LABEL) for line in around.x_label), default=0) / 2
        middle = (min(right, ruler.height) - left) / (right - left) / 2
        axes.xaxis.label.set_x(max(middle, half / figure.frame[0]))
    for spine in ("top", "right"):
        axes.spines[spine].set_visible(False)


def _label(guide: Any, axis: Axis, label: list[str], length: float, zoom: float) -> None:
    """Ticks are thinned until their texts have room."""
    ticks, per_unit = _ticks(axis), length / (axis.limits[1] - axis.limits[0])

    def room(text: str) -> float:
        return text_width(text, _TICK) + 5 if guide.axis_name == "x" else _TICK

    while any(
        abs(b[0] - a[0]) * per_unit < (room(a[1]) + room(b[1])) / 2 for a, b in pairwise(ticks)
    ):
        ticks = ticks[::-2][::-1]
    guide.set_label_text("\n".join(label), fontsize=_LABEL * POINTS * zoom)
    guide.labelpad = 2 * zoom
    guide.set_tick_params(
        labelsize=_TICK * POINTS * zoom, width=0.6 * zoom, length=2.5 * zoom, pad=1.5 * zoom
    )
    guide.set_ticks([at for at, _ in ticks], [text for _, text in ticks])


def _add_colour_bar(axes: Axes, colours: Colours, length: float, zoom: float) -> None:
    """An end that values lie beyond comes to a point."""
    (low, high), palette = colours.axis.limits, colours.palette
    axes.imshow(
        [np.arange(len(palette))], ListedColormap(palette), extent=(low, high, 0, 1), aspect="auto"
    )
    tip = 8 * (high - low) / length
    for beyond, end, point, colour in zip(
        colours.beyond, (low, high), (low - tip, high + tip), (palette[0], palette[-1]), strict=True
    ):
        if beyond:
            axes.fill([end, point, end], [0, 0.5, 1], color=colour, linewidth=0, clip_on=False)
    axes.set(xlim=(low, high), ylim=(0, 1), frame_on=False)
    axes.yaxis.set_visible(False)
    _label(
        axes.xaxis,
        colours.axis,
        _wrapped(colours.axis.label, _LABEL, length + 20)[:1],
        length,
        zoom,
    )


def _add_key(axes: Axes, rows: list[list[tuple[float, str, Layer]]], box: Box, zoom: float) -> None:
    axes.set(xlim=(0, box.width), ylim=(0, box.height))
    axes.set_axis_off()
    for number, row in enumerate(rows):
        y = box.height - (number + 0.5) * _LINE * _LABEL
        for x, text, layer in row:
            add_layer(axes, _swatch(layer, x, y), None, 1, zoom)
            words = xy(x + _SWATCH + 4, y, text=np.array([text], object))
            add_layer(axes, Layer("labels", words, size=_TICK), None, 1, zoom)


def _swatch(layer: Layer, x: float, y: float) -> Layer:
    if layer.kind == "points":
        return replace(layer, columns=xy(x + _SWATCH / 2, y), size=min(layer.size, 8))
    if layer.kind in ("line", "segments"):
        return replace(
            layer, kind="segments", columns=spans(x, y, x + _SWATCH, y), size=min(layer.size, 4)
        )
    return replace(layer, kind="boxes", columns=spans(x, y - 4, x + _SWATCH, y + 4))
