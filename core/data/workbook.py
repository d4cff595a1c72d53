"""The sheets of an xlsx workbook."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

from traitscope.data.limits import MAX_BYTES, MAX_CELLS, check_limit, check_size
from traitscope.data.sheets import Sheet, cell_text, make_sheet
from traitscope.errors import InputError


def read_workbook(raw: bytes) -> list[Sheet]:
    """Every visible sheet, with formulas as the values that they last showed."""
    import openpyxl

    try:
        with ZipFile(BytesIO(raw)) as archive:
            # A member is never unpacked beyond the size that it declares.
            check_size(sum(member.file_size for member in archive.infolist()), "unpacks to over")
        options = {"read_only": True, "data_only": True, "keep_links": False}
        with closing(openpyxl.load_workbook(BytesIO(raw), **options)) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            budget, sheets = _Budget(), []
            for sheet in visible:
                sheet.reset_dimensions()  # The stated size is often wrong.
                rows = budget.spend(sheet.iter_rows(values_only=True))
                sheets.append(make_sheet(rows, title=sheet.title if len(visible) > 1 else ""))
            return sheets
    except InputError:
        raise
    except Exception as error:  # Damage surfaces as any error of zipfile, zlib, XML or openpyxl.
        raise InputError(
            "It is not an xlsx workbook that can be read. Save it again as xlsx or CSV."
        ) from error


class _Budget:
    """A small workbook can repeat one long text, or pad rows with cells that it does not store."""

    cells = 0
    characters = 0

    def spend(self, rows: Iterable[tuple]) -> Iterator[list[str]]:
        for row in rows:
            texts = list(map(cell_text, row))
            self.cells += len(texts) + 5  # An empty row takes as long as a few cells.
            self.characters += sum(map(len, texts))
            check_limit(self.cells, MAX_CELLS, "cells")
            check_limit(self.characters, MAX_BYTES, "characters")
            yield texts
