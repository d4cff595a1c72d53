"""A figure together with what it follows. The screen and the saved file are both drawn from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import param

from traitscope.app.figures.detail import Zoom, zoomed
from traitscope.app.figures.finish import FINISHES, finished
from traitscope.app.figures.look import Look
from traitscope.app.figures.spec import Figure
from traitscope.app.models.live import Live, current
from traitscope.app.models.upload import File
from traitscope.errors import InputError

if TYPE_CHECKING:
    from traitscope.app.figures.export import Printed


@dataclass(frozen=True)
class Scene:
    """`draw(*subject, **inputs)`, which gives a figure or None.

    Attributes
    ----------
    subject
        What is drawn, as the first argument. While it is None, so is the figure.
    inputs
        Parameters to follow, or constants. A `Live`, here or as the subject, stands for its result.
    on_screen
        Further inputs that a saved figure goes without, such as the node under the pointer.
    zoom
        The parameter that holds its zoom, if it can be zoomed.
    missing
        Why there is no figure, while there is none.
    like
        The figure whose options `draw` passes on, if it does.
    """

    name: str
    draw: Callable[..., Figure | None]
    subject: Any
    inputs: dict[str, Any] = field(default_factory=dict)
    on_screen: dict[str, Any] = field(default_factory=dict)
    zoom: param.Parameter | None = None
    missing: str | Callable[[], str] = "This appears once it has been computed."
    like: Callable[..., Figure] | None = None

    def followed(self, on_screen: bool = False) -> dict[str, Any]:
        """The arguments of `figure`, for a `Live`."""
        inputs = {"subject": self.subject, "zoom": self.zoom, **self.inputs}
        inputs |= self.on_screen if on_screen else {}
        return {k: v.param.result if isinstance(v, Live) else v for k, v in inputs.items()}

    def figure(self, subject: Any, zoom: Zoom | None = None, **inputs: Any) -> Figure | None:
        figure = None if subject is None else self.draw(subject, **inputs)
        return zoomed(figure, zoom) if figure and zoom else figure

    def printed(self, form: str, dpi: int, look: Look, **arguments: Any) -> "Printed | None":
        """A look's options replace the zoom if they choose a clade."""
        from traitscope.app.figures.export import print_figure  # matplotlib is slow to import

        subject, zoom = arguments.pop("subject"), arguments.pop("zoom")
        if subject is None or self.draw(subject, **arguments) is None:
            return None
        taken = {*signature(self.like or self.draw).parameters, *FINISHES}
        options = {name: value for name, value in look.options.items() if name in taken}
        whole = partial(self.draw, subject, **arguments)
        part = zoom and not options.get("clade")

        def draw(frame: tuple[int, int] | None) -> Figure:
            data, own = getattr(subject, "data", subject), dict(options)
            if not part:
                return finished(whole, data, self.like, frame=frame, **own)  # type: ignore[arg-type]
            late = {name: own.pop(name) for name in own.keys() & FINISHES}
            return finished(lambda: zoomed(whole(**own), zoom), data, frame=frame, **late)  # type: ignore[arg-type]

        return print_figure(draw, (form,), dpi, look.size)

    def saver(self, form: str, look: Look | None = None) -> Callable[[], File]:
        """A function that makes a file of the scene as it is now."""
        arguments = {name: current(source) for name, source in self.followed().items()}
        return partial(self._file, form, look or Look(), arguments)

    def _file(self, form: str, look: Look, arguments: dict[str, Any]) -> File:
        if (found := self.printed(form, 300, look, **arguments)) is None:
            raise InputError("There is nothing to save yet.")
        return File(f"{self.name.replace(' ', '_')}.{form}", found.files[form])
