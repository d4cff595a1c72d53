"""The controls that stand beside every page of the analysis."""

from collections.abc import Callable
from typing import Any

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.controls.bounds import BoundsControl
from traitscope.app.views.controls.data import DataControl
from traitscope.app.views.controls.smoothing import LambdaControl
from traitscope.app.views.controls.species import species_control
from traitscope.app.views.widgets.elements import Element, caption, stack
from traitscope.app.views.widgets.inputs import Binding, Select, Switch

_RULES = {
    "Fit it if the tips show any": "auto",
    "None but what was given": None,
    "Fit one for all tips": "fit",
}


def sidebar(analysis: Analysis, data: DataControl, show_tree: Callable[[], None]) -> Element:
    rates = analysis.multirate
    rounded = Binding(
        lambda: rates.ties == "rounded",
        lambda on: rates.param.update(ties="rounded" if on else "exact"),
    )
    grey = _explained(
        Switch("Grey out uncertain rates", analysis.focus.param.grey),
        "Where the 95% interval holds the typical rate.",
    )
    inside = _explained(
        Switch("Keep rates inside the bounds", analysis.param.inside),
        "One model then draws all three plots.",
    )
    ties = _explained(
        Switch("Read equal values as rounded", rounded),
        "Otherwise equal sisters pull their rate to zero.",
    )
    return Element(
        _section(data, species_control(analysis, show_tree)),
        _section(LambdaControl(rates, analysis.path), grey),
        _section(BoundsControl(analysis.bounded, inside)),
        _section(Select("Measurement error", analysis.param.se, _RULES), ties),
    )


def _section(*controls: Any) -> Element:
    return stack(*controls, tag="section")


def _explained(control: Element, words: str) -> Element:
    return Element(control, caption(words))
