"""Plays simulated paths through time. Every frame is drawn by the browser alone."""

from collections.abc import Sequence
from typing import Any

import panel as pn
from bokeh import models
from bokeh.transform import transform

from traitscope.app.learn.controls import big_toggle, slider
from traitscope.app.learn.path_figures import WIDEST_VIEW
from traitscope.app.learn.settings import LearnSettings
from traitscope.app.views.layout import line

_MOVING = "paths", "lineage", "bounces"

# The slider is cut off from the server while it runs, and then says where it stopped.
_PLAY = """
const SECONDS = 9, control = slider.data
cancelAnimationFrame(clock.frame)
control.setv({ syncable: !source.value }, { sync: false })
if (!source.value) {
  control.setv({ value: Math.round(control.value * 1000) / 1000 }, { check_eq: false })
  return
}
if (control.value >= 1) control.value = 0
let before = null
const advance = (now) => {
  control.value = Math.min(1, control.value + (now - (before ?? now)) / (1000 * SECONDS))
  before = now
  if (control.value < 1 && slider.document) clock.frame = requestAnimationFrame(advance)
  else source.value = false
}
clock.frame = requestAnimationFrame(advance)
"""
_SCRUB = """
clock.now = source.value
for (const name of plots)
  for (const layer of clock.document?.get_model_by_name(name)?.renderers ?? [])
    if (layers.includes(layer.name)) layer.data_source.change.emit()
"""

# What is drawn is a function of the paths and the time, so new paths need no special care. The
# server's time lags behind the slider, and serves only until that first moves.
_FILTER = """
const { x } = paths.data, now = (clock.now ?? clock.data.time[0]) + 1e-9
const latest = (i) => x[i + 1] > now || x[i] > 1 - 1e-9
const drawn = (y, i) => x[i] <= now && Math.abs(y) <= edge && (!living || latest(i))
return xs.map((y, i) => (drawn(y, i) ? y : NaN))
"""


class Player(pn.viewable.Viewer):
    """A play button and a time slider for the named plots, each of which goes through `animate`."""

    def __init__(self, settings: LearnSettings, plots: Sequence[str]) -> None:
        super().__init__()
        self._clock = models.ColumnDataSource({"time": [settings.time]}, name="clock")
        self._button = big_toggle("Play", width=84, prominent=True)
        self._time = slider("Time", settings.param.time, {0: "Root", 1: "Today"}, step=0.01)
        track = self._time[-1]
        track.jscallback(
            args={"clock": self._clock, "plots": plots, "layers": _MOVING}, value=_SCRUB
        )
        self._button.jscallback(args={"clock": self._clock, "slider": track}, value=_PLAY)
        self._button.param.watch(self._relabel, "value")
        settings.param.watch(self._set_clock, "time")
        settings.param.watch(lambda _: self._button.param.update(value=False), "step")

    def __panel__(self) -> pn.Row:
        return line(self._button, self._time, gap=12)

    def animate(self, plot: Any) -> None:
        """Hide what lies ahead of the clock in a `wandering` plot, and dot each living lineage."""
        renderers = [plot.select_one({"name": name}) for name in _MOVING]
        for renderer in renderers:
            renderer.level = "overlay"  # A canvas of its own, so that the axes are not redrawn.
            renderer.glyph.y = self._filtered(renderer, living=False)
        for renderer, size in zip(renderers, (8, 12), strict=False):
            dots = plot.scatter(
                "x", self._filtered(renderer, living=True), source=renderer.data_source, size=size
            )
            dots.update(name=f"living {renderer.name}", level="overlay")
            dots.glyph.update(fill_color=renderers[0].glyph.line_color, line_color="white")

    def _filtered(self, renderer: Any, living: bool) -> Any:
        arguments = {"paths": renderer.data_source, "clock": self._clock, "living": living}
        arguments["edge"] = WIDEST_VIEW  # Nothing clips the overlay.
        return transform("y", models.CustomJSTransform(args=arguments, v_func=_FILTER))

    def _relabel(self, event: Any) -> None:
        self._button.label = "Pause" if event.new else "Play"

    def _set_clock(self, event: Any) -> None:
        self._clock.data = {"time": [event.new]}
