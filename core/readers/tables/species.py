"""The columns of a sheet that name tips of the tree."""

import re
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Ints
from traitscope.caching import cached_property
from traitscope.data.names import TipIndex, folded
from traitscope.readers.tables.cell_kinds import mostly_text
from traitscope.readers.tables.sheets import BATCH, Cells, TableSheet
from traitscope.readers.tables.text import SPACES

SPECIES_HEADING = re.compile(
    r"(?i)(acc)?(species|sp|spp|taxon|taxa|tip|name|label|genus|binomial|esp[eéè]c\w+|specie|art)"
    r"[ _.]?(name|label)?s?"
)
JOINER = " + "
"""Stands between the headings of a genus and an epithet, to make one heading of them."""


@dataclass(frozen=True, eq=False, repr=False)
class Species:
    """A column of names, or genus and epithet in two.

    Attributes
    ----------
    at
        The place of each column.
    names, tips : (n_rows,)
        Each row's name as written, and its tip. That is negative if there is none.
    """

    at: tuple[int, ...]
    names: Cells
    tips: Ints

    @cached_property
    def rows(self) -> Ints:
        """The rows that name a tip."""
        return np.flatnonzero(self.tips >= 0)

    @cached_property
    def reach(self) -> int:
        """How many tips it names."""
        return int(np.count_nonzero(np.bincount(self.tips[self.rows])))

    def first_conflict(self, other: "Species") -> int | None:
        """The first row in which the two name different tips."""
        rows = self.rows[(other.tips[self.rows] >= 0) & (other.tips != self.tips)[self.rows]]
        return int(rows[0]) if len(rows) else None


def species_columns(sheet: TableSheet, index: TipIndex) -> list[Species]:
    """Every column, and every genus with the column after it, that names a tip."""
    columns = sheet.cells.T
    worded = [mostly_text(column) for column in columns]
    places: list[tuple[int, ...]] = [
        (at,)
        for at, column in enumerate(columns)
        if worded[at] or not index.exact.keys().isdisjoint(column)
    ]
    # In a space-separated file, two words side by side are one name and not two columns.
    if sheet.separator not in SPACES and index.genera:
        places += [
            (at, at + 1)
            for at, column in enumerate(columns[:-1])
            if worded[at]
            and worded[at + 1]
            and not index.genera.isdisjoint(map(folded, set(column)))
        ]
    return [found for at in places if (found := species_at(sheet, index, at)).reach]


def species_at(sheet: TableSheet, index: TipIndex, at: tuple[int, ...]) -> Species:
    """The names in one column or in two, with their tips."""
    names = sheet.cells[:, at[0]]
    if len(at) > 1:
        joined = map(" ".join, zip(names, sheet.cells[:, at[1]], strict=True))
        names = np.fromiter(map(str.strip, joined), object, len(names))
    batches = (names[start : start + BATCH].tolist() for start in range(0, len(names), BATCH))
    tips = np.concatenate([index.find_all(batch) for batch in batches])
    tips[: sheet.has_header] = -1
    return Species(at, names, tips)
