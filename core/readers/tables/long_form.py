"""Tables with a row for each species and trait, as TRY, AusTraits, BIEN and tidyr write them."""

import re
from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Ints
from traitscope.data.names import folded
from traitscope.errors import InputError
from traitscope.notes import Note, listed
from traitscope.numerals import is_text
from traitscope.readers.tables.layout import SheetLayout
from traitscope.readers.tables.sheets import Cells, numbered
from traitscope.wording import quote


def _headings(*patterns: str) -> list[re.Pattern[str]]:
    """Patterns in order of preference, in which a space is any gap between words, or none."""
    return [re.compile(pattern.replace(" ", "[ _.]?"), re.IGNORECASE) for pattern in patterns]


_TRAIT = _headings(
    "traits? (name)?", "(trait|variable|measure|measurement|character|metric)s? (name|type)?"
)
_VAGUE_TRAIT = _headings("name|key|attribute|parameter|ind")  # From tidyr, stack() and Excel.
_VALUE = _headings("std value", "(trait|measurement)? values?", "orig value str")
_UNIT = _headings("(trait|measurement)? units? (name|type)?")
_ORIGINAL_UNIT = _headings("orig unit str")
_STATISTIC = _headings("value (type|kind) (name)?")
_TRAIT_ID = _headings("trait id")


@dataclass(frozen=True, eq=False, repr=False)
class LongForm:
    """Which rows hold which trait.

    Attributes
    ----------
    kind, value
        The headings of the column that names each row's trait, and of the one with its value.
    rows
        The rows of each trait that name a tip.
    by_id
        The traits by their numbers, where the table gives those.
    """

    kind: str
    value: str
    rows: dict[str, Ints]
    by_id: dict[str, str]


def long_form(layout: SheetLayout) -> LongForm | None:
    """None unless one column names each row's trait and another holds the values."""
    worded = [heading for heading in layout.columns if heading not in layout.numeric]
    value = _first(_VALUE, list(layout.columns))
    kind = _first(_TRAIT, worded) or (value and _first(_VAGUE_TRAIT, worded))
    if not kind or not (value or len(layout.numeric) == 1):
        return None
    rows = layout.species.rows
    kinds, names = spellings(layout.cells(kind))
    # Unless both headings leave no doubt, it takes a species with two traits.
    plain = value and _first(_TRAIT, [kind])
    if not names or not (plain or second_kind(layout.species.tips[rows], kinds)):
        return None
    order = np.argsort(kinds, kind="stable")
    _, *runs = np.split(rows[order], np.searchsorted(kinds[order], np.arange(len(names))))
    by_id = {}
    if heading := _first(_TRAIT_ID, list(layout.columns)):
        by_id = {layout.cells(heading, run[:1])[0]: n for n, run in zip(names, runs, strict=True)}
    value = value or next(iter(layout.numeric))
    return LongForm(kind, value, dict(zip(names, runs, strict=True)), by_id)


def kind_headings(layout: SheetLayout, form: LongForm | None) -> list[str]:
    """The columns that say what a row measures, or in what unit."""
    kind = form and form.kind
    return [h for h in layout.columns if h == kind or _first([*_TRAIT, *_UNIT], [h])]


def _first(patterns: list[re.Pattern[str]], headings: list[str]) -> str:
    return next((h for pattern in patterns for h in headings if pattern.fullmatch(h)), "")


def spelling(trait: str) -> str:
    """What the ways of typing one trait's name have in common."""
    return folded(trait).rstrip(".")


def spellings(cells: Cells, fold: bool = True) -> tuple[Ints, list[str]]:
    """Each cell's place among the distinct words, or −1 if it has none, and those words."""
    places, distinct = numbered(cells)
    words = [" ".join(cell.split()) for cell in distinct]
    first: dict[str, tuple[int, str]] = {}
    merged = [
        first.setdefault(spelling(word) if fold else word, (len(first), word))[0]
        if is_text(word)
        else -1
        for word in words
    ]
    return np.array(merged, np.int64)[places], [word for _, word in first.values()]


def second_kind(tips: Ints, kinds: Ints) -> tuple[int, int] | None:
    """The first place whose kind differs from an earlier one of the same tip, and that one."""
    known = np.flatnonzero(kinds >= 0)
    _, first, group = np.unique(tips[known], return_index=True, return_inverse=True)
    earliest = known[first[group]]
    differs = np.flatnonzero(kinds[known] != kinds[earliest])
    return (int(known[differs[0]]), int(earliest[differs[0]])) if len(differs) else None


def describe_rows(layout: SheetLayout, form: LongForm, trait: str, rows: Ints) -> list[Note]:
    """Notes on the rows that gave a trait its values, which must all be in one unit."""
    headings = list(layout.columns)
    original = form.value.casefold().startswith("orig")
    unit = ""
    if heading := _first(_ORIGINAL_UNIT if original else _UNIT, headings):
        units, names = spellings(layout.cells(heading, rows), fold=False)  # Mg is not mg.
        if len(names) > 1:
            one, other = (rows[np.argmax(units == at)] for at in (0, 1))
            raise InputError(
                f"{layout.where(other)}: {trait} is in {quote(names[1])}, but in "
                f"{quote(names[0])} in row {layout.sheet.row_numbers[one]:,}. Use one unit."
            )
        unit = f", in {names[0]}" if names else ""
    text = (
        f"The table has a row for each species and trait. Read {quote(form.value)} where "
        f"{quote(form.kind)} is {quote(trait)}{unit}."
    )
    notes = [Note("long-table", text)]
    if heading := _first(_STATISTIC, headings):
        names = spellings(layout.cells(heading, rows))[1]
        mixed = names if len(names) > 1 else []
        notes += listed("mixed-statistics", f"Values of every {heading} were used alike", mixed)
    return notes
