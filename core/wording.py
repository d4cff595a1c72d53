"""Pieces of notes and messages."""

import math
from collections.abc import Iterable


def count(n: int, one: str, many: str = "") -> str:
    """A number with its noun: 1 tip, 2 tips."""
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def format_number(value: float, digits: int = 3) -> str:
    """A few significant digits, without an exponent between 0.0001 and a million."""
    if math.isinf(value):
        return "∞"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e6 else f"{rounded:g}"


def format_ratio(value: float) -> str:
    """Two significant digits, or as many as show on which side of 1 it lies."""
    forms = (format_number(value, digits) for digits in range(2, 7))
    return next((form for form in forms if form != "1"), "1")


def quote(text: str, longest: int = 80) -> str:
    """A user's text in quotation marks, on one line and cut to a readable length."""
    shown = "".join(c if c.isprintable() else " " for c in text[:longest])
    return f'"{shown}{"…" if len(text) > longest else ""}"'


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quote(name) for name in names[:most]) + more


def shorten(note: str, longest: int = 400) -> str:
    """A note for a screen: a long list of names is cut after a whole name."""
    if len(note) <= longest:
        return note
    whole_names, comma, _ = note[:longest].rpartition(", ")
    return f"{whole_names}, …" if comma else f"{note[:longest]}…"
