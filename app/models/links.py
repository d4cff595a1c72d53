"""A view as the query of a link, and back."""

import math
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.fits import FitModel
from traitscope.app.models.focus import ZOOMS
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source
from traitscope.errors import InputError
from traitscope.groups.occupancy import require_groups
from traitscope.groups.words import find_group
from traitscope.multirate.choice import check_lambda
from traitscope.typed import read_typed, write_typed
from traitscope.wording import quote

_MOST_LISTED = 50


class Key(NamedTuple):
    """One entry of a link.

    Attributes
    ----------
    write, read
        Gives its text, or None if it is at its default; and applies a text.
    public
        Whether it may go in the address now. The others are only kept in the visitor's tab.
    """

    name: str
    write: Callable[[], str | None]
    read: Callable[[str], Any]
    public: Callable[[], bool] = lambda: True


def write_link(keys: Iterable[Key], whole: bool = False) -> str:
    """The query for the address, or with `whole`, all that the tab needs to restore its view."""
    texts = {key.name: key.write() for key in keys if whole or key.public()}
    return urlencode({name: text for name, text in texts.items() if text is not None})


def read_link(query: str, keys: Iterable[Key]) -> list[str]:
    """Apply every usable value in a query, and return a sentence for each of the others."""
    entries, known = dict(parse_qsl(query.removeprefix("?"))), {key.name: key for key in keys}
    offered = [name for name, key in known.items() if key.public()]
    problems = [
        f'The link\'s {quote(name, 40)} was left out. Was "{meant}" meant?'
        for name in entries.keys() - known.keys()
        for meant in get_close_matches(name, offered, 1, 0.65)
    ]
    for name in (name for name in known if name in entries):
        try:
            known[name].read(entries[name])
        except ValueError as error:
            reason = f" {error}" if isinstance(error, InputError) else ""
            problems.append(f"The link's {name}, {quote(entries[name], 40)}, was left out.{reason}")
    return problems


def plain_keys(owner: param.Parameterized, *names: str, prefix: str = "") -> list[Key]:
    """Keys for parameters that are a word, a number or a flag, and check themselves."""
    return [
        Key(prefix + name, partial(_changed, owner, name), partial(_set, owner, name))
        for name in names
    ]


def private(keys: Iterable[Key]) -> list[Key]:
    return [key._replace(public=lambda: False) for key in keys]


def analysis_keys(analysis: Analysis, simulation: Callable[[str], Source]) -> list[Key]:
    """The data, then their settings. A user's own data, and their settings, are not public."""

    def original() -> tuple[Source, str]:
        return analysis.source.original or (analysis.source, analysis.trait)

    def named(kind: str) -> str | None:
        link = original()[0].link
        return link[1] if link and link[0] == kind else None

    def trait() -> str | None:
        source, trait = original()
        return None if trait == source.traits[0] else trait

    keys = [
        Key("example", partial(named, "example"), lambda text: _open(analysis, _example(text))),
        Key("sim", partial(named, "sim"), lambda text: _open(analysis, simulation(text))),
        Key("trait", trait, lambda text: _open(analysis, analysis.source, text)),
        Key(
            "without",
            lambda: " + ".join(analysis.source.left_out) or None,
            partial(_leave_out, analysis),
        ),
        Key("transform", lambda: analysis.source.scale, lambda text: analysis.amend(scale=text)),
        *_group_keys(analysis),
        *_setting_keys(analysis),
        *_focus_keys(analysis),
    ]
    return [key._replace(public=lambda: original()[0].link is not None) for key in keys]


def _group_keys(analysis: Analysis) -> Iterator[Key]:
    def write() -> str | None:
        tree = analysis.data.tree
        return "\n".join(f"{name}\t{tree.spans[node]}" for node, name in tree.clade_names) or None

    def read(text: str) -> None:
        names = dict(line.split("\t") for line in text.split("\n")[:_MOST_LISTED])
        analysis.loaded.name_clades(names)  # It refuses what is not a clade here.
        analysis.names = names

    def read_reference(name: str) -> None:
        find_group(require_groups(analysis.data), name)
        analysis.reference = name

    yield Key("clades", write, read)
    yield from plain_keys(analysis, "by_clades")
    yield Key("reference", lambda: analysis.reference, read_reference)


def _setting_keys(analysis: Analysis) -> Iterator[Key]:
    def write(model: FitModel, name: str) -> str | None:
        value, usual = getattr(model, name), model.settings[name].default
        return None if value == analysis.source.bounds.get(name, usual) else write_typed(value)

    def read(model: FitModel, name: str, text: str) -> None:
        model.choose(name, read_typed(text))

    def read_compared(text: str) -> None:
        first, second, third = map(read_typed, text.split("_"))
        for lam in (first, second, third):
            check_lambda(lam)
        analysis.compared = first, second, third

    yield Key(
        "se",
        partial(_changed, analysis, "se"),
        lambda text: analysis.param.update(se=read_typed(text)),
    )
    owners = {name: m for m in (analysis.multirate, analysis.bounded) for name in m.settings}
    for name, model in owners.items():
        if name != "se":
            yield Key(name, partial(write, model, name), partial(read, model, name))
    yield Key(
        "inside",
        lambda: (
            None if analysis.inside == analysis.has_known_bound else write_typed(analysis.inside)
        ),
        partial(_set, analysis, "inside"),
    )
    yield Key(
        "compared",
        lambda: analysis.compared and "_".join(map(write_typed, analysis.compared)),
        read_compared,
    )


def _focus_keys(analysis: Analysis) -> Iterator[Key]:
    focus = analysis.focus

    def write_zoom(name: str) -> str | None:
        zoom = getattr(focus, name)
        return zoom and "_".join(f"{side:.{_digits(zoom)}g}" for side in zoom)

    def read_zoom(name: str, text: str) -> None:
        left, right, bottom, top = zoom = tuple(map(float, text.split("_")))
        if not (left < right and bottom < top and all(abs(side) < 1e100 for side in zoom)):
            raise ValueError(text)
        setattr(focus, name, zoom)

    yield Key(
        "species",
        lambda: None if focus.selected is None else analysis.data.tree.node_names[focus.selected],
        lambda text: focus.param.update(selected=analysis.data.tree.find(text)),
    )
    yield from plain_keys(focus, "grey", "landscape")
    yield plain_keys(focus, "time")[0]._replace(name="slice")
    for name in ZOOMS:
        yield Key(name, partial(write_zoom, name), partial(read_zoom, name))


def _digits(zoom: tuple[float, ...]) -> int:
    """Enough to place each side to a thousandth of the view."""
    narrowest = min(zoom[1] - zoom[0], zoom[3] - zoom[2])
    return 3 + math.ceil(math.log10(max(map(abs, zoom)) / narrowest + 1))


def _changed(owner: param.Parameterized, name: str) -> str | None:
    value = getattr(owner, name)
    return None if value == type(owner).param[name].default else write_typed(value)


def _set(owner: param.Parameterized, name: str, text: str) -> None:
    kind = owner.param[name]
    if isinstance(kind, param.Boolean):
        setattr(owner, name, bool(("false", "true").index(text)))
    else:
        setattr(owner, name, read_typed(text) if isinstance(kind, param.Number) else text)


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
    for tip in text.split(" + ")[:_MOST_LISTED]:
        analysis.amend(without=tip)
