"""The one way that a typed setting is read: in a box, a link or a command."""

import math

from traitscope.numerals import readings

Typed = float | int | str | None


def read_typed(text: str) -> Typed:
    """A number with either decimal mark, None for "none", or else the word for a fit to judge.

    A comma before exactly three digits groups thousands, as it does wherever we print one.
    """
    word = text.strip().lower()
    if found := readings(word):
        number = found.get(".", found.get(",", math.nan))
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return None if word == "none" else word


def write_typed(value: object) -> str:
    """The inverse of `read_typed`, to the last digit."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
