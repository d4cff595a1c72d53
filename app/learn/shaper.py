"""A landscape with handles to drag. Each is a slider, so keyboards and fingers work too."""

from functools import partial

from traitscope.app.learn.datasets import HANDLES, through
from traitscope.app.learn.landscape_figures import TRAIT
from traitscope.app.learn.settings import HEIGHTS, TALLEST, LearnSettings
from traitscope.app.views.widgets.elements import Element, Outline, caption, heading, line, stack
from traitscope.app.views.widgets.inputs import Slider


def shaper(settings: LearnSettings) -> Element:
    def curve() -> list[float]:
        heights = -through([getattr(settings, name) for name in HEIGHTS])(TRAIT) / TALLEST
        return heights.round(3).tolist()

    def spoken(name: str) -> str:
        return f"{getattr(settings, name):g} of {TALLEST:g}"

    places = [f"{x:g}".replace("-", "−") for x in HANDLES]
    handles = [
        Slider(
            f"Height at {place}",
            settings.param[name],
            (0, TALLEST, 0.1),
            spoken=partial(spoken, name),
        )
        for name, place in zip(HEIGHTS, places, strict=True)
    ]
    return stack(
        heading("Your landscape: drag the dots"),
        Element(Outline(heights=curve), *handles, css="handles"),
        line(*(Element(text=place) for place in places), css="places"),
        caption("Trait"),
        css="shaper",
    )
