"""How large a figure is on paper, in millimetres, and what it can be saved as."""

from collections.abc import Iterable
from typing import NamedTuple

from traitscope.checks import finite
from traitscope.errors import InputError

FORMATS = ("svg", "pdf", "png")
PIXELS_PER_MM = 96 / 25.4
TALLEST = 230.0
_SIDES = 50, 2000


class Size(NamedTuple):
    """A side that is None suits the figure. Everything is drawn `zoom` times as large."""

    width: float | None = None
    height: float | None = None
    zoom: float = 1.0


PRESETS = {"one-column": Size(85), "two-columns": Size(175), "slide": Size(254, 143, 1.5)}


def size_of(
    size: str | None = None, width: float | None = None, height: float | None = None
) -> Size:
    """A preset, with either side replaced if it is given."""
    if size is not None and size not in tuple(PRESETS):
        raise InputError(f'There is no size "{size}". Choose from {", ".join(PRESETS)}.')
    found = PRESETS[size] if size else Size()
    for name, side in (("width", width), ("height", height)):
        if side is not None and not _SIDES[0] <= finite(name, side) <= _SIDES[1]:
            raise InputError(f"The {name} is {side:g} mm. Use {_SIDES[0]} to {_SIDES[1]:,}.")
    found = found._replace(width=width or found.width, height=height or found.height)
    narrowest = min(side or _SIDES[1] for side in found[:2])
    return found._replace(zoom=min(found.zoom, narrowest / _SIDES[0]))


def check_formats(formats: Iterable[str]) -> tuple[str, ...]:
    formats = tuple(dict.fromkeys(formats))
    for format in set(formats) - set(FORMATS):
        raise InputError(f'Figures are saved as {", ".join(FORMATS)}, not as "{format}".')
    return formats
