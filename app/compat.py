"""Every use of Panel's private code. Each mends a fault of one series of versions.

tests/app/test_compat.py fails as soon as a fault is gone, so that its patch can go too.
"""

import logging
import sys
from contextlib import suppress
from functools import cache
from typing import Any

import panel as pn
from bokeh.settings import settings
from panel.io import document
from panel.io.resources import LOCAL_DIST
from tornado.websocket import WebSocketClosedError

SERIES = "1.9."

unpatched_dispatch = getattr(document, "_dispatch_msgs", None)

NO_ECHO = """
for (const link of view.model.document.roots().filter((root) => root.client_comm_id)) {
  const send = link._document_changed.bind(link)
  link._document_changed = (event) => event.sync === false || send(event)
}
"""
"""A script that stops a notebook from sending the kernel's own changes back to it.

An echo can undo a newer change, and that of a whole page is more than Jupyter's socket takes.
"""


def applies() -> bool:
    return bool(pn.__version__.startswith(SERIES))


@cache
def install() -> None:
    """Apply the patches, once."""
    if applies():
        document._dispatch_msgs = _dispatch_all
        logging.getLogger("asyncio").addFilter(_is_a_fault)


def prepare_notebook() -> None:
    """Loading the extension twice would undo the user's own options for it."""
    if "IPython" in sys.modules and not pn.extension._loaded:
        pn.extension(inline=True)  # Inline, a notebook needs no internet.


def prepare_page(doc: Any, icon: str) -> None:
    """Panel learns where its styles are only when it writes the page's HTML.

    A session that a slow or returning browser starts by its socket gets them from the internet.
    """
    doc.template_variables["app_favicon"] = icon
    if settings.resources(default="server") == "server":
        doc.template_variables["dist_url"] = "/".join(filter(None, [pn.state.rel_path, LOCAL_DIST]))


def script() -> str:
    """The patches in the browser, as the function that a sheet calls with its view."""
    return f"function mendPanel(view) {{{NO_ECHO if applies() else ''}}}"


async def _dispatch_all(doc: Any) -> None:
    """Panel forgets a message that is queued while it sends another: often the last of a drag."""
    if doc in document._WRITE_MSGS:
        document._WRITE_BLOCK[doc] = True
    with suppress(WebSocketClosedError):  # A tab may close with an update on its way.
        await unpatched_dispatch(doc)  # type: ignore[misc]


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A tab that closes in the middle of a message leaves writes that no one waits for."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
