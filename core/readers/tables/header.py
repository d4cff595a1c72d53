"""The row that names a sheet's columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from traitscope.data.names import folded
from traitscope.errors import InputError
from traitscope.numerals import is_number, is_text
from traitscope.readers.tables.sheets import TableSheet
from traitscope.readers.tables.species import SPECIES_HEADING, Species
from traitscope.readers.tables.text import SPACES
from traitscope.wording import count

_UNIT = re.compile(r"\(.*\)|\[.*\]|[kmµ]?g|[kcmµ]?m[²³23]?|[mµ]?[lL]|m?s|°[CF]?|%|k?Hz|days|years")
TOP_ROWS = 200
"""How far down a header is looked for."""


def header_row(
    sheet: TableSheet, species: Species, numeric: Sequence[int], wanted: str = ""
) -> int:
    """Of the rows above the first tip, the one that is most like a header; −1 if none is.

    That is the one that heads the species as such, or as `wanted`; failing that, the one with words
    over most columns. Of equals it is the lowest that is not a row of units.
    """
    if sheet.has_header:
        return 0
    first = species.rows[0]
    used = np.flatnonzero((sheet.cells[species.rows[:TOP_ROWS]] != "").any(axis=0)).tolist()
    scores = []
    for row in range(min(first, TOP_ROWS)):
        cells, over_names = sheet.row(row), sheet.cells[row, species.at[0]]
        if sheet.separator and len(cells) == used[-1]:
            cells = ["row names", *cells]
        heads_species = len(cells) > 1 and bool(
            SPECIES_HEADING.fullmatch(over_names) or (wanted and find_heading([over_names], wanted))
        )
        worded = {at for at in used if at < len(cells) and is_text(cells[at])}
        over_numbers = [cells[at] for at in worded.intersection(numeric or used)]
        if heads_species or over_numbers:
            units = bool(over_numbers) and all(map(_UNIT.fullmatch, over_numbers))
            scores.append((heads_species, len(worded), not units, row))
    if scores:
        return max(scores)[-1]
    return 0 if first and not species.names[0] else -1


def aligned_header(sheet: TableSheet, species: Species, top: int) -> list[str]:
    """R's write.table leaves out the heading of the row names, so the others move right."""
    header, rows = sheet.row(top), species.rows
    if not sheet.separator or (sheet.lengths[rows] != len(header) + 1).any():
        return header
    first, second, before_last, last = (
        sheet.cells[rows, at] for at in (0, 1, len(header) - 1, len(header))
    )
    if SPECIES_HEADING.fullmatch(species.names[top]):
        # The heading is the next column's only if that repeats the row names, or part of them.
        moves = all(
            is_text(b) and folded(b) in folded(a) for a, b in zip(first, second, strict=True)
        )
    else:
        # Unquoted decimal commas also make each row one cell too long.
        halves = (a.lstrip("-") + b for a, b in zip(before_last, last, strict=True))
        moves = not (sheet.separator == "," and len(header) > 1 and all(map(str.isdigit, halves)))
    return ["", *header] if moves and any(last) else header


def check_row_lengths(sheet: TableSheet, species: Species, header: list[str]) -> None:
    """A stray or absent separator would move a value under the wrong heading."""
    if not sheet.separator:
        return
    spaced, lengths = sheet.separator in SPACES, sheet.lengths[species.rows]
    width = headed = len(header) if len(header) > 1 else int(np.bincount(lengths).argmax())
    if sheet.separator == "," and len(header) > 1:
        headed = _last_filled(header)
    beyond = sheet.cells[species.rows, headed:]
    faulty = (lengths > 1) & (lengths != width) & spaced
    filled = np.nonzero(beyond != "")
    faulty[filled[0][list(map(is_number, beyond[filled]))]] = True
    if not faulty.any():
        return
    row = species.rows[faulty.argmax()]
    advice = (
        "Write NA for a missing value and no spaces in a heading, or save it as CSV."
        if spaced
        else "Give every column a heading, and put quotation marks round a cell that holds the "
        "separator, such as a number with a comma."
    )
    raise InputError(
        f"Row {sheet.row_numbers[row]:,} ({species.names[row]}) has "
        f"{count(_last_filled(sheet.row(row)), 'cell')}, but the table has "
        f"{count(_last_filled(header) or width, 'column')}. {advice}"
    )


def _last_filled(cells: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def distinct_headings(header: list[str], width: int) -> list[str]:
    """A name for every column, which no other has."""
    header = header + [""] * (width - len(header))
    headings = [" ".join(cell.split()) or f"column {at}" for at, cell in enumerate(header, 1)]
    uses = Counter(headings)
    return [h if uses[h] == 1 else f"{h} (column {at})" for at, h in enumerate(headings, 1)]


def find_heading(headings: Iterable[str], wanted: object) -> str | None:
    """The heading that `wanted` means; letter case matters only where it tells two apart."""
    name = " ".join(str(wanted).split())
    if name in headings:
        return name
    alike = [heading for heading in headings if heading.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None
