"""A figure that is rendered once, and from then on is sent only what changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh import events, models
from bokeh.core.property.descriptors import UnsetValueError

from traitscope.app.figures import detail, screen, style
from traitscope.app.figures.detail import Window
from traitscope.app.figures.spec import Figure, Limits
from traitscope.app.models.live import Live
from traitscope.data.dataset import Dataset
from traitscope.result import Result

_MOST_PIXELS = 2000

# Tells the server which node is under the pointer, only when that changes.
_REPORT_HOVER = """
const [index] = cb_data.index.indices
const node = index === undefined ? -1 : cb_data.renderer.data_source.data.node[index]
const found = (pointer.found ??= new Map()).set(cb_data.renderer.id, node)
const best = Math.max(...found.values())
if (pointer.tags[0] !== best) pointer.tags = [best]
"""


@dataclass(frozen=True)
class _Frame:
    """A figure, made ready in a thread so that painting it is quick."""

    figure: Figure
    shown: Figure
    window: Window
    raster: np.ndarray | None
    data: Dataset | None


class LivePlot(pn.viewable.Viewer):
    """Shows `draw(**inputs)`, and again whenever an input changes.

    Parameters
    ----------
    draw
        Returns a `Figure` that always has the same layers, or None when there is nothing to show.
    inputs, background
        As for `Live`.
    wheel
        Which way the mouse wheel zooms: "both", "height", or None for a plot that stays put.
    **layout
        Sizes for the pane. By default it fills the room that it is given.
    """

    dark = param.Boolean(allow_refs=True, doc="Whether the page is dark.")
    active = param.Boolean(True, allow_refs=True, doc="False while out of sight, to save the work.")
    hovered = param.Parameter(doc="The node under the pointer, or None.")
    clicked = param.Parameter(doc="The last click as (x, y, node or None).")
    zoom = param.Parameter(doc="(x limits, y limits) if they are not the figure's own.")
    size = param.Parameter(doc="The plotting area in pixels, once the browser has said.")

    def __init__(
        self,
        draw: Callable[..., Figure | None],
        inputs: dict[str, Any],
        *,
        background: bool = False,
        wheel: str | None = None,
        name: str = "plot",
        dark: Any = False,
        active: Any = True,
        **layout: Any,
    ) -> None:
        super().__init__(name=name, dark=dark, active=active)
        self._draw, self._wheel = draw, wheel
        self._plot: Any = None
        self._looks: dict[str, dict[str, Any]] = {}
        self._painted: _Frame | None = None
        self._home: tuple[Limits, Limits] | None = None
        # In a notebook, Panel's own dispatch leaves the document held, and widgets then go unheard.
        layout = {"sizing_mode": "stretch_both", "margin": 0} | layout
        self._pane = pn.pane.Bokeh(autodispatch=False, **layout)
        inputs = inputs | {"zoom": self.param.zoom, "size": self.param.size}
        self.frames = Live(self._prepare, inputs, background=background, active=self.active)
        self.frames.param.watch(self._paint, "result")
        self.param.watch(self._paint, "dark")
        self.param.watch(lambda event: self.frames.param.update(active=event.new), "active")
        self._paint()

    def __panel__(self) -> pn.pane.Bokeh:
        return self._pane

    def _prepare(self, zoom: Any, size: Any, **arguments: Any) -> _Frame | None:
        figure = self._draw(**arguments)
        if figure is None:
            return None
        data = next((given.data for given in arguments.values() if isinstance(given, Result)), None)
        kept = zoom and self._painted and data is self._painted.data
        limits = zoom if kept else (figure.x.limits, figure.y.limits)
        window = Window(*limits, *(size or (480, 480)))
        shown, raster = detail.for_screen(figure, window)
        if self._plot is None:
            self._plot = self._render(shown)
        return _Frame(figure, shown, window, raster, data)

    def _render(self, figure: Figure) -> Any:
        plot = screen.to_bokeh(figure)
        plot.update(
            name=self.name, width=None, height=None, sizing_mode="stretch_both", min_border=4
        )
        if self._wheel:
            pan, wheel = plot.tools[:2]
            wheel.dimensions = pan.dimensions = self._wheel
            plot.toolbar.active_scroll = wheel
            pan.visible = wheel.visible = (
                False  # Both are always on, which leaves the reset button.
            )
        else:
            plot.toolbar_location = plot.toolbar.active_drag = None
        if figure.colours and "branches" in figure.layers:
            _add_raster(plot, figure.colours.palette)
        self._listen(plot, figure)
        return plot

    def _listen(self, plot: Any, figure: Figure) -> None:
        named = [name for name, layer in figure.layers.items() if "node" in layer.columns]
        if named:
            pointer = models.HoverTool(tooltips=None, visible=False, tags=[-1])
            pointer.renderers = [renderer for renderer in plot.renderers if renderer.name in named]
            pointer.callback = models.CustomJS(args={"pointer": pointer}, code=_REPORT_HOVER)
            pointer.on_change("tags", self._on_hover)
            plot.add_tools(pointer)
        plot.on_change("inner_width", self._on_resize)
        plot.on_change("inner_height", self._on_resize)
        plot.on_event(events.RangesUpdate, self._on_zoom)
        plot.on_event(events.Tap, self._on_click)

    def _on_hover(self, attribute: str, old: Any, new: list[float]) -> None:
        self.hovered = int(new[0]) if new[0] >= 0 else None

    def _on_resize(self, attribute: str, old: Any, new: Any) -> None:
        with suppress(UnsetValueError):  # The two sides arrive one after the other.
            width, height = self._plot.inner_width, self._plot.inner_height
            if width > 0 and height > 0:
                self.size = min(width, _MOST_PIXELS), min(height, _MOST_PIXELS)

    def _on_zoom(self, event: events.RangesUpdate) -> None:
        if event.x0 < event.x1 and event.y0 < event.y1:
            self.zoom = (event.x0, event.x1), (event.y0, event.y1)

    def _on_click(self, event: events.Tap) -> None:
        node, frame = self.hovered, self._painted
        if node is None and frame and "branches" in frame.figure.layers:
            branches = frame.figure.layers["branches"]
            node = detail.nearest_node(branches, frame.window, event.x, event.y)
        with param.discard_events(self):
            self.clicked = None
        self.clicked = event.x, event.y, node

    def look_at(self, limits: tuple[Limits, Limits] | None) -> None:
        """Zoom to (x limits, y limits), or with None back out to the whole figure."""
        if self._home:
            with self._changing():
                self._set_ranges(limits or self._home)
            self.zoom = limits

    def _set_ranges(self, limits: tuple[Limits, Limits]) -> None:
        for bokeh_range, (start, end) in zip(self._ranges(), limits, strict=True):
            bokeh_range.update(start=start, end=end)

    def _ranges(self) -> tuple[Any, Any]:
        return self._plot.x_range, self._plot.y_range

    def _paint(self, *_: Any) -> None:
        frame = self.frames.result
        if self._plot is None:
            return
        with self._changing():
            self._pane.styles = {"visibility": "visible" if frame else "hidden"}
            if frame:
                self._push(frame)
            if self._pane.object is None:
                self._pane.object = _apart(self._plot)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Send the changes made inside as one message, from a server or from a notebook."""
        with pn.io.hold(self._plot.document):
            yield
            pn.io.push_notebook(self._pane)

    def _push(self, frame: _Frame) -> None:
        old, new, plot = self._painted and self._painted.shown, frame.shown, self._plot
        renderers = {renderer.name: renderer for renderer in plot.renderers}
        for name, layer in new.layers.items():
            _update_source(renderers[name].data_source, screen.source_columns(layer))
            if (look := screen.look(layer, self.dark)) != self._looks.get(name):
                renderers[name].glyph.update(**look)
                self._looks[name] = look
        if "raster" in renderers:
            _update_source(renderers["raster"].data_source, _raster_columns(frame))
        words = (new.title, new.x, new.y, new.colours)
        if not old or words != (old.title, old.x, old.y, old.colours):
            screen.dress(plot, new)
        home = new.x.limits, new.y.limits
        other_data = self._painted is None or frame.data is not self._painted.data
        self._painted = frame
        if other_data or home != self._home:
            self._move_home(home, keep_zoom=not other_data)

    def _move_home(self, home: tuple[Limits, Limits], keep_zoom: bool) -> None:
        """Set the limits of the whole figure, past which it cannot be zoomed out."""
        before, self._home = self._home or home, home
        zoomed = keep_zoom and self.zoom and not np.allclose(self.zoom, before, 1e-9, 0)
        for bokeh_range, (start, end) in zip(self._ranges(), home, strict=True):
            bokeh_range.update(reset_start=start, reset_end=end)
            if self._wheel:
                bokeh_range.bounds = start, end
        if not zoomed:
            self._set_ranges(home)
            self.zoom = None


def _apart(plot: Any) -> models.Column:
    """Bokeh lays out every plot again whenever any widget moves, unless a Pane stands between."""
    pane = models.Pane(elements=[plot], styles={"position": "absolute", "inset": "0"})
    plot.styles = {"width": "100%", "height": "100%"}
    return models.Column(children=[pane], sizing_mode="stretch_both")


def _add_raster(plot: Any, palette: tuple[str, ...]) -> None:
    """An image beside the branches, to stand in for them when they are too many."""
    mapper = models.LinearColorMapper(["#00000000", style.FADED, *palette], low=-0.5, high=255.5)
    source = models.ColumnDataSource({name: [] for name in ("image", "x", "y", "dw", "dh")})
    glyph = models.Image(**{name: name for name in source.data}, color_mapper=mapper)
    place = [renderer.name for renderer in plot.renderers].index("branches")
    plot.renderers.insert(
        place, models.GlyphRenderer(data_source=source, glyph=glyph, name="raster")
    )


def _raster_columns(frame: _Frame) -> dict[str, list]:
    (x0, x1), (y0, y1) = frame.window.x, frame.window.y
    columns = {"image": frame.raster, "x": x0, "y": y0, "dw": x1 - x0, "dh": y1 - y0}
    return {name: [] if frame.raster is None else [value] for name, value in columns.items()}


def _update_source(source: Any, columns: dict[str, Any]) -> None:
    changed = {name: new for name, new in columns.items() if not _same(source.data.get(name), new)}
    if changed:
        source.data.update(changed)


def _same(old: Any, new: Any) -> bool:
    if old is None or len(old) != len(new):
        return False
    if len(new) and isinstance(new[0], str):
        return bool(old == new)
    return np.array_equal(old, new, equal_nan=True)
