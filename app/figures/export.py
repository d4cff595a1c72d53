"""Figures for print: HoloViews with its matplotlib back end."""

import io
from typing import Any

import holoviews as hv
import holoviews.plotting.mpl
import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure as Page

from traitscope.app.figures import style
from traitscope.app.figures.catalogue import draw
from traitscope.app.figures.detail import for_print
from traitscope.app.figures.elements import BUILDING, overlay
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer
from traitscope.errors import InputError
from traitscope.result import Result

FORMATS = ("svg", "pdf", "png")
_PIXELS_PER_INCH = 96
_POINTS = 72 / _PIXELS_PER_INCH
_SETTINGS: Any = {
    "svg.fonttype": "none",  # with the next line: text stays editable
    "pdf.fonttype": 42,
    "svg.hashsalt": "traitscope",
    "text.parse_math": False,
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
    for format in set(formats) - set(FORMATS):
        raise InputError(f'Figures are saved as {", ".join(FORMATS)}, not as "{format}".')
    figure = for_print(draw(result, kind, **options))
    files = {format: io.BytesIO() for format in formats}
    with BUILDING, mpl.rc_context(_SETTINGS):
        page = _lay_out(figure)
        box = page.get_tightbbox().padded(0.12)
        for format, file in files.items():
            page.savefig(file, format=format, dpi=dpi, bbox_inches=box, facecolor="white")
    return {format: file.getvalue() for format, file in files.items()}


def _lay_out(figure: Figure) -> Page:
    width, height = (side / _PIXELS_PER_INCH for side in figure.frame)
    page = Page(figsize=(width, height))
    FigureCanvasAgg(page)
    axes = page.add_axes((0, 0, 1, 1))
    picture = overlay(figure, "matplotlib", _style)
    hv.Store.renderers["matplotlib"].get_plot(picture, fig=page, axis=axes)
    _dress(axes, figure)
    if figure.colours and figure.colour_bar:
        _add_colour_bar(page, figure.colours, figure.frame)
    return page


def _style(layer: Layer) -> dict[str, Any]:
    if layer.kind == "image":
        return {"interpolation": "bilinear"}
    size = layer.size * _POINTS
    paint: dict[str, Any] = {"color": layer.colour} | (
        {"alpha": layer.alpha} if layer.alpha < 1 else {}
    )
    if layer.is_scaled:
        paint = {"color": "color", "clipping_colors": {"NaN": style.FADED}}
    if layer.kind == "labels":
        turned = {"rotation": hv.dim("angle")} if "angle" in layer.columns else {}
        return paint | turned | {"size": size, "horizontalalignment": layer.align}
    if layer.kind in ("line", "segments"):
        return paint | {"linewidth": size, "linestyle": "--" if layer.dashed else "-"}
    if layer.kind == "points":
        return paint | {"s": size**2, "linewidth": 0}
    return {"facecolor": layer.colour, "alpha": layer.alpha, "linewidth": 0}


def _dress(axes: Axes, figure: Figure) -> None:
    axes.set(xlim=figure.x.limits, ylim=figure.y.limits, aspect="auto", title="")
    axes.set_title(figure.title, loc="left", fontsize=10)
    for guide, spine, axis in ((axes.xaxis, "bottom", figure.x), (axes.yaxis, "left", figure.y)):
        _label(guide, axis)
        guide.set_visible(axis.visible)
        axes.spines[spine].set_visible(axis.visible)
    for spine in ("top", "right"):
        axes.spines[spine].set_visible(False)
    for text in axes.texts:
        text.set(rotation_mode="anchor", verticalalignment="center_baseline", clip_on=False)
    for collection in axes.collections:
        collection.set_capstyle("round")


def _label(guide: Any, axis: Axis) -> None:
    guide.set_label_text(axis.label, fontsize=9)
    guide.set_tick_params(labelsize=8, width=0.6)
    if axis.ticks is not None:
        guide.set_ticks([at for at, _ in axis.ticks], [text for _, text in axis.ticks])


def _add_colour_bar(page: Page, colours: Colours, frame: tuple[int, int]) -> None:
    """Under the figure, where long names cannot run into it."""
    width, height = frame
    axes = page.add_axes((0, -62 / height, min(1, 280 / width), 9 / height))
    scale = ScalarMappable(Normalize(*colours.axis.limits), ListedColormap(colours.palette))
    page.colorbar(scale, cax=axes, orientation="horizontal").outline.set_visible(False)
    _label(axes.xaxis, colours.axis)
