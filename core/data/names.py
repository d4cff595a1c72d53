"""Matching the names in a table to the tips of a tree."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import compress

from traitscope.arrays import Flags

_PLAIN = str.maketrans("‘’ʼ“”‐‑–", "'''\"\"---", "\u00ad\u200b\u200e\u200f\ufeff")
# Quotation marks left round a name, or the apostrophe that keeps "=1+1" text in a spreadsheet.
_WRAPPING = re.compile(r"""(['"])(?P<quoted>.+)\1|'(?P<guarded>'*[=+\-@].*)""")
_MOST_SUGGESTIONS = 200


def _spaced(name: str) -> str:
    """A name with one space for any run of spaces and underscores."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_PLAIN)
    return " ".join(name.replace("_", " ").split())


def folded(name: str) -> str:
    """A name without its spacing, wrapping and letter case."""
    name = _spaced(name)
    if wrapped := _WRAPPING.fullmatch(name):
        name = wrapped["quoted"] or wrapped["guarded"]
    return name.casefold()


class TipIndex:
    """Finds the tip that a name means, by the strictest spelling that fits any."""

    def __init__(self, tip_names: Sequence[str]) -> None:
        self.names = tip_names
        self.exact = {name: tip for tip, name in enumerate(tip_names)}

    @cached_property
    def _by_folded(self) -> dict[str, list[int]]:
        tips = defaultdict(list)
        for tip, name in enumerate(self.names):
            tips[folded(name)].append(tip)
        return tips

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

    def named(self, flags: Flags) -> list[str]:
        """The names of the flagged tips."""
        return list(compress(self.names, flags))

    def overlap(self, names: Iterable[str]) -> int:
        """How many tips these names reach."""
        return len({self.find(name) for name in set(names)} - {-1})


def near_misses(names: Sequence[str], others: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of a name and another that is spelt almost like it.

    A slip leaves the start or the end of a name whole, so only neighbours in alphabetical order,
    read forwards and backwards, are compared.
    """
    if len(names) > len(others):
        return [(name, other) for other, name in near_misses(others, names)]
    if not names:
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
