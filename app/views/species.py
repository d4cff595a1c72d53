"""Finding a species, and what the fit says about the chosen tip or clade."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.layout import CONTROL, button, line, stack
from traitscope.app.views.text import Text

_SWAPS = ("_", " "), (" ", "_")


class SpeciesSearch(pmui.AutocompleteInput):
    """Asks the server for a few matches, so that a big tree's names are not all sent."""

    def offer(self, names: Sequence[str]) -> None:
        """The browser drops a match that is not spelt as typed, so each is offered both ways."""
        self._spellings = [names, *([name.replace(*swap) for name in names] for swap in _SWAPS)]
        self.param.update(options=list(dict.fromkeys(chain(*self._spellings))), value=None)

    def _filter_options(self, query: str, *args: Any, **kwargs: Any) -> list[str]:
        wanted = query.casefold()
        found = ([name for name in names if wanted in name.casefold()] for names in self._spellings)
        return next(filter(None, found), [])[:50]


class SpeciesControl(pn.viewable.Viewer):
    """A search box that chooses a species, and a button that zooms to the choice."""

    def __init__(self, analysis: Analysis, zoom: Callable[..., None]) -> None:
        super().__init__()
        self._analysis, self._zoom = analysis, zoom
        self._search = SpeciesSearch(
            label="Find a species", lazy_search=True, min_characters=1, **CONTROL
        )
        self._search.param.update(case_sensitive=False, search_strategy="includes")
        self._button = button("Whole tree", width=88)
        self._button.on_click(lambda _: zoom(show=True))
        self._offer()
        self._search.param.watch(self._on_search, "value")
        analysis.param.watch(self._offer, "data")
        analysis.focus.param.watch(self._show, "selected")
        self._show()

    def __panel__(self) -> pn.Column:
        hint = Text("Or click a branch. Scroll to zoom; click empty space to let go.", "caption")
        return stack(line(self._search, self._button), hint, gap=4)

    def _offer(self, *_: Any) -> None:
        self._search.offer(self._analysis.data.tree.tip_names)

    def _chosen_tip(self) -> str | None:
        tree, node = self._analysis.data.tree, self._analysis.focus.selected
        return None if node is None or tree.n_children[node] else tree.node_names[node]

    def _on_search(self, event: Any) -> None:
        if (event.new or None) != self._chosen_tip():
            tree = self._analysis.data.tree
            self._analysis.focus.selected = tree.find(event.new) if event.new else None
            if tree.n_tips > 100:  # Otherwise its name is on show already.
                self._zoom()

    def _show(self, *_: Any) -> None:
        self._search.value = self._chosen_tip()
        self._button.label = "Whole tree" if self._analysis.focus.selected is None else "Zoom to it"


def clade_text(analysis: Analysis) -> Text:
    """The chosen tip or clade's rate against the rest of the tree, as λ moves."""
    text = Text(tone="verdict", css_classes=["clade"])
    analysis.clade.watch_result(
        lambda clade: text.param.update(value=clade.summary() if clade else "")
    )
    return text
