"""The parts of a page. A property may be a function, which is asked again after every change.

So nothing has to be told what to watch, and nothing can be left showing an older value.
"""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import param

from traitscope.app.models.live import Live

_IDS = itertools.count(1)


class Element:
    """A box, or with `text`, words. Whatever they hold, they are never read as markup.

    Parameters
    ----------
    children
        Elements, or `View`s.
    css
        Its classes in sheet.css.
    visible
        While it is hidden, neither its other properties nor its children are asked for.
    subjects
        The Param objects whose changes may change it or its children.
    work
        Those of them that rest while it is out of sight.
    """

    kind = "box"
    """Its builder in the browser's scripts."""

    def __init__(
        self,
        *children: Any,
        css: Any = "",
        visible: Any = True,
        subjects: Iterable[param.Parameterized | None] = (),
        work: Iterable[Live] = (),
        **properties: Any,
    ) -> None:
        self.id = next(_IDS)
        self._children = [getattr(child, "element", child) for child in children]
        self.visible, self.work = visible, list(work)
        self.subjects = [subject for subject in (*subjects, *self.work) if subject is not None]
        self.properties = properties | {"css": css}

    @property
    def children(self) -> list["Element"]:
        return self._children

    def describe(self) -> dict[str, Any]:
        """Its properties as they stand, in JSON's types."""
        return {name: now(value) for name, value in self.properties.items()}

    def receive(self, sent: Any) -> Any:
        """Act on what the browser sent. A return value, which may be awaitable, is the reply."""


class Lazy(Element):
    """A box whose one child is built when it is first shown."""

    def __init__(self, build: Callable[[], Any], **options: Any) -> None:
        super().__init__(**options)
        self._build = build

    @property
    def children(self) -> list[Element]:
        if not self._children:
            built = self._build()
            self._children = [getattr(built, "element", built)]
        return self._children


class TableView(Element):
    """`rows` are lists of strings, and the first holds the headings."""

    kind = "table"


class Swatches(Element):
    """A key. `rows` pair a meaning with its colour."""

    kind = "swatches"


class Image(Element):
    """A picture at a data: `address`, with a `name` for those who cannot see it."""

    kind = "image"


class Outline(Element):
    """The area under evenly spaced `heights`, which run from 0 at its foot to 1 at its top."""

    kind = "outline"


def now(value: Any) -> Any:
    return value() if callable(value) else value


def text(words: Any, css: Any = "", **options: Any) -> Element:
    """A paragraph, which takes no room while it is empty."""
    return Element(text=words, tag="p", css=css, **options)


def caption(words: Any, css: str = "", **options: Any) -> Element:
    return text(words, f"caption {css}", **options)


def heading(words: Any, **options: Any) -> Element:
    return Element(text=words, tag="h3", **options)


def title(words: Any, **options: Any) -> Element:
    return Element(text=words, tag="h2", **options)


def alert(words: Any, **options: Any) -> Element:
    return text(words, "card error", role="alert", **options)


def stack(*children: Any, css: str = "", **options: Any) -> Element:
    return Element(*children, css=f"stack {css}", **options)


def line(*children: Any, css: str = "", **options: Any) -> Element:
    """Side by side, or on further lines where the page is narrow."""
    return Element(*children, css=f"line {css}", **options)


def about(live: Live, describe: Callable[[Any], Any], otherwise: Any = "") -> Callable[[], Any]:
    """A property that describes a result. It is worked out once for each result."""
    last: list[Any] = [None, otherwise]

    def value() -> Any:
        if live.result is not last[0]:
            last[:] = live.result, otherwise if live.result is None else describe(live.result)
        return last[1]

    return value
