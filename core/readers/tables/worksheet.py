"""One sheet of a workbook: its values, and the merged cells and hidden rows that go with them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from traitscope.readers.limits import MAX_BYTES, MAX_CELLS, check_limit
from traitscope.readers.tables.sheets import UNCALCULATED, TableSheet, cell_text, make_sheet


class Budget:
    """A small workbook can repeat one long text, or pad rows with cells that it does not store."""

    cells = 0
    characters = 0

    def spend(self, cells: int, characters: int = 0) -> None:
        self.cells += cells
        self.characters += characters
        check_limit(self.cells, MAX_CELLS, "cells")
        check_limit(self.characters, MAX_BYTES, "characters")


class _Parser(WorkSheetParser):
    """openpyxl's public reader of large files keeps to itself all but the values."""

    zero_is_a_placeholder = False

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        # A formula that gave empty text has no value either, but has the type of text.
        blank = cell["value"] is None and element.get("t") != "str"
        unknown = blank or (self.zero_is_a_placeholder and cell["value"] == 0)
        if unknown and element.find(FORMULA_TAG) is not None:
            cell["value"] = UNCALCULATED
        return cell


def read_worksheet(worksheet: Any, never_calculated: bool, budget: Budget) -> TableSheet:
    """The cells of a read-only worksheet. A merged cell fills every row that it covers."""
    book = worksheet.parent
    dates = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
    with worksheet._get_source() as source:
        parser = _Parser(source, worksheet._shared_strings, True, book.epoch, **dates)
        parser.zero_is_a_placeholder = never_calculated
        sheet = make_sheet(_rows(parser, budget), title=worksheet.title)
    hidden = [
        int(number)
        for number, settings in parser.row_dimensions.items()
        if settings.get("hidden") in ("1", "true")
    ]
    sheet = replace(sheet, hidden=np.isin(sheet.row_numbers, hidden))
    return _unmerged(sheet, parser.merged_cells.mergeCell, budget) if parser.merged_cells else sheet


def _rows(parser: _Parser, budget: Budget) -> Iterator[list[str]]:
    last = 0
    for number, cells in parser.parse():
        width, skipped = max((cell["column"] for cell in cells), default=0), number - last - 1
        budget.spend(width + 5 * max(skipped + 1, 1))  # An empty row takes as long as a few cells.
        row = [""] * width
        for cell in cells:
            row[cell["column"] - 1] = cell_text(cell["value"])
        budget.spend(0, sum(map(len, row)))
        yield from ([] for _ in range(skipped))
        yield row
        last = number


def _unmerged(sheet: TableSheet, areas: list[Any], budget: Budget) -> TableSheet:
    copied = np.zeros(sheet.cells.shape, bool)
    for area in areas:
        top, end = np.searchsorted(sheet.row_numbers, [area.min_row, area.max_row + 1])
        at = area.min_col - 1
        if top < end and sheet.row_numbers[top] == area.min_row and at < sheet.cells.shape[1]:
            budget.spend(end - top)
            sheet.cells[top:end, at] = sheet.cells[top, at]
            sheet.lengths[top:end] = np.maximum(sheet.lengths[top:end], at + 1)
            copied[top + 1 : end, at] = True
    return replace(sheet, copied=copied)
