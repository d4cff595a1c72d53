"""The bound switches and the grid slider."""

from typing import Any

from traitscope.app.models.fits import SIDES, BoundedModel
from traitscope.app.views.controls.smoothing import refusal
from traitscope.app.views.widgets.elements import Element, caption, line, stack
from traitscope.app.views.widgets.inputs import Binding, Slider, Switch, TextBox
from traitscope.app.views.widgets.sheet import View
from traitscope.errors import InputError
from traitscope.typed import read_typed, write_typed
from traitscope.wording import quote

_GRIDS = ("auto", 16, 24, 32, 64, 128, 256)


class BoundsControl(View):
    """Sets a model's bounds and grid. `between` are further elements, to stand above the grid."""

    def __init__(self, model: BoundedModel, *between: Element) -> None:
        super().__init__()
        self._model = model
        grid = Slider(
            "Grid size",
            Binding(self._place, lambda place: model.choose("grid", _GRIDS[round(place)])),
            (0, len(_GRIDS) - 1, 1),
            marks=[(place, str(size)) for place, size in enumerate(_GRIDS)],
            spoken=lambda: str(model.grid),
            css="grid-slider grow",
        )
        self.element = stack(
            *(_Bound(model, side).row() for side in SIDES),
            caption(
                "Walls that reflect the trait. Type a number, min or max for the data's "
                "extremes, or fit."
            ),
            refusal(model),
            *between,
            stack(line(Element(text="Grid size"), grid), caption(self._accuracy), css="tight"),
            subjects=[model],
        )

    def _place(self) -> int:
        """The mark for the model's grid, or for the nearest one below."""
        grid = self._model.grid
        return sum(grid >= size for size in _GRIDS[1:]) if isinstance(grid, int) else 0

    def _accuracy(self) -> str:
        opening, fit = "The points that hold each density.", self._model.result
        if fit is None:
            return opening
        if fit.lower is None and fit.upper is None:
            return f"{opening} With no bounds, none is needed."
        error = "under 1e-6" if fit.grid_error < 1e-6 else f"about {fit.grid_error:.1g}"
        return f"{opening} With {fit.grid}, the log-likelihood is off by {error}."


class _Bound:
    """A switch and a box for one side. The value is kept while the switch is off."""

    def __init__(self, model: BoundedModel, side: str) -> None:
        self._model, self._side = model, side
        self._kept: tuple[Any, Any] = None, None

    def row(self) -> Element:
        name, model, side = self._side.title(), self._model, self._side
        switch = Switch(
            f"{name} bound", Binding(lambda: getattr(model, side) is not None, self._flip)
        )
        entry = TextBox(f"{name} at", Binding(self._text, self._type), css="bare grow")
        return line(switch, entry, css="bound")

    def _text(self) -> str:
        """To the last digit, so that it is plain how "1,200" was read."""
        return write_typed(getattr(self._model, self._side))

    def _flip(self, on: bool) -> None:
        data, kept = self._kept
        usual = kept if data is self._model.data and kept is not None else SIDES[self._side]
        self._choose(usual if on else None)

    def _type(self, text: str) -> None:
        extreme = SIDES[self._side]
        bound = read_typed(text or extreme)
        if isinstance(bound, str) and bound not in (extreme, "fit"):
            raise InputError(
                f"The {self._side} bound cannot be {quote(text)}. Type a number, {extreme}, fit "
                "or none."
            )
        self._choose(bound)

    def _choose(self, bound: Any) -> None:
        if bound is None:
            self._kept = self._model.data, getattr(self._model, self._side)
        self._model.choose(self._side, bound)
