"""Refusing a sheet that would be read with its values mixed, or given to the wrong tips."""

import numpy as np

from traitscope.arrays import Ints
from traitscope.errors import ChoiceError, InputError
from traitscope.numerals import is_text
from traitscope.readers.tables.cell_kinds import counts_rows
from traitscope.readers.tables.header import check_row_lengths
from traitscope.readers.tables.layout import SheetLayout, claim
from traitscope.readers.tables.long_form import LongForm, kind_headings, second_kind, spellings
from traitscope.readers.tables.species import SPECIES_HEADING
from traitscope.wording import quote

_ADVICE = "Make it one table, with one column of species and a column for each trait."


class Mixing:
    """The checks of one sheet, which share what they find out about it."""

    def __init__(self, layout: SheetLayout, form: LongForm | None) -> None:
        self._layout, self._sound = layout, False
        species = layout.species
        self._kinds = kind_headings(layout, form)
        # Once the user has named the species, no other column has a claim.
        self._conflicts = {
            heading: row
            for heading, other in ({} if layout.named else layout.candidates).items()
            if heading not in layout.numeric and (row := species.first_conflict(other)) is not None
        }
        between = np.arange(species.rows[0], species.rows[-1])
        strangers = between[species.tips[between] < 0]
        names, own = species.names[strangers], layout.written(species.at[0])
        heads = np.fromiter(map(bool, map(SPECIES_HEADING.fullmatch, names)), bool, len(names))
        self._headers = strangers[heads | (names == own)]

    def check_sheet(self) -> None:
        """See that each row is of one species, and each cell under its own heading."""
        if self._sound:
            return
        layout = self._layout
        _check_upright(layout)
        check_row_lengths(layout.sheet, layout.species, layout.header)
        if not layout.named:
            _check_numbered_tips(layout)
        self._check_rivals()
        self._sound = True

    def check(self, heading: str, rows: Ints) -> None:
        """See that the values in these rows of a column are one trait, of the rows' species."""
        self._check_beside(heading)
        self._check_below(heading)
        self._check_kinds(heading, rows)
        self._check_ditto(heading, rows)

    def _numbers_between(self, one: int, other: int) -> bool:
        return any(min(one, other) < at < max(one, other) for at in self._layout.numeric.values())

    def _check_rivals(self) -> None:
        """A column of sister species can name as many tips as the species do."""
        layout = self._layout
        own = claim(layout.species_heading, layout.species)
        for heading, row in self._conflicts.items():
            other = layout.candidates[heading]
            if claim(heading, other)[:2] == own[:2] and not self._numbers_between(
                other.at[0], layout.species.at[0]
            ):
                raise ChoiceError(
                    f"{quote(layout.species_heading)} and {quote(heading)} name equally many tips, "
                    f"but different ones in row {layout.sheet.row_numbers[row]:,}. Choose one as "
                    "the species column.",
                    "species",
                )

    def _check_beside(self, trait: str) -> None:
        """A table pasted beside another has its own species, which may be in another order."""
        layout = self._layout
        own, at = layout.species.at[0], layout.columns[trait]
        for heading, row in self._conflicts.items():
            other = layout.candidates[heading]
            nearer = own < other.at[0] and self._numbers_between(own, other.at[0])
            if other.at[0] < at and (at < own or nearer):
                raise ChoiceError(
                    f"Row {layout.sheet.row_numbers[row]:,} names both "
                    f"{quote(layout.species.names[row])} and {quote(other.names[row])}, so it is "
                    f"not clear whose {trait} it holds. Choose {quote(layout.species_heading)} or "
                    f"{quote(heading)} as the species column.",
                    "species",
                )

    def _check_below(self, trait: str) -> None:
        """A table pasted below another has its own header, which may name another trait."""
        layout = self._layout
        heading = layout.written(layout.columns[trait]).casefold().split()
        for row, cell in zip(self._headers, layout.cells(trait, self._headers), strict=True):
            if is_text(cell) and cell.casefold().split() != heading:
                raise InputError(
                    f"Row {layout.sheet.row_numbers[row]:,} is a second header, with {quote(cell)} "
                    f"in the column of {quote(trait)}. {_ADVICE}"
                )

    def _check_kinds(self, trait: str, rows: Ints) -> None:
        """A species' rows are not replicates if they are of different traits, or units."""
        layout = self._layout
        for heading in (heading for heading in self._kinds if heading != trait):
            cells = layout.cells(heading, rows)
            if pair := second_kind(layout.species.tips[rows], spellings(cells)[0]):
                raise InputError(
                    f"{layout.where(rows[pair[0]])}: {heading} is {quote(cells[pair[0]])}, but "
                    f"{quote(cells[pair[1]])} in an earlier row of this species, so they cannot be "
                    "averaged. Give each trait its own column, in one unit; or head the values "
                    '"value", and name one trait.'
                )

    def _check_ditto(self, trait: str, rows: Ints) -> None:
        """Merged cells that are saved as text leave each name on the first of its rows alone."""
        layout = self._layout
        after = rows[rows + 1 < len(layout.sheet)] + 1
        after = after[layout.species.names[after] == ""]
        after = after[layout.cells(trait, after) != ""]
        if 2 * len(after) > len(rows):
            raise InputError(
                f"Row {layout.sheet.row_numbers[after[0]]:,} has a value but no species, as do the "
                "rows below most names. If they belong to the name above, fill it down; if not, "
                "delete them."
            )


def _check_upright(layout: SheetLayout) -> None:
    across = layout.index.find_all(layout.sheet.row(layout.species.rows[0]))
    if len(set(across[across >= 0])) > max(layout.species.reach, 2):
        raise transposed()


def transposed() -> InputError:
    return InputError("Its species run across a row. Transpose it, to give each its own row.")


def _check_numbered_tips(layout: SheetLayout) -> None:
    """Tips named 1, 2, 3 match row numbers, or a trait of small counts, by accident."""
    species, body = layout.species, slice(layout.top + 1, None)
    own = layout.written(species.at[0])
    if SPECIES_HEADING.fullmatch(own) or any(map(is_text, species.names[species.rows])):
        return
    numbers = species.names[body]
    counter = counts_rows(own, numbers)
    for heading, at in layout.columns.items():
        says_species = SPECIES_HEADING.fullmatch(heading)
        if heading in layout.numeric and not says_species:
            continue
        names = layout.sheet.cells[body, at]
        distinct = len(set(names)) == len(names)
        shared = len(set(zip(numbers, names, strict=True))) > len(set(numbers))
        if (counter and distinct) or (says_species and (counter or shared)):
            raise ChoiceError(
                f"No name under {quote(heading)} matches a tip. The tree's tips are numbers, and "
                "rows are never paired with tips by their order. Give a tree with the names (in "
                "NEXUS, with its TRANSLATE table), or choose the column of tip numbers as the "
                "species column.",
                "species",
            )
