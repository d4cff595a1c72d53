"""A Bokeh plot that is built once, and from then on is sent only what changed."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any, NamedTuple

import numpy as np
from bokeh import events, models
from bokeh.core.property.descriptors import UnsetValueError

from traitscope.app.figures import screen, style
from traitscope.app.figures.detail import Window, Zoom
from traitscope.app.figures.spec import Figure, Layer
from traitscope.app.models.live import on_screen

_MOST_PIXELS = 2000

# Tells the server which node is under the pointer, only when that changes.
_REPORT_HOVER = """
const [index] = cb_data.index.indices
const node = index === undefined ? -1 : cb_data.renderer.data_source.data.node[index]
const found = (pointer.found ??= new Map()).set(cb_data.renderer.id, node)
const best = Math.max(...found.values())
if (pointer.tags[0] !== best) pointer.tags = [best]
"""


class Picture(NamedTuple):
    """A figure, and the same cut down to its window in a thread, so that painting it is quick."""

    figure: Figure
    shown: Figure
    window: Window
    raster: np.ndarray | None


class Listeners(NamedTuple):
    """What to call with the node under the pointer, a size in pixels, a zoom, and a click."""

    hover: Callable[[int | None], Any]
    resize: Callable[[tuple[int, int]], Any]
    zoom: Callable[[Zoom], Any]
    click: Callable[[float, float], Any]


class Canvas:
    """Shows one picture after another. A layer gets its renderer when it first has marks.

    `wheel` is the way that the mouse wheel zooms: "both", "height", or None.
    """

    def __init__(
        self, figure: Figure, name: str, wheel: str | None, lettering: int, listeners: Listeners
    ) -> None:
        plot, self._mapper = screen.empty_plot(figure, lettering)
        self.plot, self._renderers = plot, dict[str, Any]()
        self._pointer: Any = None
        plot.update(name=name, width=None, height=None, sizing_mode="stretch_both")
        self._listeners = listeners
        self._painted: tuple[Figure, bool] | None = None
        self._looks: dict[str, dict[str, Any]] = {}
        self._home: Zoom | None = None
        self._limits: Zoom | None = None
        self._pan: Any = None
        if wheel:
            self._pan = models.PanTool(dimensions=wheel)
            self._wheel = models.WheelZoomTool(
                dimensions=wheel, maintain_focus=False, zoom_on_axis=False
            )
            plot.add_tools(self._pan, self._wheel)
            plot.on_event(events.RangesUpdate, self._on_zoom)
        plot.on_change("inner_width", self._on_resize)
        plot.on_change("inner_height", self._on_resize)
        plot.on_event(events.Tap, self._on_click)

    def apart(self) -> models.Column:
        """Bokeh lays out every plot again whenever one moves, unless a Pane stands between."""
        pane = models.Pane(elements=[self.plot], styles={"position": "absolute", "inset": "0"})
        self.plot.styles = {"width": "100%", "height": "100%"}
        return models.Column(children=[pane], sizing_mode="stretch_both")

    def paint(self, picture: Picture, dark: bool) -> None:
        new, renderers = picture.shown, self._renderers
        if self._painted and self._painted[0] is new and self._painted[1] == dark:
            return
        if self._lacks_renderers(picture):
            # Otherwise each new model has the whole document searched again.
            document = self.plot.document
            with document.models.freeze() if document else nullcontext():
                self._add_renderers(picture)
        for name, renderer in renderers.items():
            if name == "raster":
                _update_source(renderer.data_source, _raster_columns(picture))
            elif layer := new.layers.get(name):
                _update_source(renderer.data_source, screen.source_columns(layer))
                if (look := screen.look(layer, dark)) != self._looks.get(name):
                    renderer.glyph.update(**look)
                    self._looks[name] = look
            renderer.visible = name == "raster" or name in new.layers
        if not self._painted or _words(*self._painted) != _words(new, dark):
            screen.dress(self.plot, self._mapper, new, dark)
        self._painted = new, dark

    def look_at(self, home: Zoom, zoom: Zoom | None, touch: bool) -> None:
        """Show the zoom or the whole. A finger scrolls the page, unless there is more to see."""
        ranges = self.plot.x_range, self.plot.y_range
        if self._pan:
            dragging = self._pan if zoom or not touch else None
            self.plot.toolbar.update(
                active_drag=dragging, active_scroll=None if touch else self._wheel
            )
            if home != self._home:
                ranges[0].bounds, ranges[1].bounds = home[:2], home[2:]
        self._home = home
        if (limits := zoom or home) != self._limits:  # Otherwise it may be under the hand.
            self._limits = limits
            ranges[0].update(start=limits[0], end=limits[1])
            ranges[1].update(start=limits[2], end=limits[3])

    def _lacks_renderers(self, picture: Picture) -> list[str]:
        layers = picture.shown.layers.items()
        needed = [name for name, layer in layers if layer.moves or not layer.is_empty]
        needed += ["raster"] * (picture.raster is not None)
        return [name for name in needed if name not in self._renderers]

    def _add_renderers(self, picture: Picture) -> None:
        figure, renderers = picture.shown, self._renderers
        for name in self._lacks_renderers(picture):
            if name in figure.layers:
                renderers[name] = screen.renderer(name, figure.layers[name], self._mapper)
                self._point_at(figure.layers[name], renderers[name])
            elif figure.colours:
                renderers[name] = _raster_renderer(figure.colours.palette)
        depth = {name: at for at, name in enumerate(figure.layers)}
        depth["raster"] = depth.get("branches", 0)
        self.plot.renderers = sorted(renderers.values(), key=lambda r: depth.get(r.name, 0))

    def _point_at(self, layer: Layer, renderer: models.GlyphRenderer) -> None:
        if layer.tooltip:
            tip = models.HoverTool(renderers=[renderer], tooltips=screen.tooltips(layer), limit=1)
            self.plot.add_tools(tip)
        if "node" not in layer.columns:
            return
        if self._pointer is None:
            self._pointer = pointer = models.HoverTool(tooltips=None, tags=[-1], renderers=[])
            pointer.callback = models.CustomJS(args={"pointer": pointer}, code=_REPORT_HOVER)
            pointer.on_change("tags", self._on_hover)
            self.plot.add_tools(pointer)
        self._pointer.renderers = [*self._pointer.renderers, renderer]

    @on_screen()
    def _on_hover(self, attribute: str, old: Any, new: list[float]) -> None:
        self._listeners.hover(int(new[0]) if new[0] >= 0 else None)

    @on_screen()
    def _on_resize(self, attribute: str, old: Any, new: Any) -> None:
        with suppress(UnsetValueError):  # The two sides arrive one after the other.
            width, height = self.plot.inner_width, self.plot.inner_height
            if width > 0 and height > 0:
                self._listeners.resize((min(width, _MOST_PIXELS), min(height, _MOST_PIXELS)))

    @on_screen()
    def _on_zoom(self, event: events.RangesUpdate) -> None:
        if event.x0 < event.x1 and event.y0 < event.y1:
            self._limits = limits = event.x0, event.x1, event.y0, event.y1
            self._listeners.zoom(limits)

    @on_screen()
    def _on_click(self, event: events.Tap) -> None:
        self._listeners.click(event.x, event.y)


def _words(figure: Figure, dark: bool) -> tuple:
    return figure.title, figure.x, figure.y, figure.colours, dark


def _raster_renderer(palette: tuple[str, ...]) -> models.GlyphRenderer:
    """An image beside the branches, to stand in for them when they are too many."""
    mapper = models.LinearColorMapper(["#00000000", style.FADED, *palette], low=-0.5, high=255.5)
    source = models.ColumnDataSource({name: [] for name in ("image", "x", "y", "dw", "dh")})
    glyph = models.Image(**{name: name for name in source.data}, color_mapper=mapper)
    return models.GlyphRenderer(data_source=source, glyph=glyph, name="raster")


def _raster_columns(picture: Picture) -> dict[str, list]:
    (x0, x1), (y0, y1) = picture.window.x, picture.window.y
    columns = {"image": picture.raster, "x": x0, "y": y0, "dw": x1 - x0, "dh": y1 - y0}
    return {name: [] if picture.raster is None else [value] for name, value in columns.items()}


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
