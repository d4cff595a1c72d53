"""Choosing a column of a table, and reading its cells as numbers."""

import re
from itertools import chain

import numpy as np

from traitscope.arrays import Floats
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.numerals import decimal_marks, is_missing, is_text, readings
from traitscope.readers.tables.layout import Column, Records
from traitscope.wording import quote, some

_NO_DATA_CODES = (-999.0, -9999.0)
_LARGEST = 1e50
_NUMBER_AND_MORE = re.compile(
    r"[-−<>~]?\d[\d.,]*+\s*+"
    r"(?:%|°[CF]?|[kcmµμ]?[gml][23²³]?|(?:±|\+/?-|[(\[])\s*+[-−]?\d.*|[-–]\s*+\d[\d.,]*+)"
)


def find_column(records: Records, wanted: object) -> str:
    """The heading that `wanted` means; letter case matters only where it tells two apart."""
    name = " ".join(str(wanted).split())
    if name in records.columns:
        return name
    alike = [heading for heading in records.columns if heading.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    choices = some(records.numeric or records.columns, 40) or "none"
    raise InputError(f"It has no column {quote(name)} of values. Its columns: {choices}.")


def trait_choices(records: Records, besides: str | None = None) -> list[str]:
    """The columns that could be the trait; at least one."""
    if choices := [heading for heading in records.numeric if heading != besides]:
        others = (heading for heading in records.columns if heading not in records.numeric)
        return choices + [heading for heading in others if _nearly_numbers(records, heading)]
    for heading, cells in records.columns.items():
        for row, cell in enumerate(cells):
            if records.tips[row] >= 0 and is_text(cell) and any(map(str.isdigit, cell)):
                raise _not_a_number(records, heading, row)
    raise InputError(
        "No column holds numbers for the species in the tree. Add the trait as a column of numbers."
    )


def only_trait(records: Records, besides: str | None) -> str:
    """The trait column, where no other could be meant."""
    choices = trait_choices(records, besides)
    if len(choices) > 1:
        raise InputError(
            f"Several columns could be the trait: {some(choices, 40)}. "
            "Choose one with the option trait."
        )
    return choices[0]


def _nearly_numbers(records: Records, heading: str) -> bool:
    """ "12 g", "12 ± 1" and "5-8" cannot be read, but a sample size must not stand in for them."""
    cells = [cell for cell in records.columns[heading][:200] if not is_missing(cell)]
    return 2 * sum(bool(_NUMBER_AND_MORE.fullmatch(cell)) for cell in cells) > len(cells)


def describe_cell(records: Records, heading: str, row: int) -> str:
    """Where a cell is and what it says, to start a message."""
    where = f"Row {records.row_numbers[row]:,} ({records.names[row]})"
    return f"{where}: {heading} is {quote(records.columns[heading][row])}"


def read_numbers(records: Records, heading: str, notes: list[Note]) -> Floats:
    """One value a row; NaN where it is missing or the row has no tip."""
    cells = records.columns[heading]
    rows = [row for row, tip in enumerate(records.tips) if tip >= 0 and not is_missing(cells[row])]
    found = [readings(cells[row]) for row in rows]
    if {} in found:
        raise _not_a_number(records, heading, rows[found.index({})])
    unclear = (row for row, ways in zip(rows, found, strict=True) if len(set(ways.values())) > 1)
    mark = "."
    if (first := next(unclear, None)) is not None:
        mark = _decimal_mark(records, heading, first, found)
        if mark not in cells[first]:
            text = f"{describe_cell(records, heading, first)}, read as grouped thousands."
            notes.append(Note("thousands", text))
    values = np.full(len(cells), np.nan)
    values[rows] = [ways[mark] if mark in ways else next(iter(ways.values())) for ways in found]
    if len(huge := np.flatnonzero(np.abs(values) > _LARGEST)):
        what = "infinite" if np.isinf(values[huge[0]]) else "too large to fit"
        raise InputError(
            f"{describe_cell(records, heading, huge[0])}, which is {what}. Correct it, or write NA."
        )
    return _without_codes(values, heading, notes)


def _decimal_mark(records: Records, heading: str, row: int, found: list[dict[str, float]]) -> str:
    """Settle "1,234" or "1.234" by the rest of its column, then by the rest of the table."""
    cells = records.columns[heading]
    written = "," if "," in cells[row] else "."
    if written == "." and not records.separator:
        return "."  # A workbook or a DataFrame holds numbers, which are not written by custom.
    marks, doubtful = {mark for ways in found if len(ways) == 1 for mark in ways}, False
    if not marks:
        others = [records.columns[h][:1000] for h in records.numeric]
        marks = decimal_marks(chain(*others))
        # A stray list such as "1,2" is too little to turn a point into a thousand.
        if written == "." and marks == {","} and records.separator != ";":
            doubtful = not any(map(_mostly_commas, others))
    if len(marks) == 1 and not doubtful:
        return marks.pop()
    always_three_places = all(len(set(ways.values())) > 1 for ways in found)
    if written == "." and records.separator != ";":
        if always_three_places or not doubtful or records.separator == ",":
            return written
    elif always_three_places and records.separator == ";":
        return written
    ways = readings(cells[row])
    raise InputError(
        f"{describe_cell(records, heading, row)}, which could mean {ways['.']:g} or {ways[',']:g}. "
        "Save the numbers without thousands separators and with one kind of decimal mark."
    )


def _mostly_commas(cells: Column) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum("," in cell for cell in filled) > len(filled)


def _without_codes(values: Floats, heading: str, notes: list[Note]) -> Floats:
    """Trait databases write −999 for no data. Among values that come near it, it is a value."""
    coded = np.isin(values, _NO_DATA_CODES)
    if not coded.any() or (values[~coded] < -200).any():
        return values
    what = f"{values[coded][0]:g} in {heading} as the usual code for a missing value"
    notes.append(Note("no-data-code", f"Took {what}.", method=f"took {what}"))
    return np.where(coded, np.nan, values)


def _not_a_number(records: Records, heading: str, row: int) -> InputError:
    return InputError(
        f"{describe_cell(records, heading, row)}, which is not a number. "
        "Give one plain number, or NA."
    )
