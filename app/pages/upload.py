"""The page for a user's own tree and table."""

from collections.abc import Callable
from functools import partial

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.upload import Upload
from traitscope.app.pages.page import blocks
from traitscope.app.views.controls.reading import reading_choices
from traitscope.app.views.widgets.cards import NoteList
from traitscope.app.views.widgets.elements import (
    Element,
    alert,
    caption,
    heading,
    stack,
    text,
    title,
)
from traitscope.app.views.widgets.files import FileDrop
from traitscope.app.views.widgets.inputs import Button, Switch
from traitscope.data.dataset import Dataset
from traitscope.readers.limits import MAX_BYTES
from traitscope.wording import clipped

_HINTS = {
    "tree": "Newick or NEXUS, rooted, with branch lengths. A file may hold many trees.",
    "table": "CSV, TSV, text, xlsx or NEXUS, with a column of species names. Each trait has its "
    "own column, or its own rows as in TRY.",
}
_PRIVACY = (
    "They stay with this tab: in the server's memory while it is open, and in the tab's own "
    "storage so that a reload loses nothing. They never go into a link. Each may be up to "
    f"{MAX_BYTES // 10**6} MB."
)


def upload_page(
    analysis: Analysis, upload: Upload, explore: Callable[[], None], keep: bool
) -> Element:
    """With `keep`, the tab keeps the files. `explore` opens the upload and turns to its plots."""

    def uploaded() -> Dataset | None:
        return None if upload.problem or upload.busy else upload.reading.data

    def other() -> Dataset | None:
        return None if analysis.loaded is upload.reading.data else analysis.data

    def whose() -> str:
        return "Your files give" if other() else "Now analysing your data:"

    def drop(which: str) -> Element:
        return FileDrop(
            which,
            partial(upload.take, which),
            partial(upload.refuse, which),
            label=partial(_label, upload, which),
            paste="Or paste a tree here, and click outside" * (which == "tree"),
            keep=keep,
            restore=lambda: keep and getattr(upload, which) is None,
            css=which,
        )

    return stack(
        stack(title("Your own tree and table"), caption(_PRIVACY)),
        blocks(*(stack(drop(which), caption(hint), css="block") for which, hint in _HINTS.items())),
        reading_choices(upload),
        text(partial(_next_step, upload), "card finding"),
        alert(lambda: upload.problem),
        Switch(
            "The base of this tree is its true root",
            upload.param.rooted,
            visible=lambda: upload.rooted or upload.reading.unrooted,
        ),
        _summary(uploaded, whose, Button("Explore these data", explore, css="primary")),
        _summary(other, lambda: f"The other pages show {analysis.source.title}:", css="aside"),
        css="loose centred",
    )


def _summary(
    data: Callable[[], Dataset | None], opening: Callable[[], str], *more: Element, css: str = ""
) -> Element:
    """What a data set holds, and what was changed on the way in."""

    def outline() -> str:
        found = data()
        assert found is not None
        span = f"from {found.values.min():.4g} to {found.values.max():.4g}"
        return f"{opening()} {found.trait} {span} at {found.tree.n_tips:,} tips."

    def notes() -> tuple:
        return tuple(found.notes) if (found := data()) else ()

    return stack(
        heading(outline),
        NoteList(notes),
        text(lambda: "" if notes() else "Every tip has its value, and nothing was changed."),
        *more,
        css=css,
        visible=lambda: data() is not None,
    )


def _label(upload: Upload, which: str) -> str:
    if (file := getattr(upload, which)) is None:
        return f"Drop a {which} here, or click to choose"
    return f"Uploaded {clipped(file.name, 60)}" if file.name else "Using the pasted tree"


def _next_step(upload: Upload) -> str:
    reading = upload.reading
    if upload.busy:
        return "Reading…"
    if upload.problem:
        return ""
    if reading.columns and reading.trait is None:
        return f"{len(reading.columns)} columns could be the trait. Choose one."
    if reading.own_matrix:
        return "The traits come from the matrix in the tree's file. A table would replace them."
    if (upload.tree is None) != (upload.table is None):
        return "The tree is in. Now the table." if upload.tree else "The table is in. Now the tree."
    return ""
