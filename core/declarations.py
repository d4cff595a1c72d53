"""How a model describes itself, so that every interface can offer it without knowing it.

A declaration names its functions as "module:function" within the package. Nothing numerical is
imported until one of them is called.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import reduce
from importlib import import_module
from typing import Any, Literal

from traitscope.errors import InputError
from traitscope.parallel import Progress
from traitscope.typed import read_typed
from traitscope.wording import quote


def resolve(path: str) -> Any:
    """The object that "module:name" stands for."""
    module, _, name = path.partition(":")
    return reduce(getattr, name.split("."), import_module(f"traitscope.{module}"))


@dataclass(frozen=True)
class Setting:
    """A keyword of a function, as people type it.

    Attributes
    ----------
    words, number
        The words that it takes, with "none" for None; and int or float if it takes a number.
    option
        Its name on the command line, if that is not `name`.
    several
        Whether it is a list, such as of names.
    parser
        Reads its text, if `words` and `number` cannot.
    """

    name: str
    default: Any
    help: str
    words: tuple[str, ...] = ()
    number: type | None = float
    option: str = ""
    several: bool = False
    parser: str = ""

    def parse(self, text: str) -> Any:
        if self.parser:
            return resolve(self.parser)(text)
        if not (self.words or self.number):
            return text
        value = read_typed(text)
        if ("none" if value is None else value) in self.words:
            return value
        if self.number and isinstance(value, int | self.number):
            return self.number(value)
        kinds = {int: ["a whole number"], float: ["a number"]}.get(self.number or str, [])
        raise InputError(f"{quote(text)} is not {' or '.join([*kinds, *self.words])}")

    def by_default(self, default: Any) -> "Setting":
        return replace(self, default=default)


@dataclass(frozen=True)
class Analysis:
    """A function from a data set, or from another analysis's result, to a `Result`.

    Attributes
    ----------
    name
        What a report calls the result, in its script and its files.
    command
        Its command, if it has one.
    of
        The `name` of the analysis whose result it takes in place of the data.
    heading
        Its heading in a report; without one, reports leave it out.
    finding
        If it tests something: the prefix of its columns in `many`, and what it finds evidence of.
    other_findings
        The same for further tests, whose columns are among its result's `estimates`.
    tables
        Those of its result's tables that the dashboard offers, each with a label.
    needs
        An attribute that the data must have, such as "groups".
    figures
        Those of its result's figures that a report shows, unless it is asked for all.
    role
        "finding" comes first in a report and "diagnostic" last; "extra" is only in a full one.
    most_tips
        On a larger tree it is slow, and only a full report runs it.
    cost
        Roughly its share of a report's time, for the progress bar.
    """

    name: str
    function: str
    help: str
    settings: tuple[Setting, ...] = ()
    command: str = ""
    of: str = "data"
    heading: str = ""
    finding: tuple[str, str] | None = None
    other_findings: tuple[tuple[str, str], ...] = ()
    tables: tuple[tuple[str, str], ...] = ()
    needs: str = ""
    figures: tuple[str, ...] = ()
    role: Literal["finding", "diagnostic", "extra"] = "finding"
    most_tips: float = math.inf
    cost: float = 1.0

    def pick(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Its own settings from among `chosen`, with defaults for the others."""
        return {s.name: chosen.get(s.name, s.default) for s in self.settings}

    def run(
        self,
        subject: Any,
        chosen: Mapping[str, Any],
        executor: Executor | None = None,
        progress: Progress | None = None,
    ) -> Any:
        function = resolve(self.function)
        return function(subject, **self.pick(chosen), **work_options(function, executor, progress))


def applies(declared: "Analysis | Row", data: Any) -> bool:
    """Whether the data have what it needs."""
    return not declared.needs or bool(getattr(data, declared.needs))


def work_options(function: Callable, executor: Executor | None, progress: Progress | None) -> dict:
    """Those of the keywords `executor` and `progress` that `function` takes."""
    taken = inspect.signature(function).parameters
    offered = {"executor": executor, "progress": progress}
    return {name: value for name, value in offered.items() if name in taken}


@dataclass(frozen=True)
class Scenario:
    """A model of `simulate`.

    Attributes
    ----------
    process
        Takes the tree, σ², the scenario's own settings and a generator, and gives a `Process`. It
        checks those settings, and fills in their defaults.
    """

    name: str
    process: str
    settings: tuple[Setting, ...] = ()


@dataclass(frozen=True)
class Row:
    """A row in the table of models: its key, its name, and a function that gives its `Score`.

    `needs` is as for an `Analysis`. Past `most_tips`, the row is given only when it is asked for.
    """

    key: str
    name: str
    function: str
    needs: str = ""
    most_tips: float = math.inf


@dataclass(frozen=True)
class Model:
    """A model, declared once.

    Attributes
    ----------
    key
        Its name for `--model` and for `analyse_many`.
    title
        The title of its section in a report.
    fit, analyses
        The fit, and what else can be asked of the model.
    rivals
        Pairs of a verdict and a function that offers this model as its cause. The verdicts are
        "rates", "bounds" (against BM) and "walls" (against OU).
    view
        The module with its figures.
    """

    key: str
    title: str
    fit: Analysis
    analyses: tuple[Analysis, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    rows: tuple[Row, ...] = ()
    rivals: tuple[tuple[str, str], ...] = ()
    view: str = ""


SE = Setting("se", "auto", "the rule for measurement error", ("auto", "none", "fit"), None)
SEED = Setting("seed", 0, "for the random draws", number=int)
REPLICATES = Setting("replicates", 199, "simulated data sets for each test", number=int)
TESTING = (REPLICATES, SEED)
