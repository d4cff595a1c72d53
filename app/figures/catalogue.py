"""Which figures each kind of result has. Each model's view adds its own."""

from collections.abc import Callable
from functools import cache, partial, singledispatch
from importlib import import_module
from inspect import signature
from typing import Any, NamedTuple

from traitscope.app.figures.spec import Figure
from traitscope.errors import InputError
from traitscope.models import MODELS


class Entry(NamedTuple):
    caption: str
    draw: Callable[..., Figure]


def entry(caption: str, draw: Callable[..., Figure], *arguments: Any, **options: Any) -> Entry:
    return Entry(caption, partial(draw, *arguments, **options))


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
    """The names of a result's figures, each with a caption. The first is its default."""
    return {kind: found.caption for kind, found in _entries(result).items()}


def draw(result: object, kind: str | None = None, **options: Any) -> Figure:
    """One of a result's figures. A `marked`, `lineage` or `clade` option may name its node."""
    entries = _entries(result)
    if not entries:
        raise InputError(f"A {type(result).__name__} has no figure.")
    if kind is not None and kind not in entries:
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(entries)}.')
    function = entries[kind or next(iter(entries))].draw
    for name in options.keys() - (known := signature(function).parameters.keys()):
        raise InputError(f'This figure has no option "{name}". It takes {", ".join(known)}.')
    for name in {"marked", "lineage", "clade"} & options.keys():
        if options[name] is not None:
            options[name] = result.data.tree.find(options[name])  # type: ignore[attr-defined]
    return function(**options)
