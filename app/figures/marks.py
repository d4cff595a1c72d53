"""A figure's layers as matplotlib artists."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from traitscope.app.figures import style
from traitscope.app.figures.spec import Layer
from traitscope.arrays import Floats

PIXELS_PER_INCH = 96
POINTS = 72 / PIXELS_PER_INCH
_SHADES = 64


def add_layer(
    axes: Axes, layer: Layer, scale: ScalarMappable | None, zorder: float, zoom: float
) -> None:
    """Draw a layer, unless it is empty or is there only for the pointer to find."""
    least = style.SMALLEST_TEXT * (layer.kind == "labels")
    columns, size = layer.columns, max(layer.size, least) * POINTS * zoom
    if not layer.alpha or layer.is_empty:
        return
    common: dict[str, Any] = {"alpha": layer.alpha, "zorder": zorder}
    stroke: dict[str, Any] = {"linewidth": size, "linestyle": "--" if layer.dashed else "-"}
    colour = layer.colour
    match layer.kind:
        case "line":
            axes.plot(columns["x"], columns["y"], color=colour, **stroke, **common)
        case "area":
            corners = _corners(layer, "x", "y")[:, 0]
            outlines = np.split(corners, np.flatnonzero(np.isnan(corners[:, 0])))
            shapes = [outline[~np.isnan(outline[:, 0])] for outline in outlines]
            axes.add_collection(PolyCollection(shapes, color=colour, linewidth=0, **common))
        case "points":
            paint = scale.to_rgba(columns["color"]) if scale and layer.is_scaled else colour
            axes.scatter(columns["x"], columns["y"], size**2, color=paint, linewidth=0, **common)
        case "segments":
            ends = _corners(layer, "x0", "y0", "x1", "y1")
            for shade, own in _by_shade(layer, scale):
                codes = np.tile([Path.MOVETO, Path.LINETO], len(ends[own]))
                path = Path(ends[own].reshape(-1, 2), codes)
                look = {"edgecolor": shade, "fill": False, "capstyle": "round", "snap": False}
                axes.add_artist(PathPatch(path, **look, **stroke, **common))
        case "boxes":
            corners = _corners(layer, "x0", "y0", "x1", "y0", "x1", "y1", "x0", "y1")
            axes.add_collection(PolyCollection(list(corners), color=colour, linewidth=0, **common))
        case "labels":
            common |= {"size": size, "color": colour, "ha": layer.align, "va": "center_baseline"}
            common["style"] = "italic" if layer.italic else "normal"
            angles = columns.get("angle", np.zeros(len(columns["x"])))
            rows = zip(columns["x"], columns["y"], columns["text"], angles, strict=True)
            for x, y, text, angle in rows:
                axes.text(x, y, text, rotation=angle, rotation_mode="anchor", **common)
        case "image" if scale:
            extent = tuple(float(columns[side]) for side in ("x0", "x1", "y0", "y1"))
            common |= {"extent": extent, "origin": "lower", "cmap": scale.cmap, "norm": scale.norm}
            axes.imshow(columns["image"], aspect="auto", interpolation="bilinear", **common)


def _by_shade(layer: Layer, scale: ScalarMappable | None) -> list[tuple[Any, Any]]:
    """Colours, each with its marks. One path a shade is far quicker and smaller than one a mark."""
    if not (scale and layer.is_scaled):
        return [(layer.colour, slice(None))]
    low, high = scale.get_clim()
    share = np.clip((layer.columns["color"] - low) / (high - low), 0, 1)
    shade = np.nan_to_num(np.round(share * (_SHADES - 1)), nan=-1)
    return [
        (scale.cmap(at / (_SHADES - 1) if at >= 0 else np.nan), shade == at)
        for at in np.unique(shade)
    ]


def _corners(layer: Layer, *names: str) -> Floats:
    """Columns as an array of shape (marks, corners, 2)."""
    return np.column_stack([layer.columns[name] for name in names]).reshape(-1, len(names) // 2, 2)
