"""The options that any figure takes: a palette, the age of the youngest tip, and periods."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

from traitscope.app.figures import style
from traitscope.app.figures.periods import periods_on, with_periods
from traitscope.app.figures.scales import time_axis
from traitscope.app.figures.spec import Figure
from traitscope.checks import finite
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

FINISHES = ("palette", "youngest", "periods")


def check_finishes(
    data: Dataset, palette: str | None = None, youngest: float | None = None, periods: bool = False
) -> None:
    if palette is not None and palette not in tuple(style.PALETTES):
        raise InputError(
            f'There is no palette "{palette}". Choose from {", ".join(style.PALETTES)}.'
        )
    if youngest is not None:
        finite("youngest", youngest, 0)
    if periods:
        periods_on(time_axis(data, youngest=youngest), data, youngest)


def finished(
    draw: Callable[..., Figure],
    data: Dataset,
    like: Callable[..., Figure] | None = None,
    *,
    palette: str | None = None,
    youngest: float | None = None,
    periods: bool = False,
    frame: tuple[int, int] | None = None,
    **options: Any,
) -> Figure:
    """Each is given to `draw` if that, or what it is `like`, takes it. Else it comes after.

    A figure without rates, or without time, is left as it is by the options for those.
    """
    check_finishes(data, palette, youngest)
    offered = {"youngest": youngest, "periods": periods} | ({"frame": frame} if frame else {})
    taken = {
        name: offered[name] for name in offered.keys() & signature(like or draw).parameters.keys()
    }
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
