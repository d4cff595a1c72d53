"""The options that any figure takes: a palette, the age of the youngest tip, and periods."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

from traitscope.app.figures import style
from traitscope.app.figures.periods import with_periods
from traitscope.app.figures.scales import time_axis
from traitscope.app.figures.spec import Figure
from traitscope.checks import finite
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

FINISHES = ("palette", "youngest", "periods")


def finished(
    draw: Callable[..., Figure],
    data: Dataset,
    *,
    palette: str | None = None,
    youngest: float | None = None,
    periods: bool = False,
    frame: tuple[int, int] | None = None,
    **options: Any,
) -> Figure:
    """Each is given to `draw` if that takes it, and is otherwise applied to what it drew.

    A figure without rates, or without time, is left as it is by the options for those.
    """
    if palette is not None and palette not in tuple(style.PALETTES):
        raise InputError(
            f'There is no palette "{palette}". Choose from {", ".join(style.PALETTES)}.'
        )
    youngest = None if youngest is None else finite("youngest", youngest, 0)
    offered = {"youngest": youngest, "periods": periods} | ({"frame": frame} if frame else {})
    taken = {name: offered[name] for name in offered.keys() & signature(draw).parameters.keys()}
    figure = draw(**options, **taken)
    if frame and "frame" not in taken:
        figure = replace(figure, frame=frame)
    if palette and figure.colours and figure.colours.palette is style.RATE_PALETTE:
        figure = replace(figure, colours=replace(figure.colours, palette=style.PALETTES[palette]))
    if figure.x.ruler and youngest is not None and "youngest" not in taken:
        aged = time_axis(data, youngest=youngest)
        ticks = aged.ruler.ticks(*figure.x.limits) if aged.ruler else ()
        figure = replace(figure, x=replace(aged, limits=figure.x.limits, ticks=ticks))
    return with_periods(figure, data, youngest) if periods and figure.x.ruler else figure
