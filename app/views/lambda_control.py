"""The λ slider."""

import math
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.figures import style
from traitscope.app.models.fits import MultirateModel
from traitscope.app.models.live import Live
from traitscope.app.views.layout import CONTROL, button, line, stack
from traitscope.app.views.text import Text
from traitscope.multirate.words import describe_lambda
from traitscope.typed import read_typed

# The slider runs over log₁₀(λ/H), and its last step stands for ∞.
_LOWEST, _INFINITE, _STEP = -4.0, 3.5, 0.05
_HIGHEST = _INFINITE - _STEP


class InstantSlider(pmui.FloatSlider):
    """A slider without Panel's 50 ms wait: the models skip overtaken values themselves."""

    _debounce = 0
    _busy__ignore = ("value",)
    _linked_properties = ("value",)

    def __init__(self, **params: Any) -> None:
        super().__init__(
            **(CONTROL | {"show_value": False, "track": False, "tooltips": False} | params)
        )


class LambdaControl(pn.viewable.Viewer):
    """Sets a model's λ by slider, by typing, or from the data.

    If `path` is given, a `Live` of `lambda_path`, the slider marks the best λ and its range.
    """

    def __init__(self, model: MultirateModel, path: Live | None = None) -> None:
        super().__init__()
        self._model, self._path, self._showing = model, path, False
        self._slider = InstantSlider(start=_LOWEST, end=_INFINITE, step=_STEP, value=0)
        self._slider.param.update(label="λ slider", css_classes=["lambda-slider"])
        self._entry = pmui.TextInput(label="Smoothing λ", max_length=24, **CONTROL)
        self._choose = button("Choose from the data")
        self._meaning = Text(tone="caption", min_height=32)
        self._error = Text(model.param.error, "error")
        self._slider.param.watch(self._on_slide, "value")
        self._entry.param.watch(self._on_entry, "value")
        self._choose.on_click(lambda _: model.param.update(lam="auto"))
        model.param.watch(self._show, ["lam", "result"])
        if path:
            path.param.watch(self._mark, "result")
        self._mark()
        self._show()

    def __panel__(self) -> pn.Column:
        top = line(self._entry, self._choose)
        return stack(top, self._slider, self._meaning, self._error, gap=0)

    def _on_slide(self, event: Any) -> None:
        if not self._showing:
            scaled = math.inf if event.new > _HIGHEST + _STEP / 2 else 10**event.new
            self._model.lam = float(f"{scaled * self._model.data.tree.height:.3g}")

    def _on_entry(self, event: Any) -> None:
        if not self._showing:
            self._model.lam = read_typed(event.new or "auto")

    def _position(self, lam: float) -> float:
        if math.isinf(lam):
            return _INFINITE
        scaled = max(lam / self._model.data.tree.height, 10**_LOWEST)
        return min(math.log10(scaled), _HIGHEST)

    def _show(self, *_: Any) -> None:
        """The slider follows the setting, and the words follow the fit that is on show."""
        setting, fit = self._model.lam, self._model.result
        automatic = setting == "auto"
        lam = fit.lam if automatic and fit and fit.lam_chosen else setting
        self._showing = True
        try:
            with pn.io.hold():
                self._choose.variant = "contained" if automatic else "outlined"
                if isinstance(lam, int | float) and lam > 0:
                    self._move_slider(lam)
                if fit and (fit.lam == lam):
                    self._entry.value = "∞" if math.isinf(lam) else f"{float(f'{lam:.4g}'):g}"
                    self._slider.value_label = self._entry.value  # for a screen reader
                    meaning = describe_lambda(lam, fit.data.tree.height)
                    self._meaning.value = f"Larger λ smooths more. Here, {meaning}."
        finally:
            self._showing = False

    def _move_slider(self, lam: float) -> None:
        position, now = self._position(lam), self._slider.value
        if abs(position - now) >= 0.01:  # Otherwise it is there already, under the hand.
            self._slider.value = position

    def _mark(self, *_: Any) -> None:
        path = self._path and self._path.result
        marks = [{"value": _INFINITE, "label": "∞"}]
        rail: dict[str, Any] = {"opacity": 1, "height": 4, "background": style.FADED}
        if path:
            low, high = (
                100 * (self._position(lam) - _LOWEST) / (_INFINITE - _LOWEST)
                for lam in path.plausible
            )
            shaded = f"{style.FADED} {low - 1}%, {style.ORANGE} 0 {high + 1}%, {style.FADED} 0"
            rail["background"] = f"linear-gradient(to right, {shaded})"
            best = self._position(path.best)
            marks = [{"value": best, "label": "best"}, *marks * (best < _INFINITE - 0.8)]
        self._slider.param.update(marks=marks, sx=slider_look({"& .MuiSlider-rail": rail}))


def slider_look(more: dict[str, Any] | None = None) -> dict[str, Any]:
    """Small labels under the marks, and a thumb that keeps up with the hand."""
    return {
        "& label": {"display": "none"},  # It is for a screen reader.
        "& .MuiSlider-root": {"mb": "10px"},
        "& .MuiSlider-markLabel": {"fontSize": 11, "top": 22},
        "& .MuiSlider-thumb": {"transition": "none"},
    } | (more or {})
