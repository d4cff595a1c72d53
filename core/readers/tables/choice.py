"""Choosing the sheet of a table, and saying what was chosen."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from traitscope.data.names import TipIndex
from traitscope.errors import ChoiceError, InputError
from traitscope.notes import Note, listed
from traitscope.numerals import is_text
from traitscope.readers.tables.header import TOP_ROWS, find_heading
from traitscope.readers.tables.layout import SheetLayout, lay_out
from traitscope.readers.tables.mixed_tables import transposed
from traitscope.readers.tables.records import Records
from traitscope.readers.tables.sheets import UNCALCULATED, TableSheet
from traitscope.readers.tables.table_file import Table
from traitscope.readers.tables.text import SPACES
from traitscope.wording import count, quote, some


@dataclass(frozen=True)
class SheetChoice:
    """The sheet to read, and the sheets before and after it that could have been read."""

    records: Records
    earlier: list[Records]
    later: list[Records]


def choose_sheet(table: Table, tip_names: Iterable[str], trait: object = None) -> SheetChoice:
    """Of the sheets that have the trait, the one that names most tips; of equals, the first."""
    tips = frozenset(tip_names)
    key = tips, table.species, table.sheet
    found = table.content.layouts.get(key, lambda: _lay_out_all(table, TipIndex(sorted(tips))))

    def fitness(records: Records) -> tuple[bool, bool, bool, bool]:
        name = None if trait is None else records.name_of(trait)
        return records.layout.named, name in records.traits, bool(name), bool(records.traits)

    best = max(found, key=lambda records: (fitness(records), records.layout.species.reach))
    if table.species is not None and not best.layout.named:
        raise InputError(
            f"It has no column {quote(table.species)} that names a tip of the tree. Those that do: "
            f"{some(best.layout.candidates, 40)}."
        )
    place = found.index(best)
    earlier, later = (
        [one for one in part if one.layout.sheet.title and fitness(one) == fitness(best)]
        for part in (found[:place], found[place + 1 :])
    )
    return SheetChoice(best, earlier, later)


def _lay_out_all(table: Table, index: TipIndex) -> list[Records]:
    found = []
    for sheet in _allowed_sheets(table):
        if layout := lay_out(sheet, index, table.species):
            found.append(Records(layout))
            # Text is split in no further way once it has given what is needed: all of it, if it
            # was split at spaces, which names may hold too.
            whole = layout.species.reach == min(len(index.names), len(sheet) - layout.top - 1)
            usable = found[-1].traits and (layout.named or table.species is None)
            if sheet.separator and usable and (whole or sheet.separator not in SPACES):
                break
    if not found:
        raise _no_match(next(filter(None, _allowed_sheets(table)), None), index)
    return found


def _allowed_sheets(table: Table) -> Iterable[TableSheet]:
    if table.sheet is None:
        return table.content.sheets()
    titles = {" ".join(sheet.title.split()): sheet for sheet in table.content.stored if sheet.title}
    if title := find_heading(titles, table.sheet):
        return [titles[title]]
    has = f"Its visible sheets: {some(titles, 40)}" if titles else "Only a workbook has sheets"
    raise InputError(f"It has no sheet {quote(table.sheet)}. {has}.")


def _no_match(sheet: TableSheet | None, index: TipIndex) -> InputError:
    if not sheet:
        return InputError("That sheet is empty.")
    if sheet.has_header and (index.find_all(sheet.row(0)) >= 0).any():
        return transposed()
    top = sheet.cells[len(sheet) > 1 : TOP_ROWS]
    names = max(({*filter(is_text, column)} for column in top.T), key=len)
    theirs = f"names such as {some(sorted(names)[:3])}" if names else "no names"
    formulas = " Some of its formulas were never calculated." if UNCALCULATED in top else ""
    return InputError(
        f"No name in it matches a tip of the tree. The tree has tips such as "
        f"{some(index.names[:3])}; the table has {theirs}. Give it a column of species, spelt as "
        f"in the tree (spaces, underscores and capitals do not matter).{formulas}"
    )


def check_unnamed_trait(choice: SheetChoice, trait: str) -> None:
    """A later sheet may win by a few tips, but must not then bring another trait unasked."""
    own = choice.records.layout
    for rival in choice.earlier:
        if 2 * rival.layout.species.reach >= own.species.reach and rival.name_of(trait) is None:
            raise ChoiceError(
                f"The trait could be {quote(trait)} on the sheet {quote(own.sheet.title)}, or "
                f"{some(rival.traits)} on {quote(rival.layout.sheet.title)}. Choose the trait or "
                "the sheet.",
                "sheet",
            )


def describe_choice(table: Table, choice: SheetChoice) -> list[Note]:
    """Notes on the sheet, the header and the species, wherever there was a choice."""
    layout = choice.records.layout
    notes = _describe_sheet(choice) if len(table.sheet_names) > 1 else []
    if layout.top > 0:
        row = layout.sheet.row_numbers[layout.top]
        notes.append(Note("title-rows", f"Skipped the text above the header, which is row {row}."))
    if layout.top < 0:
        notes.append(Note("no-header", "The table has no header, so its columns are numbered."))
    if len(layout.species.at) > 1:
        joined = some(layout.headings[at] for at in layout.species.at)
        notes.append(Note("joined-names", f"Joined {joined} to name the species."))
    return notes + _describe_species(layout)


def _describe_sheet(choice: SheetChoice) -> list[Note]:
    own = choice.records.layout
    others = [one.layout for one in (*choice.earlier, *choice.later)]
    sheet, tips = f"the sheet {quote(own.sheet.title)}", count(own.species.reach, "tip")
    method = f"read {sheet} of the table"
    return listed(
        "sheet",
        f"Read {sheet}, which names {tips}. You can choose another sheet",
        (_with_reach(other.sheet.title, other.species.reach) for other in others),
        method,
    ) or [Note("sheet", f"Read {sheet}.", method=method)]


def _describe_species(layout: SheetLayout) -> list[Note]:
    own, heading = layout.species, quote(layout.species_heading)
    others = [
        _with_reach(name, other.reach)
        for name, other in layout.candidates.items()
        if name not in layout.numeric and not np.array_equal(other.tips, own.tips)
    ]
    took = f"Took the species from {heading}, which names {count(own.reach, 'tip')}"
    if layout.named and not others:
        return [Note("species-column", f"{took}.")]
    method = f"matched the tips to the column {heading}"
    return listed(
        "species-column", f"{took}. You can choose another species column", others, method
    )


def _with_reach(name: str, reach: int) -> str:
    return f"{quote(name)} ({count(reach, 'tip')})"
