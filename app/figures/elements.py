"""A figure as ordinary HoloViews elements, with options for Bokeh and for matplotlib."""

from importlib import import_module
from typing import Any

import holoviews as hv
import numpy as np

from traitscope.app.figures import screen, style
from traitscope.app.figures.marks import PIXELS_PER_INCH, POINTS
from traitscope.app.figures.spec import Axis, Figure, Layer

_MARGIN, _BAR = 70, 90  # Pixels for the axes, and for a colour bar.


def to_holoviews(figure: Figure) -> hv.Overlay:
    """An element for each layer that has marks, labelled with its meaning, or else its name."""
    if not hv.extension._loaded:
        hv.extension("bokeh", inline=True, logo=False)
    import_module("holoviews.plotting.mpl")  # so that its options can be set

    layers = {name: layer for name, layer in figure.layers.items() if not layer.is_empty}
    keyed = next((name for name, layer in layers.items() if layer.is_scaled), None)
    elements = []
    for name, layer in layers.items():
        shared = _axes(figure) | _scale(figure, layer, bar=name == keyed and figure.colour_bar)
        element = _element(layer, figure).relabel(_plain(layer.meaning) or name)
        shared["show_legend"] = bool(layer.meaning)
        element.opts(backend="bokeh", **shared, **_for_bokeh(layer, figure))
        element.opts(backend="matplotlib", **shared, **_for_matplotlib(layer, figure))
        elements.append(element)
    width, height = (side / PIXELS_PER_INCH for side in figure.frame)
    page = {"fig_inches": (1.4 * width, 1.4 * height), "aspect": "auto"}
    keyed_below = {"show_legend": bool(figure.key), "legend_position": "bottom"}
    overlay = hv.Overlay(elements).opts(backend="bokeh", **keyed_below, legend_cols=3)
    return overlay.opts(backend="matplotlib", **keyed_below, **page)


def _element(layer: Layer, figure: Figure) -> hv.Element:
    # Side by side, axes with one label move together. Those without are named by their range.
    x, y = (
        hv.Dimension(name, label=_plain(axis.label) or f"{name} to {axis.limits[1]:g}")
        for name, axis in (("x", figure.x), ("y", figure.y))
    )
    scale = hv.Dimension(
        "color", label=_plain(figure.colours.axis.label if figure.colours else "z")
    )
    columns = dict(layer.columns)
    if layer.kind == "image":
        bounds = tuple(float(columns[corner]) for corner in ("x0", "y0", "x1", "y1"))
        return hv.Image(np.flipud(columns["image"]), [x, y], scale, bounds=bounds)
    if layer.kind == "area":
        return hv.Polygons([np.column_stack([columns["x"], columns["y"]])], [x, y])
    if layer.kind == "labels":
        columns["text"] = np.array(list(map(_plain, columns["text"])), object)
    if "x0" in columns:
        columns |= {"x": columns.pop("x0"), "y": columns.pop("y0")}
    keys = [x, y, "x1", "y1"][: 4 if "x1" in columns else 2]
    values = [scale if name == "color" else name for name in columns if name not in keys]
    match layer.kind:
        case "line":
            return hv.Curve(columns, x, [y, *values])
        case "labels":
            return hv.Labels(columns, keys, ["text", *(name for name in values if name != "text")])
    kinds = {"segments": hv.Segments, "boxes": hv.Rectangles, "points": hv.Points}
    return kinds[layer.kind](columns, keys, values)


def _plain(text: str) -> str:
    """Between dollar signs both back ends would read TeX, so a look-alike stands in for them."""
    text = text.replace("$", "\N{SMALL DOLLAR SIGN}") if text.count("$") > 1 else text
    return screen.plain(text)


def _axes(figure: Figure) -> dict[str, Any]:
    options: dict[str, Any] = {"title": _plain(figure.title)}
    for name, axis, side in (("x", figure.x, "bottom"), ("y", figure.y, "left")):
        options |= {f"{name}lim": axis.limits, f"{name}label": _plain(axis.label)}
        options[f"{name}axis"] = side if axis.visible else None
        if axis.ticks:
            options[f"{name}ticks"] = _ticks(axis)
    return options


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    return [(float(at), _plain(text)) for at, text in axis.ticks or ()]


def _scale(figure: Figure, layer: Layer, bar: bool) -> dict[str, Any]:
    if not (figure.colours and layer.is_scaled):
        return {}
    scale = figure.colours.axis
    options = {"cmap": list(figure.colours.palette), "clim": scale.limits, "colorbar": bar}
    options["clabel"] = _plain(scale.label)
    options |= {"clipping_colors": {"NaN": style.FADED_ON_PAPER}}
    return options if layer.kind == "image" else options | {"color": "color"}


def _for_bokeh(layer: Layer, figure: Figure) -> dict[str, Any]:
    width, height = figure.frame
    bar = _BAR * bool(figure.colours and figure.colour_bar)
    margin = _MARGIN * figure.x.visible
    options = screen.look(layer) | {"width": width + margin + bar, "height": height + margin}
    if layer.kind == "labels":
        del options["text_font"]
        options |= {"angle": hv.dim("angle")} if "angle" in layer.columns else {}
    if figure.colours and layer.is_scaled:
        options["cticks"] = _ticks(figure.colours.axis)
    if layer.tooltip:
        options["hover_tooltips"] = screen.tooltips(layer)
    return options


def _for_matplotlib(layer: Layer, figure: Figure) -> dict[str, Any]:
    options: dict[str, Any] = {} if layer.kind == "image" else {"alpha": layer.alpha}
    if figure.colours and layer.is_scaled:
        options["cbar_ticks"] = _ticks(figure.colours.axis)
    options["aspect"] = "auto"  # With a fixed one, HoloViews misplaces the colour bar.
    size, colour = layer.size * POINTS, {} if layer.is_scaled else {"color": layer.colour}
    match layer.kind:
        case "line" | "segments":
            options |= colour | {"linewidth": size, "linestyle": "--" if layer.dashed else "-"}
        case "area" | "boxes":
            options |= {"facecolor": layer.colour, "color": layer.colour, "linewidth": 0}
        case "points":
            options |= colour | {"s": size**2, "linewidth": 0}
        case "labels":
            options |= colour | {"size": size, "horizontalalignment": layer.align}
            options |= {"rotation": hv.dim("angle")} if "angle" in layer.columns else {}
    return options
