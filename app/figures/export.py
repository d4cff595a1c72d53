"""Figures for print, drawn with matplotlib."""

import io
import threading
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure as Page

from traitscope.app.figures import style
from traitscope.app.figures.catalogue import draw
from traitscope.app.figures.detail import for_print
from traitscope.app.figures.marks import PIXELS_PER_INCH, add_layer
from traitscope.app.figures.spec import Axis, Colours, Figure
from traitscope.errors import InputError
from traitscope.result import Result

FORMATS = ("svg", "pdf", "png")
_DRAWING = threading.Lock()  # matplotlib keeps its settings in globals
_SETTINGS: Any = {
    "svg.fonttype": "none",  # with the next line: text stays editable
    "pdf.fonttype": 42,
    "svg.hashsalt": "traitscope",
    "text.parse_math": False,
    "font.family": ["sans-serif", "DejaVu Sans"],  # the second for rarer signs, as in g⁻¹
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "axes.linewidth": 0.6,
}


def render(
    result: Result, kind: str | None = None, format: str = "svg", dpi: int = 300, **options: Any
) -> bytes:
    """One of a result's figures as the contents of an SVG, PDF or PNG file."""
    return render_all(result, kind, (format,), dpi, **options)[format]


def render_all(
    result: Result,
    kind: str | None = None,
    formats: tuple[str, ...] = FORMATS,
    dpi: int = 300,
    **options: Any,
) -> dict[str, bytes]:
    """The same in several formats, for the price of laying it out once."""
    return to_files(draw(result, kind, **options), formats, dpi)


def to_files(figure: Figure, formats: tuple[str, ...], dpi: int) -> dict[str, bytes]:
    """A figure in each of these formats."""
    for format in set(formats) - set(FORMATS):
        raise InputError(f'Figures are saved as {", ".join(FORMATS)}, not as "{format}".')
    figure = for_print(figure)
    files = {format: io.BytesIO() for format in formats}
    with _DRAWING, mpl.rc_context(_SETTINGS):
        page = _lay_out(figure)
        box = page.get_tightbbox().padded(0.12)
        for format, file in files.items():
            page.savefig(file, format=format, dpi=dpi, bbox_inches=box, facecolor="white")
    return {format: file.getvalue() for format, file in files.items()}


def _lay_out(figure: Figure) -> Page:
    width, height = (side / PIXELS_PER_INCH for side in figure.frame)
    page = Page(figsize=(width, height))
    FigureCanvasAgg(page)
    axes = page.add_axes((0, 0, 1, 1))
    _dress(axes, figure)
    scale = _scale(figure.colours) if figure.colours else None
    for depth, layer in enumerate(figure.layers.values()):
        add_layer(axes, layer, scale, zorder=depth / len(figure.layers))
    if figure.colours and figure.colour_bar:
        _add_colour_bar(page, figure.colours, figure.frame)
    return page


def _scale(colours: Colours) -> ScalarMappable:
    palette = ListedColormap(colours.palette).with_extremes(bad=style.FADED_ON_PAPER)
    return ScalarMappable(Normalize(*colours.axis.limits), palette)


def _dress(axes: Axes, figure: Figure) -> None:
    axes.set(xlim=figure.x.limits, ylim=figure.y.limits)
    axes.set_title(figure.title, loc="left", fontsize=10)
    for guide, spine, axis in ((axes.xaxis, "bottom", figure.x), (axes.yaxis, "left", figure.y)):
        _label(guide, axis)
        guide.set_visible(axis.visible)
        axes.spines[spine].set_visible(axis.visible)
    for spine in ("top", "right"):
        axes.spines[spine].set_visible(False)


def _label(guide: Any, axis: Axis) -> None:
    guide.set_label_text(axis.label, fontsize=9)
    guide.set_tick_params(labelsize=8, width=0.6)
    if axis.ticks is not None:
        guide.set_ticks([at for at, _ in axis.ticks], [text for _, text in axis.ticks])


def _add_colour_bar(page: Page, colours: Colours, frame: tuple[int, int]) -> None:
    """Under the figure, where long names cannot run into it."""
    width, height = frame
    axes = page.add_axes((0, -62 / height, min(1, 280 / width), 9 / height))
    page.colorbar(_scale(colours), cax=axes, orientation="horizontal").outline.set_visible(False)
    _label(axes.xaxis, colours.axis)
