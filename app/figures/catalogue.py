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


def draw(result: object, kind: str | None = None, **options: Any) -> Figure:
    """One of a result's figures. A `marked`, `lineage` or `clade` option may name its node."""
    entries = _entries(result)
    if not entries:
        raise InputError(f"A {type(result).__name__} has no figure.")
    if kind is not None and kind not in entries:
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(entries)}.')
    title, function = entries[kind or next(iter(entries))]
    data, known = result.data, {*options_of(function), *FINISHES}  # type: ignore[attr-defined]
    for name in options.keys() - known - {"frame"}:
        raise InputError(
            f'This figure has no option "{name}". It takes {", ".join(sorted(known))}.'
        )
    for name in {"marked", "lineage", "clade"} & options.keys():
        options[name] = None if options[name] is None else data.tree.find(options[name])
    figure = finished(function, data, **options)
    return figure if figure.caption else replace(figure, caption=f"{title}.")


def options_of(function: Callable[..., Figure]) -> set[str]:
    """Those that a user may give."""
    parameters = signature(function).parameters.values()
    return {p.name for p in parameters if p.default is not p.empty} - _INTERNAL
