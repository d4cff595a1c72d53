"""From what people write for each species' group to the groups themselves."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from traitscope.data.groups import Groups, from_states
from traitscope.data.names import folded
from traitscope.errors import InputError
from traitscope.notes import Note, listed
from traitscope.numerals import is_missing
from traitscope.wording import count, quote

_EITHER = re.compile(r"\s*+[|&/+]\s*+")
_GUARD = re.compile(r"^'(?='*[=+\-@])")  # What keeps "+" from being a spreadsheet's formula.
_WHOLE_NUMBER = re.compile(r"(-?\d++)[.,]0++")  # A column of codes with a gap is saved as 1.0.


def read_groups(
    label: str, tip_names: Sequence[str], cells: Iterable[tuple[int, str]]
) -> tuple[Groups, list[Note]]:
    """`cells` pairs a tip's place with what was written for it, as often as it has rows."""
    pairs = Counter((tip, _tidy(cell)) for tip, cell in cells)
    usage = Counter(cell for _, cell in pairs if cell)
    spelling: dict[str, str] = {}
    for cell in sorted(usage, key=lambda cell: (-usage[cell], cell)):
        spelling.setdefault(folded(cell), cell)
    meanings = {cell: _meaning(cell, spelling) for cell in usage}
    states: list[set[str]] = [set() for _ in tip_names]
    for tip, cell in pairs:
        states[tip] |= meanings.get(cell, set())
    if (groups := from_states(label, states)) is None:
        found = f"only {quote(min(usage))}" if usage else "no value"
        raise InputError(f"{quote(label)} has {found} for the tips, and two groups are needed.")
    respelt = [f"{cell} as {one}" for cell in usage if (one := spelling[folded(cell)]) != cell]
    return groups, listed("respelt-groups", "Took groups that are spelt alike as one", respelt)


def _tidy(cell: str) -> str:
    """Nothing, if the group is missing. "None" is a group, as in armour or parental care."""
    cell = _GUARD.sub("", " ".join(cell.split()))
    if is_missing(cell) and cell.lower() != "none":
        return ""
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(cell)) else cell


def _meaning(cell: str, spelling: dict[str, str]) -> set[str]:
    """ "a/b" is either of two groups if both occur alone, and is otherwise a group of its own."""
    parts = [spelling.get(folded(part)) for part in _EITHER.split(cell)]
    return set(filter(None, parts)) if all(parts) else {spelling[folded(cell)]}


def describe_uncertain(groups: Groups, tip_names: Sequence[str]) -> list[Note]:
    if groups.kind != "states":
        return []
    names = [name for name, known in zip(tip_names, groups.known, strict=True) if not known]
    what = f"Kept {count(len(names), 'tip')} whose {groups.label} is missing or ambiguous"
    method = f"treated the {groups.label} of {count(len(names), 'tip')} as uncertain"
    return listed("uncertain-groups", f"{what}, and took it as uncertain", names, method)
