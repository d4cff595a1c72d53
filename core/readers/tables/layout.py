"""Finding the sheet, the species column and the header of a table, by the tree's tip names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from traitscope.data.names import TipIndex, folded
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.numerals import is_missing, is_number, is_text
from traitscope.readers.tables.sheets import Sheet
from traitscope.readers.tables.table_file import SPACES, Table
from traitscope.wording import count, quote, some

Column = Sequence[str]

SPECIES_HEADING = re.compile(
    r"(?i)(species|sp|spp|taxon|taxa|tip|name|label|genus|binomial|esp[eéè]c\w+|specie|art)"
    r"[ _.]?(name|label)?s?"
)
_COUNTER_HEADING = re.compile(r"(?i)|(?-i:X)|#|id|no\.?|nr\.?|row|index|unnamed: 0|\.\.\.1")
_UNIT = re.compile(r"\(.*\)|\[.*\]|[kmµ]?g|[kcmµ]?m[²³23]?|[mµ]?[lL]|m?s|°[CF]?|%|k?Hz|days|years")
_SAMPLE = 200


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """The rows below a table's header.

    Attributes
    ----------
    names, tips, row_numbers
        For each row: the species as written, its tip (or −1), and its place in the file.
    columns
        The cells of every other column, by heading.
    numeric
        The headings of the columns that could be the trait.
    species_heading, species_at
        The heading over the species, and how many of `columns` lie to their left.
    """

    names: Column
    tips: list[int]
    row_numbers: list[int]
    columns: dict[str, Column]
    numeric: list[str]
    species_heading: str
    species_at: int
    separator: str
    notes: list[Note]


@dataclass(frozen=True)
class _Species:
    """Where a sheet has its species: in one column, or as genus and epithet in two."""

    sheet: Sheet
    columns: list[Column]
    at: tuple[int, ...]
    names: Column
    overlap: int


def find_records(table: Table, index: TipIndex, trait: str = "") -> Records:
    """Lay the table out so that it reaches the tips. `trait` helps to choose among sheets."""
    species = _best_sheet(table, index, trait)
    sheet = species.sheet
    tips = [index.find(name) for name in species.names]
    matched = [row for row, tip in enumerate(tips) if tip >= 0 and row >= sheet.has_header]
    if not matched or index.overlap(sheet.rows[matched[0]]) > max(species.overlap, 2):
        raise InputError("Its species run across a row. Transpose it, to give each its own row.")
    numeric = [
        at
        for at, column in enumerate(species.columns)
        if at not in species.at and _holds_numbers([column[row] for row in matched])
    ]
    top = 0 if sheet.has_header else _header_row(species, matched[0], numeric)
    header = _aligned_header(species, top, matched) if top >= 0 else []
    _check_row_lengths(species, header, matched)
    header += [""] * (len(species.columns) - len(header))
    body = [column[top + 1 :] for column in species.columns]
    counters = [at for at, column in enumerate(body) if counts_rows(header[at], column)]
    headings = _distinct_headings(header)
    return Records(
        names=species.names[top + 1 :],
        tips=tips[top + 1 :],
        row_numbers=sheet.row_numbers[top + 1 :],
        columns={headings[at]: body[at] for at in range(len(body)) if at not in species.at},
        numeric=[headings[at] for at in [a for a in numeric if a not in counters] or numeric],
        species_heading=header[species.at[0]],
        species_at=species.at[0],
        separator=sheet.separator,
        notes=_describe(species, top, headings),
    )


def _best_sheet(table: Table, index: TipIndex, trait: str) -> _Species:
    """The first sheet that is good enough, or else the best."""
    best, best_merit = None, (False, False, 0)
    for sheet in table.sheets():
        species = _species_column(sheet, index)
        if species and (merit := _merit(species, trait)) > best_merit:
            best, best_merit = species, merit
            most = min(len(index.names), len(sheet.rows)) if sheet.separator else len(index.names)
            if merit >= (True, True, most / 2):
                break
    if best is None:
        raise _no_match(table, index)
    return best


def _merit(species: _Species, trait: str) -> tuple[bool, bool, int]:
    """A list of species without numbers, or without the trait, is not the data however long."""
    others = (column for at, column in enumerate(species.columns) if at not in species.at)
    top = (cell.casefold() for row in species.sheet.rows[:_SAMPLE] for cell in row)
    has_trait = not trait or not species.sheet.title or trait.casefold() in top
    return any(map(_holds_numbers, others)), has_trait, species.overlap


def _species_column(sheet: Sheet, index: TipIndex) -> _Species | None:
    columns: list[Column] = list(zip_longest(*sheet.rows, fillvalue=""))
    worded = {at for at, column in enumerate(columns) if _mostly_text(column)}
    found = [
        _Species(
            sheet,
            columns,
            (at,),
            column,
            index.overlap(column if at in worded else index.exact.keys() & column),
        )
        for at, column in enumerate(columns)
    ]
    # In a space-separated file, two words side by side are one name and not two columns.
    if sheet.separator not in SPACES and all(2 * one.overlap < len(index.names) for one in found):
        for at in sorted(worded & {at - 1 for at in worded}):
            names = [f"{a} {b}".strip() for a, b in zip(*columns[at : at + 2], strict=True)]
            found.append(_Species(sheet, columns, (at, at + 1), names, index.overlap(names)))
    return max((one for one in found if one.overlap), key=_claim, default=None)


def _claim(species: _Species) -> tuple[int, bool, bool]:
    """A column of sister species can reach as many tips, and then the heading decides."""
    says_species = any(map(SPECIES_HEADING.fullmatch, species.names[:_SAMPLE]))
    return species.overlap, says_species, bool(species.names[0])


def _sample(column: Column) -> list[str]:
    cells = [cell for cell in column if cell]
    return [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if not is_missing(cell)]


def _mostly_text(column: Column) -> bool:
    cells = _sample(column)
    return 2 * sum(map(is_number, cells)) <= len(cells)


def _holds_numbers(column: Column) -> bool:
    """A few bad cells must not hide a column: they are quoted if it is chosen."""
    cells = _sample(column) or [cell for cell in set(column) if not is_missing(cell)]
    return 5 * sum(map(is_number, cells)) >= len(cells) > 0


def counts_rows(heading: str, column: Column) -> bool:
    """Whether a column only numbers the rows, as R and pandas do."""
    if not _COUNTER_HEADING.fullmatch(heading) or column[0] not in ("0", "1"):
        return False
    return all(cell == str(n) for n, cell in enumerate(filter(None, column), int(column[0])))


def _header_row(species: _Species, first_match: int, numeric: list[int]) -> int:
    """The row above the data that names most columns; −1 if none does.

    Of equals it is the lowest that is not a row of units.
    """
    used = [at for at, column in enumerate(species.columns) if any(column[first_match:])]
    scores = []
    for row, cells in enumerate(species.sheet.rows[: min(first_match, _SAMPLE)]):
        if species.sheet.separator and len(cells) == used[-1]:
            cells = ["row names", *cells]
        worded = {at for at in used if at < len(cells) and is_text(cells[at])}
        says_species = len(cells) > 1 and SPECIES_HEADING.fullmatch(
            species.columns[species.at[0]][row]
        )
        headings = [cells[at] for at in worded.intersection(numeric or used)]
        if says_species or headings:
            units = bool(headings) and all(map(_UNIT.fullmatch, headings))
            scores.append((bool(says_species), len(worded), not units, row))
    if scores:
        return max(scores)[-1]
    return 0 if first_match and not species.names[0] else -1


def _aligned_header(species: _Species, top: int, matched: list[int]) -> list[str]:
    """R's write.table leaves out the heading of the row names, so the others move right."""
    header, separator = species.sheet.rows[top], species.sheet.separator
    rows = [species.sheet.rows[row] for row in matched]
    one_short = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    if not separator or not one_short:
        return list(header)
    if SPECIES_HEADING.fullmatch(species.names[top]):
        # The heading is the next column's only if that repeats the row names, or their genus.
        repeats = all(is_text(row[1]) and folded(row[1]) in folded(row[0]) for row in rows)
        return ["", *header] if repeats else list(header)
    split_numbers = (
        separator == ","
        and len(header) > 1
        and all((row[-2].lstrip("-") + row[-1]).isdigit() for row in rows)
    )
    return list(header) if split_numbers else ["", *header]


def _check_row_lengths(species: _Species, header: list[str], matched: list[int]) -> None:
    """A stray or absent separator would move a value under the wrong heading."""
    sheet = species.sheet
    spaced = sheet.separator in SPACES
    usual = Counter(len(sheet.rows[row]) for row in matched).most_common(1)[0][0]
    width = len(header) if len(header) > 1 else usual
    for row in matched if sheet.separator else ():
        cells = sheet.rows[row]
        beyond = cells[len(header) if spaced or sheet.separator != "," else _last_filled(header) :]
        stray = any(map(is_number, beyond if len(header) > 1 else cells[width:]))
        if stray or (spaced and 1 < len(cells) != width):
            advice = (
                "Write NA for a missing value and no spaces in a heading, or save it as CSV."
                if spaced
                else "Give every column a heading, and put quotation marks round a cell that "
                "holds the separator, such as a number with a comma."
            )
            raise InputError(
                f"Row {sheet.row_numbers[row]:,} ({species.names[row]}) has "
                f"{count(_last_filled(cells), 'cell')}, but the table has "
                f"{count(_last_filled(header) or width, 'column')}. {advice}"
            )


def _last_filled(cells: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def _distinct_headings(header: list[str]) -> list[str]:
    headings = [" ".join(cell.split()) or f"column {at}" for at, cell in enumerate(header, 1)]
    uses = Counter(headings)
    return [h if uses[h] == 1 else f"{h} (column {at})" for at, h in enumerate(headings, 1)]


def _describe(species: _Species, top: int, headings: list[str]) -> list[Note]:
    sheet, notes = species.sheet, []
    if sheet.title:
        notes.append(Note("sheet", f"Read the sheet {quote(sheet.title)}."))
    if top > 0:
        text = f"Skipped the text above the header, which is row {sheet.row_numbers[top]}."
        notes.append(Note("title-rows", text))
    if top < 0:
        notes.append(Note("no-header", "The table has no header, so its columns are numbered."))
    if len(species.at) > 1:
        text = f"Joined {some(headings[at] for at in species.at)} to name the species."
        notes.append(Note("joined-names", text))
    return notes


def _no_match(table: Table, index: TipIndex) -> InputError:
    sheet = next(sheet for sheet in table.sheets() if sheet.rows)
    columns = zip_longest(*(sheet.rows[1:_SAMPLE] or sheet.rows), fillvalue="")
    names = max(({*filter(is_text, column)} for column in columns), key=len)
    theirs = f"names such as {some(islice(sorted(names), 3))}" if names else "no names"
    return InputError(
        f"No name in it matches a tip of the tree. The tree has tips such as "
        f"{some(sorted(index.names)[:3])}; the table has {theirs}. Give it a column of species, "
        "spelt as in the tree (spaces, underscores and capitals do not matter)."
    )
