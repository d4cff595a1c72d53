"""Makes sure that results computed in the background reach the browser, all and in order."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent
from panel.io import document
from tornado.websocket import WebSocketClosedError

from traitscope.app.models.live import Live

_send_queued = document._dispatch_msgs


def install() -> None:
    Live.may_publish = staticmethod(_page_can_change)  # type: ignore[method-assign]
    Live.publishing = staticmethod(pn.io.hold)  # All that a result changes is one message.
    document._dispatch_msgs = _send_all_queued
    logging.getLogger("asyncio").addFilter(_is_a_fault)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A tab that closes in the middle of a message leaves writes that no one waits for."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


async def _send_all_queued(doc: Any) -> None:
    """Panel 1.9 forgets a message queued while it sends another: often the last of a drag."""
    if doc in document._WRITE_MSGS:
        document._WRITE_BLOCK[doc] = True
    with suppress(WebSocketClosedError):  # A tab may close with an update on its way.
        await _send_queued(doc)


async def _page_can_change() -> bool:
    """Wait out the time between the browser's taking its copy of the page and having drawn it.

    Panel drops what changes meanwhile. Returns False if the tab was closed instead.
    """
    if pn.state.loaded or not pn.state.curdoc.session_context.session.connection_count:
        return True
    outcome = asyncio.get_running_loop().create_future()

    def settle(loaded: bool) -> None:
        if not outcome.done():
            outcome.set_result(loaded)

    pn.state.onload(lambda: settle(True))
    pn.state.on_session_destroyed(lambda _: settle(False))
    return await outcome


class Arrival(JSComponent):
    """Says when a notebook has drawn it. Changes sent before then can arrive out of order.

    It also stops the notebook from sending the kernel's own changes back, as Panel 1.9 does. An
    echo can undo a newer change, and that of a whole page is more than Jupyter's socket takes.
    """

    drawn = param.Boolean()

    _esm = """
    export function render({ model, view }) {
      setTimeout(() => {
        for (const link of view.model.document.roots().filter((root) => root.client_comm_id)) {
          const send = link._document_changed.bind(link)
          link._document_changed = (event) => event.sync === false || send(event)
        }
        model.drawn = true
      })
    }
    """
