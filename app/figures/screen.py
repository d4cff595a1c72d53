"""Figures for a live view, as Bokeh plots.

They are built directly, since HoloViews takes four times as long to build the same plot.
"""

from typing import Any

import numpy as np
from bokeh import models
from bokeh.core.properties import field

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer

FONT = "Roboto, Helvetica, Arial, sans-serif"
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


def to_bokeh(figure: Figure, lettering: int = 12) -> models.Plot:
    """A plot with an empty renderer for each of a figure's layers. `lettering` is in pixels."""
    palette = figure.colours.palette if figure.colours else style.RATE_PALETTE
    mapper = models.LinearColorMapper(list(palette), nan_color=style.FADED)
    renderers = [_renderer(name, layer, mapper) for name, layer in figure.layers.items()]
    tooltips = [
        models.HoverTool(
            renderers=[renderer],
            tooltips=[(heading, f"@{column}") for heading, column in layer.tooltip],
            limit=1,
        )
        for renderer, layer in zip(renderers, figure.layers.values(), strict=True)
        if layer.tooltip
    ]
    bar = figure.colours and figure.colour_bar
    return models.Plot(
        renderers=renderers,
        title=models.Title(**_font("", lettering + 1)),
        x_range=models.Range1d(*figure.x.limits),
        y_range=models.Range1d(*figure.y.limits),
        below=[_axis(lettering)],
        left=[_axis(lettering)],
        right=[_colour_bar(mapper, lettering)] if bar else [],
        toolbar=models.Toolbar(tools=tooltips),
        toolbar_location=None,
        min_border=4,
        **_CLEAR,
    )


def _renderer(name: str, layer: Layer, mapper: models.ColorMapper) -> models.GlyphRenderer:
    glyph, columns = _GLYPHS[layer.kind]
    fields: dict[str, Any] = {column: column for column in columns}
    if layer.kind == "image":
        fields["color_mapper"] = mapper
    elif layer.is_scaled:
        fields[_colour_property(layer)] = field("color", mapper)
    if "angle" in layer.columns:
        fields |= {"angle": "angle", "angle_units": "deg"}
    source = models.ColumnDataSource()
    return models.GlyphRenderer(name=name, data_source=source, glyph=glyph(**fields))


def _font(part: str, pixels: int) -> dict[str, str]:
    font = {"text_font": FONT, "text_font_size": f"{pixels}px", "text_font_style": "normal"}
    return {part + name: value for name, value in font.items()}


def _axis(lettering: int) -> models.Axis:
    return models.LinearAxis(
        ticker=models.BasicTicker(desired_num_ticks=4, num_minor_ticks=0),
        major_tick_in=0,
        major_tick_out=3,
        major_label_standoff=3,
        axis_label_standoff=3,
        axis_line_color=style.MUTED,
        major_tick_line_color=style.MUTED,
        **_font("axis_label_", lettering + 1),
        **_font("major_label_", lettering),
    )


def _colour_bar(mapper: models.ColorMapper, lettering: int) -> models.ColorBar:
    return models.ColorBar(
        color_mapper=mapper,
        ticker=models.FixedTicker(ticks=[]),
        width=10,
        padding=4,
        background_fill_alpha=0,
        major_tick_line_alpha=0,
        **_font("title_", lettering + 1),
        **_font("major_label_", lettering),
    )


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
    if column.dtype.kind in "OU":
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
            "text_font": {"value": FONT},
            "text_font_size": f"{layer.size:g}px",
        }
    if layer.kind in ("line", "segments"):
        # Round ends hide the joints of thick strokes, but are slow to draw by the thousand.
        cap = "round" if layer.size > 1.6 else "butt"
        stroke = {"line_dash": "dashed"} if layer.dashed else {"line_cap": cap}
        return paint | stroke | {"line_alpha": layer.alpha, "line_width": layer.size}
    sized = {"size": layer.size} if layer.kind == "points" else {}
    return paint | sized | {"fill_alpha": layer.alpha, "line_color": None}


def dress(plot: models.Plot, figure: Figure, dark: bool) -> None:
    """Set what may differ between two figures of one kind: the words, ticks and colour limits."""
    ink = style.DARK_INK if dark else style.INK
    plot.title.update(text=plain(figure.title), text_color=ink)
    for guide, axis in ((plot.below[0], figure.x), (plot.left[0], figure.y)):
        guide.update(visible=axis.visible, axis_label=plain(axis.label))
        guide.update(axis_label_text_color=ink, major_label_text_color=ink)
        _set_ticks(guide, axis)
    if figure.colours is None:
        return
    scale = figure.colours.axis
    for renderer in plot.renderers:
        if (layer := figure.layers.get(renderer.name)) and layer.is_scaled:
            _mapper_of(renderer.glyph, layer).update(low=scale.limits[0], high=scale.limits[1])
    for bar in plot.right:
        bar.update(title=plain(scale.label), title_text_color=ink, major_label_text_color=ink)
        _set_ticks(bar, scale)


def _mapper_of(glyph: models.Glyph, layer: Layer) -> models.LinearColorMapper:
    if layer.kind == "image":
        return glyph.color_mapper
    return getattr(glyph, _colour_property(layer)).transform


def plain(text: str) -> str:
    """Bokeh reads text between $$, \\[ or \\( as TeX; a word joiner, which is unseen, stops it."""
    return text.replace("$$", "$\u2060$").replace("\\", "\\\u2060")


def _set_ticks(guide: models.Model, axis: Axis) -> None:
    if axis.ticks is None:
        return
    if not isinstance(guide.ticker, models.FixedTicker):
        guide.ticker = models.FixedTicker(ticks=[])
    guide.ticker.ticks = [position for position, _ in axis.ticks]
    guide.major_label_overrides = {position: plain(text) for position, text in axis.ticks}
