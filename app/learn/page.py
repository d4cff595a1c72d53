"""The Learn page: a row of steps, the current question, and that step's figures and controls."""

import secrets
from collections.abc import Callable
from functools import cache, partial

from traitscope.app.learn.lesson import STEPS
from traitscope.app.learn.settings import LONGEST_NAME, LearnSettings
from traitscope.app.learn.state import Classroom
from traitscope.app.learn.steps import STEP_VIEWS, StepView
from traitscope.app.models.analysis import Analysis
from traitscope.app.views.widgets.elements import Element, Lazy, line, stack, text, title
from traitscope.app.views.widgets.inputs import Binding, Button, Choice, TextBox


def learn_page(
    settings: LearnSettings, analysis: Analysis, open_data: Callable[[str], None]
) -> Element:
    """`open_data` is given the name of a simulation (see `simulated`) to analyse."""
    room = Classroom(settings, analysis)

    @cache
    def view(number: int) -> StepView:
        return STEP_VIEWS[number](room, open_data)

    def answered() -> bool:
        return bool(settings.answered == settings.step)

    def toggle_answer() -> None:
        settings.answered = 0 if answered() else settings.step

    def is_on(number: int) -> bool:
        return bool(number == settings.step)

    top = line(
        Choice("Steps", settings.param.step, {f"{n} {step.title}": n for n, step in STEPS.items()}),
        Element(css="grow"),
        TextBox(
            "Seed or name",
            Binding(lambda: settings.seed, settings.reseed),
            LONGEST_NAME,
            css="seed",
        ),
        Button("Any seed", lambda: settings.reseed(str(secrets.randbelow(10_000))), css="quiet"),
        Button("Reset", settings.restore_presets, css="quiet"),
        css="fields",
    )
    question = line(
        title(lambda: STEPS[settings.step].question, css="grow"),
        Button("Answer", toggle_answer, pressed=answered),
    )
    words = text(
        lambda: view(settings.step).answer() if answered() else STEPS[settings.step].setting,
        lambda: "setting" + " card finding" * answered(),
    )
    steps = [Lazy(partial(view, n), css="step", visible=partial(is_on, n)) for n in STEPS]
    return stack(top, question, words, Element(*steps, css="steps"), css="learn")
