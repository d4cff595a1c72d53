"""A table that has been read, with the user's choices of how to understand it."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from uuid import uuid4

from traitscope.caching import cached_property
from traitscope.errors import InputError
from traitscope.readers.files import decode, reading
from traitscope.readers.limits import check_size
from traitscope.readers.memo import Memo
from traitscope.readers.nexus import read_blocks
from traitscope.readers.tables.matrix import read_matrices
from traitscope.readers.tables.sheets import TableSheet
from traitscope.readers.tables.text import separators, split
from traitscope.readers.tables.workbook import read_workbook
from traitscope.readers.trees.tree_file import starts_like_a_tree

DECIMAL_MARKS = {".": "point", ",": "comma"}
_RECEIVED = Memo(1)


@dataclass(frozen=True, eq=False, repr=False)
class Content:
    """Text that is still to be split, or sheets of cells. It keeps what is found out about it."""

    text: str = ""
    stored: tuple[TableSheet, ...] = ()
    layouts: Memo = field(default_factory=lambda: Memo(4))
    _splits: Memo = field(default_factory=Memo)

    def sheets(self) -> Iterator[TableSheet]:
        """The stored sheets, or the text split at each likely separator, likeliest first."""
        yield from self.stored
        for separator in self._separators:
            yield self._splits.get(separator, partial(split, self.text, separator))

    @cached_property
    def _separators(self) -> list[str]:
        return separators(self.text) if self.text else []

    def __reduce__(self) -> tuple:
        # A worker is sent the table with every job, and should unpack and lay it out only once.
        return _received, self._packed

    @cached_property
    def _packed(self) -> tuple[str, bytes]:
        return uuid4().hex, pickle.dumps((self.text, self.stored))


def _received(key: str, packed: bytes) -> Content:
    return _RECEIVED.get(key, lambda: Content(*pickle.loads(packed)))


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A trait table. The tree's tip names settle whatever the user has not chosen.

    Attributes
    ----------
    species, sheet, decimal
        As in `load`.
    """

    name: str
    content: Content
    species: str | None = None
    sheet: str | None = None
    decimal: str | None = None

    def __repr__(self) -> str:
        return f"Table {self.name}".strip()

    @property
    def sheet_names(self) -> tuple[str, ...]:
        """The visible sheets of a workbook, or the continuous matrices of a NEXUS file."""
        return tuple(sheet.title for sheet in self.content.stored if sheet.title)

    def choose(
        self, species: object = None, sheet: object = None, decimal: object = None
    ) -> "Table":
        """The same table with these choices made. None leaves a choice as it is."""
        if decimal is not None and decimal not in tuple(DECIMAL_MARKS):
            raise InputError(f'decimal is {decimal!r}. Use "." or ",".')
        return replace(
            self,
            species=self.species if species is None else str(species),
            sheet=self.sheet if sheet is None else str(sheet),
            decimal=self.decimal if decimal is None else str(decimal),
        )


def read_table(raw: bytes, name: str = "") -> Table:
    """Read the bytes of a CSV, TSV, space-separated, xlsx or NEXUS file.

    Parameters
    ----------
    raw
        The content, which decides the format. It is never taken for a path or an address.
    name
        What messages call the file.
    """
    with reading("table", name):
        check_size(len(raw))
        if raw.startswith(b"PK\x03\x04"):
            content = Content(stored=read_workbook(raw))
        else:
            content = _text_content(decode(raw))
        if not any(content.sheets()):
            raise InputError("It is empty.")
        return Table(name, content)


def _text_content(text: str) -> Content:
    if not starts_like_a_tree(text):
        return Content(text)
    blocks = read_blocks(text)
    if matrices := [block for block in blocks if block.is_continuous]:
        return Content(stored=read_matrices(matrices))
    if any(block.has("matrix") for block in blocks):
        raise InputError(
            "Its NEXUS matrix holds discrete characters or sequences. A trait needs a matrix with "
            "DATATYPE=CONTINUOUS, or a table."
        )
    if text.rstrip().endswith(";") and "(" in text and ")" in text:
        raise InputError("It is a tree, not a table. Are the files swapped? The tree comes first.")
    return Content(text)
