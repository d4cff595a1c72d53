"""A figure's layers as matplotlib artists."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection

from traitscope.app.figures.spec import Layer
from traitscope.arrays import Floats

PIXELS_PER_INCH = 96


def add_layer(axes: Axes, layer: Layer, scale: ScalarMappable | None, zorder: float) -> None:
    """Draw a layer, unless it is empty or is there only for the pointer to find."""
    columns, size = layer.columns, layer.size * 72 / PIXELS_PER_INCH
    if not layer.alpha or layer.is_empty:
        return
    common: dict[str, Any] = {"alpha": layer.alpha, "zorder": zorder}
    stroke: dict[str, Any] = {"linewidth": size, "linestyle": "--" if layer.dashed else "-"}
    colour = scale.to_rgba(columns["color"]) if scale and "color" in columns else layer.colour
    match layer.kind:
        case "line":
            axes.plot(columns["x"], columns["y"], color=colour, **stroke, **common)
        case "area":
            axes.fill(columns["x"], columns["y"], color=colour, linewidth=0, **common)
        case "points":
            axes.scatter(columns["x"], columns["y"], size**2, color=colour, linewidth=0, **common)
        case "segments":
            ends = _corners(layer, "x0", "y0", "x1", "y1")
            lines = LineCollection(list(ends), color=colour, capstyle="round", **stroke, **common)
            axes.add_collection(lines)
        case "boxes":
            corners = _corners(layer, "x0", "y0", "x1", "y0", "x1", "y1", "x0", "y1")
            axes.add_collection(PolyCollection(list(corners), color=colour, linewidth=0, **common))
        case "labels":
            common |= {"size": size, "color": colour, "ha": layer.align, "va": "center_baseline"}
            angles = columns.get("angle", np.zeros(len(columns["x"])))
            rows = zip(columns["x"], columns["y"], columns["text"], angles, strict=True)
            for x, y, text, angle in rows:
                axes.text(x, y, text, rotation=angle, rotation_mode="anchor", **common)
        case "image" if scale:
            extent = tuple(float(columns[side]) for side in ("x0", "x1", "y0", "y1"))
            common |= {"extent": extent, "origin": "lower", "cmap": scale.cmap, "norm": scale.norm}
            axes.imshow(columns["image"], aspect="auto", interpolation="bilinear", **common)


def _corners(layer: Layer, *names: str) -> Floats:
    """Columns as an array of shape (marks, corners, 2)."""
    return np.column_stack([layer.columns[name] for name in names]).reshape(-1, len(names) // 2, 2)
