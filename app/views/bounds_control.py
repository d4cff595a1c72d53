"""The bound switches and the grid slider."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.models.fits import BoundedModel
from traitscope.app.views.lambda_control import InstantSlider, slider_look
from traitscope.app.views.layout import CONTROL, line, stack, switch
from traitscope.app.views.text import Text
from traitscope.typed import read_typed, write_typed

_GRIDS = ("auto", 16, 24, 32, 64, 128, 256)


class _Bound(pn.viewable.Viewer):
    """A switch and a value for one side. The value is kept while the switch is off."""

    def __init__(self, model: BoundedModel, side: str, extreme: str) -> None:
        super().__init__()
        self._model, self._side, self._extreme = model, side, extreme
        self._switch = switch(f"{side.title()} bound", width=140, align="center")
        self._entry = pmui.TextInput(value=extreme, label=f"{side.title()} at", **CONTROL)
        self._entry.max_length = 24
        self._show()
        self._switch.param.watch(self._set, "value")
        self._entry.param.watch(self._set, "value")
        model.param.watch(self._show, side)
        model.param.watch(self._forget, "data")

    def __panel__(self) -> pn.Row:
        return line(self._switch, self._entry)

    def _wanted(self) -> float | str | None:
        bound = read_typed(self._entry.value.strip() or self._extreme)
        return bound if self._switch.value else None

    def _set(self, _: Any) -> None:
        if not self._showing:
            setattr(self._model, self._side, self._wanted())

    def _forget(self, _: Any) -> None:
        """A number that was kept is in the units of the old data."""
        if not self._switch.value:
            self._entry.value = self._extreme

    def _show(self, *_: Any) -> None:
        bound = getattr(self._model, self._side)
        self._showing = True
        self._switch.value = bound is not None
        self._entry.disabled = bound is None
        if bound is not None:  # So that it is plain how "1,200" was read.
            self._entry.value = write_typed(bound)
        self._showing = False


class BoundsControl(pn.viewable.Viewer):
    """Sets a model's bounds and grid."""

    def __init__(self, model: BoundedModel) -> None:
        super().__init__()
        self._model = model
        marks = [{"value": place, "label": str(grid)} for place, grid in enumerate(_GRIDS)]
        self._grid = InstantSlider(start=0, end=len(_GRIDS) - 1, step=1, value=0, marks=marks)
        self._grid.param.update(
            label="Grid size", css_classes=["grid-slider"], sx=slider_look(), margin=(0, 6)
        )
        self._accuracy = Text(tone="caption", min_height=32)
        self._show()
        self._grid.param.watch(self._on_slide, "value")
        model.param.watch(self._show, ["grid", "result"])
        self._layout = stack(
            _Bound(model, "lower", "min"),
            _Bound(model, "upper", "max"),
            Text(
                'Walls that reflect the trait: the data\'s "min" or "max", a number, or "fit".',
                "caption",
            ),
            Text(model.param.error, "error"),
            stack(Text("Grid size"), self._grid, self._accuracy, gap=0),
            gap=8,
        )

    def __panel__(self) -> pn.Column:
        return self._layout

    def _place(self) -> int:
        """The mark for the model's grid, or for the nearest one below."""
        grid = self._model.grid
        return sum(grid >= size for size in _GRIDS[1:]) if isinstance(grid, int) else 0

    def _on_slide(self, event: Any) -> None:
        if round(event.new) != self._place():
            self._model.grid = _GRIDS[round(event.new)]

    def _show(self, *_: Any) -> None:
        self._grid.param.update(value=self._place(), value_label=str(self._model.grid))
        fit = self._model.result
        if fit is None or (fit.lower is None and fit.upper is None):
            accuracy = "With no bounds, none is needed."
        else:
            error = "under 1e-6" if fit.grid_error < 1e-6 else f"about {fit.grid_error:.1g}"
            accuracy = f"With {fit.grid}, the log-likelihood is off by {error}."
        self._accuracy.value = f"Points that hold each density. {accuracy if fit else ''}"
