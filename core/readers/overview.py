"""What is chosen in a table, for an interface to show beside the alternatives."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from traitscope.errors import InputError
from traitscope.readers.files import reading
from traitscope.readers.sources import as_trees
from traitscope.readers.tables.choice import choose_sheet
from traitscope.readers.tables.group_column import group_choices
from traitscope.readers.tables.numbers import read_numbers
from traitscope.readers.tables.table_file import Table
from traitscope.readers.trees.chosen import chosen_tree


@dataclass(frozen=True)
class TableChoices:
    """How `load` would understand a table, and what else a user could choose.

    Attributes
    ----------
    sheet, species, decimal
        What would be used. Each is empty where there is none, or it is not yet settled.
    species_columns, error_columns, group_columns
        The headings that name a tip, and the names that could be given as `se` and as `groups`.
    """

    sheet: str = ""
    species: str = ""
    decimal: str = ""
    species_columns: tuple[str, ...] = ()
    error_columns: tuple[str, ...] = ()
    group_columns: tuple[str, ...] = ()


def table_choices(
    tree: Any, table: Table, trait: str | None = None, tree_index: int = 0
) -> TableChoices:
    """What is chosen in a table, even one that `load` refuses for want of a choice."""
    names = chosen_tree(as_trees(tree), tree_index, True, []).names
    with reading("table", table.name):
        records = choose_sheet(table, names, trait).records
    layout, decimal = records.layout, ""
    with suppress(InputError):
        column = records.only_trait() if trait is None else records.column(trait)
        decimal = read_numbers(records, column, table.decimal).decimal
    beside = [h for h in layout.numeric if h != records.long.value] if records.long else []
    return TableChoices(
        sheet=layout.sheet.title,
        species=layout.species_heading,
        decimal=decimal,
        species_columns=tuple(layout.candidates),
        error_columns=(*records.traits, *beside),
        group_columns=tuple(group_choices(records)),
    )
