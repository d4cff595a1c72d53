"""Each of these fails once Panel has mended a fault. Then delete its patch from app/compat.py."""

import asyncio
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import panel as pn
import pytest
from bokeh.document import Document
from panel.io import document
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from traitscope.app import compat


def test_the_patches_are_for_this_series_and_wait_for_a_call():
    assert compat.applies()
    script = (
        "import traitscope.app.dashboard, panel.io.document as d, traitscope.app.compat as c\n"
        "assert d._dispatch_msgs is c.unpatched_dispatch\n"
        "c.install()\n"
        "assert d._dispatch_msgs is not c.unpatched_dispatch"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("patched", [False, True])
def test_panel_still_forgets_a_message_that_was_queued_while_it_sent_another(patched):
    doc, connection = Document(), mock.Mock(_socket=SimpleNamespace())
    document._WRITE_MSGS[doc] = {connection: ["the last of a drag"]}  # The block has been lifted.
    with mock.patch.object(document, "dispatch_django", return_value=[]) as send:
        asyncio.run((compat._dispatch_all if patched else compat.unpatched_dispatch)(doc))
    assert send.called == patched


def test_panel_still_abandons_a_write_when_a_tab_closes_in_the_middle_of_a_message():
    connection = mock.Mock(**{"_socket.ws_connection.is_closing.return_value": False})
    writes = mock.patch.object(
        WebSocketHandler, "write_message", side_effect=[1, WebSocketClosedError]
    )
    with writes, pytest.raises(WebSocketClosedError):
        document.dispatch_tornado(connection, msg=mock.Mock())


@pytest.mark.parametrize("patched", [False, True])
def test_panel_still_takes_styles_from_the_internet_for_a_page_that_it_did_not_write(patched):
    doc = Document()
    if patched:
        compat.prepare_page(doc, "")
    with pn.config.set(inline=False):
        styles = pn.Spacer().get_root(doc).stylesheets
    assert any(getattr(style, "url", "").startswith("https:") for style in styles) != patched


def test_a_notebook_still_sends_the_kernels_own_changes_back():
    source = (Path(pn.__file__).parent / "models" / "comm_manager.ts").read_text()
    assert "_document_changed(event" in source and "event.sync" not in source
