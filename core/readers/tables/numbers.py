"""Reading a column's cells as numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.errors import ChoiceError, InputError
from traitscope.notes import Note
from traitscope.numerals import is_missing, parse_all, readings, shapes, without_percent
from traitscope.readers.tables.records import Column, Records
from traitscope.readers.tables.sheets import BATCH, Cells, numbered
from traitscope.readers.tables.table_file import DECIMAL_MARKS

_NO_DATA_CODES = (-999.0, -999.9, -9999.0, -9999.9, -32768.0, -99999.0, -999999.0)
_LARGEST = 1e50
_OTHER = {".": ",", ",": "."}


@dataclass(frozen=True, eq=False, repr=False)
class Numbers:
    """A column's values.

    Attributes
    ----------
    values, percent : (n_rows,)
        For each of its rows, the number (NaN if it is missing) and whether it has a % sign.
    decimal
        The decimal mark that it was read with.
    """

    column: Column
    values: Floats
    percent: Flags
    decimal: str
    notes: list[Note]


def read_numbers(records: Records, column: Column, decimal: str | None) -> Numbers:
    """The numbers in a column. `decimal` is the user's choice of decimal mark, if there is one."""
    # Cells of one shape are read in one way, and even a long column has few shapes.
    shape_of, forms = numbered(chain.from_iterable(map(shapes, _batches(column.cells))))
    first_cells = np.searchsorted(np.maximum.accumulate(shape_of), range(len(forms))).tolist()
    notes: list[Note] = []
    marks = _marks(records, column, dict(zip(first_cells, forms, strict=True)), decimal, notes)
    values = np.full(len(shape_of), np.nan)
    for mark in DECIMAL_MARKS:
        if (chosen := (np.array(marks, str) == mark)[shape_of]).any():
            batches = _batches(column.cells[chosen])
            values[chosen] = np.concatenate([parse_all(batch, mark) for batch in batches])
    _check_size(column, values)
    if any(mark == "," and "," in form for mark, form in zip(marks, forms, strict=True)):
        notes.append(Note("decimal-comma", f"Read {column.name} with a decimal comma."))
    percent = np.array([form.endswith("%") for form in forms], bool)[shape_of]
    values = _without_codes(values, column.name, notes)
    return Numbers(column, values, percent, "," if "," in marks else decimal or ".", notes)


def _marks(
    records: Records, column: Column, forms: dict[int, str], decimal: str | None, notes: list[Note]
) -> list[str]:
    """The decimal mark for each shape, or nothing for a missing value. `forms` is by first cell."""
    ways = {at: _ways(column, at, form, decimal) for at, form in forms.items()}
    shown = {mark for way in ways.values() if len(way) == 1 for mark in way}
    marks, grouped = [], []
    for at, way in ways.items():
        mark = next(iter(way), "")
        if len(set(way.values())) > 1:
            written = "," if "," in forms[at] else "."
            if not (mark := decimal or _decimal_mark(records, written, shown)):
                raise _unclear(column, at)
            if mark != written:
                grouped.append(at)
        marks.append(mark)
    if grouped:
        text = f"{column.describe(grouped[0])}, read as grouped thousands."
        notes.append(Note("thousands", text))
    return marks


def _ways(column: Column, at: int, form: str, decimal: str | None) -> dict[str, float]:
    """The ways to read a shape: none if it is a missing value."""
    ways = readings(without_percent(form))
    if not ways and not is_missing(form):
        raise column.not_a_number(at)
    # A workbook or a DataFrame holds numbers, whose point is not a matter of custom.
    if not column.layout.sheet.separator and "." in form and "." in ways:
        return {".": ways["."]}
    if decimal and ways and decimal not in ways:
        raise ChoiceError(
            f"{column.describe(at)}, which is not a number with a decimal "
            f"{DECIMAL_MARKS[decimal]}. Correct it, or choose the other decimal mark.",
            "decimal",
        )
    return ways


def _batches(cells: Cells) -> Iterator[list[str]]:
    return (cells[start : start + BATCH].tolist() for start in range(0, len(cells), BATCH))


def _decimal_mark(records: Records, written: str, shown: set[str]) -> str:
    """The decimal mark of a cell such as "1,234", or nothing if it is in doubt.

    Its own column settles it. Failing that, the other columns or else the separator's custom can
    confirm the written mark; to overrule it, they must agree.
    """
    if len(shown) == 1:
        return next(iter(shown))
    custom = {"," if records.layout.sheet.separator == ";" else "."}
    table = shown or records.decimal_marks
    if (table or custom) == {written}:
        return written
    return _OTHER[written] if table == custom else ""


def _unclear(column: Column, at: int) -> InputError:
    ways = readings(without_percent(column.cells[at]))
    return ChoiceError(
        f"{column.describe(at)}, which could mean {ways['.']:g} or {ways[',']:g}. Choose the "
        'decimal mark: "." or ",".',
        "decimal",
    )


def _check_size(column: Column, values: Floats) -> None:
    if len(huge := np.flatnonzero(np.abs(values) > _LARGEST)):
        what = "infinite" if np.isinf(values[huge[0]]) else "too large to fit"
        raise InputError(f"{column.describe(huge[0])}, which is {what}. Correct it, or write NA.")


def _without_codes(values: Floats, name: str, notes: list[Note]) -> Floats:
    """Databases write −999 and the like for no data. Among values near it, it is a value."""
    coded = np.isin(values, _NO_DATA_CODES)
    others = values[~coded & ~np.isnan(values)]
    lowest, spread = (others.min(), np.ptp(others)) if len(others) else (0.0, 0.0)
    for code in np.unique(values[coded]):
        if lowest > code / 5 or lowest - code > spread:
            what = f"{code:g} in {name} as the usual code for a missing value"
            notes.append(Note("no-data-code", f"Took {what}.", method=f"took {what}"))
            values = np.where(values == code, np.nan, values)
        else:
            text = (
                f"Kept {code:g} in {name} as a value, because others come near it. If it is a code "
                "for no data, write NA in its place."
            )
            notes.append(Note("kept-code", text))
    return values
