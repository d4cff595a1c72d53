"""The sheets of an xlsx workbook."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

from traitscope.errors import InputError
from traitscope.readers.limits import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_ROWS,
    MAX_XML_TAGS,
    MAX_XML_TAGS_AT_ONCE,
    check_limit,
    check_size,
)
from traitscope.readers.tables.sheets import Sheet, cell_text, make_sheet


def read_workbook(raw: bytes) -> list[Sheet]:
    """Every visible sheet, with formulas as the values that they last showed."""
    import openpyxl

    try:
        _check_unpacked(raw)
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


def _check_unpacked(raw: bytes) -> None:
    """A small archive can hold far more than openpyxl could read in time or in memory."""
    tags = 0
    with ZipFile(BytesIO(raw)) as archive:
        # A member is never unpacked beyond the size that it declares.
        check_size(sum(member.file_size for member in archive.infolist()), "unpacks to over")
        for member in archive.infolist():
            with archive.open(member) as file:
                xml = file.read(member.file_size)
            tags += xml.count(b"<")
            check_limit(tags, MAX_XML_TAGS, "XML tags")
            # openpyxl holds one row or shared string at a time, but any other part whole.
            pieces = xml.replace(b"si>", b"row>").split(b"row>", MAX_ROWS)
            at_once = max(piece.count(b"<") for piece in pieces)
            check_limit(at_once, MAX_XML_TAGS_AT_ONCE, "XML tags in one row or part")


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
