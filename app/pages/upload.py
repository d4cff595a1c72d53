"""The page for a user's own tree and table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.upload import File, Reading, Upload
from traitscope.app.pages.page import Page
from traitscope.app.views.layout import CONTROL, button, line, scrolling, stack, switch
from traitscope.app.views.text import Text
from traitscope.data.dataset import Dataset
from traitscope.readers.limits import MAX_BYTES
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.wording import shorten

_DROP = {"height": 84, "border": "2px dashed", "textTransform": "none", "fontSize": 15}
_NO_ERRORS, _FROM_REPLICATES = "(none)", "(from replicate rows)"
_TRANSFORMS = {"As it is": "none", "Natural log": "log", "Logit of a proportion": "logit"}


class FileDrop(pmui.FileInput):
    """The browser refuses a file past the limit. This holds a browser that does not to it too."""

    _received = 0

    def _process_chunk(self, message: dict[str, Any]) -> None:
        self._received += len(message["data"])
        if self._received <= MAX_BYTES:
            super()._process_chunk(message)

    def _flush_buffer(self) -> None:
        self._received = 0
        self._file_buffer.clear()
        super()._flush_buffer()


class UploadPage(Page):
    """Files that can be used become the analysis at once. Files that cannot leave it as it is."""

    has_sidebar = False

    def __init__(self, analysis: Analysis, explore: Callable[[], None]) -> None:
        super().__init__(analysis)
        self._upload = upload = analysis.keep(Upload(background=analysis.background))
        self._showing = False
        self._drops: dict[str, FileDrop] = {}
        pasted = pmui.TextAreaInput(label="Or paste a tree, and click outside", rows=2, **CONTROL)
        pasted.max_length = 2_000_000
        pasted.param.watch(self._on_paste, "value")
        self._number = pmui.IntInput(value=1, start=1, label="Tree number", **CONTROL)
        self._trait = pmui.Select(label="Trait column", css_classes=["trait-column"], **CONTROL)
        self._transform = pmui.Select(label="Transform", options=_TRANSFORMS, **CONTROL)
        self._transform.css_classes = ["transform"]
        self._se = pmui.Select(label="Standard errors", **CONTROL)
        self._rooted = switch("The base of this tree is its true root")
        for widget in (self._number, self._trait, self._transform, self._se, self._rooted):
            widget.param.watch(self._on_choice, "value")
        self._choices = line(self._trait, self._transform, self._se, self._number)
        self._prompt, self._problem = Text(tone="finding"), Text(tone="error")
        self._headline, self._notes = Text(tone="heading"), Text(css_classes=["notes"])
        go = button("Explore these data", variant="contained", size="medium", align="start")
        go.on_click(lambda _: explore())

        tree_hint = "Newick or NEXUS, rooted, with branch lengths. A file may hold many trees."
        table_hint = "CSV, TSV, text or xlsx: a column of species names, and one for each trait."
        form = stack(
            Text("Your own tree and table", "title"),
            Text("They are held in memory for this tab only, and never go into a link.", "caption"),
            line(
                stack(self._drop("tree", "Drop a tree here"), Text(tree_hint, "caption"), pasted),
                stack(self._drop("table", "Drop a table here"), Text(table_hint, "caption")),
                gap=20,
            ),
            self._choices,
            self._prompt,
            self._problem,
            self._rooted,
            stack(self._headline, self._notes, go, gap=10, styles={"padding-top": "10px"}),
            gap=12,
            styles={"max-width": "900px", "width": "100%", "align-self": "center"},
        )
        self.layout = scrolling(form)
        upload.param.watch(self._show_reading, ["result", "error"])
        analysis.param.watch(self._show_data, "data")
        self._show_reading()
        self._show_data()

    def _drop(self, which: str, label: str) -> pmui.FileInput:
        drop = FileDrop(label=f"{label}, or click to choose", variant="outlined", sx=_DROP)
        drop.param.update(max_file_size=MAX_BYTES, chunk_size=4_000_000, css_classes=[which])
        drop.param.update(sizing_mode="stretch_width", margin=0)
        drop.param.watch(lambda _: self._on_drop(which), "value")
        self._drops[which] = drop
        return drop

    def _on_drop(self, which: str) -> None:
        drop = self._drops[which]
        file = File(drop.filename or "", drop.value or b"")
        with param.discard_events(drop):
            drop.value = None  # Otherwise the same file could not be given again.
        self._take(which, file)

    def _on_paste(self, event: Any) -> None:
        if event.new.strip():
            self._take("tree", File("", event.new.encode(errors="replace")))

    def _take(self, which: str, file: File) -> None:
        label = f"Uploaded {shorten(file.name, 60)}" if file.name else "Using the pasted tree"
        self._drops[which].param.update(label=label, uploaded_label=label)
        fresh = {"tree_index": 0, "rooted": False} if which == "tree" else {}
        self._upload.param.update({which: file, **fresh})

    def _on_choice(self, event: Any) -> None:
        if not self._showing:
            errors = {_NO_ERRORS: None, _FROM_REPLICATES: REPLICATES}
            se = errors.get(self._se.value, self._se.value)
            if event.obj is self._trait and se != REPLICATES:
                se = None  # That column held another trait's errors.
            self._upload.param.update(
                tree_index=(self._number.value or 1) - 1,
                rooted=self._rooted.value,
                trait=self._trait.value or None,
                transform=self._transform.value,
                se=se,
            )

    def _show_reading(self, *_: Any) -> None:
        upload = self._upload
        reading = upload.result or Reading()
        problem = upload.error or reading.problem
        with pn.io.hold():
            self._offer(reading)
            self._problem.value = problem and f"{problem}\nThe analysis below is unchanged."
            self._prompt.value = "" if problem else _next_step(upload, reading)
            self._rooted.visible = upload.rooted or "unrooted" in problem
            if reading.source and reading.trait and reading.data and not problem:
                self.analysis.open(reading.source, reading.trait, reading.data)

    def _offer(self, reading: Reading) -> None:
        upload, trees = self._upload, len(reading.tree_names)
        errors = {None: _NO_ERRORS, REPLICATES: _FROM_REPLICATES}
        others = [column for column in reading.columns if column != reading.trait]
        self._showing = True
        self._choices.visible = bool(reading.columns) or trees > 1
        self._trait.options = [""] * (reading.trait is None) + list(reading.columns)
        self._trait.value = reading.trait or ""
        self._transform.value, self._rooted.value = reading.transform, upload.rooted
        self._se.options = [*errors.values(), *others]
        self._se.value = errors.get(reading.se, reading.se)
        self._number.param.update(value=upload.tree_index + 1, end=max(trees, 1), visible=trees > 1)
        self._number.label = f"Which tree (1 to {trees:,})"
        self._showing = False

    def _show_data(self, *_: Any) -> None:
        data, reading = self.analysis.data, self._upload.result
        if reading and reading.source is self.analysis.source:  # The sidebar also sets the trait.
            with param.discard_events(self._upload):
                self._upload.trait = self.analysis.trait
            self._offer(replace(reading, trait=self.analysis.trait))
        self._headline.value = f"Now analysing: {self.analysis.source.title}, {_outline(data)}"
        notes = [f"•  {shorten(note, 2000)}" for note in data.notes]
        self._notes.value = "\n".join(notes) or "Every tip has its value, and nothing was changed."


def _next_step(upload: Upload, reading: Reading) -> str:
    if (upload.tree is None) != (upload.table is None):
        return "The tree is in. Now the table." if upload.tree else "The table is in. Now the tree."
    if reading.columns and reading.trait is None:
        return f"{len(reading.columns)} columns could be the trait. Choose one."
    return ""


def _outline(data: Dataset) -> str:
    low, high = data.values.min(), data.values.max()
    return f"{data.trait} from {low:.4g} to {high:.4g} at {data.tree.n_tips:,} tips."
