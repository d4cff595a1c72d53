"""Buttons, menus, boxes and sliders, and the one way that they are bound to a setting."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import param

from traitscope.app.views.widgets.elements import Element, now
from traitscope.errors import InputError
from traitscope.typed import read_typed
from traitscope.wording import quote


class Binding(NamedTuple):
    """How a control reads and sets its value. To refuse one, `set` raises an `InputError`."""

    get: Callable[[], Any]
    set: Callable[[Any], Any]


def bound(setting: Binding | param.Parameter) -> Binding:
    if isinstance(setting, Binding):
        return setting
    return Binding(
        partial(getattr, setting.owner, setting.name), partial(setattr, setting.owner, setting.name)
    )


class Button(Element):
    """Calls `action`. A press that was under way when it was disabled or hidden does nothing."""

    kind = "button"

    def __init__(self, label: Any, action: Callable[[], Any], **options: Any) -> None:
        super().__init__(**({"label": label, "enabled": True} | options))
        self._action = action

    def receive(self, sent: Any) -> None:
        if now(self.properties["enabled"]) and now(self.visible):
            self._action()


class Input(Element):
    """A control that shows the value in use, also after one that it sent was changed or refused."""

    def __init__(self, label: Any, setting: Binding | param.Parameter, **options: Any) -> None:
        self._binding = bound(setting)
        shown = {"label": label, "enabled": True, "value": self._shown}
        super().__init__(**(shown | options))

    def receive(self, sent: Any) -> None:
        if now(self.properties["enabled"]):
            self._take(sent)

    def _shown(self) -> Any:
        return self._binding.get()

    def _take(self, sent: Any) -> None:
        raise NotImplementedError


class Switch(Input):
    kind = "switch"

    def _take(self, sent: Any) -> None:
        self._binding.set(bool(sent))


class TextBox(Input):
    """A box for text of up to `longest` letters, which is sent on Enter or on leaving it."""

    kind = "entry"

    def __init__(self, label: Any, setting: Any, longest: int = 24, **options: Any) -> None:
        super().__init__(label, setting, longest=longest, **options)

    def _take(self, sent: Any) -> None:
        self._binding.set(str(sent)[: self.properties["longest"]].strip())


def whole_number(
    label: Any,
    setting: Binding | param.Parameter,
    limits: Callable[[], tuple[int, int]],
    **options: Any,
) -> TextBox:
    """A box for a whole number within limits."""
    get, assign = bound(setting)

    def read(text: str) -> None:
        number, (least, most) = read_typed(text), limits()
        if not (isinstance(number, int) and least <= number <= most):
            raise InputError(f"{quote(text)} is not a whole number from {least:,} to {most:,}.")
        assign(number)

    return TextBox(label, Binding(lambda: str(get()), read), **options)


class Search(TextBox):
    """A box that offers what `suggest` makes of the text so far."""

    kind = "search"

    def __init__(
        self, label: str, setting: Any, suggest: Callable[[str], list[str]], **options: Any
    ) -> None:
        super().__init__(label, setting, longest=500, **options)
        self._suggest = suggest

    def receive(self, sent: Any) -> Any:
        if isinstance(sent, dict):
            return self._suggest(str(sent.get("typed"))[:500])
        return super().receive(sent)


class Select(Input):
    """A menu. `options` maps each label to its value."""

    kind = "select"

    def __init__(
        self,
        label: Any,
        setting: Any,
        options: Mapping[str, Any] | Callable[[], Mapping[str, Any]],
        **others: Any,
    ) -> None:
        self._options = options
        super().__init__(label, setting, options=lambda: list(now(options)), **others)

    def _shown(self) -> str | None:
        value = self._binding.get()
        return next((text for text, known in now(self._options).items() if known == value), None)

    def _take(self, sent: Any) -> None:
        if str(sent) in (options := now(self._options)):
            self._binding.set(options[str(sent)])


class Choice(Select):
    """A row of buttons, of which at most one is pressed; with `tabs=True`, a row of tabs."""

    kind = "choice"


class Slider(Input):
    """A slider over `span`: (start, end, step).

    `marks` are (position, text) pairs, `band` is a stretch to shade, and `spoken` is the value
    for a screen reader.
    """

    kind = "slider"

    def __init__(
        self, label: Any, setting: Any, span: tuple[float, float, float], **options: Any
    ) -> None:
        super().__init__(label, setting, span=span, **options)

    def _take(self, sent: Any) -> None:
        start, end, _ = self.properties["span"]
        if isinstance(sent, int | float) and math.isfinite(sent):
            self._binding.set(min(max(sent, start), end))
