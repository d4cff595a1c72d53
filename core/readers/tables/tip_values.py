"""From the rows of a table to one value for each tip."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.data.names import TipIndex, near_misses
from traitscope.data.scales import Scale
from traitscope.errors import InputError
from traitscope.notes import Note, change, listed
from traitscope.readers.tables.columns import describe_cell, read_numbers
from traitscope.readers.tables.layout import Records
from traitscope.wording import count


@dataclass(frozen=True)
class TipMeans:
    """The mean of each tip's rows.

    Attributes
    ----------
    rows, tips, values
        The rows that have both a tip and a value, with that tip and value.
    n, mean : (n_tips,)
        How many of those rows each tip has, and their mean (NaN for none).
    """

    rows: Ints
    tips: Ints
    values: Floats
    n: Ints
    mean: Floats

    def total(self, per_row: Floats) -> Floats:
        """Sum a quantity over each tip's rows."""
        return np.bincount(self.tips, per_row, len(self.n)).astype(float)


def tip_means(
    records: Records, index: TipIndex, trait: str, scale: Scale, notes: list[Note]
) -> TipMeans:
    """Average each tip's rows, and name every species that is dropped or averaged."""
    column = read_numbers(records, trait, notes)
    _check_domain(records, trait, column, scale)
    rows = np.flatnonzero(~np.isnan(column))
    tips, values = np.array(records.tips)[rows], column[rows]
    n = np.bincount(tips, minlength=len(index.names))
    # Measured from one of its own rows, the mean of equal values is exactly that value.
    mean = np.full(len(n), np.nan)
    mean[tips] = values
    mean += np.bincount(tips, values - mean[tips], len(n)) / np.maximum(n, 1)
    notes += _describe_unmatched(records, index)
    empty = [index.names[tip] for tip in sorted({*records.tips} - {-1}) if not n[tip]]
    notes += change(
        "no-value", f"Dropped {count(len(empty), 'tip')} with no value of {trait}", empty
    )
    repeated = [f"{index.names[tip]} ({n[tip]})" for tip in np.flatnonzero(n > 1).tolist()]
    before = f", before taking the {scale}" if scale else ""
    notes += change("averaged", f"Averaged the rows of {len(repeated):,} species{before}", repeated)
    return TipMeans(rows, tips, values, n, mean)


def _check_domain(records: Records, trait: str, column: Floats, scale: Scale) -> None:
    outside = np.flatnonzero((column <= 0) | ((column >= 1) & (scale == "logit")))
    if scale and len(outside):
        needs = "above 0" if scale == "log" else "between 0 and 1, both excluded"
        more = f" ({count(len(outside), 'row')} in all)" if len(outside) > 1 else ""
        raise InputError(
            f"{describe_cell(records, trait, outside[0])}, but the {scale} needs values "
            f"{needs}{more}. Correct it, or leave the {scale} off."
        )


def _describe_unmatched(records: Records, index: TipIndex) -> list[Note]:
    reached = set(records.tips)
    lone_tips = [name for tip, name in enumerate(index.names) if tip not in reached]
    rows = list(zip(records.names, records.tips, records.row_numbers, strict=True))
    lone_names = list(dict.fromkeys(name for name, tip, _ in rows if tip < 0 and name))
    nameless = [f"row {number}" for name, _, number in rows if not name]
    guesses = [f"{name} for the tip {tip}" for name, tip in near_misses(lone_names, lone_tips)]
    unclear = [
        f"{name} ({' or '.join(index.names[tip] for tip in tips)})"
        for name in lone_names
        if (tips := index.candidates(name))
    ]
    return [
        *change(
            "no-row", f"Dropped {count(len(lone_tips), 'tip')} with no row in the table", lone_tips
        ),
        *change(
            "no-tip",
            f"Left out {count(len(lone_names), 'name')} with no tip in the tree",
            lone_names,
        ),
        *change(
            "no-name", f"Left out {count(len(nameless), 'row')} with no species name", nameless
        ),
        *listed("unclear-name", "Not matched, because several tips could be meant", unclear),
        *listed(
            "misspelling", "Possible misspellings in the table, which were not matched", guesses
        ),
    ]
