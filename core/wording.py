"""Pieces of notes and messages."""

import codecs
import math
import sys
from collections.abc import Iterable

SPELT_OUT = "traitscope.spelt_out"
"""The name of an error handler for encodings, which writes λ as "lambda"."""

_SIGNS = {"≤": "<=", "≥": ">=", "∞": "inf", "−": "-", "–": "-", "²": "^2", "×": "x", "…": "..."}
_SIGNS |= {"λ": "lambda", "σ": "sigma", "τ": "tau", "α": "alpha", "±": "+/-"}


def count(n: int, one: str, many: str = "") -> str:
    """A number with its noun: 1 tip, 2 tips."""
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def format_number(value: float, digits: int = 3) -> str:
    """A few significant digits, without an exponent between 0.0001 and a million."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if 1000 <= abs(rounded) < 1e6 else f"{rounded:g}"


def format_ratio(value: float) -> str:
    """Two significant digits, or as many as show on which side of 1 it lies."""
    forms = (format_number(value, digits) for digits in range(2, 7))
    return next((form for form in forms if form != "1"), "1")


def format_interval(lower: float, upper: float) -> str:
    return f"95%: {format_number(lower)} to {format_number(upper)}"


def ratio_with_interval(ratio: float, lower: float, upper: float) -> str:
    return f"{format_ratio(ratio)} (95%: {format_ratio(lower)} to {format_ratio(upper)})"


def quote(text: str, longest: int = 80) -> str:
    """A user's text in quotation marks, on one line and cut to a readable length."""
    shown = "".join(c if c.isprintable() else " " for c in text[:longest])
    return f'"{shown}{"…" if len(text) > longest else ""}"'


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quote(name) for name in names[:most]) + more


def upper_first(text: str) -> str:
    """Unlike `str.capitalize`, this leaves names and symbols further on as they are."""
    return text[:1].upper() + text[1:]


def clipped(text: str, letters: int) -> str:
    """At most so many letters, with an ellipsis for the rest."""
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def printable(text: str) -> str:
    """The text as standard output can take it, which under a redirect on Windows is without λ."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELT_OUT).decode(encoding)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    return _SIGNS.get(letter) or ascii(letter)[1:-1], error.start + 1


codecs.register_error(SPELT_OUT, _spell_out)
