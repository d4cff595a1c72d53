"""A list of notes, in which a shortened list of names can be opened."""

from collections.abc import Sequence
from typing import Any, ClassVar

import param
from panel.custom import JSComponent

from traitscope.notes import Note

_CSS = """
ul { font: 14px/1.4 Roboto, Helvetica, Arial, sans-serif; margin: 0; padding-left: 18px;
     overflow-wrap: anywhere; color: var(--mui-palette-text-primary, inherit); }
li + li { margin-top: 4px; }
.whole { display: block; max-height: 200px; overflow-y: auto; }
button { font: inherit; padding: 0; border: 0; background: none; cursor: pointer;
         color: var(--mui-palette-primary-main, #3571e0); text-decoration: underline; }
"""


class NoteList(JSComponent):
    """Notes are shown as text. A full list may be very long, so it is sent only when asked for."""

    rows = param.List(doc="For each note: its text, its button's label, and whether it is open.")

    _stylesheets: ClassVar = [_CSS]
    _esm = """
    export function render({ model }) {
      const list = document.createElement("ul")
      const show = () => {
        const focused = list.getRootNode().activeElement?.dataset.place
        list.replaceChildren()
        model.rows.forEach(([text, label, open], place) => {
          const item = list.appendChild(document.createElement("li"))
          const words = item.appendChild(document.createElement("span"))
          words.textContent = `${text} `
          words.className = open ? "whole" : ""
          if (!label) return
          const button = item.appendChild(document.createElement("button"))
          button.textContent = label
          button.ariaExpanded = open
          button.dataset.place = place
          button.onclick = () => model.send_msg(place)
          if (focused === String(place)) button.focus()
        })
      }
      model.on("rows", show)
      show()
      return list
    }
    """

    def __init__(self, **params: Any) -> None:
        super().__init__(**({"sizing_mode": "stretch_width", "margin": 0} | params))
        self._notes: Sequence[Note] = ()
        self._open: set[int] = set()

    def show(self, notes: Sequence[Note]) -> None:
        self._notes, self._open = notes, set()
        self._update()

    def _handle_msg(self, place: int) -> None:
        self._open ^= {place}
        self._update()

    def _update(self) -> None:
        self.rows = [self._row(note, at in self._open) for at, note in enumerate(self._notes)]

    @staticmethod
    def _row(note: Note, is_open: bool) -> list:
        if is_open:
            return [note.full, "Show fewer", True]
        return [str(note), f"Show all {len(note.names):,}" if note.full != note else "", False]
