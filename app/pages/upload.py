"""The page for a user's own tree and table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.upload import File, Reading, Upload
from traitscope.app.pages.page import Page
from traitscope.app.views.file_drop import FileDrop
from traitscope.app.views.layout import CONTROL, button, line, scrolling, stack, switch
from traitscope.app.views.notes import NoteList
from traitscope.app.views.reading_choices import ReadingChoices
from traitscope.app.views.text import Text
from traitscope.data.dataset import Dataset
from traitscope.readers.limits import MAX_BYTES

# What each file's choices go back to when a file of another name takes its place.
_FRESH: dict[str, dict[str, Any]] = {
    "tree": {"time_unit": ""},
    "table": {"sheet": None, "species": None, "decimal": None},
}


class UploadPage(Page):
    """Files that can be used become the analysis at once. Files that cannot leave it as it is."""

    has_sidebar = False

    def __init__(self, analysis: Analysis, explore: Callable[[], None]) -> None:
        super().__init__(analysis)
        self._upload = upload = analysis.keep(Upload(background=analysis.background))
        self._refusals: dict[str, str] = {}
        self._drops = {which: self._drop(which) for which in ("tree", "table")}
        pasted = pmui.TextAreaInput(label="Or paste a tree, and click outside", rows=2, **CONTROL)
        pasted.max_length = 2_000_000
        pasted.param.watch(self._on_paste, "value")
        self._choices = ReadingChoices(upload)
        self._rooted = switch("The base of this tree is its true root")
        self._rooted.param.watch(lambda event: upload.param.update(rooted=event.new), "value")
        self._prompt, self._problem = Text(tone="finding"), Text(tone="error")
        self._headline = Text(tone="heading")
        self._unchanged = Text("Every tip has its value, and nothing was changed.")
        self._notes = NoteList(css_classes=["notes"])
        go = button("Explore these data", variant="contained", size="medium", align="start")
        go.on_click(lambda _: explore())

        tree_hint = "Newick or NEXUS, rooted, with branch lengths. A file may hold many trees."
        table_hint = (
            "CSV, TSV, text, xlsx or NEXUS, with a column of species names. Each trait has its own "
            "column, or its own rows as in TRY."
        )
        privacy = (
            "They are held in memory for this tab only, and never go into a link. Each may be up "
            f"to {MAX_BYTES // 10**6} MB."
        )
        analysed = self._headline, self._notes, self._unchanged, go
        form = stack(
            Text("Your own tree and table", "title"),
            Text(privacy, "caption"),
            line(
                stack(self._drops["tree"], Text(tree_hint, "caption"), pasted),
                stack(self._drops["table"], Text(table_hint, "caption")),
                gap=20,
            ),
            self._choices,
            self._prompt,
            self._problem,
            self._rooted,
            stack(*analysed, gap=10, styles={"padding-top": "10px"}),
            gap=12,
            styles={"max-width": "900px", "width": "100%", "align-self": "center"},
        )
        self.layout = scrolling(form)
        upload.param.watch(self._show_reading, ["result", "error"])
        analysis.param.watch(self._show_data, "data")
        self._show_reading()
        self._show_data()

    def _drop(self, which: str) -> FileDrop:
        prompt = f"Drop a {which} here, or click to choose"
        take, refuse = partial(self._take, which), partial(self._refuse, which)
        return FileDrop(prompt, take, refuse, css_classes=[which])

    def _on_paste(self, event: Any) -> None:
        if event.new.strip():
            self._drops["tree"].show("Using the pasted tree")
            self._take("tree", File("", event.new.encode(errors="replace")))

    def _take(self, which: str, file: File) -> None:
        self._refusals.pop(which, None)
        last = getattr(self._upload, which)
        fresh = {} if last and last.name == file.name else _FRESH[which]
        own = {"tree_index": 0, "rooted": False} if which == "tree" else {}
        self._upload.param.update({which: file, **fresh, **own})

    def _refuse(self, which: str, why: str) -> None:
        self._refusals[which] = f"Cannot use that {which}. {why}"
        self._upload.param.update({which: None})
        self._show_reading()

    def _show_reading(self, *_: Any) -> None:
        upload = self._upload
        reading = upload.result or Reading()
        problem = "\n".join(self._refusals.values()) or upload.error or reading.problem
        with pn.io.hold():
            self._choices.show(reading)
            self._problem.value = problem and f"{problem}\nThe analysis below is unchanged."
            self._prompt.value = "" if problem else _next_step(upload, reading)
            self._rooted.visible = upload.rooted or reading.unrooted
            self._rooted.value = upload.rooted
            if reading.source and reading.trait and reading.data and not problem:
                self.analysis.open(reading.source, reading.trait, reading.data)

    def _show_data(self, *_: Any) -> None:
        data, reading = self.analysis.data, self._upload.result
        if reading and reading.source is self.analysis.source:  # The sidebar also sets the trait.
            with param.discard_events(self._upload):
                self._upload.trait = self.analysis.trait
            self._choices.show(replace(reading, trait=self.analysis.trait))
        self._headline.value = f"Now analysing: {self.analysis.source.title}, {_outline(data)}"
        self._notes.show(data.notes)
        self._notes.visible, self._unchanged.visible = bool(data.notes), not data.notes


def _next_step(upload: Upload, reading: Reading) -> str:
    if reading.columns and reading.trait is None:
        return f"{len(reading.columns)} columns could be the trait. Choose one."
    if reading.own_matrix:
        return "The traits come from the matrix in the tree's file. A table would replace them."
    if (upload.tree is None) != (upload.table is None):
        return "The tree is in. Now the table." if upload.tree else "The table is in. Now the tree."
    return ""


def _outline(data: Dataset) -> str:
    low, high = data.values.min(), data.values.max()
    return f"{data.trait} from {low:.4g} to {high:.4g} at {data.tree.n_tips:,} tips."
