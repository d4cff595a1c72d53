"""The ways in which text can be split into rows and cells."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import chain, islice

from traitscope.errors import InputError
from traitscope.numerals import is_text
from traitscope.readers.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit
from traitscope.readers.tables.sheets import TableSheet, make_sheet

_MARKS = ("\t", ";", ",", "|")
# Three ways to split at spaces: at each, at gaps between aligned columns, and after a bare name.
SPACES = (" ", "  ", "name ")
_QUOTED = r'"(?:[^"]++|"")*+"'
_WORD = re.compile(rf"{_QUOTED}|[^ \t\r\n]++")
_LINE_END = re.compile(r"\r\n?|\n|\Z")
_PIECE = 1_000_000  # Characters


def separators(text: str) -> list[str]:
    """What may separate the cells, likeliest first: the marks on most lines, and then spaces."""
    check_limit(max(text.count("\n"), text.count("\r")) - 1, MAX_ROWS, "rows")
    lines = list(islice(filter(str.strip, _lines(text[:_PIECE])), 500))
    hits = {mark: sum(mark in line for line in lines) for mark in _MARKS}
    marks = sorted((mark for mark in _MARKS if hits[mark]), key=lambda mark: -hits[mark])
    common = [mark for mark in marks if 2 * hits[mark] >= len(lines)]
    # Splitting a large file takes time, so a way that cuts its start as another does is not tried.
    starts = [line[:200] for line in lines]
    ways = {repr([_split_at_spaces(start, way) for start in starts]): way for way in SPACES[::-1]}
    return [*common, *(way for way in SPACES if way in ways.values()), *marks[len(common) :]]


def split(text: str, separator: str) -> TableSheet:
    """The cells of the text under one separator."""
    if separator in SPACES:
        return make_sheet((_split_at_spaces(line, separator) for line in _lines(text)), separator)
    check_limit(text.count(separator), MAX_CELLS, "cells")
    if separator == "\t" and '"' in text and _tabs_are_regular(text):
        # Databases such as TRY do not quote their cells, so a quotation mark may have no partner.
        rows = (list(map(_unquoted, line.rstrip("\r\n").split("\t"))) for line in _lines(text))
        return make_sheet(rows, separator)
    return make_sheet(_csv_rows(text, separator), separator)


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(StringIO(piece, newline="") for piece in _pieces(text))


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, a few at a time: StringIO takes four bytes for every character."""
    start = 0
    while start < len(text):
        end = next(_LINE_END.finditer(text, min(start + _PIECE, len(text)))).end()
        yield text[start:end]
        start = end


def _tabs_are_regular(text: str) -> bool:
    return len({line.count("\t") for line in _lines(text) if line.strip()}) == 1


def _unquoted(cell: str) -> str:
    if '"' in cell and re.fullmatch(_QUOTED, cell.strip()):
        return cell.strip()[1:-1].replace('""', '"')
    return cell


def _csv_rows(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            end = reader.line_num
            if end > start and row[-1].count(separator) >= end - start > 1:
                raise _open_quotation(start)
            start = end + 1
            yield row
    except csv.Error:  # A cell has passed the limit of the csv module.
        rest = "".join(islice(_lines(text), start - 1, None))
        cell = rf'(?: *+{_QUOTED}|(?! *+")[^{separator}\r\n]*+)'
        if not re.match(rf"{cell}(?:[{separator}]{cell})*+(?:[\r\n]|\Z)", rest):
            raise _open_quotation(start) from None
        raise InputError(
            f"A cell on line {start:,} has more than {csv.field_size_limit():,} characters, which "
            "is the limit. Shorten it, or delete its column."
        ) from None


def _open_quotation(line: int) -> InputError:
    return InputError(
        f"A cell that starts on line {line:,} does not end. Look there for a quotation mark "
        "without a partner."
    )


def _split_at_spaces(line: str, separator: str) -> list[str]:
    if separator == "  ":
        return re.split(r"\s{2,}|\t", line.strip(), maxsplit=MAX_COLUMNS)
    if line.isascii() and '"' not in line:
        words = line.split(maxsplit=MAX_COLUMNS)
    else:
        words = [_unquoted(word[0]) for word in islice(_WORD.finditer(line), MAX_COLUMNS + 1)]
    if separator == "name ":
        name_ends = next((at for at, word in enumerate(words) if not is_text(word)), 0)
        if name_ends > 1:
            return [" ".join(words[:name_ends]), *words[name_ends:]]
    return words
