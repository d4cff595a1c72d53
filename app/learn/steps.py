"""The six steps: each puts together its figures, its live sentences and its controls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import param

from traitscope.app.learn import (
    density_figures,
    evidence_figures,
    path_figures,
    rate_figures,
    readings,
)
from traitscope.app.learn.controls import (
    Slide,
    big_button,
    big_switch,
    big_toggle,
    choice,
    slider,
    tie,
    words,
)
from traitscope.app.learn.lesson import PROCESS_NAMES, SCENARIO_NAMES
from traitscope.app.learn.player import Player
from traitscope.app.learn.settings import WALLED_PROCESSES
from traitscope.app.learn.state import Classroom
from traitscope.app.models.job import Job
from traitscope.app.models.live import Live
from traitscope.app.views.layout import cell, line, stack

_H_OVER_TAU_MARKS = {10.0**power: f"{10.0**power:g}" for power in range(-3, 2)}
_LAMBDA_MARKS = {0.01: "0.01", 0.1: "0.1", 1: "1", 10: "10", 100: "100"}
_FILL = {"sizing_mode": "stretch_both", "styles": {"flex": "1 1 0", "min-height": "220px"}}


class StepView(pn.viewable.Viewer):
    """Figures in a row, words under them, and controls at the foot."""

    active = param.Boolean(True, doc="False while another step is on show.")

    def __init__(self, room: Classroom, open_data: Callable[[str], None], dark: Any) -> None:
        super().__init__()
        self.room, self.settings = room, room.settings
        self._open_data, self._dark = open_data, dark
        figures, reading, controls = self.build(room.settings.param)
        self._layout = cell(
            line(*figures, gap=12, **_FILL), reading, line(*controls, gap=20), gap=8
        )

    def __panel__(self) -> pn.Column:
        return self._layout

    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        """The figures, the words and the controls."""
        raise NotImplementedError

    def plot(self, draw: Callable[..., Any], name: str, extend: Any = None, **inputs: Any) -> Slide:
        """A live figure. An input that is a `Live` stands for its result."""
        inputs = {k: v.param.result if isinstance(v, Live) else v for k, v in inputs.items()}
        shared = {"dark": self._dark, "active": self.param.active}
        return Slide(
            draw, inputs, name=name, extend=extend, background=self.room.background, **shared
        )

    def opener(self, spec: Live) -> Any:
        return big_button(
            "Open in the dashboard", lambda: self._open_data(spec.result), variant="text"
        )

    def reading(self, describe: Callable[..., str], spec: Live, **inputs: Any) -> pn.Row:
        """A live sentence, and the way to the dashboard."""
        sentence = self.room.derive(describe, **inputs)
        return line(words(sentence.param.result, "heading", align="center"), self.opener(spec))


def _card(source: Live, describe: Callable[[Any], tuple[str, str]], height: int = 34) -> Any:
    """A box of words about a result; for a job, with its progress until then."""
    card = words("", "verdict", min_height=height, styles={"flex": "1 1 0", "display": "grid"})

    def show(*_: Any) -> None:
        value, tone, share = source.error, "verdict", 0.0
        if isinstance(source, Job) and source.state == "running":
            value, share = f"Simulating… {source.progress:.0%}", source.progress
        elif source.result is not None:
            value, tone = describe(source.result)
        card.param.update(value=value, tone=tone, progress=share)

    watched = ["result", "error", "state", "progress"]
    source.param.watch(show, [name for name in watched if name in source.param])
    show()
    return card


class Wander(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        room, player = self.room, Player(self.settings, WALLED_PROCESSES)
        specs = {
            p: room.spec("paths", process=p, ratio=setting.h_over_tau) for p in WALLED_PROCESSES
        }
        data = {process: room.data(spec) for process, spec in specs.items()}
        figures = [
            cell(
                self.plot(path_figures.wandering, process, player.animate, data=data[process]),
                self.opener(spec),
                gap=0,
            )
            for process, spec in specs.items()
        ]
        sentence = room.derive(readings.bounces, data=data["bounded"].param.result)
        ratio = slider("H/τ = {:g}", setting.h_over_tau, _H_OVER_TAU_MARKS, log=True)
        return figures, words(sentence.param.result, "heading"), [ratio, player]


class Forget(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        room = self.room
        shape = room.derive(lambda related: "birth" if related else "star", related=setting.related)
        spec = room.spec(
            "spread", shape=shape.param.result, ratio=setting.spread, start=setting.start
        )
        data = room.data(spec)
        density = self.plot(density_figures.folding, "folding", data=data, mirrors=setting.mirrors)
        histogram = self.plot(density_figures.tip_histogram, "tip histogram", data=data)
        switches = (
            big_switch("Show the mirror images", setting.mirrors),
            big_switch("Make the species related", setting.related),
        )
        controls = [
            cell(slider("H/τ = {:g}", setting.spread, _H_OVER_TAU_MARKS, log=True), share=2),
            cell(slider("Start = {:g}", setting.start, {-5: "−5", 0: "0", 5: "5"}, step=0.25)),
            stack(*switches, sizing_mode="fixed", width=250, height=64),
        ]
        reading = self.reading(readings.flatness, spec, data=data.param.result)
        return [cell(density, share=1.4), cell(histogram)], reading, controls


class Rates(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        spec = self.room.spec("rates", scenario=setting.scenario)
        data = self.room.data(spec)
        fit = self.room.rates(data, setting.smoothing)
        figures = [
            cell(self.plot(rate_figures.true_tree, "true tree", data=data)),
            cell(self.plot(rate_figures.estimated_tree, "estimated tree", fit=fit), share=1.28),
            cell(self.plot(rate_figures.true_against_estimated, "recovery", fit=fit), share=1.4),
        ]
        controls = [
            slider("Smoothing λ = {:g}", setting.smoothing, _LAMBDA_MARKS, log=True),
            choice("True rates", SCENARIO_NAMES, setting.scenario),
        ]
        return figures, self.reading(readings.recovery, spec, fit=fit.param.result), controls


class Mystery(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        spec = self.room.spec("mystery")
        data = self.room.data(spec)
        evidence, shown = self.room.evidence(data), {"data": data, "stage": setting.stage}
        figures = [
            cell(
                self.plot(evidence_figures.mystery_tree, "mystery tree", **shown, evidence=evidence)
            ),
            cell(self.plot(evidence_figures.mystery_history, "mystery history", **shown)),
        ]
        cards = line(*(_card(evidence, partial(readings.clue, k), 54) for k in range(3)))
        inputs = {"data": data.param.result, "guess": setting.guess, "stage": setting.stage}
        prompt = self.reading(readings.mystery_prompt, spec, **inputs)
        guess = choice("Your guess", PROCESS_NAMES, setting.guess)
        fit, reveal = (
            big_button(
                label,
                partial(self.settings.param.update, stage=stage),
                align="end",
                variant="contained",
            )
            for label, stage in (("Fit the models", "fit"), ("Reveal", "reveal"))
        )

        def allow(*_: Any) -> None:
            stage = self.settings.stage
            guess.disabled, cards.visible = stage == "reveal", stage != "look"
            fit.disabled = stage != "look" or self.settings.guess == "none"
            reveal.disabled = stage != "fit"

        self.settings.param.watch(allow, ["guess", "stage"])
        allow()
        return figures, stack(cards, prompt, gap=4), [guess, fit, reveal]


class FoolYourself(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        spec = self.room.spec("nothing")
        data = self.room.data(spec)
        fit = self.room.rates(data, setting.noise_smoothing)
        figures = [
            cell(self.plot(rate_figures.estimated_tree, "false rates", fit=fit)),
            cell(self.plot(evidence_figures.false_bounds, "false bounds", data=data)),
        ]
        cards = (
            _card(fit, readings.false_rates),
            _card(self.room.comparison(data), readings.false_bounds),
        )
        smoothing = slider("Smoothing λ = {:g}", setting.noise_smoothing, _LAMBDA_MARKS, log=True)
        return figures, line(*cards, gap=12), [smoothing, self.opener(spec)]


class FairTest(StepView):
    def build(self, setting: Any) -> tuple[list[Any], Any, list[Any]]:
        spec = self.room.spec("nothing")
        rates, bounds = self.room.tests(self.room.data(spec))
        figures = [
            cell(self.plot(evidence_figures.rates_against_luck, "rate test", test=rates)),
            cell(self.plot(evidence_figures.bounds_against_luck, "bounds test", test=bounds)),
        ]
        cards = (
            _card(rates, partial(readings.against_luck, subject="that the rate varies"), 54),
            _card(bounds, partial(readings.against_luck, subject="of bounds"), 54),
        )
        run = tie(big_toggle("", prominent=True, width=160), setting.tested)
        run.label = setting.tested.rx.where("Clear the tests", "Run both tests")
        return figures, line(*cards, gap=12), [run, pn.HSpacer(), self.opener(spec)]


STEP_VIEWS = dict(enumerate([Wander, Forget, Rates, Mystery, FoolYourself, FairTest], start=1))
