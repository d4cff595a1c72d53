"""A figure as HoloViews elements, for notebooks."""

import holoviews as hv
import numpy as np

from traitscope.app.figures import screen
from traitscope.app.figures.spec import Figure, Layer

_ELEMENTS = {
    "line": (hv.Curve, ["x"]),
    "segments": (hv.Segments, ["x0", "y0", "x1", "y1"]),
    "boxes": (hv.Rectangles, ["x0", "y0", "x1", "y1"]),
    "points": (hv.Points, ["x", "y"]),
    "labels": (hv.Labels, ["x", "y"]),
}


def for_notebook(figure: Figure) -> hv.Overlay:
    """A figure, already fitted to its pixels, for HoloViews' Bokeh back end."""
    if not hv.extension._loaded:
        hv.extension("bokeh", inline=True, logo=False)

    elements, limits = [], {"xlim": figure.x.limits, "ylim": figure.y.limits}
    for name, layer in figure.layers.items():
        options = screen.look(layer) | {"show_legend": False} | limits
        if figure.colours and layer.is_scaled:
            options |= {"cmap": list(figure.colours.palette), "clim": figure.colours.axis.limits}
        elements.append(_element(layer).relabel(name).opts(backend="bokeh", **options))
    return hv.Overlay(elements).opts(
        backend="bokeh",
        frame_width=figure.frame[0],
        frame_height=figure.frame[1],
        show_legend=False,
        shared_axes=False,
        default_tools=[],
        hooks=[lambda plot, _: screen.furnish(plot.state, figure)],
    )


def _element(layer: Layer) -> hv.Element:
    columns = layer.columns
    if layer.kind == "image":
        bounds = tuple(float(columns[corner]) for corner in ("x0", "y0", "x1", "y1"))
        return hv.Image(np.flipud(columns["image"]), bounds=bounds)
    if layer.kind == "area":
        outline = np.column_stack([columns["x"], columns["y"]])
        return hv.Polygons([outline if len(outline) else np.zeros((3, 2))])
    element, keys = _ELEMENTS[layer.kind]
    return element(dict(columns), keys, [name for name in columns if name not in keys])
