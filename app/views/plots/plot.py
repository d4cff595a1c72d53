"""A scene on a page: live, with buttons to zoom and to save."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import signature
from typing import Any

import panel as pn
import param

from traitscope.app.figures import detail, screen
from traitscope.app.figures.detail import Window, Zoom
from traitscope.app.figures.sizes import FORMATS
from traitscope.app.models.focus import Focus
from traitscope.app.models.live import Live, current
from traitscope.app.views.plots.canvas import Canvas, Listeners, Picture
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.elements import Element, about, now
from traitscope.app.views.widgets.files import Download
from traitscope.app.views.widgets.inputs import Button
from traitscope.app.views.widgets.sheet import Embedded


class _Viewport(param.Parameterized):
    size = param.Parameter((480, 480), doc="The plotting area in pixels, as the browser said.")


class Plot(Embedded):
    """Shows a scene. If its `draw` takes `across`, that is the plot's width.

    Parameters
    ----------
    focus
        Says whether the page is dark. With `pointing`, it is told of the node under the pointer.
    click
        Called with the x and the node of a click; the node is None away from every branch.
    keys
        What to call for each key, while the plot has the keyboard's focus.
    wheel, lettering
        As for `Canvas`.
    extend
        Is given each Bokeh plot before it is shown.
    """

    kind = "plot"

    def __init__(
        self,
        scene: Scene,
        focus: Focus,
        *,
        background: bool = False,
        pointing: bool = False,
        click: Callable[[float, int | None], Any] | None = None,
        keys: Mapping[str, Callable[[], Any]] | None = None,
        wheel: str = "both",
        lettering: int = 12,
        extend: Callable[[Any], Any] | None = None,
        **options: Any,
    ) -> None:
        self._scene, self._focus, self._pointing, self._click = scene, focus, pointing, click
        self._wheel, self._lettering, self._extend = scene.zoom and wheel, lettering, extend
        self._viewport, self._canvas = _Viewport(), None
        self._touch = self._saving = False
        self._hovered: int | None = None
        zooms = {"+": 0.5, "=": 0.5, "-": 2.0} if scene.zoom else {}
        self._keys = {key: partial(self._scale, by) for key, by in zooms.items()} | dict(keys or {})
        inputs = scene.followed(on_screen=True) | {"size": self._viewport.param.size}
        self.pictures = Live(self._prepare, inputs, background=background, active=False)
        sources = [s for s in (scene.subject, *scene.inputs.values()) if isinstance(s, Live)]
        super().__init__(
            self._tools(),
            subjects=[focus, *sources],
            work=[self.pictures],
            keys=list(self._keys),
            busy=lambda: (
                any(live.busy for live in (self.pictures, *sources)) and id(self.pictures.result)
            ),
            legend=about(self.pictures, lambda picture: screen.colour_key(picture.shown), None),
            waiting=lambda: None if self.ready() else self.pictures.error or self._why_empty(),
            **({"name": f"Plot: {scene.name}"} | options),
        )

    def ready(self) -> bool:
        return self.pictures.result is not None

    def new_pane(self) -> Any:
        listeners = Listeners(self._on_hover, self._on_resize, self._set_zoom, self._on_click)
        figure, name = self.pictures.result.shown, self._scene.name
        self._canvas = canvas = Canvas(figure, name, self._wheel, self._lettering, listeners)  # type: ignore[assignment]
        self.paint()
        if self._extend:
            self._extend(canvas.plot)
        # In a notebook, Panel's own dispatch leaves the document held, and widgets go unheard.
        return pn.pane.Bokeh(canvas.apart(), autodispatch=False, margin=0)

    def paint(self) -> None:
        if self._canvas and (picture := self.pictures.result):
            self._canvas.paint(picture, self._focus.dark)
            self._canvas.look_at(self._home, self._zoom, self._touch)

    def receive(self, sent: Any) -> None:
        self._touch |= bool(sent.get("touch"))
        if action := self._keys.get(sent.get("key")):
            action()

    def _why_empty(self) -> str:
        return "Drawing…" if self.pictures.busy else now(self._scene.missing)

    def _tools(self) -> Element:
        def toggle() -> None:
            self._saving = not self._saving

        zooming = [
            Button("Whole", lambda: self._set_zoom(None), visible=lambda: bool(self._zoom)),
            Button("+", partial(self._scale, 0.5), name="Zoom in"),
            Button("−", partial(self._scale, 2.0), name="Zoom out"),
        ]
        saves = [
            Download(form.upper(), partial(self._scene.saver, form), visible=lambda: self._saving)
            for form in FORMATS
        ]
        return Element(
            *(zooming if self._scene.zoom else ()),
            Button("Save", toggle, pressed=lambda: self._saving),
            *saves,
            css=lambda: "line tools" + " lasting" * bool(self._zoom or self._saving),
        )

    def _prepare(self, size: tuple[int, int], zoom: Zoom | None, **inputs: Any) -> Picture | None:
        if "across" in signature(self._scene.draw).parameters:
            inputs["across"] = max(round(size[0] / 60), 2) * 60  # in steps, or it would never rest
        if (figure := self._scene.figure(**inputs)) is None:
            return None
        limits = detail.within(zoom, figure.limits) or figure.limits
        window = Window(limits[:2], limits[2:], *size)
        shown, raster = detail.for_screen(figure, window)
        return Picture(figure, shown, window, raster)

    @property
    def _home(self) -> Zoom:
        home: Zoom = self.pictures.result.figure.limits
        return home

    @property
    def _zoom(self) -> Zoom | None:
        return detail.within(current(self._scene.zoom), self._home) if self.ready() else None

    def _set_zoom(self, zoom: Zoom | None) -> None:
        if self._scene.zoom and self.ready():
            zoom = detail.within(zoom, self._home)
            setattr(self._scene.zoom.owner, self._scene.zoom.name, zoom)

    def _scale(self, factor: float) -> None:
        if self.ready():
            factors = 1 if self._wheel == "height" and factor < 1 else factor, factor
            self._set_zoom(detail.scaled(self._zoom or self._home, *factors))

    def _on_resize(self, size: tuple[int, int]) -> None:
        self._viewport.size = size

    def _on_hover(self, node: int | None) -> None:
        self._hovered = node
        if self._pointing:
            self._focus.hovered = node

    def _on_click(self, x: float, y: float) -> None:
        node, picture = self._hovered, self.pictures.result
        if node is None and picture and "branches" in picture.figure.layers:
            node = detail.nearest_node(picture.figure.layers["branches"], picture.window, x, y)
        if self._click:
            self._click(x, node)
