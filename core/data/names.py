"""Matching the names in a table to the tips of a tree."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import compress, filterfalse, repeat

import numpy as np

from traitscope.arrays import Flags, Ints
from traitscope.caching import cached_property

_PLAIN = str.maketrans("‘’ʼ“”‐‑–", "'''\"\"---", "\u00ad\u200b\u200e\u200f\ufeff")
# Quotation marks left round a name, or the apostrophe that keeps "=1+1" text in a spreadsheet.
_WRAPPING = re.compile(r"""(['"])(?P<quoted>.+)\1|'(?P<guarded>'*[=+\-@].*)""")
# Open Tree adds "_ott123", after a remark in brackets for a homonym. VertLife adds "_FAMILY_ORDER".
_SUFFIX = re.compile(
    r"(?:[_ ]\([^()]*+\))?[_ ]ott\d++$|(?<=[a-z.])[_ ](?:[A-Z]{4,}+[_ ][A-Z]{4,}+|[A-Z]{3,}AE)$"
)
_NOT_LETTERS = bytes(code for code in range(1, 256) if not bytes([code]).isalnum())
_MOST_SUGGESTIONS = 200
_MOST_SEARCHED = 200_000


def _spaced(name: str) -> str:
    """A name with one space for any run of spaces and underscores."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_PLAIN)
    return " ".join(name.replace("_", " ").split())


def folded(name: str) -> str:
    """A name without its spacing, wrapping and letter case."""
    name = _spaced(name)
    if name.startswith(("'", '"')) and (wrapped := _WRAPPING.fullmatch(name)):
        name = wrapped["quoted"] or wrapped["guarded"]
    return name.casefold()


def without_suffix(name: str) -> str:
    """A tip's name without what a database has added to it."""
    return _SUFFIX.sub("", name)


class TipIndex:
    """Finds the tip that a name means, by the strictest spelling that fits any."""

    def __init__(self, tip_names: Sequence[str]) -> None:
        self.names = tip_names
        self.exact = {name: tip for tip, name in enumerate(tip_names)}

    @cached_property
    def _by_folded(self) -> dict[str, list[int]]:
        whole, bare = defaultdict(list), defaultdict(list)
        for tip, name in enumerate(self.names):
            whole[folded(name)].append(tip)
            if (stem := without_suffix(name)) != name:
                bare[folded(stem)].append(tip)
        return {**bare, **whole}

    @cached_property
    def genera(self) -> set[str]:
        """The first words of the names that have several, folded."""
        return {name.partition(" ")[0] for name in self._by_folded if " " in name}

    def candidates(self, name: str) -> list[int]:
        """The tips that a name could mean. Letter case counts only where it tells tips apart."""
        if name in self.exact:
            return [self.exact[name]]
        tips = self._by_folded.get(folded(name), [])
        if len(tips) < 2:
            return tips
        return [tip for tip in tips if _spaced(self.names[tip]) == _spaced(name)] or tips

    def find(self, name: str) -> int:
        """The one tip that a name means, or −1."""
        found = self.candidates(name)
        return found[0] if len(found) == 1 else -1

    def find_all(self, names: Sequence[str]) -> Ints:
        """`find` for each of many names, with −2 for one that could mean several tips."""
        tips = np.fromiter(map(self.exact.get, names, repeat(-1)), np.int64, len(names))
        others = list(compress(names, (tips < 0).tolist()))
        near = {}
        for name in self._worth_folding(others):
            if folded(name) in self._by_folded:
                near[name] = tip if (tip := self.find(name)) >= 0 else -2
        if near:
            tips[tips < 0] = np.fromiter(map(near.get, others, repeat(-1)), np.int64, len(others))
        return tips

    def _worth_folding(self, names: list[str]) -> set[str]:
        """Folding millions of names one by one is slow, and their letters alone rule most out."""
        alike = compress(names, map(self._letters.__contains__, _letters(names)))
        return {*alike, *filterfalse(str.isascii, names)}

    @cached_property
    def _letters(self) -> set[str]:
        return set(_letters(self._by_folded))


def _letters(names: Iterable[str]) -> list[str]:
    """Each name's ASCII letters and digits, in lower case."""
    return (
        "\0".join(names)
        .encode("ascii", "ignore")
        .translate(None, _NOT_LETTERS)
        .lower()
        .decode()
        .split("\0")
    )


def named(names: Sequence[str], flags: Flags) -> list[str]:
    """The flagged names."""
    return list(compress(names, flags))


def near_misses(names: Sequence[str], others: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of a name and another that is spelt almost like it.

    A slip leaves the start or the end of a name whole, so only neighbours in alphabetical order,
    read forwards and backwards, are compared.
    """
    if len(names) > len(others):
        return [(name, other) for other, name in near_misses(others, names)]
    if not names or len(others) > _MOST_SEARCHED:
        return []
    originals = {folded(other)[:100]: other for other in others}
    orders = {step: sorted(key[::step] for key in originals) for step in (1, -1)}
    pairs = []
    for name in names[:_MOST_SUGGESTIONS]:
        key = folded(name)[:100]
        nearby: set[str] = set()
        for step, order in orders.items():
            at = bisect(order, key[::step])
            nearby.update(other[::step] for other in order[max(at - 3, 0) : at + 3])
        likeness, best = max((SequenceMatcher(None, key, o).ratio(), o) for o in nearby)
        if likeness >= 0.85:
            pairs.append((name, originals[best]))
    return pairs
