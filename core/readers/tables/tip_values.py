"""From the rows of a table to one value for each tip."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.data.names import named
from traitscope.data.scales import Scale
from traitscope.notes import Note, change
from traitscope.readers.tables.long_form import describe_rows
from traitscope.readers.tables.numbers import Numbers
from traitscope.readers.tables.records import Records
from traitscope.readers.tables.transforms import divisor
from traitscope.wording import count


@dataclass(frozen=True)
class TipMeans:
    """The mean of each tip's rows.

    Attributes
    ----------
    names : (n_tips,)
        The tips, in the tree's order.
    rows, tips, values
        The rows that have both a tip and a value, with that tip and value.
    n, mean : (n_tips,)
        How many of those rows each tip has, and their mean (NaN for none).
    divisor
        What the table's numbers were divided by.
    in_percent
        Whether they were percentages.
    """

    names: Sequence[str]
    rows: Ints
    tips: Ints
    values: Floats
    n: Ints
    mean: Floats
    divisor: float
    in_percent: bool

    def total(self, per_row: Floats) -> Floats:
        """Sum a quantity over each tip's rows."""
        return np.bincount(self.tips, per_row, len(self.n)).astype(float)


def tip_means(
    records: Records, numbers: Numbers, names: Sequence[str], scale: Scale, notes: list[Note]
) -> TipMeans:
    """Average each tip's rows, and name every species that is dropped or averaged."""
    layout, column, known = records.layout, numbers.column, ~np.isnan(numbers.values)
    rows = column.rows[known]
    if records.long and column.name in records.long.rows:
        notes += describe_rows(layout, records.long, column.name, rows)
    records.mixing.check(column.heading, rows)
    notes += numbers.notes
    whole = divisor(numbers, scale, notes)
    tips, values = layout.tips_in(names)[layout.species.tips[rows]], numbers.values[known] / whole
    n = np.bincount(tips, minlength=len(names))
    # Measured from one of its own rows, the mean of equal values is exactly that value.
    mean = np.full(len(n), np.nan)
    mean[tips] = values
    mean += np.bincount(tips, values - mean[tips], len(n)) / np.maximum(n, 1)

    reached = records.unmatched.reached[layout.places(names)]
    lone, empty = named(names, ~reached), named(names, reached & (n == 0))
    repeated = [f"{names[tip]} ({n[tip]})" for tip in np.flatnonzero(n > 1).tolist()]
    before = f", before taking the {scale}" if scale else ""
    no_value = f"Dropped {count(len(empty), 'tip')} with no value of {column.name}"
    notes += [
        *change("no-row", f"Dropped {count(len(lone), 'tip')} with no row in the table", lone),
        *records.unmatched.notes,
        *change("no-value", no_value, empty),
        *_describe_hidden(records, rows),
        *change("averaged", f"Averaged the rows of {len(repeated):,} species{before}", repeated),
    ]
    in_percent = whole > 1 or bool(numbers.percent.any())
    return TipMeans(names, rows, tips, values, n, mean, whole, in_percent)


def _describe_hidden(records: Records, rows: Ints) -> list[Note]:
    sheet, names = records.layout.sheet, records.layout.species.names
    hidden = rows[:0] if sheet.hidden is None else rows[sheet.hidden[rows]]
    what = f"Used {count(len(hidden), 'row')} that the workbook hides or filters out"
    return change("hidden-rows", what, (f"row {sheet.row_numbers[r]} ({names[r]})" for r in hidden))
