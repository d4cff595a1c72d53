"""The look of every figure. Each colour is visible on a light page and on a dark one."""

import numpy as np

from traitscope.export.node_data import RATE_COLOURS

INK = "#23272f"
"""Text and outlines. A dark page draws them in `DARK_INK`."""
DARK_INK = "#e6e8ec"
MUTED = "#8a909b"
FADED = "#9aa0a866"
"""A branch that cannot be told from the background."""
FADED_ON_PAPER = "#cdd0d4"
TEAL = "#12968a"
"""Everything that belongs to the bounded model."""
BLUE = "#3571e0"
ORANGE = "#e8890c"
MAGENTA = "#c4549b"
LETTER = 0.56
"""A letter's usual width, in font sizes."""


def _ramp(*stops: str) -> tuple[str, ...]:
    """254 colours, evenly through the stops."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    at = np.linspace(0, len(stops) - 1, 254)
    colours = np.array([np.interp(at, range(len(stops)), channel) for channel in channels]).T
    return tuple("#" + bytes(colour).hex() for colour in colours.round().astype(int).tolist())


RATE_PALETTE = _ramp(*RATE_COLOURS)
DENSITY_PALETTE = _ramp(TEAL + "00", TEAL + "58", TEAL + "e0")
BLUE_PALETTE = _ramp(BLUE + "00", BLUE + "48", BLUE + "ff")
