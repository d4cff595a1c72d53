"""Choosing the data set and its trait."""

import asyncio
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source
from traitscope.app.views.layout import CONTROL, line, stack
from traitscope.app.views.text import Text
from traitscope.errors import InputError
from traitscope.wording import count


class DataControl(pn.viewable.Viewer):
    """Offers the examples, and the last data of each other kind that was opened."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._sources = {name.title(): source for name, source in EXAMPLE_SOURCES.items()}
        self._source = pmui.Select(label="Data", css_classes=["data-select"], **CONTROL)
        self._trait = pmui.Select(label="Trait", css_classes=["trait-select"], **CONTROL)
        for select in (self._source, self._trait):
            select.styles = {"flex": "1 1 0", "min-width": "0"}
        self._about, self._error = Text(tone="caption"), Text(tone="error")
        self._wanted: tuple[Source, str] | None = None
        self._show()
        self._source.param.watch(self._on_source, "value")
        self._trait.param.watch(self._on_trait, "value")
        analysis.param.watch(self._show, "data")

    def __panel__(self) -> pn.Column:
        return stack(line(self._source, self._trait), self._about, self._error, gap=4)

    def _on_source(self, event: Any) -> None:
        source = self._sources[event.new]
        self._request(source, source.traits[0])

    def _on_trait(self, event: Any) -> None:
        self._request(self._analysis.source, event.new)

    def _request(self, source: Source, trait: str) -> None:
        if not self._showing:
            self._wanted = source, trait
            pn.state.execute(self._open, schedule=False)

    async def _open(self) -> None:
        if (wanted := self._wanted) is None:
            return
        source, trait = wanted
        try:
            data = await asyncio.to_thread(source.load, trait)
        except InputError as error:
            self._show()
            self._error.value = str(error)
        else:
            if wanted is self._wanted:
                with pn.io.hold():
                    self._analysis.open(source, trait, data)

    def _show(self, *_: Any) -> None:
        source, data = self._analysis.source, self._analysis.data
        name = source.link[1].title() if source.link and source.is_example else source.title
        self._sources[name] = source
        self._showing = True
        self._source.param.update(options=list(self._sources), value=name)
        self._trait.param.update(options=list(source.traits), value=self._analysis.trait)
        self._showing = False
        credit = f" {data.credit.split(';')[0]}." if data.credit else ""
        changes = f" See {count(len(data.notes), 'note')} under Your data." if data.notes else ""
        self._about.value = f"{source.title}, {data.tree.n_tips:,} tips.{credit}{changes}"
        self._error.value = ""
