"""A table as cells of text, before anything is known of its header or columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from traitscope.readers.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """The rows that hold anything, which may differ in length.

    Attributes
    ----------
    row_numbers
        Each row's number as a spreadsheet or an editor shows it.
    separator
        What split the cells; empty if they came apart, as in a workbook.
    title
        The sheet's name, in a workbook of several.
    has_header
        Whether the first row is known to be the header.
    """

    rows: list[list[str]]
    row_numbers: list[int]
    separator: str = ""
    title: str = ""
    has_header: bool = False


def make_sheet(rows: Iterable[Sequence[str]], separator: str = "", title: str = "") -> Sheet:
    """Trim the cells and drop the empty rows, stopping at the limits."""
    kept, numbers, width = [], [], 0
    for number, row in enumerate(rows, 1):
        check_limit(number, MAX_ROWS, "rows")
        check_limit(len(row), MAX_COLUMNS, "columns")
        if any(cells := list(map(str.strip, row))):
            kept.append(cells)
            numbers.append(number)
            width = max(width, len(cells))
            check_limit(width * len(kept), MAX_CELLS, "cells")
    return Sheet(kept, numbers, separator, title)


def cell_text(value: object) -> str:
    """A typed cell as text that reads back to the same number."""
    return "" if value is None else str(value)
