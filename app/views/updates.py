"""How changes reach the browser."""

from contextlib import AbstractContextManager, nullcontext

import panel as pn


def together() -> AbstractContextManager:
    """Send the changes made inside as one message, which the browser paints once.

    Not while the page loads: `hold` then drops them, though the browser has taken its copy.
    """
    return pn.io.hold() if pn.state.loaded else nullcontext()
