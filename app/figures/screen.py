"""Figures for a live view, as Bokeh plots.

They are built directly, since HoloViews takes four times as long to build the same plot.
"""

from typing import Any

import numpy as np
from bokeh import models
from bokeh.core.properties import field

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer

_FONT = "Roboto, Helvetica, Arial, sans-serif"
_GLYPHS = {
    "line": (models.Line, ("x", "y")),
    "area": (models.MultiPolygons, ("xs", "ys")),
    "segments": (models.Segment, ("x0", "y0", "x1", "y1")),
    "boxes": (models.Quad, ("left", "right", "bottom", "top")),
    "points": (models.Scatter, ("x", "y")),
    "labels": (models.Text, ("x", "y", "text")),
    "image": (models.Image, ("image", "x", "y", "dw", "dh")),
}
_COLOUR_OF = {"line": "line_color", "segments": "line_color", "labels": "text_color"}
_CLEAR = {"background_fill_color": None, "border_fill_color": None, "outline_line_color": None}
_STILL = "overlay"
"""Words go on a canvas of their own, which is left as it is when only the marks change."""


def empty_plot(figure: Figure, lettering: int = 12) -> tuple[models.Plot, models.ColorMapper]:
    """A plot with a figure's axes, and its colour scale. `lettering` is in pixels."""
    palette = figure.colours.palette if figure.colours else style.RATE_PALETTE
    mapper = models.LinearColorMapper(list(palette), nan_color=style.FADED)
    plot = models.Plot(
        x_range=models.Range1d(*figure.x.limits),
        y_range=models.Range1d(*figure.y.limits),
        below=[_axis(lettering)],
        left=[_axis(lettering)],
        toolbar_location=None,
        min_border=4,
        **_CLEAR,
    )
    plot.title.update(level=_STILL, **_font("", lettering + 1))
    return plot, mapper


def renderer(name: str, layer: Layer, mapper: models.ColorMapper) -> models.GlyphRenderer:
    """For a layer, without its data."""
    glyph, columns = _GLYPHS[layer.kind]
    fields: dict[str, Any] = {column: column for column in columns}
    if layer.kind == "image":
        fields["color_mapper"] = mapper
    elif layer.is_scaled:
        fields[_colour_property(layer)] = field("color", mapper)
    if "angle" in layer.columns:
        fields |= {"angle": "angle", "angle_units": "deg"}
    level, source = _STILL if layer.rows else "glyph", models.ColumnDataSource()
    return models.GlyphRenderer(name=name, data_source=source, glyph=glyph(**fields), level=level)


def tooltips(layer: Layer) -> list[tuple[str, str]]:
    return [(heading, f"@{column}") for heading, column in layer.tooltip]


def _font(part: str, pixels: int) -> dict[str, str]:
    font = {"text_font": _FONT, "text_font_size": f"{pixels}px", "text_font_style": "normal"}
    return {part + name: value for name, value in font.items()}


def _axis(lettering: int) -> models.Axis:
    return models.LinearAxis(
        minor_tick_line_color=None,
        minor_tick_out=0,
        level=_STILL,
        major_tick_in=0,
        major_tick_out=3,
        major_label_standoff=3,
        axis_label_standoff=3,
        axis_line_color=style.MUTED,
        major_tick_line_color=style.MUTED,
        **_font("axis_label_", lettering + 1),
        **_font("major_label_", lettering),
    )


def colour_key(figure: Figure) -> dict[str, Any] | None:
    """The colour bar, for the page to draw. Bokeh's own fails if it changes before its layout."""
    if not (figure.colours and figure.colour_bar):
        return None
    scale, palette = figure.colours.axis, figure.colours.palette
    low, high = scale.limits
    return {
        "label": scale.label,
        "colours": [palette[round(at)] for at in np.linspace(0, len(palette) - 1, 9)],
        "beyond": [bool(end) for end in figure.colours.beyond],
        "ticks": [((at - low) / (high - low), text) for at, text in scale.ticks or ()],
    }


def swatches(figure: Figure) -> list[tuple[str, str]]:
    """The key to the other colours, for the page to draw."""
    return [(meaning, layer.colour) for meaning, layer in figure.key.items()]


def source_columns(layer: Layer) -> dict[str, Any]:
    """A layer's columns as its Bokeh source holds them."""
    columns = {name: _compact(name, column) for name, column in layer.columns.items()}
    if layer.kind == "area":
        return {"xs": [[[columns["x"]]]], "ys": [[[columns["y"]]]]}  # one shape, part and ring
    if layer.kind == "boxes":
        sides = {"x0": "left", "x1": "right", "y0": "bottom", "y1": "top"}
        return {sides.get(name, name): column for name, column in columns.items()}
    if layer.kind == "image":
        x0, y0, x1, y1 = (float(columns[corner]) for corner in ("x0", "y0", "x1", "y1"))
        return {"image": [columns["image"]], "x": [x0], "y": [y0], "dw": [x1 - x0], "dh": [y1 - y0]}
    return columns


def _compact(name: str, column: Any) -> Any:
    """Colours need few digits. Positions keep theirs, for traits far from zero."""
    column = np.asarray(column)
    if column.dtype.kind in "OU" or (column.ndim == 1 and len(column) < 8):  # not worth a buffer
        return column.tolist()
    return column.astype(np.float32 if name in ("color", "image") else np.float64)


def _colour_property(layer: Layer) -> str:
    return _COLOUR_OF.get(layer.kind, "fill_color")


def look(layer: Layer, dark: bool = False) -> dict[str, Any]:
    """A layer's glyph properties, but for a colour that comes from the scale."""
    if layer.kind == "image":
        return {}
    colour = style.DARK_INK if dark and layer.colour == style.INK else layer.colour
    paint: dict[str, Any] = {} if layer.is_scaled else {_colour_property(layer): colour}
    if layer.kind == "labels":
        return paint | {
            "text_alpha": layer.alpha,
            "text_align": layer.align,
            "text_baseline": "middle",
            "text_font": {"value": _FONT},
            "text_font_size": f"{layer.size:g}px",
            "text_font_style": "italic" if layer.italic else "normal",
        }
    if layer.kind in ("line", "segments"):
        # Round ends hide the joints of thick strokes, but are slow to draw by the thousand.
        cap = "round" if layer.size > 2 else "butt"
        stroke = {"line_dash": "dashed"} if layer.dashed else {"line_cap": cap}
        return paint | stroke | {"line_alpha": layer.alpha, "line_width": layer.size}
    sized = {"size": layer.size} if layer.kind == "points" else {}
    return paint | sized | {"fill_alpha": layer.alpha, "line_color": None}


def dress(plot: models.Plot, mapper: models.ColorMapper, figure: Figure, dark: bool) -> None:
    """Set what may differ between two figures of one kind: the words, ticks and colour limits."""
    ink = style.DARK_INK if dark else style.INK
    plot.title.update(text=plain(figure.title), text_color=ink)
    for guide, axis in ((plot.below[0], figure.x), (plot.left[0], figure.y)):
        guide.update(visible=axis.visible, axis_label=plain(axis.label))
        guide.update(axis_label_text_color=ink, major_label_text_color=ink)
        _set_ticks(guide, axis)
    if figure.colours:
        mapper.low, mapper.high = figure.colours.axis.limits


def plain(text: str) -> str:
    """Bokeh reads text between $$, \\[ or \\( as TeX; a word joiner, which is unseen, stops it."""
    return text.replace("$$", "$\u2060$").replace("\\", "\\\u2060")


def _set_ticks(guide: models.Model, axis: Axis) -> None:
    if axis.ticks is None:
        guide.ticker.desired_num_ticks = 4
        return
    if not isinstance(guide.ticker, models.FixedTicker):
        guide.ticker = models.FixedTicker(ticks=[])
    guide.ticker.ticks = [position for position, _ in axis.ticks]
    guide.major_label_overrides = {position: plain(text) for position, text in axis.ticks}
