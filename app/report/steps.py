"""The analyses of a report. One list both runs them and writes the script that repeats them."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from traitscope.bounded.settings import given_bounds
from traitscope.calibration.bootstrap import check_settings
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade, Tree
from traitscope.declarations import REPLICATES, Analysis, applies
from traitscope.errors import InputError, TooFewTips
from traitscope.groups.words import find_group
from traitscope.inference.model import COMPARISON, VERDICTS
from traitscope.models import ANALYSES, MODELS, settings_of, shared_by
from traitscope.multirate.model import CLADE
from traitscope.parallel import Progress, part_of

_TOO_SLOW = 'The section "{}" is slow on a tree of this size. Ask for a full report to add it.'


@dataclass(frozen=True)
class ReportStep:
    """`name = function(subject, **options)`, under the title of a section."""

    name: str
    analysis: Analysis
    section: str
    own: dict[str, Any] = field(default_factory=dict)

    def source(self, options: dict[str, Any]) -> str:
        function, subject = self.analysis.function.partition(":")[2], self.analysis.of
        arguments = [f"{option}={_literal(value)}" for option, value in options.items()]
        if "." in function:
            return f"{self.name} = {subject}.{function.partition('.')[2]}({', '.join(arguments)})"
        return f"{self.name} = ts.{function}({', '.join([subject, *arguments])})"


class Plan:
    """The steps of one report, and once it has run, their results and their lines of script."""

    def __init__(
        self, data: Dataset, clades: Sequence[Clade], inside: bool, full: bool, **chosen: Any
    ) -> None:
        known = settings_of(VERDICTS, *ANALYSES.values())
        for name in chosen.keys() - known.keys():
            raise InputError(f"A report has no setting {name}. It takes {', '.join(known)}.")
        self.data, self._inside, self.full = data, inside, full
        self.chosen = {name: setting.default for name, setting in known.items()} | chosen
        check_settings(self.chosen["replicates"], self.chosen["seed"], optional=True)
        named = [name for node, name in data.tree.clade_names if node]
        self._clades = [_as_named(data.tree, clade) for clade in clades or named]
        self.steps = list(self._steps())
        self.results: dict[str, Any] = {}
        self.script: list[str] = []
        self.left_out = [
            _TOO_SLOW.format(model.title)
            for model in MODELS.values()
            if not full and data.tree.n_tips > model.fit.most_tips
        ]

    def _steps(self) -> Iterator[ReportStep]:
        if self.chosen["replicates"]:
            yield ReportStep(VERDICTS.name, VERDICTS, "The tests")
        yield ReportStep(COMPARISON.name, COMPARISON, "The tests", {"replicates": 0})
        for model in MODELS.values():
            for analysis in (model.fit, *model.analyses):
                wanted = applies(analysis, self.data) and (self.full or self._is_usual(analysis))
                if CLADE in analysis.settings:
                    for number, clade in enumerate(self._clades, 1):
                        yield ReportStep(
                            f"clade_{number}", analysis, model.title, {CLADE.name: clade}
                        )
                elif analysis.heading and wanted:
                    yield ReportStep(analysis.name, analysis, model.title)

    def _is_usual(self, analysis: Analysis) -> bool:
        return analysis.role != "extra" and self.data.tree.n_tips <= analysis.most_tips

    def run(self, executor: Executor | None, progress: Progress) -> None:
        for key in ("bounded", "multirate"):  # So that a bad setting is refused before slow work.
            fit = MODELS[key].fit
            fit.run(self.data, shared_by(fit, self.chosen, (None, None)))
        if self.data.groups:
            find_group(self.data.groups, self.chosen["reference"])
        tested = 0.05 + self.chosen["replicates"] / 199
        costs = [
            step.analysis.cost * (tested if REPLICATES in step.analysis.settings else 1)
            for step in self.steps
        ]
        for at, step in enumerate(self.steps):
            options = shared_by(step.analysis, self.chosen | step.own, self._within())
            subject, part = (
                self.results.get(step.analysis.of, self.data),
                part_of(progress, at, costs),
            )
            try:
                self.results[step.name] = step.analysis.run(subject, options, executor, part)
                self.script.append(step.source(options))
            except TooFewTips as error:
                self.left_out.append(f"{error} It was left out.")
            part(1, 1)
        self.steps = [step for step in self.steps if step.name in self.results]

    def _within(self) -> tuple:
        """The bounds that the rates stay inside: those that are given, supported or insisted on."""
        bounds = self.chosen["lower"], self.chosen["upper"]
        if self._inside:
            return bounds
        verdicts = self.results.get(VERDICTS.name)
        return verdicts.within if verdicts else given_bounds(*bounds)


def _as_named(tree: Tree, clade: Clade) -> str | list[str]:
    """A clade's lasting name; or a list of tips as it was given, for the result to comment on."""
    tips = clade if isinstance(clade, int | np.integer | str) else list(clade)
    node = tree.find(tips)
    return tips if isinstance(tips, list) and len(tips) > 2 else tree.node_names[node]


def _literal(value: Any) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)
