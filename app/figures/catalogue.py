"""Which figures each kind of result has. Each model's view adds its own."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial, singledispatch
from importlib import import_module
from inspect import signature
from typing import Any, NamedTuple

from traitscope.app.figures.finish import FINISHES, finished
from traitscope.app.figures.spec import Figure
from traitscope.errors import InputError
from traitscope.models import MODELS

_INTERNAL = {"frame", "across", "model", "colours", "distinct", "flagged", "heat", "walls"}


class Entry(NamedTuple):
    title: str
    draw: Callable[..., Figure]


def entry(title: str, draw: Callable[..., Figure], *arguments: Any, **options: Any) -> Entry:
    return Entry(title, partial(draw, *arguments, **options))


@singledispatch
def figures(result: object) -> dict[str, Entry]:
    """A result's figures by name. A view registers a function for each of its results."""
    return {}


@cache
def _load_views() -> None:
    for view in {"app.figures.across", *(model.view for model in MODELS.values() if model.view)}:
        import_module(f"traitscope.{view}")


def _entries(result: object) -> dict[str, Entry]:
    _load_views()
    return figures(result)


def kinds(result: object) -> dict[str, str]:
    """The names of a result's figures, each with a title. The first is its default."""
    return {kind: found.title for kind, found in _entries(result).items()}


def _entry(result: object, kind: str | None) -> Entry:
    entries = _entries(result)
    if not entries:
        raise InputError(f"A {type(result).__name__} has no figure.")
    if kind is not None and kind not in entries:
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(entries)}.')
    return entries[kind or next(iter(entries))]


def options_of(result: object, kind: str | None = None) -> set[str]:
    """The options that a user may give one of a result's figures."""
    parameters = signature(_entry(result, kind).draw).parameters.values()
    return {*(p.name for p in parameters if p.default is not p.empty), *FINISHES} - _INTERNAL


def draw(
    result: Any, kind: str | None = None, frame: tuple[int, int] | None = None, **options: Any
) -> Figure:
    """One of a result's figures. A `marked`, `lineage` or `clade` option may name its node."""
    (title, function), known = _entry(result, kind), options_of(result, kind)
    for name in options.keys() - known:
        raise InputError(
            f'This figure has no option "{name}". It takes {", ".join(sorted(known))}.'
        )
    for name in {"marked", "lineage", "clade"} & options.keys():
        options[name] = None if options[name] is None else result.data.tree.find(options[name])
    figure = finished(function, result.data, frame=frame, **options)
    return figure if figure.caption else replace(figure, caption=f"{title}.")
