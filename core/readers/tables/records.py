"""A sheet that has been laid out, as the traits that it offers. Each fact is worked out once."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Ints
from traitscope.caching import cached_property
from traitscope.errors import ChoiceError, InputError
from traitscope.numerals import decimal_marks, is_text
from traitscope.readers.tables.cell_kinds import holds_numbers, nearly_numbers, sample
from traitscope.readers.tables.header import find_heading
from traitscope.readers.tables.layout import SheetLayout
from traitscope.readers.tables.long_form import LongForm, long_form, spelling
from traitscope.readers.tables.mixed_tables import Mixing
from traitscope.readers.tables.sheets import UNCALCULATED, Cells
from traitscope.readers.tables.unmatched import Unmatched, unmatched
from traitscope.wording import quote, some


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """The cells of one trait in the rows that name a tip.

    Attributes
    ----------
    name, heading
        What the user calls it, and the heading over its cells. They differ in a long table.
    """

    layout: SheetLayout
    name: str
    heading: str
    rows: Ints

    @cached_property
    def cells(self) -> Cells:
        return self.layout.cells(self.heading, self.rows)

    def describe(self, at: int | np.integer) -> str:
        """Where a cell is and what it says, to start a message."""
        return f"{self.layout.where(self.rows[at])}: {self.name} is {quote(self.cells[at])}"

    def not_a_number(self, at: int | np.integer) -> InputError:
        if self.cells[at] == UNCALCULATED:
            return InputError(
                f"{self.layout.where(self.rows[at])}: {self.name} is a formula that was never "
                "calculated. Open the workbook in Excel or LibreOffice, recalculate and save it."
            )
        return InputError(
            f"{self.describe(at)}, which is not a number. Give one plain number, or NA."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """The traits of one sheet, for one set of tips."""

    layout: SheetLayout

    @cached_property
    def long(self) -> LongForm | None:
        return long_form(self.layout)

    @cached_property
    def mixing(self) -> Mixing:
        return Mixing(self.layout, self.long)

    def checked(self) -> "Records":
        """These records, unless the sheet has a fault that spoils every trait."""
        self.mixing.check_sheet()
        return self

    @cached_property
    def unmatched(self) -> Unmatched:
        return unmatched(self.layout)

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that some number in the sheet can only be read with."""
        layout = self.layout
        return decimal_marks(cell for h in layout.numeric for cell in sample(layout.cells(h)))

    @cached_property
    def traits(self) -> dict[str, None]:
        """What could be the trait, in order. Numbers that cannot be read as they are come last."""
        layout = self.layout
        if self.long:
            cells = {name: self.column(name).cells for name in self.long.rows}
            numeric = [name for name in cells if holds_numbers(cells[name])]
        else:
            cells = {h: layout.cells(h) for h in layout.columns if h not in layout.numeric}
            numeric = list(layout.numeric)
        nearly = [name for name in cells if nearly_numbers(cells[name])] if numeric else []
        return dict.fromkeys([*numeric, *nearly])

    def name_of(self, wanted: object) -> str | None:
        """The trait or the column that `wanted` means."""
        alias = self._aliases.get(spelling(str(wanted)))
        if self.long and alias:
            return alias
        return find_heading(self.layout.columns, wanted) or alias

    @cached_property
    def _aliases(self) -> dict[str, str]:
        """NEXUS numbers its characters and TRY its traits, and rows may spell a trait variously."""
        if self.long:
            return self.long.by_id | {spelling(name): name for name in self.long.rows}
        numbered = self.layout.columns if self.layout.sheet.is_matrix else {}
        return {str(at): heading for heading, at in numbered.items()}

    def column(self, wanted: object) -> Column:
        """A trait's cells. A value that is merged over the rows of one species counts once."""
        layout = self.layout
        if (name := self.name_of(wanted)) is None:
            what = "trait" if self.long else "column"
            choices = some(self.traits or layout.columns, 40) or "none"
            raise InputError(
                f"It has no {what} {quote(str(wanted))} of values. Its {what}s: {choices}."
            )
        heading, rows, tips = name, layout.species.rows, layout.species.tips
        if self.long and name in self.long.rows:
            heading, rows = self.long.value, self.long.rows[name]
        elif self.long:  # In TRY, a row with no trait holds such things as a latitude.
            rows = np.sort(np.concatenate(list(self.long.rows.values())))
        if (copied := layout.sheet.copied) is not None:
            rows = rows[~copied[rows, layout.columns[heading]] | (tips[rows] != tips[rows - 1])]
        return Column(layout, name, heading, rows)

    def trait_choices(self, *besides: str | None) -> list[str]:
        """The names that could be the trait; at least one."""
        if choices := [name for name in self.traits if name not in besides]:
            return choices
        for name in self.long.rows if self.long else self.layout.columns:
            column = self.column(name)
            for at, cell in enumerate(column.cells):
                if any(map(str.isdigit, cell)) and is_text(cell):
                    raise column.not_a_number(at)
        raise InputError(
            "No column holds numbers for the species in the tree. Add the trait as a column of "
            "numbers."
        )

    def only_trait(self, *besides: str | None) -> Column:
        """The trait, where no other could be meant."""
        choices = self.trait_choices(*besides)
        if len(choices) == 1:
            return self.column(choices[0])
        blank = [name for name in choices if UNCALCULATED in self.column(name).cells]
        formulas = f" The formulas in {some(blank)} were never calculated." if blank else ""
        several = "It holds several traits" if self.long else "Several columns could be the trait"
        raise ChoiceError(
            f"{several}: {some(choices, 40)}. Choose one as the trait.{formulas}", "trait"
        )
