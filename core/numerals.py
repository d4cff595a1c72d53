"""Numbers as people write them: with a decimal point or comma, and with thousands grouped."""

import re
from collections.abc import Iterable, Sequence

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


_SIGNS = {"−": "-", "–": "-", "∞": "inf", "'": None, "’": None, "%": None}
_SHAPE = str.maketrans("23456789", "11111111")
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
        mark: parse_all([cell], mark)[0]
        for mark, (pattern, _) in _CONVENTIONS.items()
        if pattern.fullmatch(cell)
    }


def parse_all(cells: Sequence[str], mark: str) -> list[float]:
    """The values of cells that are known to be numbers, or percentages, under this decimal mark."""
    plain = "".join("\0".join(cells).translate(_CONVENTIONS[mark][1]).split())
    return list(map(float, plain.split("\0")))


def shapes(cells: Sequence[str]) -> list[str]:
    """The cells with 1 for each digit but 0, which leaves the ways to read them as they were."""
    return "\0".join(cells).translate(_SHAPE).split("\0")


def without_percent(cell: str) -> str:
    return cell.removesuffix("%").rstrip()


def is_number(cell: str) -> bool:
    """Whether a cell is a number or a percentage, under either decimal mark."""
    cell = without_percent(cell)
    return any(pattern.fullmatch(cell) for pattern, _ in _CONVENTIONS.values())


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a missing value."""
    return not is_missing(cell) and not is_number(cell)


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell can only be read with."""
    ways = (readings(without_percent(shape)) for shape in set(shapes(list(cells))))
    return {mark for found in ways if len(found) == 1 for mark in found}
