"""Plays simulated paths through time. Every frame is drawn by the browser alone."""

from collections.abc import Sequence
from typing import Any

import param
from bokeh import models
from bokeh.transform import transform

from traitscope.app.learn.path_figures import TIME_TICKS, WIDEST_VIEW
from traitscope.app.views.widgets.inputs import Slider

_MOVING = "paths", "lineage", "bounces"

# What is drawn is a function of the paths and the time, so new paths need no special care.
_FILTER = """
const { x } = paths.data, now = (paths.now ?? 1) + 1e-9
const latest = (i) => x[i + 1] > now || x[i] > 1 - 1e-9
const drawn = (y, i) => x[i] <= now && Math.abs(y) <= edge && (!living || latest(i))
return xs.map((y, i) => (drawn(y, i) ? y : NaN))
"""


class Player(Slider):
    """A play button and a time slider for the named plots, each of which goes through `animate`.

    The server hears of the time only when it stops.
    """

    kind = "player"

    def __init__(self, time: param.Parameter, plots: Sequence[str]) -> None:
        moved = {"plots": plots, "layers": _MOVING, "seconds": 9}
        super().__init__("Time", time, (0, 1, 0.01), marks=TIME_TICKS, **moved)


def animate(plot: Any) -> None:
    """Hide what lies ahead of the clock in a `wandering` plot, and dot each living lineage."""
    renderers = [renderer for renderer in plot.renderers if renderer.name in _MOVING]
    for renderer in renderers:
        renderer.level = "overlay"  # A canvas of its own, so that the axes are not redrawn.
        renderer.glyph.y = _filtered(renderer, living=False)
    colour = renderers[0].glyph.line_color
    for renderer, size in zip(renderers, (8, 12), strict=False):
        y = _filtered(renderer, living=True)
        dots = models.Scatter(x="x", y=y, size=size, fill_color=colour, line_color="white")
        plot.add_glyph(renderer.data_source, dots, name=f"living {renderer.name}", level="overlay")


def _filtered(renderer: Any, living: bool) -> Any:
    # Nothing clips the overlay, so the filter does.
    arguments = {"paths": renderer.data_source, "living": living, "edge": WIDEST_VIEW}
    return transform("y", models.CustomJSTransform(args=arguments, v_func=_FILTER))
