"""Each figure, defined once from a result, for the screen and for print."""

from typing import Any

from traitscope.result import Result


def plot(result: Result, kind: str | None = None, **options: Any) -> Any:
    """One of a result's figures as a HoloViews object, which shows itself in a notebook."""
    from traitscope.app.figures.catalogue import draw
    from traitscope.app.figures.detail import for_print
    from traitscope.app.figures.elements import to_holoviews

    return to_holoviews(for_print(draw(result, kind, **options)))
