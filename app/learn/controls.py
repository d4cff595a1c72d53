"""Sliders that the back of a room can read."""

import math

import param

from traitscope.app.views.widgets.elements import Element, heading, stack
from traitscope.app.views.widgets.inputs import Binding, Slider, bound

_ROUND = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def stops(setting: param.Parameter) -> list[float]:
    """Where a logarithmic slider can stand: ten round numbers in each decade."""
    low, high = (round(10 * math.log10(end)) for end in setting.bounds)
    return [_stop(place) for place in range(low, high + 1)]


def _stop(place: int) -> float:
    return float(f"{_ROUND[place % 10]}e{place // 10}")


def dial(label: str, setting: param.Parameter, step: float | None = None) -> Element:
    """A slider over the setting's bounds, logarithmic unless it has a `step`, under its value."""
    get, assign = binding = bound(setting)
    low, high = setting.bounds

    def words() -> str:
        return f"{label} = {get():g}".replace("-", "−")

    if step:
        marks = [(at, f"{at:g}".replace("-", "−")) for at in (low, (low + high) / 2, high)]
    else:
        binding = Binding(lambda: math.log10(get()), lambda at: assign(_stop(round(10 * at))))
        low, high = round(math.log10(low)), round(math.log10(high))
        marks = [(power, f"{10.0**power:g}") for power in range(low, high + 1)]
    slider = Slider(label, binding, (low, high, step or 0.1), marks=marks, spoken=words)
    return stack(heading(words), slider, css="dial")
