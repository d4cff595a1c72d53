"""Serves the dashboard."""

import asyncio
import atexit
import errno
import gc
import subprocess
import sys
import threading
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

_EVERY_INTERFACE = ("0.0.0.0", "::")
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # A page makes about so many, and keeps them.
_COMPILE = "import traitscope as ts; ts.fit_bounded(ts.example('mammals')).node_values"
_GRACE = 30  # Seconds that a tab's work is kept after its connection is cut.


def serve(
    data: Dataset | None = None,
    port: int = 5006,
    address: str = "127.0.0.1",
    show: bool = True,
    allow_origins: Iterable[str] = (),
    se: str | None = "auto",
    **panel_options: Any,
) -> None:
    """Run until interrupted. Each visitor gets a dashboard of their own.

    Pages may be opened as localhost, as `address`, or as one of `allow_origins` (host[:port]).
    """
    # What is imported lives for good. Kept from the collector, it is loaded sooner, and is
    # not walked again, with every visitor waiting, each time a tab closes.
    gc.disable()
    import panel as pn
    from bokeh.application.handlers import Handler
    from panel.io.application import build_applications
    from panel.util import edit_readonly

    from traitscope.app.dashboard import Dashboard
    from traitscope.app.models.turns import wait_for_turn

    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    sys.setswitchinterval(0.001)  # A fit passes through several threads, and waits for each.

    class Doorman(Handler):
        def modify_document(self, doc: Any) -> None:
            """It adds nothing to a page."""

        async def on_session_created(self, session_context: Any) -> None:
            await wait_for_turn()

    apps = build_applications(lambda: Dashboard(data, se=se).__panel__(), "traitscope", False)
    apps["/"].add(Doorman())
    named = [] if address in _EVERY_INTERFACE else [address]
    try:
        server = pn.serve(
            apps,
            port=port,
            address=address,
            websocket_origin=[
                *(f"{host}:{port}" for host in ("localhost", "127.0.0.1", *named)),
                *allow_origins,
            ],
            login_template=str(Path(__file__).with_name("login.html")),
            log_function=_send_promptly,
            show=False,
            start=False,
            verbose=False,
            unused_session_lifetime_milliseconds=1000 * _GRACE,
            check_unused_sessions_milliseconds=2000,
            **panel_options,
        )
    except OSError as error:
        advice = "Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise InputError(f"Cannot listen on {address}:{port}: {error.strerror}. {advice}") from None
    with edit_readonly(pn.state):  # Where a login leads. Panel learns it only at the first visit.
        pn.state.base_url = _path(panel_options.get("root_path") or panel_options.get("prefix"))
    url = local_url(named[0] if named else "localhost", port, panel_options)
    print(f"traitscope is at {url}", flush=True)
    threading.Thread(target=_warm_up, args=(data, se), daemon=True).start()
    if show:
        server.io_loop.add_callback(webbrowser.open, url)
    server.start()
    server.io_loop.start()


def _send_promptly(handler: Any) -> None:
    """Tornado calls this after each request. A socket must not hold back its small messages."""
    if handler.get_status() == HTTPStatus.SWITCHING_PROTOCOLS:
        asyncio.get_running_loop().call_soon(
            lambda: handler.ws_connection and handler.set_nodelay(True)
        )


def local_url(host: str, port: int, options: dict[str, Any]) -> str:
    scheme = "https" if options.get("ssl_certfile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{_path(options.get('prefix'))}"


def _path(part: str | None) -> str:
    return f"/{(part or '').strip('/')}/".replace("//", "/")


def _warm_up(data: Dataset | None, se: Any) -> None:
    """Load the kernels of the first screen while the browser loads its scripts."""
    from traitscope import example, fit_bounded, fit_multirate
    from traitscope.app.figures.scales import rate_colours
    from traitscope.engine.tip_errors import tip_errors
    from traitscope.jit import is_compiling

    data = data or example("anoles")
    with suppress(InputError):  # The page will say what is wrong.
        tip_errors(data, se)
        if is_compiling():  # numba compiles one kernel at a time, so another core does the rest.
            atexit.register(
                subprocess.Popen([sys.executable, "-c", _COMPILE], stderr=subprocess.DEVNULL).kill
            )
        rate_colours(data)
        fit_multirate(data, se=se)
        fit_bounded(data, se=se).node_values  # noqa: B018
