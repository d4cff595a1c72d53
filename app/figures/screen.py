"""Figures for the screen, as Bokeh plots.

A live view builds its plot here directly, since HoloViews takes four times as long to build the
same one, for every visitor. `Result.plot` goes through HoloViews, and shares the rest.
"""

from typing import Any

import numpy as np
from bokeh import models, plotting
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


def to_bokeh(figure: Figure) -> models.Plot:
    """A figure, already fitted to its pixels, as a plot with one renderer a layer."""
    plot = plotting.figure(tools=[])
    plot.grid.visible = False
    renderers = []
    for layer in figure.layers.values():
        glyph, fields = _GLYPHS[layer.kind]
        drawn = glyph(**{name: name for name in fields}, **look(layer))
        renderers.append(models.GlyphRenderer(data_source=models.ColumnDataSource(), glyph=drawn))
    plot.renderers = renderers
    furnish(plot, figure)
    return plot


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
            "text_font": {"value": _FONT},
            "text_font_size": f"{layer.size:g}px",
        }
    if layer.kind in ("line", "segments"):
        # Round ends hide the joints of thick strokes, but are slow to draw by the thousand.
        cap = "round" if layer.size > 1.6 else "butt"
        stroke = {"line_dash": "dashed"} if layer.dashed else {"line_cap": cap}
        return paint | stroke | {"line_alpha": layer.alpha, "line_width": layer.size}
    sized = {"size": layer.size} if layer.kind == "points" else {}
    return paint | sized | {"fill_alpha": layer.alpha, "line_color": None}


def furnish(plot: models.Plot, figure: Figure) -> None:
    """Give a plot with the figure's glyphs its data, axes, tools, tooltips and colour bar."""
    palette = figure.colours.palette if figure.colours else style.RATE_PALETTE
    mapper = models.LinearColorMapper(list(palette), nan_color=style.FADED)
    pan = models.PanTool()
    tools = [
        pan,
        models.WheelZoomTool(maintain_focus=False, zoom_on_axis=False),
        models.ResetTool(),
    ]
    for renderer, (name, layer) in zip(plot.renderers, figure.layers.items(), strict=True):
        renderer.update(name=name, selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        renderer.data_source.data = source_columns(layer)
        if layer.kind == "image":
            renderer.glyph.color_mapper = mapper
        elif layer.is_scaled:
            setattr(renderer.glyph, _colour_property(layer), field("color", mapper))
        if "angle" in layer.columns:
            renderer.glyph.update(angle="angle", angle_units="deg")
        if layer.tooltip:
            tooltips = [(heading, f"@{column}") for heading, column in layer.tooltip]
            tools.append(
                models.HoverTool(renderers=[renderer], tooltips=tooltips, limit=1, visible=False)
            )
    plot.toolbar.update(tools=tools, active_drag=pan, active_scroll=None, logo=None, autohide=True)
    plot.update(toolbar_location="above", outline_line_color=None)
    plot.update(x_range=models.Range1d(*figure.x.limits), y_range=models.Range1d(*figure.y.limits))
    plot.output_backend = "canvas"  # WebGL cannot draw segments, and only adds a copy.
    plot.title.update(text_font=_FONT, text_font_size="13px")
    for axis in plot.axis:
        axis.update(axis_label_text_font=_FONT, axis_label_text_font_style="normal")
        axis.update(major_label_text_font=_FONT, minor_tick_line_alpha=0)
        axis.update(major_tick_in=0, major_tick_out=3, minor_tick_out=0, major_label_standoff=3)
    if figure.colours and figure.colour_bar:
        bar = models.ColorBar(
            color_mapper=mapper,
            ticker=models.FixedTicker(ticks=[]),
            width=10,
            padding=4,
            background_fill_alpha=0,
            major_tick_line_alpha=0,
            title_text_font=_FONT,
            title_text_font_style="normal",
            major_label_text_font=_FONT,
        )
        plot.add_layout(bar, "right")
    dress(plot, figure)


def dress(plot: models.Plot, figure: Figure) -> None:
    """Set what may differ between two figures of one kind: the words, ticks and colour limits."""
    plot.title.text = _plain(figure.title)
    for guide, axis in ((plot.xaxis[0], figure.x), (plot.yaxis[0], figure.y)):
        guide.update(visible=axis.visible, axis_label=_plain(axis.label))
        _set_ticks(guide, axis)
    if figure.colours is None:
        return
    scale = figure.colours.axis
    for renderer in plot.renderers:
        if (layer := figure.layers.get(renderer.name)) and layer.is_scaled:
            _mapper_of(renderer.glyph, layer).update(low=scale.limits[0], high=scale.limits[1])
    for bar in plot.right:
        bar.title = _plain(scale.label)
        _set_ticks(bar, scale)


def _mapper_of(glyph: models.Glyph, layer: Layer) -> models.LinearColorMapper:
    if layer.kind == "image":
        return glyph.color_mapper
    return getattr(glyph, _colour_property(layer)).transform


def _plain(text: str) -> str:
    """Bokeh reads text between $$, \\[ or \\( as TeX; a word joiner, which is unseen, stops it."""
    return text.replace("$$", "$\u2060$").replace("\\", "\\\u2060")


def _set_ticks(guide: models.Model, axis: Axis) -> None:
    if axis.ticks is None:
        guide.ticker.desired_num_ticks = 4
        return
    if not isinstance(guide.ticker, models.FixedTicker):
        guide.ticker = models.FixedTicker(ticks=[])
    guide.ticker.ticks = [position for position, _ in axis.ticks]
    guide.major_label_overrides = {position: _plain(text) for position, text in axis.ticks}
