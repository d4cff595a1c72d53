"""The Learn page: a row of steps, the current question, and that step's figures and controls."""

import secrets
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.learn.controls import big_button, big_toggle, choice, tie, words
from traitscope.app.learn.lesson import STEPS
from traitscope.app.learn.settings import LearnSettings, seed_from
from traitscope.app.learn.state import Classroom
from traitscope.app.learn.steps import STEP_VIEWS, StepView
from traitscope.app.views.layout import cell, line, scrolling


class LearnPage(pn.viewable.Viewer):
    """Six guided steps on simulated data.

    Parameters
    ----------
    settings
        What the controls set. Setting one moves its control.
    open_data
        Called with the name of a simulation (see `simulated`) to open it in the dashboard.
    dark
        Whether the page is dark, or a Boolean parameter that says so.
    background
        Whether fits run in threads.
    """

    def __init__(
        self,
        settings: LearnSettings,
        open_data: Callable[[str], None],
        dark: Any = False,
        background: bool = True,
    ) -> None:
        super().__init__()
        self._settings, self._room = settings, Classroom(settings, background)
        self._open_data, self._dark = open_data, dark
        self._steps: dict[int, StepView] = {}
        self._question = words("", "title", "clamp(20px, 1.75vw, 30px)", align="center")
        self._text = words("", size="clamp(16px, 1.25vw, 21px)")
        self._text.styles = {"min-height": "calc(2.8 * clamp(16px, 1.25vw, 21px))"}
        self._answer = big_toggle("Answer", width=84)
        self._body = cell()
        self._layout = scrolling(
            self._top_row(), line(self._question, self._answer), self._text, self._body, gap=6
        )
        self._answer.param.watch(self._show_text, "value")
        settings.param.watch(self._turn, "step")
        self._turn()

    def __panel__(self) -> pn.Column:
        return self._layout

    def close(self) -> None:
        """Cancel all work."""
        self._room.close()

    def _top_row(self) -> pn.Row:
        settings = self._settings
        titles = {number: f"{number} {step.title}" for number, step in STEPS.items()}
        seed = pmui.TextInput(
            label="Seed or name", max_length=40, size="small", width=130, margin=0, align="center"
        )
        tie(seed, settings.param.seed, str, lambda text: settings.reseed(seed_from(text)))
        return line(
            choice("", titles, settings.param.step),
            pn.HSpacer(),
            seed,
            big_button(
                "Any seed", lambda: settings.reseed(secrets.randbelow(10_000)), variant="text"
            ),
            big_button("Reset", settings.restore_presets, variant="text"),
            gap=4,
        )

    def _turn(self, *_: Any) -> None:
        number = self._settings.step
        if number not in self._steps:
            self._steps[number] = STEP_VIEWS[number](self._room, self._open_data, self._dark)
        with pn.io.hold():
            for other, view in self._steps.items():
                view.active = other == number
            self._question.value, self._answer.value = STEPS[number].question, False
            self._show_text()
            self._body.objects = [self._steps[number]]

    def _show_text(self, *_: Any) -> None:
        step = STEPS[self._settings.step]
        answer = self._answer.value
        self._text.param.update(
            value=step.answer if answer else step.setting, tone="finding" if answer else "body"
        )
