"""Notes: sentences for the user that also carry data, so that no code has to read their words."""

from collections.abc import Iterable
from functools import partial
from typing import Self

_NAMES_SHOWN = 8


class Note(str):
    """What was changed, assumed or could not be done, as a sentence.

    Attributes
    ----------
    code
        What kind of note it is, such as "dropped-tips". It stays the same when the words change.
    names
        Every tip, clade or row that it is about. The sentence lists only the first few.
    full
        The sentence with every name.
    method
        How a methods paragraph would put it after "we", if it belongs in one.
    """

    code: str
    names: tuple[str, ...]
    full: str
    method: str

    def __new__(
        cls, code: str, text: str, *, names: Iterable[str] = (), full: str = "", method: str = ""
    ) -> Self:
        note = super().__new__(cls, text)
        note.code, note.names, note.full, note.method = code, tuple(names), full or text, method
        return note

    def __reduce__(self) -> tuple:
        again = partial(Note, names=self.names, full=self.full, method=self.method)
        return again, (self.code, str(self))


def listed(code: str, what: str, names: Iterable[str], method: str = "") -> list[Note]:
    """A note that ends in a list of names, or no note if there are none."""
    names = tuple(names)
    if not names:
        return []
    shown, rest = ", ".join(names[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN
    text = f"{what}: {shown}{f' and {rest:,} more' if rest > 0 else ''}."
    return [Note(code, text, names=names, full=f"{what}: {', '.join(names)}.", method=method)]


def change(code: str, what: str, names: Iterable[str], link: str = "") -> list[Note]:
    """A `listed` note on a change to the data. `what` starts with a verb in the past tense."""
    return listed(code, what + link, names, what[0].lower() + what[1:])


def as_notes(notes: Iterable[str]) -> tuple[Note, ...]:
    """Notes without repeats. Plain text, such as a user's own remark, gets the code "remark"."""
    made = (note if isinstance(note, Note) else Note("remark", note) for note in notes)
    return tuple({note.full: note for note in made}.values())
