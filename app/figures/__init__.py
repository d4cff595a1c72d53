"""Each figure, defined once from a result, for the screen and for print."""

from dataclasses import replace
from typing import Any

from traitscope.result import Result


def plot(result: Result, kind: str | None = None, **options: Any) -> Any:
    """One of a result's figures as a HoloViews object, which shows itself in a notebook.

    `size`, `width` and `height` are as for `render`, and set the plotting area.
    """
    from traitscope.app.figures.catalogue import draw
    from traitscope.app.figures.detail import for_print
    from traitscope.app.figures.elements import to_holoviews
    from traitscope.app.figures.sizes import PIXELS_PER_MM, size_of

    size = size_of(*(options.pop(name, None) for name in ("size", "width", "height")))
    across, up = draw(result, kind, **options).frame
    width = size.width * PIXELS_PER_MM if size.width else across
    frame = round(width), round(size.height * PIXELS_PER_MM if size.height else up)
    figure = draw(result, kind, frame=frame, **options)
    return to_holoviews(
        for_print(replace(figure, frame=(min(frame),) * 2) if figure.square else figure)
    )
