"""Refusing a sheet that would be read with its values mixed, or given to the wrong tips."""

import re
from itertools import dropwhile, takewhile

from traitscope.data.names import TipIndex
from traitscope.errors import InputError
from traitscope.numerals import is_missing, is_text
from traitscope.readers.tables.layout import SPECIES_HEADING, Records, counts_rows
from traitscope.wording import quote

_KIND_HEADING = re.compile(
    r"(?i)(trait|variable|measure|measurement|character|metric|unit)s?[ _.]?(name|type)?"
)
_VAGUE_KIND_HEADING = re.compile(r"(?i)name|key|attribute|parameter|ind")
_VALUE_HEADING = re.compile(r"(?i)values?")
_ADVICE = "Make it one table, with one column of species and a column for each trait."


def check_one_table(records: Records, index: TipIndex, trait: str) -> None:
    """See that the trait's column holds one trait, of the species that its rows name."""
    _check_numbered_tips(records)
    _check_beside(records, index, trait)
    _check_below(records, trait)
    _check_long_form(records, trait)


def _check_numbered_tips(records: Records) -> None:
    """Tips named 1, 2, 3 match row numbers, or a trait of small counts, by accident."""
    numbers = records.names
    matched = (name for name, tip in zip(numbers, records.tips, strict=True) if tip >= 0)
    if any(map(is_text, matched)) or SPECIES_HEADING.fullmatch(records.species_heading):
        return
    counter = counts_rows(records.species_heading, numbers)
    for heading, names in records.columns.items():
        says_species = SPECIES_HEADING.fullmatch(heading)
        distinct = heading not in records.numeric and len(set(names)) == len(names)
        shared = len(set(zip(numbers, names, strict=True))) > len(set(numbers))
        if (counter and distinct) or (says_species and (counter or shared)):
            raise InputError(
                f"No name under {quote(heading)} matches a tip. The tree's tips are numbers, and "
                "rows are never paired with tips by their order. Give a tree with the names (in "
                'NEXUS, with its TRANSLATE table), or head the column of tip numbers "tip".'
            )


def _check_beside(records: Records, index: TipIndex, trait: str) -> None:
    """A table pasted beside another has its own species, which may be in another order."""
    for heading in _other_species_headings(records, trait):
        for row, name in enumerate(records.columns[heading]):
            tip, other = records.tips[row], index.find(name)
            if min(tip, other) >= 0 and tip != other:
                raise InputError(
                    f"Row {records.row_numbers[row]:,} names both {quote(records.names[row])} and "
                    f"{quote(name)}, so it is not clear whose {trait} it holds. {_ADVICE}"
                )


def _other_species_headings(records: Records, trait: str) -> list[str]:
    """The columns of text left of the trait with numbers between them and the species."""
    left = list(takewhile(trait.__ne__, records.columns))
    if records.species_at <= len(left):
        left = list(dropwhile(lambda h: h not in records.numeric, left[records.species_at :]))
    return [heading for heading in left if heading not in records.numeric]


def _check_below(records: Records, trait: str) -> None:
    """A table pasted below another has its own header, which may name another trait."""
    matched = [row for row, tip in enumerate(records.tips) if tip >= 0]
    heading = trait.casefold().partition(" (column ")[0]  # As written, if two columns share it.
    for row in range(matched[0], matched[-1]):
        name, cell = records.names[row], records.columns[trait][row]
        is_header = records.tips[row] < 0 and (
            SPECIES_HEADING.fullmatch(name) or name == records.species_heading
        )
        if is_header and is_text(cell) and " ".join(cell.casefold().split()) != heading:
            raise InputError(
                f"Row {records.row_numbers[row]:,} is a second header, with {quote(cell)} in the "
                f"column of {quote(trait)}. {_ADVICE}"
            )


def _check_long_form(records: Records, trait: str) -> None:
    """In a table with a row for each species and trait, a species' rows are not replicates."""
    kinds = [*filter(_KIND_HEADING.fullmatch, records.columns)]
    if _VALUE_HEADING.fullmatch(trait):  # As tidyr, stack() and Excel's Unpivot head them.
        kinds += filter(_VAGUE_KIND_HEADING.fullmatch, records.columns)
    for heading in kinds:
        first: dict[int, str] = {}
        rows = zip(records.tips, records.columns[heading], records.columns[trait], strict=True)
        for row, (tip, kind, value) in enumerate(rows):
            if tip < 0 or is_missing(value) or not is_text(kind) or heading == trait:
                continue
            if first.setdefault(tip, kind).casefold() != kind.casefold():
                raise InputError(
                    f"Row {records.row_numbers[row]:,} ({records.names[row]}): {heading} is "
                    f"{quote(kind)}, but {quote(first[tip])} in an earlier row of this species, so "
                    "they cannot be averaged. Give each trait its own column, in one unit."
                )
