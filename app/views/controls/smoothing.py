"""The λ slider."""

import math
from collections.abc import Callable
from typing import Any

from traitscope.app.models.fits import MultirateModel
from traitscope.app.models.live import Live
from traitscope.app.views.widgets.elements import Element, alert, caption, line, stack
from traitscope.app.views.widgets.inputs import Binding, Button, Slider, TextBox
from traitscope.app.views.widgets.sheet import View
from traitscope.errors import InputError
from traitscope.multirate.words import describe_lambda
from traitscope.typed import read_typed
from traitscope.wording import quote

# The slider runs over log₁₀(λ/H), and its last step stands for ∞.
_LOWEST, _INFINITE, _STEP = -4.0, 3.5, 0.05
_HIGHEST = _INFINITE - _STEP


class LambdaControl(View):
    """Sets a model's λ by slider, by typing, or from the data.

    If `path` is given, a `Live` of `lambda_path`, the slider marks the best λ and its range.
    """

    def __init__(self, model: MultirateModel, path: Live | None = None) -> None:
        super().__init__()
        self._model, self._path = model, path
        entry = lambda_entry("Smoothing λ", self._lam, lambda lam: setattr(model, "lam", lam))
        choose = Button(
            "Choose from the data",
            lambda: model.param.update(lam="auto"),
            pressed=lambda: model.lam == "auto",
        )
        slider = Slider(
            "λ slider",
            Binding(lambda: self._position(self._lam() or model.data.tree.height), self._slide),
            (_LOWEST, _INFINITE, _STEP),
            marks=self._marks,
            band=self._band,
            spoken=lambda: written(self._lam()),
            css="lambda-slider",
        )
        self.element = stack(
            line(entry, choose, css="fields"),
            slider,
            caption(self._meaning, "two-lines"),
            refusal(model),
            css="tight",
            subjects=[model, path],
        )

    def _lam(self) -> float | None:
        """The setting, or the λ that the data chose; None until they have."""
        setting, fit = self._model.lam, self._model.result
        if isinstance(setting, int | float):
            return setting if setting > 0 else None
        return fit.lam if fit and fit.lam_chosen else None

    def _slide(self, position: float) -> None:
        scaled = math.inf if position > _HIGHEST + _STEP / 2 else 10**position
        self._model.lam = float(f"{scaled * self._model.data.tree.height:.3g}")

    def _position(self, lam: float) -> float:
        if math.isinf(lam):
            return _INFINITE
        scaled = max(lam / self._model.data.tree.height, 10**_LOWEST)
        return min(math.log10(scaled), _HIGHEST)

    def _marks(self) -> list[tuple[float, str]]:
        if not (self._path and (path := self._path.result)):
            return [(_INFINITE, "∞")]
        best = self._position(path.best)
        return [(best, "best"), *[(_INFINITE, "∞")] * (best < _INFINITE - 0.6)]

    def _band(self) -> tuple[float, float] | None:
        if not (self._path and (path := self._path.result)):
            return None
        low, high = map(self._position, path.plausible)
        return low - _STEP, high + _STEP

    def _meaning(self) -> str:
        lam, height = self._lam(), self._model.data.tree.height
        return "Larger λ smooths more." + (f" Here, {describe_lambda(lam, height)}." if lam else "")


def lambda_entry(label: str, get: Callable[[], Any], assign: Callable[[Any], Any]) -> TextBox:
    """A box for λ. An emptied one asks for the λ that the data choose."""

    def read(text: str) -> None:
        lam = read_typed(text or "auto")
        if lam != "auto" and not (isinstance(lam, int | float) and lam > 0):
            raise InputError(f"λ cannot be {quote(text)}. Type a number above 0, or inf.")
        assign(lam)

    return TextBox(label, Binding(lambda: written(get()), read), hint="auto")


def written(lam: Any) -> str:
    if not isinstance(lam, int | float):
        return ""
    return "∞" if math.isinf(lam) else f"{float(f'{lam:.4g}'):g}"


def refusal(model: Live) -> Element:
    """Why the model's settings give no fit."""
    kept = " The plots show the last fit that worked."
    return alert(lambda: model.error and model.error + kept * (model.result is not None))
