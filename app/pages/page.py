"""What the pages of the analysis have in common."""

from collections.abc import Callable
from typing import Any

import panel as pn
import param

from traitscope.app.figures.spec import Figure
from traitscope.app.models.analysis import Analysis, Kept
from traitscope.app.models.job import Job
from traitscope.app.models.live import Live
from traitscope.app.views.layout import line, stack
from traitscope.app.views.plot import LivePlot
from traitscope.app.views.text import Text


class Page(pn.viewable.Viewer):
    """A page. While it is out of sight, its plots and its own jobs rest."""

    active = param.Boolean(True)
    has_sidebar = True

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.analysis = analysis
        self.layout: Any = None

    def __panel__(self) -> Any:
        return self.layout

    def plot(
        self, name: str, draw: Callable[..., Figure | None], inputs: dict[str, Any], **layout: Any
    ) -> LivePlot:
        """A plot of the first input, a result. It is blank while there is none."""

        def draw_if_ready(**arguments: Any) -> Figure | None:
            result = arguments.pop(next(iter(inputs)))
            return None if result is None else draw(result, **arguments)

        state = {"dark": self.analysis.focus.param.dark, "active": self.param.active}
        background = self.analysis.background
        plot = LivePlot(draw_if_ready, inputs, background=background, name=name, **state, **layout)
        self.analysis.keep(plot.frames)
        return plot

    def live(self, function: Callable[..., Any], inputs: dict[str, Any]) -> Live:
        return self._resting(self.analysis.live(function, inputs))

    def current(self, model: Live) -> Live:
        """A model's fit, or None while a setting is refused and the fit is an older one."""
        inputs = {"fit": model.param.result, "error": model.param.error}
        return self.analysis.keep(Live(lambda fit, error: None if error else fit, inputs))

    def job(self, function: Callable[..., Any], inputs: dict[str, Any], **params: Any) -> Job:
        return self._resting(self.analysis.job(function, inputs, **params))

    def _resting(self, live: Kept) -> Kept:
        self.param.watch(lambda event: live.param.update(active=event.new), "active")
        return live


def panel(heading: str, explanation: str, *content: Any, width: int = 300) -> pn.Column:
    """A titled block for `panels`. It grows from `width` to fill its line."""
    styles = {"flex": f"{width} 1 {width}px", "min-width": "0"}
    words = Text(explanation, "caption", min_height=32)
    return stack(Text(heading, "heading"), words, *content, gap=2, styles=styles)


def panels(*blocks: pn.Column) -> pn.Row:
    """Blocks side by side, or on further lines where the page is narrow."""
    return line(*blocks, gap=18, styles={"flex-wrap": "wrap"})
