"""Compact widgets, and rows and columns with even gaps."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

CONTROL = {"size": "small", "margin": 0, "sizing_mode": "stretch_width"}
"""Options for a widget that fills its line."""
BUTTON = {
    "size": "small",
    "margin": 0,
    "variant": "outlined",
    "align": "center",
    "sx": {"textTransform": "none", "textWrap": "nowrap"},
}


def button(label: str, **params: Any) -> pmui.Button:
    return pmui.Button(label=label, **(BUTTON | params))


def switch(label: str, **params: Any) -> pmui.Switch:
    return pmui.Switch(label=label, **({"size": "small", "margin": 0} | params))


def stack(*objects: Any, gap: int = 6, **params: Any) -> pn.Column:
    styles = {"gap": f"{gap}px"} | params.pop("styles", {})
    return pn.Column(*objects, **({"sizing_mode": "stretch_width"} | params), styles=styles)


def line(*objects: Any, gap: int = 8, **params: Any) -> pn.Row:
    styles = {"gap": f"{gap}px"} | params.pop("styles", {})
    return pn.Row(*objects, **({"sizing_mode": "stretch_width"} | params), styles=styles)


def cell(*objects: Any, share: float = 1, gap: int = 4) -> pn.Column:
    """A column that takes its share of a row, or of another column, whatever it holds."""
    styles = {"flex": f"{share} 1 0", "min-width": "0", "min-height": "0"}
    return stack(*objects, gap=gap, sizing_mode="stretch_both", styles=styles)


def scrolling(*objects: Any, gap: int = 12, **params: Any) -> pn.Column:
    """A column that fills its place, and scrolls if what it holds does not fit."""
    styles = {"overflow": "hidden auto", "min-height": "0", "padding": "12px 16px"}
    params = {"sizing_mode": "stretch_both"} | params
    return stack(*objects, gap=gap, styles=styles | params.pop("styles", {}), **params)
