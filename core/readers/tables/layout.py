"""Laying one sheet out by the tree's tip names: its header, its species and its columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Ints
from traitscope.caching import cached_property
from traitscope.data.names import TipIndex
from traitscope.readers.tables.cell_kinds import counts_rows, holds_numbers
from traitscope.readers.tables.header import (
    TOP_ROWS,
    aligned_header,
    distinct_headings,
    find_heading,
    header_row,
)
from traitscope.readers.tables.sheets import Cells, TableSheet
from traitscope.readers.tables.species import (
    JOINER,
    SPECIES_HEADING,
    Species,
    species_at,
    species_columns,
)


@dataclass(frozen=True, eq=False, repr=False)
class SheetLayout:
    """Where a sheet has what.

    Attributes
    ----------
    index
        The tips that it was laid out for.
    top, header, headings
        The header's row (−1 if there is none), its cells, and a distinct name for each column.
    candidates
        Every column that names a tip, by its heading.
    species
        The one in use: that which the user named, or else that which names most tips.
    named
        Whether the user named it.
    """

    sheet: TableSheet
    index: TipIndex
    top: int
    header: list[str]
    headings: list[str]
    candidates: dict[str, Species]
    species: Species
    named: bool

    @property
    def species_heading(self) -> str:
        return _joined(self.headings, self.species)

    @cached_property
    def columns(self) -> dict[str, int]:
        """The place of every other column, by its heading."""
        return {h: at for at, h in enumerate(self.headings) if at not in self.species.at}

    @cached_property
    def numeric(self) -> dict[str, int]:
        """Those that hold numbers for the tips. Row numbers count only if no others do."""
        found = {h: at for h, at in self.columns.items() if holds_numbers(self.cells(h))}
        body = self.sheet.cells[self.top + 1 :]
        data = {h: at for h, at in found.items() if not counts_rows(self.written(at), body[:, at])}
        return data or found

    def written(self, at: int) -> str:
        """What the header has over a column."""
        return self.header[at] if at < len(self.header) else ""

    def cells(self, heading: str, rows: Ints | None = None) -> Cells:
        """A column's cells in these rows, by default in all that name a tip."""
        return self.sheet.cells[self.species.rows if rows is None else rows, self.columns[heading]]

    def places(self, names: Sequence[str]) -> Ints:
        """The layout numbers the tips alphabetically, so that it serves every tree with them."""
        return np.fromiter(map(self.index.exact.__getitem__, names), np.int64, len(names))

    def tips_in(self, names: Sequence[str]) -> Ints:
        """For each of the layout's tips, its place among `names`, or −1."""
        found = np.full(len(self.index.names), -1)
        found[self.places(names)] = np.arange(len(names))
        return found

    def where(self, row: int | np.integer) -> str:
        """A row with its species, to start a message."""
        return f"Row {self.sheet.row_numbers[row]:,} ({self.species.names[row]})"


def lay_out(sheet: TableSheet, index: TipIndex, wanted: str | None) -> SheetLayout | None:
    """None if the sheet names no tip. `wanted` is the heading of the species, if it is known."""
    found = [*species_columns(sheet, index), *_wanted_pair(sheet, index, wanted or "")]
    if not found:
        return None
    widest = max(found, key=lambda one: (one.reach, _says_species(one)))
    others = (at for at in range(sheet.cells.shape[1]) if at not in widest.at)
    numeric = [at for at in others if holds_numbers(sheet.cells[widest.rows, at])]
    top = header_row(sheet, widest, numeric, wanted or "")
    header = aligned_header(sheet, widest, top) if top >= 0 else []
    headings = distinct_headings(header, sheet.cells.shape[1])
    below = (Species(one.at, one.names, _below(one.tips, top)) for one in found)
    candidates = {_joined(headings, one): one for one in below if one.reach}
    named = None if wanted is None else find_heading(candidates, wanted)
    heading = named or max(candidates, key=lambda h: claim(h, candidates[h]))
    return SheetLayout(
        sheet, index, top, header, headings, candidates, candidates[heading], bool(named)
    )


def claim(heading: str, species: Species) -> tuple[int, bool, int]:
    """The species are the column that names most tips; of equals, one that is headed as such."""
    return species.reach, bool(SPECIES_HEADING.fullmatch(heading)), len(species.rows)


def _says_species(species: Species) -> bool:
    return any(map(SPECIES_HEADING.fullmatch, species.names[: min(species.rows[0], TOP_ROWS)]))


def _wanted_pair(sheet: TableSheet, index: TipIndex, wanted: str) -> list[Species]:
    """Two columns that the user names need not be side by side."""
    parts = wanted.casefold().split(JOINER)
    for row in range(min(len(sheet), TOP_ROWS) if len(parts) == 2 else 0):
        cells = [cell.casefold() for cell in sheet.row(row)]
        if set(parts) <= set(cells):
            pair = species_at(sheet, index, tuple(map(cells.index, parts)))
            return [pair] if pair.reach else []
    return []


def _below(tips: Ints, top: int) -> Ints:
    return np.where(np.arange(len(tips)) > top, tips, -1)


def _joined(headings: list[str], species: Species) -> str:
    return JOINER.join(headings[at] for at in species.at)
