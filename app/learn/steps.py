"""The steps: each puts together its figures, its live sentences and its controls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import traitscope as ts
from traitscope.app.learn import (
    answers,
    density_figures,
    evidence_figures,
    landscape_figures,
    path_figures,
    rate_figures,
    readings,
)
from traitscope.app.learn.controls import dial, stops
from traitscope.app.learn.lesson import PROCESS_NAMES, SCENARIO_NAMES
from traitscope.app.learn.player import Player, animate
from traitscope.app.learn.settings import HEIGHTS, LAMS, WALLED_PROCESSES
from traitscope.app.learn.shaper import shaper
from traitscope.app.learn.state import Classroom, Simulation
from traitscope.app.models.live import Live
from traitscope.app.views.plots.plot import Plot
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import Words, work_card
from traitscope.app.views.widgets.elements import Element, about, heading, line, stack, text
from traitscope.app.views.widgets.inputs import Button, Choice, Switch

_LETTERING = 15
_WANDERED = "Time to wander, H/τ"


class StepView:
    """Figures in a row, words under them, and controls at the foot."""

    answer: Callable[[], str]

    def __init__(self, room: Classroom, open_data: Callable[[str], None]) -> None:
        self.room, self.settings, self._open_data = room, room.settings, open_data
        lives = room.analysis.lives
        made = len(lives)
        figures, reading, controls = self.build(room.settings.param)
        rows = line(*figures, css="figures"), reading, line(*controls, css="foot")
        self.element = stack(*rows, work=lives[made:])

    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        """The figures, the words and the controls."""
        raise NotImplementedError

    def plot(self, scene: Scene, css: str = "", **options: Any) -> Element:
        analysis = self.room.analysis
        look: dict[str, Any] = {
            "background": analysis.background,
            "lettering": _LETTERING,
            "css": "fill",
        }
        return stack(Plot(scene, analysis.focus, **look, **options), css=css)

    def answer_from(self, write: Callable[..., str], data: Live, **inputs: Any) -> None:
        """The answer may take many fits, so it waits until it is asked for."""

        def if_asked(data: Any, answered: int, step: int, **arguments: Any) -> str:
            return write(data, **arguments) if answered == step else ""

        asked = {name: self.settings.param[name] for name in ("answered", "step")}
        found = self.room.live(if_asked, data, **asked, **inputs)
        self.answer = lambda: "" if found.busy or data.busy else found.result or ""

    def opener(self, data: Simulation) -> Button:
        return Button("Open in the dashboard", lambda: self._open_data(data.spec), css="quiet")

    def reading(self, words: Callable[[], str], data: Simulation) -> Element:
        """A live sentence, and the way to the dashboard."""
        return line(heading(words, css="reading"), self.opener(data))


def _card(source: Live, describe: Callable[[Any], Words]) -> Element:
    words = about(source, describe, ("", ""))
    return text(lambda: words()[0], lambda: words()[1])


class Wander(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        ratio = setting.h_over_tau
        data = {p: self.room.data("paths", process=p, ratio=ratio) for p in WALLED_PROCESSES}
        figures = [
            self.plot(Scene(process, path_figures.wandering, one), extend=animate)
            for process, one in data.items()
        ]
        for figure, one in zip(figures, data.values(), strict=True):
            figure.children.append(self.opener(one))
        self.answer_from(answers.wander, data["bm"], ratios=stops(ratio))
        controls = [dial(_WANDERED, ratio), Player(setting.time, WALLED_PROCESSES)]
        return figures, heading(about(data["bounded"], readings.bounces)), controls


class Forget(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        data = self.room.data(
            "spread", shape=setting.shape, ratio=setting.spread, start=setting.start
        )
        figures = [
            self.plot(
                Scene("folding", density_figures.folding, data, {"mirrors": setting.mirrors}),
                "larger",
            ),
            self.plot(Scene("tip histogram", density_figures.tip_histogram, data)),
        ]
        switches = stack(
            Switch("Show the mirror images", setting.mirrors),
            Switch("Make the species related", setting.related),
        )
        self.answer_from(answers.forget, data, ratios=stops(setting.spread))
        controls = [dial(_WANDERED, setting.spread), dial("Start", setting.start, 0.25), switches]
        return figures, self.reading(about(data, readings.flatness), data), controls


class Rates(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        data = self.room.data("rates", scenario=setting.scenario)
        fit = self.room.live(ts.fit_multirate, data, lam=setting.smoothing)
        figures = [
            self.plot(Scene("true tree", rate_figures.true_tree, data)),
            self.plot(Scene("estimated tree", rate_figures.estimated_tree, fit), "larger"),
            self.plot(Scene("recovery", rate_figures.true_against_estimated, fit), "larger"),
        ]
        self.answer_from(answers.rates, data, lams=stops(setting.smoothing))
        scenarios = {name: scenario for scenario, name in SCENARIO_NAMES.items()}
        controls = [
            dial("Smoothing λ", setting.smoothing),
            line(Element(text="True rates:"), Choice("True rates", setting.scenario, scenarios)),
        ]
        return figures, self.reading(about(fit, readings.recovery), data), controls


class Mystery(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        settings, data = self.settings, self.room.data("mystery")
        evidence, stage = self.room.evidence(data), {"stage": setting.stage}
        figures = [
            self.plot(
                Scene(
                    "mystery tree",
                    evidence_figures.mystery_tree,
                    data,
                    stage | {"evidence": evidence},
                )
            ),
            self.plot(Scene("mystery history", evidence_figures.mystery_history, data, stage)),
        ]
        cards = line(
            work_card(evidence, "Fitting and testing"),
            *(_card(evidence, partial(readings.clue, number)) for number in range(3)),
            css="cards",
            visible=lambda: settings.stage != "look",
        )

        def prompt() -> str:
            found = data.result, evidence.result
            return (
                readings.mystery_prompt(*found, settings.guess, settings.stage) if found[0] else ""
            )

        def go(label: str, stage: str, allowed: Callable[[], bool]) -> Button:
            turn = partial(settings.param.update, stage=stage)
            return Button(label, turn, enabled=lambda: allowed() and not data.busy, css="primary")

        guesses = {name: process for process, name in PROCESS_NAMES.items()}
        controls = [
            line(
                Element(text=lambda: f"Round {settings.round}. Your guess:"),
                Choice(
                    "Your guess", setting.guess, guesses, enabled=lambda: settings.stage != "reveal"
                ),
            ),
            line(
                go(
                    "Fit the models",
                    "fit",
                    lambda: settings.stage == "look" and settings.guess != "none",
                ),
                go("Reveal", "reveal", lambda: settings.stage == "fit"),
                Button("Next round", settings.next_round),
            ),
        ]
        self.answer = lambda: answers.MYSTERY
        return figures, stack(cards, self.reading(prompt, data)), controls


class FoolYourself(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        data = self.room.data("nothing")
        fit = self.room.live(ts.fit_multirate, data, lam=setting.noise_smoothing)
        figures = [
            self.plot(Scene("false rates", rate_figures.estimated_tree, fit)),
            self.plot(Scene("false bounds", evidence_figures.false_bounds, data)),
        ]
        cards = line(
            _card(fit, readings.false_rates),
            _card(self.room.live(readings.scores, data), readings.false_bounds),
            css="cards",
        )
        self.answer_from(answers.fool_yourself, data, lam=LAMS[0])
        return figures, cards, [dial("Smoothing λ", setting.noise_smoothing), self.opener(data)]


class FairTest(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        settings, data = self.settings, self.room.data("nothing")
        rates, bounds = self.room.tests(data)
        missing = "The simulations will appear here."
        figures = [
            self.plot(
                Scene("rate test", evidence_figures.rates_against_luck, rates, missing=missing)
            ),
            self.plot(
                Scene("bounds test", evidence_figures.bounds_against_luck, bounds, missing=missing)
            ),
        ]
        cards = line(
            work_card(
                rates, "Simulating", partial(readings.against_luck, subject="that the rate varies")
            ),
            work_card(bounds, "Simulating", partial(readings.against_luck, subject="of bounds")),
            css="cards",
            visible=lambda: settings.tested,
        )
        run = Button(
            lambda: "Clear the tests" if settings.tested else "Run both tests",
            lambda: settings.param.update(tested=not settings.tested),
            css="primary",
        )
        self.answer = lambda: answers.fair_test(rates.result, bounds.result)
        return figures, cards, [run, self.opener(data)]


class Landscaping(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Element, list[Any]]:
        settings, heights = self.settings, {name: setting[name] for name in HEIGHTS}
        data = self.room.data("shaped", **heights, ratio=setting.settling)
        fit, tests = self.room.landscape(data)
        figures = [
            shaper(settings),
            self.plot(Scene("settling", landscape_figures.settling, data), extend=animate),
            self.plot(Scene("recovered", landscape_figures.recovered, data, {"fit": fit})),
        ]
        cards = line(
            work_card(fit, "Fitting", readings.recovered_shape),
            work_card(tests, "Testing", readings.tested_shape),
            css="cards steady",
            visible=lambda: settings.fitted,
        )
        run = Button(
            lambda: "Clear the fit" if settings.fitted else "Fit the tips",
            lambda: settings.param.update(fitted=not settings.fitted),
            css="primary",
        )
        self.answer = lambda: answers.landscape(fit.result)
        controls = [dial(_WANDERED, setting.settling), Player(setting.playing, ["settling"])]
        words = line(heading(about(data, readings.settled), css="reading"), run, self.opener(data))
        return figures, stack(cards, words), controls


_VIEWS = Wander, Forget, Rates, Mystery, FoolYourself, FairTest, Landscaping
STEP_VIEWS = dict(enumerate(_VIEWS, start=1))
