"""The look of every figure. Each colour is visible on a light page and on a dark one."""

import numpy as np

from traitscope.export.node_data import RATE_COLOURS

INK = "#23272f"
"""Text and outlines. A dark page draws them in `DARK_INK`."""
DARK_INK = "#e6e8ec"
MUTED = "#8a909b"
FADED = "#9aa0a866"
"""A branch whose rate the data do not show to differ from the background."""
FADED_ON_PAPER = "#cdd0d4"
TEAL = "#12968a"
"""Everything that belongs to the bounded model."""
FLAG = "#3a4050"
BLUE = "#3571e0"
ORANGE = "#e8890c"
MAGENTA = "#c4549b"
SMALLEST_TEXT = 8.0
"""In pixels: 6 points on paper."""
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
PALETTES = {
    "sunset": RATE_PALETTE,
    "viridis": _ramp("#440154", "#3b528b", "#21918c", "#5ec962", "#e5e419"),
    "cividis": _ramp("#00224e", "#434e6c", "#7d7c78", "#bcae6c", "#f2db42"),
    "blue-red": _ramp("#2166ac", "#67a9cf", "#b8b8b8", "#ef8a62", "#b2182b"),
    "greys": _ramp("#c8c8c8", "#000000"),
}
"""For rates, from slow to fast. The lightest colour of each still shows on white paper."""
GROUP_COLOURS = (
    *("#009e73", "#d55e00", "#56b4e9", "#882255", "#bbb229", "#332288", "#8c5a2b"),
    *("#f29bc1", "#0b6470", "#9bd770", "#6b6b6b", "#ffbb78", "#9467bd"),
)
BLUE_PALETTE = _ramp(BLUE + "00", BLUE + "48", BLUE + "ff")
