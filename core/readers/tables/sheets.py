"""A table as cells of text, before anything is known of its header or columns."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from traitscope.arrays import Flags, Ints
from traitscope.readers.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit

Cells = NDArray[np.object_]
Item = TypeVar("Item", bound=Hashable)

UNCALCULATED = "=(formula never calculated)"
"""The text of a workbook's cell that has a formula and no value."""
BATCH = 100_000
"""How many cells are worked on at once, which keeps the memory for a large table small."""


@dataclass(frozen=True, eq=False, repr=False)
class TableSheet:
    """The rows that hold anything.

    Attributes
    ----------
    cells : (n_rows, n_columns)
        Trimmed text; empty beyond the end of a short row.
    lengths, row_numbers : (n_rows,)
        How many cells each row was written with, and its number in a spreadsheet or an editor.
    separator
        What split the cells; empty if they came apart, as in a workbook.
    title
        The name of a workbook's sheet, or of a NEXUS matrix.
    has_header, is_matrix
        Whether the first row is known to be the header, and whether it is a NEXUS matrix.
    hidden : (n_rows,) or None
        The rows that a workbook hides.
    copied : (n_rows, n_columns) or None
        The cells that a workbook merges with the one above, whose text they repeat.
    """

    cells: Cells
    lengths: Ints
    row_numbers: Ints
    separator: str = ""
    title: str = ""
    has_header: bool = False
    is_matrix: bool = False
    hidden: Flags | None = None
    copied: Flags | None = None

    def __len__(self) -> int:
        return len(self.cells)

    def row(self, at: int) -> list[str]:
        """A row's cells, as many as were written."""
        return self.cells[at, : self.lengths[at]].tolist()


def make_sheet(rows: Iterable[Sequence[str]], separator: str = "", title: str = "") -> TableSheet:
    """Trim the cells and drop the empty rows, stopping at the limits."""
    written, batches, n_cells = array("q"), [], 0
    batch: list[str] = []
    for row in rows:
        written.append(len(row))
        batch += row
        if len(batch) > BATCH:
            check_limit(len(row), MAX_COLUMNS, "columns")
            check_limit(n_cells := n_cells + len(batch), MAX_CELLS, "cells")
            batches.append(_trimmed(batch))
            batch = []
    flat, lengths = np.concatenate([*batches, _trimmed(batch)]), np.array(written, np.int64)
    check_limit(len(lengths) - 1, MAX_ROWS, "rows")
    check_limit(lengths.max(initial=0), MAX_COLUMNS, "columns")
    del batches
    if not (filled := _filled_rows(flat, lengths)).all():
        flat, lengths = flat[np.repeat(filled, lengths)], lengths[filled]
    return TableSheet(_grid(flat, lengths), lengths, np.flatnonzero(filled) + 1, separator, title)


def _filled_rows(flat: Cells, lengths: Ints) -> Flags:
    filled, starts = lengths > 0, np.cumsum(lengths) - lengths
    filled[lengths > 0] = np.logical_or.reduceat(flat.astype(bool), starts[filled])
    return filled


def _grid(flat: Cells, lengths: Ints) -> Cells:
    width = int(lengths.max(initial=0))
    check_limit(width * len(lengths), MAX_CELLS, "cells")
    if len(flat) == width * len(lengths):
        return flat.reshape(len(lengths), width)
    cells = np.empty((len(lengths), width), object)
    cells[:] = ""
    cells[np.arange(width) < lengths[:, None]] = flat
    return cells


def _trimmed(batch: list[str]) -> Cells:
    """Equal cells become one object, so that a large table takes little memory."""
    cells, shared = list(map(str.strip, batch)), dict[str, str]()
    return np.fromiter(map(shared.setdefault, cells, cells), object, len(cells))


def headed_sheet(rows: Iterable[Iterable[object]]) -> TableSheet:
    """A header and its records, which are numbered from 1 since their source has no header row."""
    sheet = make_sheet(list(map(cell_text, row)) for row in rows)
    return replace(sheet, row_numbers=sheet.row_numbers - 1, has_header=True)


def cell_text(value: object) -> str:
    """A typed cell as text that reads back to the same number."""
    return "" if value is None else str(value).replace("\0", " ")


def numbered(items: Iterable[Item]) -> tuple[Ints, list[Item]]:
    """Each item's place among the distinct items, and those in the order of their first use."""
    places: dict[Item, int] = defaultdict(count().__next__)
    return np.fromiter(map(places.__getitem__, items), np.int64), list(places)
