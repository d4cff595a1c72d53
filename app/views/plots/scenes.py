"""The three scenes of the first screen. Given one `Focus`, they mark the same lineage."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from traitscope.app.figures.density import Fit, density_image, density_through_time
from traitscope.app.figures.fan import rate_fan
from traitscope.app.figures.scales import UNFITTED, rate_colours
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.traitgram import DrawnBounds, traitgram, walls_of
from traitscope.app.figures.tree import rate_tree
from traitscope.app.models.fits import BoundedModel, MultirateModel
from traitscope.app.models.focus import Focus
from traitscope.app.models.live import Live
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import COMPILING
from traitscope.bounded.result import BoundedFit
from traitscope.data.dataset import Dataset
from traitscope.inference.questions import BoundsVerdict
from traitscope.jit import is_compiling
from traitscope.multirate.intervals import RateIntervals
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.words import describe_fit


def model_name(fit: Fit) -> str:
    """What a fit assumes, in a few words."""
    walled = fit.lower is not None or fit.upper is not None
    if isinstance(fit, MultirateFit):
        return f"variable rates, {'inside the' if walled else 'ignoring any'} bounds"
    return f"one rate, {'inside the' if walled else 'no'} bounds"


def fitting(model: Live) -> str:
    """What to say while there is no fit."""
    return str(model.error or (f"Still to come: {COMPILING}." if is_compiling() else "Fitting…"))


def tree_scene(model: MultirateModel, focus: Focus, intervals: Live | None) -> Scene:
    """With `intervals`, a `Live` of `rate_intervals`, `focus.grey` greys the uncertain branches."""
    inputs = {"fit": model, **_painting(focus, intervals)}
    pointer = {"hovered": focus.param.hovered}
    return Scene(
        "tree", _tree, model.param.data, inputs, pointer, focus.param.tree_zoom, like=rate_tree
    )


def fan_scene(model: MultirateModel, focus: Focus, intervals: Live | None) -> Scene:
    return Scene("fan", _fan, model, _painting(focus, intervals), like=rate_fan)


def traitgram_scene(
    model: MultirateModel,
    bounded: BoundedModel | None,
    focus: Focus,
    intervals: Live | None = None,
    test: Live | None = None,
) -> Scene:
    """Bounds from the data are tentative, unless `test`, a bounds verdict, supports them."""
    inputs = {"bounded": bounded, "test": test, **_painting(focus, intervals)}
    pointer, zoom = {"hovered": focus.param.hovered}, focus.param.traitgram_zoom
    return Scene(
        "traitgram", _traitgram, model, inputs, pointer, zoom, partial(fitting, model), traitgram
    )


def density_scene(
    model: BoundedModel | MultirateModel,
    focus: Focus,
    rates: MultirateModel | None = None,
    test: Live | None = None,
) -> Scene:
    """The fit of `rates` takes over if it has bounds, and along a chosen lineage."""
    followed = {"fit": rates and rates.param.result, "selected": focus.param.selected}
    used = Live(_taking_over, followed, instant=True)  # So λ otherwise leaves the density alone.
    inputs = {"rates": used, "test": test, "time": focus.param.time}
    inputs |= {"selected": focus.param.selected}
    draw = partial(_density, heat=lru_cache(maxsize=1)(density_image))  # The slice leaves it as is.
    pointer, zoom = {"hovered": focus.param.hovered}, focus.param.density_zoom
    return Scene("density", draw, model, inputs, pointer, zoom, partial(fitting, model))


def _painting(focus: Focus, intervals: Live | None) -> dict[str, Any]:
    return {"grey": focus.param.grey, "intervals": intervals, "selected": focus.param.selected}


def paint(
    fit: MultirateFit,
    grey: bool = False,
    intervals: RateIntervals | None = None,
    selected: int | None = None,
    hovered: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """The options of a painted figure, from what the visitor is looking at."""
    known = grey and intervals is not None and intervals.data is fit.data
    return options | {
        "colours": rate_colours(fit.data, fit.node_log_rates),
        "distinct": intervals.distinct if intervals and known else None,
        "marked": selected if hovered is None else hovered,
        "model": describe_fit(fit),
    }


def _tree(data: Dataset, fit: MultirateFit | None, across: int = 560, **state: Any) -> Figure:
    if fit is None or fit.data is not data:
        unknown, title = np.full(data.tree.n_nodes, np.nan), "The tree. Its rates are still to come"
        return rate_tree(data, unknown, colours=UNFITTED, title=title, across=across)
    title = "Rate along each branch" + ", inside the bounds" * fit.bounded
    return rate_tree(data, fit.node_log_rates, title=title, across=across, **paint(fit, **state))


def _fan(fit: MultirateFit, **state: Any) -> Figure:
    return rate_fan(fit.data, fit.node_log_rates, **paint(fit, **state))


def _traitgram(
    fit: MultirateFit,
    bounded: BoundedFit | None,
    test: BoundsVerdict | None,
    compact: bool = False,
    **state: Any,
) -> Figure:
    """If it is `compact`, its neighbours' colour bar and time axis serve it too."""
    walled = bounded if bounded and bounded.data is fit.data and not fit.bounded else fit
    figure = traitgram(
        fit.data,
        fit.node_values,
        fit.node_log_rates,
        walls=_walls(walled, test),
        title=f"Traitgram: {model_name(fit)}",
        **paint(fit, **state),
    )
    return replace(figure, colour_bar=False, x=replace(figure.x, label="")) if compact else figure


def _taking_over(fit: MultirateFit | None, selected: int | None) -> MultirateFit | None:
    return fit if fit and (fit.bounded or selected is not None) else None


def _density(
    fit: Fit,
    rates: MultirateFit | None,
    test: BoundsVerdict | None,
    time: float,
    selected: int | None,
    heat: Callable,
    hovered: int | None = None,
    compact: bool = False,
) -> Figure:
    walls = _walls(fit, test)
    if rates and rates.data is fit.data:
        fit = rates
    where = "Density over time" if selected is None else "The chosen lineage"
    figure = density_through_time(
        fit,
        lineage=selected,
        time=time * fit.data.tree.height,
        marked=hovered,
        heat=heat(fit, selected),
        walls=walls,
        title=f"{where}: {model_name(fit)}",
    )
    return replace(figure, colour_bar=not compact)


def _walls(fit: Fit, test: BoundsVerdict | None) -> DrawnBounds:
    return walls_of(fit, supported=bool(test and test.data is fit.data and test.supported))
