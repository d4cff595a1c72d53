"""The Panel component that shows a tree of elements, and keeps the browser's copy of it true.

The browser numbers its messages, and each update says which it has heard. A control ignores any
value that was worked out before its own last message, so the last position always wins.
"""

import asyncio
import inspect
import json
import time
from collections.abc import Awaitable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import Children, JSComponent
from panel.io.state import set_curdoc

from traitscope.app import compat
from traitscope.app.models.live import Live, on_screen
from traitscope.app.models.runs import unexpected
from traitscope.app.models.turns import give_way, wait_for_turn
from traitscope.app.views.widgets.elements import Element, now
from traitscope.app.views.widgets.inputs import Input
from traitscope.errors import InputError
from traitscope.jit import is_compiling

BROWSER = Path(__file__).with_name("browser")
_SCRIPTS = ("sheet", "inputs", "files", "frame", "player")
_PATIENCE = 0.04  # Seconds that an update waits for quick work, so that it all comes at once.
_AT_WORK = 2.0  # For so many seconds after a visitor's action, their updates go first.
_NEW_AT_ONCE = 3  # Plots in one update: the top of a page comes first, and other tabs get a turn.


class Embedded(Element):
    """An element that holds a Panel pane of its own."""

    def ready(self) -> bool:
        """Whether it has something to show."""
        raise NotImplementedError

    def new_pane(self) -> Any:
        raise NotImplementedError

    def paint(self) -> None:
        """Bring the pane up to date."""


class Sheet(JSComponent):
    """One component for many elements, since each costs Panel about 5 ms to set up."""

    panes = Children()

    # Given as `_esm`, the scripts would be compiled first, which they do not need.
    _esm = "export const render = (to) => Function('to', to.model.esm_constants.script)(to)"
    _constants: ClassVar = {
        "script": compat.script()
        + "".join((BROWSER / f"{n}.js").read_text("utf-8") for n in _SCRIPTS)
        + "render(to)"
    }
    _stylesheets: ClassVar = [(BROWSER / "sheet.css").read_text("utf-8")]
    _render_policy = "manual"

    def __init__(self, root: Element, **params: Any) -> None:
        compat.install()
        super().__init__(**({"sizing_mode": "stretch_width", "margin": 0} | params))
        self._root = root
        self._elements: dict[int, Element] = {}
        self._watched: dict[param.Parameterized, Any] = {}
        self._shown: list[Element] = []
        self._sent: dict[int, dict[str, Any]] = {}
        self._places: dict[int, int] = {}
        self._replies: dict[int, Any] = {}
        self._problem: tuple[int, str] = 0, ""
        self._heard, self._due, self._arrived = 0, False, False
        self._compiling = False  # Words may depend on it, and nothing announces its changes.
        self._document: Any = None
        self._greeted: Any = None
        self._acted = -_AT_WORK
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: set[asyncio.Future] = set()
        self.on_msg(lambda event: self._hear(*json.loads(event.data)))

    def draw_now(self) -> None:
        """Give the plots their first picture without waiting for a browser."""
        self._describe()
        self._paint(len(self._elements))

    def close(self) -> None:
        """Let go of everything that it shows."""
        for subject, watcher in self._watched.items():
            subject.param.unwatch(watcher)
        for live in (live for element in self._elements.values() for live in element.work):
            live.close()
        for task in self._tasks:
            task.cancel()
        self._arrived, self._root, self._shown = False, Element(), []
        self._watched, self._elements = {}, {}

    def _hear(self, turn: int, target: int | str, sent: Any) -> None:
        self._heard = turn
        if target == "pulse" and self._compiling == is_compiling() and not self._due:
            self._send_msg(json.dumps({"heard": turn}))
            return
        if target == "hello" and sent != self._greeted:
            self._greeted = sent
            pn.state.onload(self._arrive)  # Until then, Panel drops what it is given to send.
        elif element := self._elements.get(target):  # type: ignore[arg-type]
            self._sent.get(element.id, {}).pop("value", None)
            if element is not self._root:  # Its update must not wait behind one that is queued.
                self._acted, self._due = time.monotonic(), False
                give_way()
            if isinstance(element, Input) or self._problem[0] == element.id:
                self._problem = 0, ""
            with on_screen():
                self._pass_on(turn, element, sent)
        self._refresh()

    def _arrive(self) -> None:
        """This browser may hold anything, such as a notebook's saved output, so start afresh."""
        self._document, self._loop = pn.state.curdoc, asyncio.get_running_loop()
        self._sent, self._places, self._arrived = {}, {}, True
        if context := self._document and self._document.session_context:
            self._spawn(self._await_cut(context))
        self._refresh()

    async def _await_cut(self, context: Any) -> None:
        """Bokeh cannot reconnect to a page that holds plots, so they go until the next arrival."""
        while context.session.connection_count:
            await asyncio.sleep(0.2)
        self._arrived = False
        with set_curdoc(self._document), pn.io.hold(self._document):
            self.panes = []

    def _pass_on(self, turn: int, element: Element, sent: Any) -> None:
        try:
            reply = element.receive(sent)
        except InputError as error:
            self._problem, reply = (element.id, str(error)), False
        if inspect.isawaitable(reply):
            self._spawn(self._reply_later(turn, element, reply))
        elif reply is not None:
            self._replies[turn] = reply

    async def _reply_later(self, turn: int, element: Element, reply: Awaitable) -> None:
        await self._settle(float("inf"))
        try:
            self._replies[turn] = await reply
        except InputError as error:
            self._problem, self._replies[turn] = (element.id, str(error)), False
        self._refresh()

    def _spawn(self, work: Any) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _refresh(self, *_: Any) -> None:
        if self._arrived and self._loop and not self._due:
            self._due = True
            self._loop.call_soon_threadsafe(lambda: self._spawn(self._update()))

    async def _settle(self, seconds: float) -> None:
        lives = [subject for subject in self._watched if isinstance(subject, Live)]
        start = time.monotonic()
        while any(live.busy for live in lives) and (waited := time.monotonic() - start) < seconds:
            await asyncio.sleep(0.001 + min(waited / 20, 0.05))

    async def _update(self) -> None:
        await self._settle(_PATIENCE)
        if time.monotonic() - self._acted > _AT_WORK:
            await wait_for_turn()
        self._send()

    def _send(self) -> None:
        self._due = False
        if not self._arrived:
            return
        with set_curdoc(self._document), on_screen(), pn.io.hold(self._document):
            self._compiling = is_compiling()
            self._paint(_NEW_AT_ONCE)
            message = {"root": self._root.id, "changes": self._changes(), "heard": self._heard}
            self._send_msg(json.dumps(message | {"replies": self._replies}))
        self._replies = {}
        if self._waiting():
            self._refresh()

    def _waiting(self) -> list[Embedded]:
        embedded = (element for element in self._shown if isinstance(element, Embedded))
        return [e for e in embedded if e.id not in self._places and e.ready()]

    def _paint(self, most: int) -> None:
        for element in self._shown:
            if isinstance(element, Embedded) and element.id in self._places:
                element.paint()
        if new := self._waiting()[:most]:
            kept = self.panes[: len(self._places)]
            self._places |= {element.id: len(kept) + at for at, element in enumerate(new)}
            self.panes = [*kept, *(element.new_pane() for element in new)]

    def _changes(self) -> dict[int, dict[str, Any]]:
        changes = {}
        for number, properties in self._describe().items():
            sent = self._sent.setdefault(number, {})
            if changed := {k: v for k, v in properties.items() if k not in sent or sent[k] != v}:
                changes[number] = changed
                sent |= changed
        return changes

    def _describe(self) -> dict[int, dict[str, Any]]:
        """Each element's properties. The work of those on show is woken, and the rest rests."""
        before, self._shown = self._shown, []
        described = dict(self._walk(self._root))
        for element in set(before) ^ (shown := set(self._shown)):
            for live in element.work:
                live.active = element in shown
        return described

    def _walk(self, element: Element) -> Iterator[tuple[int, dict[str, Any]]]:
        if element.id not in self._elements:
            self._adopt(element)
        properties: dict[str, Any] = {"kind": element.kind, "hidden": not now(element.visible)}
        if not properties["hidden"]:
            self._shown.append(element)
            number, problem = self._problem
            properties["problem"] = problem if number == element.id else ""
            try:
                properties |= element.describe()
            except Exception as error:  # One fault must not freeze the whole page.
                properties["problem"] = unexpected(error)
            if isinstance(element, Embedded):
                properties["place"] = self._places.get(element.id)
            properties["children"] = [child.id for child in element.children]
            for child in element.children:
                yield from self._walk(child)
        yield element.id, properties

    def _adopt(self, element: Element) -> None:
        self._elements[element.id] = element
        for subject in element.subjects:
            if subject not in self._watched:
                self._watched[subject] = subject.param.watch(self._refresh, list(subject.param))


class View(pn.viewable.Viewer):
    """An element that Panel can show on its own."""

    element: Element

    def __panel__(self) -> Sheet:
        sheet = Sheet(Element(self.element, css="alone"))
        sheet.draw_now()
        return sheet
