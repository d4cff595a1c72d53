"""Figures for the screen: HoloViews with its Bokeh back end."""

from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import numpy as np
from bokeh import models

from traitscope.app.figures import style
from traitscope.app.figures.elements import BUILDING, is_scaled, overlay
from traitscope.app.figures.spec import Axis, Figure, Layer

_FONT = "Roboto, Helvetica, Arial, sans-serif"


def to_holoviews(figure: Figure) -> hv.Overlay:
    """A figure, already fitted to its pixels, as a HoloViews object."""

    def finish(plot: Any, _: Any) -> None:
        _furnish(plot.state, figure)
        dress(plot.state, figure)

    with BUILDING:
        return overlay(figure, "bokeh", _style).opts(
            backend="bokeh",
            frame_width=figure.frame[0],
            frame_height=figure.frame[1],
            show_legend=False,
            shared_axes=False,
            default_tools=[],
            hooks=[finish],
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


def _style(layer: Layer) -> dict[str, Any]:
    colour = "color" if is_scaled(layer) else layer.colour
    if layer.kind == "image":
        return {}
    if layer.kind == "labels":
        turned = {"angle": hv.dim("angle")} if "angle" in layer.columns else {}
        return turned | {
            "text_color": colour,
            "text_alpha": layer.alpha,
            "text_align": layer.align,
            "text_font": {"value": _FONT},
            "text_font_size": f"{layer.size:g}px",
        }
    if layer.kind in ("line", "segments"):
        stroke = {"line_dash": "dashed"} if layer.dashed else {"line_cap": "round"}
        return stroke | {"color": colour, "alpha": layer.alpha, "line_width": layer.size}
    sized = {"size": layer.size} if layer.kind == "points" else {}
    return sized | {"color": colour, "fill_alpha": layer.alpha, "line_alpha": 0}


def _furnish(plot: models.Plot, figure: Figure) -> None:
    """Add what a figure keeps for good: tools, tooltips and the colour bar."""
    zoom = models.WheelZoomTool(maintain_focus=False, zoom_on_axis=False)
    pan = models.PanTool()
    plot.toolbar.update(tools=[pan, zoom, models.ResetTool()], logo=None, autohide=True)
    plot.toolbar.update(active_drag=pan, active_scroll=None)
    plot.output_backend = "canvas"  # WebGL cannot draw segments, and only adds a copy
    plot.update(toolbar_location="above", toolbar_inner=True, outline_line_alpha=0)
    plot.update(x_range=models.Range1d(*figure.x.limits), y_range=models.Range1d(*figure.y.limits))
    plot.title.update(text_font=_FONT, text_font_size="13px")
    for axis in plot.axis:
        axis.update(axis_label_text_font=_FONT, axis_label_text_font_style="normal")
        axis.update(major_label_text_font=_FONT, minor_tick_line_alpha=0)
        axis.update(axis_label_standoff=2, major_label_standoff=3)
    for renderer, (name, layer) in zip(plot.renderers, figure.layers.items(), strict=True):
        renderer.update(name=name, selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
        renderer.data_source.data = source_columns(layer)
        if layer.tooltip:
            tooltips = [(heading, f"@{column}") for heading, column in layer.tooltip]
            hover = models.HoverTool(renderers=[renderer], tooltips=tooltips, limit=1)
            hover.visible = False
            plot.add_tools(hover)
    for mapper in plot.select(models.LinearColorMapper):
        mapper.nan_color = style.FADED
    if figure.colours and figure.colour_bar:
        bar = models.ColorBar(
            color_mapper=models.LinearColorMapper(list(figure.colours.palette)),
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


def dress(plot: models.Plot, figure: Figure) -> None:
    """Set what may differ between two figures of one kind: the words, ticks and colour limits."""
    plot.title.text = _plain(figure.title)
    for guide, axis in ((plot.xaxis[0], figure.x), (plot.yaxis[0], figure.y)):
        guide.visible = axis.visible
        guide.axis_label = _plain(axis.label)
        _set_ticks(guide, axis)
    if figure.colours:
        scale = figure.colours.axis
        mappers = [*plot.select({"type": models.LinearColorMapper, "name": None})]
        for mapper in mappers:
            mapper.update(low=scale.limits[0], high=scale.limits[1])
        for bar in plot.select(models.ColorBar):
            bar.title = _plain(scale.label)
            _set_ticks(bar, scale)


def restyle(glyph: models.Glyph, layer: Layer, dark: bool) -> None:
    """Set a glyph's size, and the ink that suits the page."""
    ink = style.DARK_INK if dark else style.INK
    if layer.kind == "labels":
        wanted = {"text_font_size": f"{layer.size:g}px", "text_color": ink}
    elif layer.kind in ("line", "segments"):
        wanted = {"line_width": layer.size, "line_color": ink}
    else:
        wanted = {"fill_color": ink}
    inked = layer.colour == style.INK and not is_scaled(layer)
    for name, value in wanted.items():
        if (inked or value != ink) and getattr(glyph, name) != value:
            setattr(glyph, name, value)


def _plain(text: str) -> str:
    """Bokeh reads text between $$, \\[ or \\( as TeX; a word joiner, which is unseen, stops it."""
    return text.replace("$$", "$\u2060$").replace("\\", "\\\u2060")


def _set_ticks(guide: models.Model, axis: Axis) -> None:
    if axis.ticks is None:
        guide.ticker.desired_num_ticks = 5
        return
    if not isinstance(guide.ticker, models.FixedTicker):
        guide.ticker = models.FixedTicker(ticks=[])
    guide.ticker.ticks = [position for position, _ in axis.ticks]
    guide.major_label_overrides = {position: _plain(text) for position, text in axis.ticks}
