"""A figure together with what it follows. The screen and the saved file are both drawn from it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import param

from traitscope.app.figures.detail import Zoom, zoomed
from traitscope.app.figures.spec import Figure
from traitscope.app.models.live import Live, current
from traitscope.app.models.upload import File
from traitscope.errors import InputError

FORMATS = ("svg", "pdf", "png")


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
    """

    name: str
    draw: Callable[..., Figure | None]
    subject: Any
    inputs: dict[str, Any] = field(default_factory=dict)
    on_screen: dict[str, Any] = field(default_factory=dict)
    zoom: param.Parameter | None = None
    missing: str | Callable[[], str] = "This appears once it has been computed."

    def followed(self, on_screen: bool = False) -> dict[str, Any]:
        """The arguments of `figure`, for a `Live`."""
        inputs = {"subject": self.subject, "zoom": self.zoom, **self.inputs}
        inputs |= self.on_screen if on_screen else {}
        return {k: v.param.result if isinstance(v, Live) else v for k, v in inputs.items()}

    def figure(self, subject: Any, zoom: Zoom | None = None, **inputs: Any) -> Figure | None:
        figure = None if subject is None else self.draw(subject, **inputs)
        return zoomed(figure, zoom) if figure and zoom else figure

    def printed(self, form: str, dpi: int = 300, **arguments: Any) -> bytes | None:
        from traitscope.app.figures.export import to_files  # matplotlib is slow to import

        figure = self.figure(**arguments)
        return to_files(figure, (form,), dpi)[form] if figure else None

    def saver(self, form: str) -> Callable[[], File]:
        """A function that makes a file of the scene as it is now."""
        arguments = {name: current(source) for name, source in self.followed().items()}
        return partial(self._file, form, arguments)

    def _file(self, form: str, arguments: dict[str, Any]) -> File:
        if (contents := self.printed(form, **arguments)) is None:
            raise InputError("There is nothing to save yet.")
        return File(f"{self.name.replace(' ', '_')}.{form}", contents)
