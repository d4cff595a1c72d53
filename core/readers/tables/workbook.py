"""The sheets of an xlsx workbook."""

import re
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

from traitscope.errors import InputError
from traitscope.readers.limits import (
    MAX_ROWS,
    MAX_XML_TAGS,
    MAX_XML_TAGS_AT_ONCE,
    check_limit,
    check_size,
)
from traitscope.readers.tables.sheets import TableSheet

# XlsxWriter, which pandas uses, stores 0 for each formula and asks for them to be calculated.
_NEVER_CALCULATED = re.compile(rb'<calcPr[^>]*fullCalcOnLoad="(?:1|true)"')


def read_workbook(raw: bytes) -> tuple[TableSheet, ...]:
    """Every visible sheet, with formulas as the values that they last showed."""
    import openpyxl

    from traitscope.readers.tables.worksheet import Budget, read_worksheet

    try:
        _check_unpacked(raw)
        stale, budget = _never_calculated(raw), Budget()
        options = {"read_only": True, "data_only": True, "keep_links": False}
        with closing(openpyxl.load_workbook(BytesIO(raw), **options)) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return tuple(read_worksheet(sheet, stale, budget) for sheet in visible)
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


def _never_calculated(raw: bytes) -> bool:
    """openpyxl reports this flag as set even where it is absent."""
    with ZipFile(BytesIO(raw)) as archive:
        parts = (name for name in archive.namelist() if name.endswith("workbook.xml"))
        return any(_NEVER_CALCULATED.search(archive.read(name)) for name in parts)
