"""Pieces of the readers' notes and messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from traitscope.errors import InputError


def count(n: int, one: str, many: str = "") -> str:
    """A number with its noun: 1 tip, 2 tips."""
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def quote(text: str, longest: int = 80) -> str:
    """A user's text in quotation marks, on one line and cut to a readable length."""
    shown = "".join(c if c.isprintable() else " " for c in text[:longest])
    return f'"{shown}{"…" if len(text) > longest else ""}"'


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quote(name) for name in names[:most]) + more


def listed(what: str, names: Iterable[str]) -> list[str]:
    """A note that gives every name, or no note if there is none."""
    joined = ", ".join(names)
    return [f"{what}: {joined}."] if joined else []


@contextmanager
def reading(what: str, name: str) -> Iterator[None]:
    """Say which input an error is about."""
    try:
        yield
    except InputError as error:
        where = f"{what} {quote(name)}" if name else what
        raise InputError(f"Cannot use the {where}. {error}") from None


def shorten(note: str, longest: int = 400) -> str:
    """A note for a screen: a long list of names is cut after a whole name."""
    if len(note) <= longest:
        return note
    whole_names, comma, _ = note[:longest].rpartition(", ")
    return f"{whole_names}, …" if comma else f"{note[:longest]}…"
