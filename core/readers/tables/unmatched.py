"""The tips and the rows that found no partner."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Flags
from traitscope.data.names import folded, named, near_misses, without_suffix
from traitscope.notes import Note, change, listed
from traitscope.readers.tables.layout import SheetLayout
from traitscope.wording import count


@dataclass(frozen=True, eq=False, repr=False)
class Unmatched:
    """Which of the layout's tips have a row, and the notes that hold for every trait."""

    reached: Flags
    notes: list[Note]


def unmatched(layout: SheetLayout) -> Unmatched:
    index, body = layout.index, slice(layout.top + 1, None)
    names, tips = layout.species.names[body], layout.species.tips[body]
    reached = np.bincount(tips[tips >= 0], minlength=len(index.names)) > 0
    lone_names = list(dict.fromkeys(filter(None, names[tips < 0])))
    nameless = [f"row {number}" for number in layout.sheet.row_numbers[body][names == ""].tolist()]
    lone_tips = {without_suffix(name): name for name in named(index.names, ~reached)}
    guesses = [
        f"{name} for the tip {lone_tips[tip]}"
        for name, tip in near_misses(lone_names, list(lone_tips))
    ]
    unclear = [
        f"{name} ({' or '.join(index.names[tip] for tip in index.candidates(name))})"
        for name in dict.fromkeys(names[tips == -2])
    ]
    no_tip = f"Left out {count(len(lone_names), 'name')} with no tip in the tree"
    notes = [
        *_describe_suffixes(layout),
        *change("no-tip", no_tip, lone_names),
        *change(
            "no-name", f"Left out {count(len(nameless), 'row')} with no species name", nameless
        ),
        *listed("unclear-name", "Not matched, because several tips could be meant", unclear),
        *listed(
            "misspelling", "Possible misspellings in the table, which were not matched", guesses
        ),
    ]
    return Unmatched(reached, notes)


def _describe_suffixes(layout: SheetLayout) -> list[Note]:
    species, tip_names = layout.species, layout.index.names
    a_row = np.full(len(tip_names), -1)
    a_row[species.tips[species.rows]] = species.rows
    suffixed = [
        tip
        for tip, row in zip(tip_names, a_row.tolist(), strict=True)
        if row >= 0 and tip != (name := species.names[row]) and folded(tip) != folded(name)
    ]
    what = f"Matched {count(len(suffixed), 'tip')} by name without a database's suffix"
    return change("tip-suffix", what, suffixed)
