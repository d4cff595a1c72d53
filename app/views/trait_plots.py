"""The three views of the first screen. Given one `Focus`, they mark the same lineage."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import panel as pn

from traitscope.app.figures.density import density_image, density_through_time
from traitscope.app.figures.scales import rate_colours
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.traitgram import traitgram
from traitscope.app.figures.tree import clade_window, rate_tree
from traitscope.app.models.fits import BoundedModel, MultirateModel
from traitscope.app.models.focus import Focus
from traitscope.app.models.live import Live
from traitscope.app.views.lambda_control import InstantSlider, slider_look
from traitscope.app.views.layout import cell, line, stack
from traitscope.app.views.plot import LivePlot
from traitscope.app.views.text import Text
from traitscope.bounded.result import BoundedFit
from traitscope.multirate.result import MultirateFit

_FEW_TIPS = 400


class _TraitPlot(LivePlot):
    """A plot of one model's fit, whose nodes can be pointed at and chosen."""

    def __init__(
        self, draw: Any, model: Live, focus: Focus, inputs: dict[str, Any], **options: Any
    ) -> None:
        followed = {"selected": focus.param.selected, "hovered": focus.param.hovered}
        inputs = inputs | followed | {"fit": model.param.result}
        options = {"background": model.background, "dark": focus.param.dark} | options
        options.setdefault("sizing_mode", "stretch_width")
        super().__init__(draw, inputs, **options)
        if isinstance(model, MultirateModel):
            # Redrawn on the spot, small trees reach the browser in one message with their fit.
            self.frames.is_quick = lambda: pn.state.loaded and model.data.tree.n_tips <= _FEW_TIPS
        self.param.watch(lambda event: focus.param.update(hovered=event.new), "hovered")
        self.param.watch(lambda event: focus.param.update(selected=event.new[2]), "clicked")


class RateTreeView(_TraitPlot):
    """The tree painted by rate.

    `intervals`, a `Live` of `rate_intervals`, lets `focus.grey` grey out the uncertain branches.
    """

    def __init__(
        self,
        model: MultirateModel,
        focus: Focus | None = None,
        intervals: Live | None = None,
        **options: Any,
    ) -> None:
        self._model, self._focus = model, focus or Focus()
        inputs = _greying(self._focus, intervals)
        options = {"name": "tree", "wheel": "height", "height": 600} | options
        super().__init__(self._draw_tree, model, self._focus, inputs, **options)

    def zoom_to_selected(self) -> None:
        """Show the chosen clade or tip, or with nothing chosen, the whole tree."""
        tree, node = self._model.data.tree, self._focus.selected
        self.look_at(None if node is None else clade_window(tree, node, self._width))

    @property
    def _width(self) -> int:
        """In steps, so that a small change of size does not undo the zoom."""
        return max(round(self.size[0] / 60), 2) * 60 if self.size else 420

    def _draw_tree(self, fit: MultirateFit | None, **state: Any) -> Figure | None:
        if fit is None:
            return None
        title, painting = "Rate of evolution along each branch", _painting(fit, **state)
        return rate_tree(fit.data, fit.node_log_rates, title=title, width=self._width, **painting)


class TraitgramView(_TraitPlot):
    """Ancestors under the variable-rate fit, with the bounds of `bounded` if it is given."""

    def __init__(
        self,
        model: MultirateModel,
        bounded: BoundedModel | None = None,
        focus: Focus | None = None,
        intervals: Live | None = None,
        **options: Any,
    ) -> None:
        alone = focus is None  # Otherwise its neighbours' colour bar and time axis serve it too.
        focus = focus or Focus()
        inputs = _greying(focus, intervals) | {
            "bounded": bounded and bounded.param.result,
            "alone": alone,
        }
        options = {"name": "traitgram", "wheel": "both", "height": 300} | options
        super().__init__(_draw_traitgram, model, focus, inputs, **options)


class DensityView(_TraitPlot):
    """The bounded process through time, with a slider for the slice."""

    def __init__(self, model: BoundedModel, focus: Focus | None = None, **options: Any) -> None:
        focus = focus or Focus()
        self._heat = lru_cache(maxsize=1)(
            density_image
        )  # the slider and hovering leave it as it is
        options = {"name": "density", "wheel": "both", "height": 300} | options
        super().__init__(self._draw_density, model, focus, {"time": focus.param.time}, **options)
        slider = InstantSlider(start=0, end=1, step=0.005, value=focus.time, sx=slider_look())
        slider.param.update(css_classes=["time-slider"], color="warning", height=28)
        slider.label = "Time of the slice"
        slider.link(focus, value="time", bidirectional=True)
        words = Text(
            "Greener is likelier. Time of the orange slice:",
            "caption",
            sizing_mode=None,
            align="center",
        )
        plot, below = super().__panel__(), line(words, slider, margin=(0, 8))
        self._layout = (stack if plot.height else cell)(plot, below, gap=0)

    def __panel__(self) -> pn.Column:
        return self._layout

    def _draw_density(
        self, fit: BoundedFit | None, time: float, selected: int | None, hovered: int | None
    ) -> Figure | None:
        if fit is None:
            return None
        tree = fit.data.tree
        kind = "unbounded" if fit.lower is None and fit.upper is None else "bounded"
        title = f"Density over time: {kind} BM from the root"
        if selected is not None:
            title = "Density on the chosen lineage, given the data"
        figure = density_through_time(
            fit,
            lineage=selected,
            time=time * tree.height,
            marked=hovered,
            heat=self._heat(fit, selected),
            title=title,
        )
        return replace(figure, colour_bar=False)


def _greying(focus: Focus, intervals: Live | None) -> dict[str, Any]:
    return {"grey": focus.param.grey, "intervals": intervals and intervals.param.result}


def _painting(
    fit: MultirateFit, grey: bool, intervals: Any, selected: int | None, hovered: int | None
) -> dict[str, Any]:
    known = grey and intervals is not None and intervals.data is fit.data
    return {
        "colours": rate_colours(fit.data),
        "distinct": intervals.distinct if known else None,
        "marked": selected if hovered is None else hovered,
    }


def _draw_traitgram(
    fit: MultirateFit | None, bounded: BoundedFit | None, alone: bool, **state: Any
) -> Figure | None:
    if fit is None:
        return None
    figure = traitgram(
        fit.data,
        fit.node_values,
        fit.node_log_rates,
        bounds=(bounded.lower, bounded.upper) if bounded else (None, None),
        title="Traitgram: ancestors under variable rates",
        **_painting(fit, **state),
    )
    return figure if alone else replace(figure, colour_bar=False, x=replace(figure.x, label=""))
