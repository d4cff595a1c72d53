"""Figures for print, drawn with matplotlib."""

import io
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure as Page

from traitscope.app.figures import catalogue, paper
from traitscope.app.figures.marks import POINTS
from traitscope.app.figures.paper import Box, Draw
from traitscope.app.figures.sizes import (
    PIXELS_PER_MM,
    PRESETS,
    TALLEST,
    Size,
    check_formats,
    size_of,
)
from traitscope.checks import whole_number
from traitscope.errors import InputError
from traitscope.result import Result

_MOST_PIXELS = 100_000_000
_DRAWING = threading.Lock()  # matplotlib keeps its settings in globals
_SETTINGS: Any = {
    "svg.fonttype": "none",  # with the next line: text stays editable
    "pdf.fonttype": 42,
    "svg.hashsalt": "traitscope",
    "text.parse_math": False,
    "font.family": ["sans-serif", "DejaVu Sans"],  # the second for rarer signs, as in g⁻¹
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
}


class Printed(NamedTuple):
    """The contents of a file in each format, and the caption of what they show."""

    files: dict[str, bytes]
    caption: str


def render(
    result: Result, kind: str | None = None, format: str = "svg", dpi: int = 300, **options: Any
) -> bytes:
    """One of a result's figures as the contents of an SVG, PDF or PNG file.

    Parameters
    ----------
    size
        "one-column" (85 mm), "two-columns" (175 mm) or "slide".
    width, height
        Of the whole figure, in millimetres. A side that is not given suits the figure.
    **options
        As for the result's `plot`.
    """
    return printed(result, kind, (format,), dpi, **options).files[format]


def caption(result: Result, kind: str | None = None, **options: Any) -> str:
    """The caption for what `render` draws with the same arguments."""
    return printed(result, kind, (), **options).caption


def printed(
    result: Result,
    kind: str | None,
    formats: Sequence[str],
    dpi: int = 300,
    *,
    size: str | None = None,
    width: float | None = None,
    height: float | None = None,
    **options: Any,
) -> Printed:
    """A figure in several formats, for the price of laying it out once."""
    return print_figure(drawer(result, kind, **options), formats, dpi, size_of(size, width, height))


def drawer(result: Result, kind: str | None, **options: Any) -> Draw:
    return partial(catalogue.draw, result, kind, **options)


def print_figure(draw: Draw, formats: Sequence[str], dpi: int, size: Size) -> Printed:
    first, per_mm = draw(None), PIXELS_PER_MM / size.zoom
    with _DRAWING, mpl.rc_context(_SETTINGS):
        widest = (PRESETS["two-columns"].width or 0) * per_mm
        width = size.width * per_mm if size.width else min(paper.natural_width(first), widest)
        height = size.height * per_mm if size.height else paper.natural_height(first, width)
        height = height if size.height or first.square else min(height, TALLEST * per_mm)
        page = _page(width, height, size.zoom)
        figure = paper.place(page, Box(0, 0, width, height), draw, size.zoom, first)
        return Printed(_saved(page, formats, dpi), figure.caption)


def print_panels(
    main: Draw, others: Sequence[Draw], height: float, formats: Sequence[str], dpi: int
) -> Printed:
    """One tall panel with the others stacked beside it, lettered, across two columns."""
    width, height, letter = 175 * PIXELS_PER_MM, height * PIXELS_PER_MM, 14
    left, each = 0.52 * width, height / len(others)
    boxes = [Box(0, 0, left, height)]
    boxes += [Box(left, height - each * at, width - left, each) for at in range(1, len(others) + 1)]
    with _DRAWING, mpl.rc_context(_SETTINGS):
        page, captions = _page(width, height, 1.0), []
        for name, box, draw in zip("abcdef", boxes, (main, *others), strict=False):
            figure = paper.place(page, box._replace(height=box.height - letter), draw, 1.0)
            corner = (box.left + 3) / width, (box.bottom + box.height - 2) / height
            page.text(*corner, name, size=13 * POINTS, weight="bold", va="top")
            captions.append(f"({name}) {figure.caption}")
        return Printed(_saved(page, formats, dpi), " ".join(captions))


def _page(width: float, height: float, zoom: float) -> Page:
    return Page(figsize=(width * zoom / 96, height * zoom / 96), facecolor="white")


def _saved(page: Page, formats: Sequence[str], dpi: int) -> dict[str, bytes]:
    pixels = page.get_size_inches().prod() * whole_number("dpi", dpi, 20, 2400) ** 2
    if "png" in formats and pixels > _MOST_PIXELS:
        raise InputError("That PNG would have over 100 million pixels. Lower dpi, or save a PDF.")
    files = {format: io.BytesIO() for format in check_formats(formats)}
    for format, file in files.items():
        page.savefig(file, format=format, dpi=dpi)
    return {format: file.getvalue() for format, file in files.items()}
