"""The header and the page around everything."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import panel_material_ui as pmui
from panel.models.esm import ReactComponent
from panel.util import edit_readonly
from panel_material_ui.base import MaterialComponent

from traitscope.app.figures import style

_THEME = {
    mode: {"palette": {"primary": {"main": colour}}, "typography": {"body1": {"fontSize": 14}}}
    for mode, colour in (("light", "#2559c7"), ("dark", "#82aaff"))
}
_LOOK = {
    "& .MuiToolbar-root": {"minHeight": "48px", "height": 48},
    "& .header": {"background": "#1c2540", "color": "#fff", "boxShadow": "none"},
    "& .title": {"fontSize": 20, "fontWeight": 500, "mr": 2},
    "& .logo": {"height": "28px !important", "mr": -1},
}
_TABS = {
    "& .MuiTab-root": {"color": "#ffffffc0", "textTransform": "none", "fontSize": 15, "px": 1.5},
    "& .MuiTab-root.Mui-selected": {"color": "#fff"},
    "& .MuiTabs-indicator": {"background": style.ORANGE, "height": 3},
}
_LOGO = str(Path(__file__).with_name("logo.svg"))


def page_tabs(titles: Iterable[str]) -> pmui.TabMenu:
    return pmui.TabMenu(items=list(titles), sx=_TABS, margin=0, variant="scrollable")


class Frame(pmui.Page):
    """The name, the tabs and the theme switch, above the body."""

    def __init__(self, tabs: pmui.TabMenu, body: Any, **params: Any) -> None:
        names = {"title": "traitscope", "logo": _LOGO, "favicon": _LOGO, "site_url": ""}
        look: dict[str, Any] = {"busy_indicator": None, "theme_config": _THEME, "sx": _LOOK}
        look["raw_css"] = ["#loader { background: none !important; }"]  # The plots come first.
        super().__init__(header=[tabs], main=[body], **names, **look, **params)
        # As it comes, `busy` follows the whole server, and each change walks the whole page.
        with edit_readonly(self):
            self.busy = False

    def _preprocess(self, root: Any, *changes: Any) -> None:
        """In a notebook, every widget carries its own 1.4 MB copy of the widgets' script.

        The browser runs only the first that it meets: the tabs', or the body's first widget's.
        """
        super()._preprocess(root, *changes)
        if root.bundle == "url":  # The script is fetched, as it is from a server.
            return
        ref = root.ref["id"]
        firsts = [slot[0].select(MaterialComponent)[0] for slot in (self.header, self.main)]
        kept = {widget._models[ref][0] for widget in firsts if ref in widget._models}
        for model in root.select({"type": ReactComponent}):
            if model not in kept:
                model.esm = ""

    @property
    def _linked_properties(self) -> tuple[str, ...]:
        """All that a browser may set. It could otherwise have any file read as the logo."""
        return ("dark_theme",)
