"""From the bytes of a table to the ways in which it can be split into cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice

from traitscope.errors import InputError
from traitscope.numerals import is_text
from traitscope.readers.files import decode
from traitscope.readers.limits import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, check_limit, check_size
from traitscope.readers.tables.sheets import Sheet, make_sheet
from traitscope.readers.tables.workbook import read_workbook
from traitscope.readers.trees.tree_file import starts_like_a_tree
from traitscope.wording import reading

_MARKS = ("\t", ";", ",", "|")
# Three ways to split at spaces: at each, at gaps between aligned columns, and after a bare name.
SPACES = (" ", "  ", "name ")
_WORD = re.compile(r'"((?:[^"]++|"")*+)"|([^ \t\r\n]++)')


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A trait table whose layout is still open: the tree's tip names will settle it."""

    name: str = ""
    text: str = ""
    stored: tuple[Sheet, ...] = ()
    _split: dict[str, Sheet] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"Table {self.name}".strip()

    def sheets(self) -> Iterator[Sheet]:
        """A workbook's sheets, or the text split at each likely separator, likeliest first."""
        yield from self.stored
        for separator in _separators(self.text) if self.text else ():
            if separator not in self._split:
                self._split[separator] = make_sheet(_rows(self.text, separator), separator)
            yield self._split[separator]


def read_table(raw: bytes, name: str = "") -> Table:
    """Read the bytes of a CSV, TSV, space-separated or xlsx file.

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
            table = Table(name, stored=tuple(read_workbook(raw)))
        else:
            table = Table(name, _checked_text(decode(raw)))
        if not any(sheet.rows for sheet in table.sheets()):
            raise InputError("It is empty.")
        return table


def _checked_text(text: str) -> str:
    ends_like_a_tree = text.rstrip().endswith(";") and "(" in text and ")" in text
    if starts_like_a_tree(text) and ends_like_a_tree:
        raise InputError("It is a tree, not a table. Are the files swapped? The tree comes first.")
    check_limit(max(text.count("\n"), text.count("\r")), MAX_ROWS, "rows")
    check_limit(text.count(_separators(text)[0]), MAX_CELLS, "cells")
    return text


def _separators(text: str) -> list[str]:
    lines = list(islice(filter(str.strip, text[:1_000_000].splitlines()), 500))
    hits = {mark: sum(mark in line for line in lines) for mark in _MARKS}
    marks = sorted((mark for mark in _MARKS if hits[mark]), key=lambda mark: -hits[mark])
    common = [mark for mark in marks if 2 * hits[mark] >= len(lines)]
    return [*common, *SPACES, *marks[len(common) :]]


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = StringIO(text, newline="")
    if separator in SPACES:
        yield from (_split_at_spaces(line, separator) for line in lines)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for row in reader:
            if reader.line_num > start and row[-1].count(separator) >= reader.line_num - start > 1:
                raise csv.Error
            start = reader.line_num + 1
            yield row
    except csv.Error:
        raise InputError(
            f"A cell that starts on line {start:,} does not end. Look there for a quotation mark "
            "without a partner."
        ) from None


def _split_at_spaces(line: str, separator: str) -> list[str]:
    if separator == "  ":
        return re.split(r"\s{2,}|\t", line.strip(), maxsplit=MAX_COLUMNS)
    matches = islice(_WORD.finditer(line), MAX_COLUMNS + 1)
    words = [match[2] or match[1].replace('""', '"') for match in matches]
    if separator == "name ":
        name_ends = next((at for at, word in enumerate(words) if not is_text(word)), 0)
        if name_ends > 1:
            return [" ".join(words[:name_ends]), *words[name_ends:]]
    return words
