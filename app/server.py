"""Serves the dashboard."""

import errno
import gc
import warnings
from collections.abc import Iterable
from typing import Any

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

_EVERY_INTERFACE = ("0.0.0.0", "::")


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

    from traitscope.app.dashboard import Dashboard

    gc.freeze()
    gc.enable()
    # Panel's chunked upload sends its widget along with every file, which does no harm.
    warnings.filterwarnings("ignore", "reference already known")
    hosts = ["localhost", "127.0.0.1", *([address] if address not in _EVERY_INTERFACE else [])]
    try:
        pn.serve(
            lambda: Dashboard(data, se=se).__panel__(),
            port=port,
            address=address,
            websocket_origin=[*(f"{host}:{port}" for host in hosts), *allow_origins],
            show=show,
            title="traitscope",
            # So that the work of a closed tab is soon cancelled.
            unused_session_lifetime_milliseconds=8000,
            check_unused_sessions_milliseconds=2000,
            **panel_options,
        )
    except OSError as error:
        advice = "Choose another with --port." if error.errno == errno.EADDRINUSE else ""
        raise InputError(f"Cannot listen on {address}:{port}: {error.strerror}. {advice}") from None
