"""Boxes of words: how slow work stands, and notes whose lists of names can be opened."""

from collections.abc import Callable, Sequence
from typing import Any

from traitscope.app.models.live import Live
from traitscope.app.views.widgets.elements import Element, about, line, now, text
from traitscope.app.views.widgets.inputs import Button
from traitscope.jit import is_compiling
from traitscope.notes import Note

COMPILING = "preparing the code for this machine, which happens only once"

Words = tuple[str, str]
"""Text and its classes: "card" for a plain box, and "card finding" for a finding."""


def work_card(
    work: Live,
    subject: str,
    describe: Callable[[Any], Words] = lambda result: ("", ""),
    start: Callable[[], Any] | None = None,
    css: str = "",
) -> Element:
    """The progress of slow work with a button to run or cancel it, and then its outcome."""
    outcome = about(work, describe, ("", ""))

    def words() -> Words:
        if work.state == "running":
            progress = COMPILING if is_compiling() else f"running, {work.progress:.0%}"
            return f"{subject}: {progress}", "card"
        if work.error:
            return f"{subject}: {work.error}", "card"
        return (f"{subject}: not run yet.", "card") if work.state == "waiting" else outcome()

    def running() -> bool:
        return bool(work.state == "running")

    return line(
        text(
            lambda: words()[0],
            lambda: f"grow {words()[1]}",
            progress=lambda: running() * work.progress,
        ),
        Button("Cancel", work.cancel, visible=running),
        Button("Run", start or work.start, visible=lambda: not running() and not work.result),
        css=f"work {css}",
        subjects=[work],
        visible=lambda: bool(words()[0]),
    )


class NoteList(Element):
    """A full list of names may be very long, so it is sent only when it is asked for."""

    kind = "notes"

    def __init__(self, notes: Callable[[], Sequence[Note]], **options: Any) -> None:
        super().__init__(rows=lambda: list(map(self._row, now(notes))), **options)
        self._notes, self._open = notes, set[str]()

    def receive(self, sent: Any) -> None:
        self._open ^= {str(note) for at, note in enumerate(self._notes()) if at == sent}

    def _row(self, note: Note) -> list:
        """Its text, its button's label, and whether it is open."""
        if note in self._open:
            return [note.full, "Show fewer", True]
        return [str(note), f"Show all {len(note.names):,}" if note.full != note else "", False]
