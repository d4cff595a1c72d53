"""The controls that stand beside every page of the analysis."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.bounds_control import BoundsControl
from traitscope.app.views.data_control import DataControl
from traitscope.app.views.lambda_control import LambdaControl
from traitscope.app.views.layout import CONTROL, scrolling, stack, switch
from traitscope.app.views.species import SpeciesControl
from traitscope.app.views.text import Text

_RULES = {
    "Fit it if the tips show any": "auto",
    "None but what was given": None,
    "Fit one for all tips": "fit",
}
_RULE = "1px solid #8a909b40"


def sidebar(analysis: Analysis, zoom: Callable[..., None]) -> pn.Column:
    """`zoom` frames the chosen clade in the tree, and with `show=True` turns to the tree's page."""
    grey = _flag("Grey out uncertain rates", analysis.focus.param.grey, False, True)
    noise = pmui.Select.from_param(
        analysis.param.se, label="Measurement error", options=_RULES, **CONTROL
    )
    ties = _flag("Read equal values as rounded", analysis.multirate.param.ties, "exact", "rounded")
    sections = [
        stack(DataControl(analysis), SpeciesControl(analysis, zoom), gap=10),
        stack(
            LambdaControl(analysis.multirate, analysis.path),
            _explained(grey, "Where the 95% interval holds the typical rate."),
            gap=2,
        ),
        stack(BoundsControl(analysis.bounded)),
        stack(
            noise,
            _explained(ties, "Otherwise equal sisters pull their rate to zero."),
        ),
    ]
    for section in sections[1:]:
        section.styles |= {"border-top": _RULE, "padding-top": "11px"}
    styles = {"border-right": _RULE, "flex": "none", "padding": "14px 14px 4px"}
    return scrolling(*sections, gap=7, sizing_mode="stretch_height", width=304, styles=styles)


def _explained(control: Any, words: str) -> pn.Column:
    return stack(control, Text(words, "caption"), gap=0)


def _flag(label: str, setting: param.Parameter, off: Any, on: Any) -> Any:
    """A switch between two values of a parameter."""
    owner, name = setting.owner, setting.name
    control = switch(label, value=getattr(owner, name) == on)
    control.param.watch(lambda event: setattr(owner, name, on if event.new else off), "value")
    owner.param.watch(lambda event: control.param.update(value=event.new == on), name)
    return control
