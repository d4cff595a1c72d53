"""When a result that was computed in the background may reach the browser."""

import asyncio

import panel as pn
import param
from panel.custom import JSComponent


async def page_can_change() -> bool:
    """Wait out the time between the browser's taking its copy of the page and having drawn it.

    Panel drops what changes meanwhile. Returns False if the tab was closed instead.
    """
    if pn.state.loaded or not pn.state.curdoc.session_context.session.connection_count:
        return True
    outcome = asyncio.get_running_loop().create_future()
    pn.state.onload(lambda: outcome.done() or outcome.set_result(True))
    pn.state.on_session_destroyed(lambda _: outcome.done() or outcome.set_result(False))
    return await outcome


class Arrival(JSComponent):
    """Says when a notebook has drawn it. Changes sent before then can arrive out of order."""

    drawn = param.Boolean()

    _esm = "export function render({ model }) { setTimeout(() => { model.drawn = true }) }"
