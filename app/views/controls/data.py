"""Choosing the data set and its trait."""

from typing import Any

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.sources import EXAMPLE_SOURCES, Source
from traitscope.app.models.upload import Upload
from traitscope.app.views.widgets.elements import alert, caption, line, stack
from traitscope.app.views.widgets.inputs import Binding, Select
from traitscope.app.views.widgets.sheet import View
from traitscope.wording import count


class DataControl(View):
    """Offers the examples, and the last data of each other kind that was opened.

    The menus change only together with the plots, for a large trait takes time to load.
    """

    wanted = param.Parameter(doc="The source and trait that were asked for last.")

    def __init__(self, analysis: Analysis, upload: Upload, first: Source) -> None:
        super().__init__()
        self._analysis, self._upload = analysis, upload
        self._others = {} if first.is_example else {first.title: first}
        loading = analysis.live(_load, {"wanted": self.param.wanted})
        loading.param.watch(
            lambda event: analysis.open(*event.new) if event.new else None, "result"
        )
        source = Binding(lambda: analysis.source, lambda s: self._ask(s, analysis.usual_trait(s)))
        trait = Binding(lambda: analysis.trait, lambda name: self._ask(analysis.source, name))
        menus = line(
            Select("Data", source, self._sources, css="data-select"),
            Select("Trait", trait, self._traits, css="trait-select"),
            css="fields",
        )
        about = caption(lambda: "Loading…" if loading.busy else self._about())
        self.element = stack(
            menus, about, alert(lambda: loading.error), css="tight", subjects=[loading]
        )

    def _ask(self, source: Source, trait: str) -> None:
        self.wanted = source, trait, object()  # The same may be asked for again, after other data.

    def _sources(self) -> dict[str, Source]:
        uploaded = self._upload.result and self._upload.result.source
        for source in (uploaded, self._analysis.source):
            if source and not source.is_example:
                self._others[source.title] = source
        return {name.title(): source for name, source in EXAMPLE_SOURCES.items()} | self._others

    def _traits(self) -> dict[str, str]:
        return {trait: trait for trait in self._analysis.source.traits}

    def _about(self) -> str:
        data = self._analysis.data
        credit = f" {data.credit.split(';')[0]}." if data.credit else ""
        changes = f" See {count(len(data.notes), 'note')} under Your data." if data.notes else ""
        return f"{self._analysis.source.title}, {data.tree.n_tips:,} tips.{credit}{changes}"


def _load(wanted: Any) -> Any:
    return wanted and (wanted[0], wanted[1], wanted[0].load(wanted[1]))
