"""Words, widgets and plots at a size that the back of a room can read."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param
from bokeh import models

from traitscope.app.figures import style
from traitscope.app.views.lambda_control import InstantSlider, slider_look
from traitscope.app.views.layout import button, stack, switch
from traitscope.app.views.plot import LivePlot
from traitscope.app.views.text import Text

_FONT = {"fontSize": 16, "textTransform": "none", "textWrap": "nowrap"}
_FOCUS = {"outline": f"3px solid {style.ORANGE}", "outlineOffset": "-3px"}
_FILLED = {"bgcolor": "primary.main", "color": "primary.contrastText"}
_BUTTON = _FONT | {"height": 36, "&.Mui-focusVisible": _FOCUS}


def words(value: Any, tone: str = "body", size: str = "16px", **params: Any) -> Text:
    return Text(value, tone, stylesheets=[f"div {{ font-size: {size} !important; }}"], **params)


def big_button(label: str, action: Callable[[], Any], **params: Any) -> pmui.Button:
    widget = button(label, sx=_BUTTON, **params)
    widget.on_click(lambda _: action())
    return widget


def big_toggle(label: str, prominent: bool = False, **params: Any) -> pmui.Toggle:
    look = _BUTTON | {"color": "primary.main", "borderColor": "primary.main"}
    if prominent:
        look["&, &:hover, &.Mui-selected, &.Mui-selected:hover"] = _FILLED
    return pmui.Toggle(label=label, sx=look, size="small", margin=0, align="center", **params)


def big_switch(label: str, setting: param.Parameter) -> pmui.Switch:
    return tie(
        switch(label, sx={"& .MuiTypography-root": {"fontSize": "16px !important"}}), setting
    )


class OptionalChoice(pmui.RadioButtonGroup):
    """Its parent presses the first button when none is pressed, and would guess for the student."""

    _allows_none = True


def choice(label: str, options: dict[Any, str], setting: param.Parameter) -> Any:
    """A row of buttons, one for each value. A value without a button leaves none pressed."""
    look = {"& .MuiToggleButton-root": _BUTTON | {"px": 1.5, "color": "text.primary"}}
    group = OptionalChoice(
        label=label,
        options={text: value for value, text in options.items()},
        sx=look,
        size="small",
        margin=0,
        align="center",
    )
    return tie(group, setting, to_widget=lambda value: value if value in options else None)


def slider(
    label: str,
    setting: param.Parameter,
    marks: dict[float, str],
    step: float = 0.05,
    log: bool = False,
) -> pn.Column:
    """A slider over the setting's bounds, with `label` formatted with its value above it."""
    place = math.log10 if log else float

    def assign(position: float) -> None:
        value = float(f"{10**position:.2g}") if log else round(position, 3)
        setattr(setting.owner, setting.name, value)

    def show(*_: Any) -> None:
        heading.value = label.format(getattr(setting.owner, setting.name)).replace("-", "−")
        if log:  # A screen reader would otherwise say the logarithm.
            widget.value_label = heading.value

    start, end = map(place, setting.bounds)
    labels = {
        "& .MuiSlider-markLabel": {"fontSize": 14, "top": 24, "color": "text.primary"},
    }
    widget = InstantSlider(
        label=label.partition(" = ")[0],
        start=start,
        end=end,
        step=step,
        marks=[{"value": place(at), "label": text} for at, text in marks.items()],
        size="medium",
        tooltips=False,
        sx=slider_look(labels),
        margin=(0, 12),
    )
    heading = words("", "heading", margin=(0, 12))
    tie(widget, setting, place, assign)
    setting.owner.param.watch(show, setting.name)
    show()
    return stack(heading, widget, gap=0, height=64)


def tie(
    widget: Any,
    setting: param.Parameter,
    to_widget: Callable[[Any], Any] = lambda value: value,
    assign: Callable[[Any], None] | None = None,
) -> Any:
    """Keep a widget and a setting equal. Neither echoes the other, so no value is rounded twice."""
    owner, name, busy = setting.owner, setting.name, False
    assign = assign or partial(setattr, owner, name)

    def guarded(update: Callable[[], None]) -> Callable[..., None]:
        def run(*_: Any) -> None:
            nonlocal busy
            if not busy:
                busy = True
                try:
                    update()
                finally:
                    busy = False

        return run

    def show() -> None:
        widget.value = to_widget(getattr(owner, name))

    show()
    owner.param.watch(guarded(show), name)
    widget.param.watch(guarded(lambda: assign(widget.value)), "value")
    return widget


class Slide(LivePlot):
    """A live plot with large lettering, which a stray drag or scroll cannot move.

    `extend` is given the Bokeh plot once, before it is shown.
    """

    def __init__(self, *args: Any, extend: Callable[[Any], None] | None = None, **params: Any):
        self._extend = extend
        super().__init__(*args, **params)

    def _render(self, figure: Any) -> Any:
        plot = super()._render(figure)
        plot.toolbar.update(tools=[], active_drag=None)
        plot.toolbar_location = None
        _fix_size(plot.title, "text_font_size", 18)
        for axis in plot.axis:
            _fix_size(axis, "axis_label_text_font_size", 16)
            _fix_size(axis, "major_label_text_font_size", 15)
        for bar in plot.select(models.ColorBar):
            _fix_size(bar, "title_text_font_size", 16)
            _fix_size(bar, "major_label_text_font_size", 15)
        plot.update(outline_line_color=None, min_border_top=36, min_border_bottom=34)
        for glyph in plot.select(models.Line):
            glyph.line_join = "bevel"
        if self._extend:
            self._extend(plot)
        return plot


def _fix_size(model: Any, name: str, pixels: int) -> None:
    """Set a font size, and put it back whenever the page's theme resets it."""
    size = {name: f"{pixels}px"}
    model.update(**size)
    model.js_on_change(name, models.CustomJS(args={"size": size}, code="cb_obj.setv(size)"))
