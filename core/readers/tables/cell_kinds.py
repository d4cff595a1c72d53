"""What a column holds, judged by a sample of its cells."""

import re

from traitscope.numerals import is_missing, is_number
from traitscope.readers.tables.sheets import UNCALCULATED, Cells

_SAMPLE = 200
_COUNTER_HEADING = re.compile(r"(?i)|(?-i:X)|#|id|no\.?|nr\.?|row|index|unnamed: 0|\.\.\.1")
_NUMBER_AND_MORE = re.compile(
    r"[-−<>~]?\d[\d.,]*+\s*+"
    r"(?:°[CF]?|[kcmµμ]?[gml][23²³]?|(?:±|\+/?-|[(\[])\s*+[-−]?\d.*|[-–]\s*+\d[\d.,]*+)"
)


def sample(column: Cells) -> list[str]:
    """Cells that have a value, from all along the column."""
    cells = [cell for cell in column[:: len(column) // _SAMPLE + 1] if not is_missing(cell)]
    if 4 * len(cells) >= min(len(column), _SAMPLE):
        return cells
    known = [cell for cell in dict.fromkeys(column) if not is_missing(cell)]  # A sparse column.
    return known[:: len(known) // _SAMPLE + 1]


def mostly_text(column: Cells) -> bool:
    cells = sample(column)
    return 2 * sum(map(is_number, cells)) <= len(cells)


def holds_numbers(column: Cells) -> bool:
    """A few bad cells must not hide a column: they are quoted if it is chosen."""
    cells = sample(column)
    return 5 * (sum(map(is_number, cells)) + cells.count(UNCALCULATED)) >= len(cells) > 0


def nearly_numbers(column: Cells) -> bool:
    """ "12 g", "12 ± 1" and "5-8" cannot be read, but a sample size must not stand in for them."""
    cells = sample(column)
    return 2 * sum(bool(_NUMBER_AND_MORE.fullmatch(cell)) for cell in cells) > len(cells)


def counts_rows(heading: str, column: Cells) -> bool:
    """Whether a column only numbers the rows, as R and pandas do."""
    if not _COUNTER_HEADING.fullmatch(heading) or column[0] not in ("0", "1"):
        return False
    return all(cell == str(n) for n, cell in enumerate(filter(None, column), int(column[0])))
