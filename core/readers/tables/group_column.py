"""The column of a table that puts its species into groups."""

from collections.abc import Sequence

from traitscope.data.group_cells import read_groups
from traitscope.data.groups import MOST_GROUPS, Groups
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.tables.cell_kinds import sample
from traitscope.readers.tables.long_form import kind_headings
from traitscope.readers.tables.records import Column, Records
from traitscope.wording import quote, some


def group_column(records: Records, wanted: str) -> Column:
    if records.name_of(wanted) is None:
        choices = some(group_choices(records), 40) or "none"
        raise InputError(
            f"It has no column {quote(wanted)}. Those that could be groups: {choices}."
        )
    return records.column(wanted)


def group_choices(records: Records) -> list[str]:
    """The columns, or the traits of a long table, that have only a few different values."""
    long, layout = records.long, records.layout
    structural = {*kind_headings(layout, long), long.value} if long else set()
    names = [*(long.rows if long else ()), *(h for h in layout.columns if h not in structural)]
    samples = {name: sample(records.column(name).cells) for name in names}
    return [
        name
        for name, cells in samples.items()
        if 2 <= len(set(cells)) <= min(MOST_GROUPS + 3, 0.7 * len(cells))  # Some may be respelt.
    ]


def column_groups(column: Column, tip_names: Sequence[str]) -> tuple[Groups, list[Note]]:
    layout = column.layout
    tips = layout.tips_in(tip_names)[layout.species.tips[column.rows]]
    return read_groups(column.name, tip_names, zip(tips.tolist(), column.cells, strict=True))
