"""What the pages of the analysis have in common."""

from collections.abc import Callable
from typing import Any

from traitscope.app.figures.screen import swatches
from traitscope.app.figures.smoothing import lambda_at_position
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live
from traitscope.app.views.plots.plot import Plot
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.elements import (
    Element,
    Swatches,
    about,
    caption,
    heading,
    line,
    stack,
)


class Page:
    """A page. While it is out of sight, its plots and its own work rest."""

    element: Element

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._work: list[Live] = []

    def lay_out(self, *rows: Any, css: str = "loose") -> None:
        self.element = stack(*rows, css=css, work=self._work)

    def plot(self, scene: Scene, height: int = 235, **options: Any) -> Plot:
        analysis = self.analysis
        return Plot(scene, analysis.focus, background=analysis.background, height=height, **options)

    def keyed(self, scene: Scene, height: int = 235, **options: Any) -> Element:
        """A plot with the key to its colours under it."""
        plot = self.plot(scene, height, **options)
        key = about(plot.pictures, lambda picture: swatches(picture.figure), [])
        return stack(plot, Swatches(rows=key), css="tight")

    def setting_lambda(self, scene: Scene, height: int = 235) -> Plot:
        """A plot against λ, on which a click sets λ."""
        model = self.analysis.multirate

        def choose(x: float, _: Any) -> None:
            model.lam = lambda_at_position(model.data, x)

        return self.plot(scene, height, click=choose)

    def live(self, function: Callable[..., Any], inputs: dict[str, Any]) -> Live:
        return self.resting(self.analysis.live(function, inputs, active=False))

    def slow(self, function: Callable[..., Any], inputs: dict[str, Any], **params: Any) -> Live:
        return self.resting(self.analysis.slow(function, inputs, active=False, **params))

    def resting(self, live: Live) -> Live:
        self._work.append(live)
        return live


def block(title: str, explanation: Any, *content: Any, css: str = "", **options: Any) -> Element:
    """A titled part of a row of `blocks`."""
    return stack(heading(title), caption(explanation), *content, css=f"block {css}", **options)


def blocks(*parts: Element, **options: Any) -> Element:
    return line(*parts, css="top", **options)
