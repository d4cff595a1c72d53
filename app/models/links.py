"""A view as the query of a link, and back. A user's own data, and its settings, stay out."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source
from traitscope.bounded.likelihood import Likelihood
from traitscope.bounded.settings import read_bounds, read_grid
from traitscope.engine.tip_errors import tip_errors
from traitscope.errors import InputError
from traitscope.multirate.choice import check_lambda
from traitscope.typed import read_typed, write_typed
from traitscope.wording import quote

_SETTINGS = ("lam", "ties", "se", "lower", "upper", "grid")
_MOST_LEFT_OUT = 50


def write_link(analysis: Analysis, *plain: tuple[param.Parameterized, list[str]]) -> str:
    """The query for an analysis, and for the named parameters of some other objects."""
    entries: dict[str, Any] = {}
    for owner, names in plain:
        entries |= _changed(owner, *names)
    amended = analysis.source
    source, trait = amended.original or (amended, analysis.trait)
    if source.link:
        entries |= dict([source.link])
        if trait != source.traits[0]:
            entries["trait"] = trait
        advice = {"without": " + ".join(amended.left_out), "transform": amended.scale}
        entries |= {name: value for name, value in advice.items() if value}
        for name in _SETTINGS:
            entries |= _changed(_owner(analysis, name), name)
        if analysis.focus.selected is not None:
            entries["species"] = analysis.data.tree.node_names[analysis.focus.selected]
    return urlencode({name: write_typed(value) for name, value in entries.items()})


def read_link(
    query: str,
    analysis: Analysis,
    simulation: Callable[[str], Source],
    *plain: tuple[param.Parameterized, list[str]],
) -> list[str]:
    """Apply every usable value in a query, and return a sentence for each of the others."""
    entries = dict(parse_qsl(query.removeprefix("?")))
    readers: dict[str, Callable[[str, str], Any]] = {
        "example": lambda _, text: _open(analysis, _example(text)),
        "sim": lambda _, text: _open(analysis, simulation(text)),
        "trait": lambda _, text: _open(analysis, analysis.source, text),
        "without": lambda _, text: _leave_out(analysis, text),
        "transform": lambda _, text: analysis.amend(scale=text),
        **dict.fromkeys(_SETTINGS, lambda name, text: _set_model(analysis, name, text)),
        "species": lambda _, text: analysis.focus.param.update(
            selected=analysis.data.tree.find(text)
        ),
    }
    for owner, names in plain:
        readers |= dict.fromkeys(names, lambda name, text, owner=owner: _set(owner, name, text))  # type: ignore[misc]
    problems = [
        f'The link\'s {quote(name, 40)} was left out. Was "{meant}" meant?'
        for name in entries.keys() - readers.keys()
        for meant in get_close_matches(name, readers, 1, 0.65)
    ]
    for name, read in readers.items():
        try:
            if name in entries:
                read(name, entries[name])
        except ValueError as error:
            reason = f" {error}" if isinstance(error, InputError) else ""
            problems.append(f"The link's {name}, {quote(entries[name], 40)}, was left out.{reason}")
    return problems


def _changed(owner: param.Parameterized, *names: str) -> dict[str, Any]:
    values = {name: getattr(owner, name) for name in names}
    return {name: value for name, value in values.items() if value != owner.param[name].default}


def _owner(analysis: Analysis, name: str) -> param.Parameterized:
    if name == "se":
        return analysis
    return analysis.multirate if name in ("lam", "ties") else analysis.bounded


def _example(name: str) -> Source:
    if name not in EXAMPLE_SOURCES:
        raise InputError(f"The examples are {', '.join(EXAMPLE_SOURCES)}.")
    return EXAMPLE_SOURCES[name]


def _open(analysis: Analysis, source: Source, trait: str | None = None) -> None:
    trait = trait or source.traits[0]
    if trait not in source.traits:
        raise InputError(f"The traits are {', '.join(source.traits)}.")
    analysis.open(source, trait, source.load(trait))


def _leave_out(analysis: Analysis, text: str) -> None:
    for tip in text.split(" + ")[:_MOST_LEFT_OUT]:
        analysis.amend(without=tip)


def _set(owner: param.Parameterized, name: str, text: str) -> None:
    default = owner.param[name].default
    value = (
        text
        if isinstance(default, str)
        else {"true": True, "false": False}.get(text, read_typed(text))
    )
    if isinstance(value, bool) != isinstance(default, bool):
        raise ValueError(text)
    setattr(owner, name, value)


def _set_model(analysis: Analysis, name: str, text: str) -> None:
    """Check the setting first: a model keeps a bad one, and would have no fit to show."""
    value, data = read_typed(text), analysis.data
    if name == "lam":
        check_lambda(value)
    elif name == "grid":
        read_grid(value, data.tree.n_tips)
    elif name in ("lower", "upper"):
        bounds = {"lower": analysis.bounded.lower, "upper": analysis.bounded.upper, name: value}
        read_bounds(Likelihood(data, tip_errors(data, analysis.se)), **bounds)
    setattr(_owner(analysis, name), name, value)
