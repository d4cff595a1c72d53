"""Numbers as people write them: with a decimal point or comma, and with thousands grouped."""

import re
from collections.abc import Iterable

_MISSING = {
    *("", "?", "-", "--", "---", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan"),
    *("nd", "n.d.", "null", "none", "missing", "unknown", "no data"),
}


def _numeral(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{3}})+|\d+)"
    return re.compile(
        rf"[-+−–]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+−]?\d+)?|inf|infinity|∞)",
        re.IGNORECASE,
    )


_SIGNS = {"−": "-", "–": "-", "∞": "inf", "'": None, "’": None}
_CONVENTIONS = {
    ".": (_numeral(".", ","), str.maketrans({**_SIGNS, ",": None})),
    ",": (_numeral(",", "."), str.maketrans({**_SIGNS, ".": None, ",": "."})),
}


def is_missing(cell: str) -> bool:
    """Whether a cell says that there is no value."""
    return cell.lower() in _MISSING


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number: "1,234" has two."""
    return {
        mark: float("".join(cell.translate(plain).split()))
        for mark, (pattern, plain) in _CONVENTIONS.items()
        if pattern.fullmatch(cell)
    }


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return any(pattern.fullmatch(cell) for pattern, _ in _CONVENTIONS.values())


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a missing value."""
    return not is_missing(cell) and not is_number(cell)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    return {mark for cell in cells if len(found := readings(cell)) == 1 for mark in found}
