"""Finding the trees in a Newick or NEXUS file. Each is parsed only when it is asked for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.files import decode
from traitscope.readers.limits import MAX_TIPS, MAX_TREES, check_limit
from traitscope.readers.trees.newick import (
    COMMENT,
    QUOTED,
    SKIPPED,
    WrittenTree,
    parse_newick,
    unquote,
)
from traitscope.wording import count, quote, reading

# A quotation mark opens a name only at the start of a word: O'Brien needs no partner.
_QUOTED_NAME = rf"(?<![^\s(,;=*\]])(?:{QUOTED})"
_STATEMENT = re.compile(rf"""((?:[^;\['"‘“]++|{COMMENT}|{_QUOTED_NAME}|[^;])*+);?""")
_COMMAND = re.compile(rf"{SKIPPED}(?:#NEXUS{SKIPPED})?([a-z]*+){SKIPPED}(\w*+)", re.IGNORECASE)
_NEXUS_HEAD = re.compile(
    rf"{SKIPPED}(?:#NEXUS{SKIPPED})?u?tree\b{SKIPPED}\*?{SKIPPED}"
    rf"(?P<name>{QUOTED}|[^=\[(]*+){SKIPPED}=(?P<marks>{SKIPPED})",
    re.IGNORECASE,
)
# R can put a name in front of a tree, PHYLIP and PAML put counts there, and people put a title.
_NEWICK_HEAD = re.compile(
    rf"(?:{SKIPPED}(?P<name>[^\s(),:\[][^(),:\[]*+)(?=[^:]*+:))?(?P<marks>{SKIPPED})(?=\()"
)
_PRINTED_STRING = re.compile(r"""\s*+(?:\[1\]\s*+)?(["'])(\(.*;)\1\s*+""", re.DOTALL)
_TAXON = re.compile(rf"{SKIPPED}({QUOTED}|[^\s\[]++)?")
_TRANSLATION = re.compile(
    rf"{SKIPPED}(?:({QUOTED}|[^\s\[,]++){SKIPPED}({QUOTED}|[^\[,\r\n]++))?{SKIPPED},?"
)


@dataclass(frozen=True)
class _Entry:
    name: str
    newick: str
    translate: Mapping[str, str]
    rooted: bool | None


@dataclass(frozen=True, eq=False, repr=False)
class TreeFile:
    """The trees of one file. `len` counts them, and indexing parses one."""

    name: str
    entries: tuple[_Entry, ...]
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int) -> WrittenTree:
        entry = self.entries[index]
        with reading("tree", self.name):
            return parse_newick(entry.newick, entry.translate, entry.rooted)

    def __repr__(self) -> str:
        return f"File of {count(len(self), 'tree')}"

    @property
    def names(self) -> tuple[str, ...]:
        """Each tree's name in the file, or "tree 1", "tree 2" and so on."""
        return tuple(entry.name for entry in self.entries)

    def only(self, index: int) -> "TreeFile":
        """A file of just this tree, which is light to send to a worker."""
        return TreeFile(self.name, (self.entries[index],))


def read_trees(raw: bytes, name: str = "") -> TreeFile:
    """Find the trees in the bytes of a Newick or NEXUS file, or of pasted text.

    Parameters
    ----------
    raw
        The content. It is never taken for a path or an address.
    name
        What messages call the file.
    """
    with reading("tree", name):
        text = decode(raw)
        if printed := _PRINTED_STRING.fullmatch(text):
            text = printed[2]
        entries = tuple(_entries(text))
        if not entries:
            raise InputError(_why_no_tree(text))
    trees = TreeFile(name, entries)
    return trees if len(trees) == 1 or text.rstrip().endswith(";") else _without_stump(trees)


def starts_like_a_tree(text: str) -> bool:
    """Whether text opens as Newick or NEXUS does."""
    return bool(re.match(rf"(?i){SKIPPED}(?:#NEXUS|begin\s++\w++;|[\"']?\()", text)) or bool(
        _NEXUS_HEAD.match(text)
    )


def _matches(pattern: re.Pattern[str], text: str, limit: int, things: str) -> Iterator[re.Match]:
    """The matches of a pattern that fits any text, as far as its first group holds something."""
    for number, match in enumerate(pattern.finditer(text)):
        check_limit(number - 2, limit, things)  # The end of the text matches too.
        if match[1]:
            yield match


def _entries(text: str) -> Iterator[_Entry]:
    block, found = "", 0
    taxa: dict[str, str] = {}
    translate: dict[str, str] = {}
    for match in _matches(_STATEMENT, text, MAX_TREES, "trees"):
        statement = match[1]
        words = _COMMAND.match(statement)
        assert words  # The pattern matches any text.
        command, rest = words[1].lower(), words.end(1)
        if command == "begin":
            block, translate = words[2].lower(), taxa
        elif command in ("end", "endblock"):
            block = ""
        elif command == "taxlabels":
            taxa = _numbered_taxa(statement[rest:])
        elif block not in ("", "trees"):
            continue
        elif command == "translate":
            translate = _translations(statement[rest:])
        elif head := _NEXUS_HEAD.match(statement) or _NEWICK_HEAD.match(statement):
            found += 1
            name = unquote(head["name"] or f"tree {found}")
            mark = re.search(r"\[\s*&([RU])\s*\]", head["marks"].upper())
            yield _Entry(name, statement[head.end() :], translate, mark[1] == "R" if mark else None)
        elif command == "tree" or (found and not block and "):" in statement):
            # A damaged tree keeps its place, so that the others keep their numbers.
            found += 1
            yield _Entry(f"tree {found}", statement, translate, None)


def _numbered_taxa(text: str) -> dict[str, str]:
    """A NEXUS tree may call its tips by their place in the list of taxa."""
    names = [unquote(match[1]) for match in _matches(_TAXON, text, MAX_TIPS, "tips")]
    taken = set(names)
    return {str(place): name for place, name in enumerate(names, 1) if str(place) not in taken}


def _translations(text: str) -> dict[str, str]:
    translate: dict[str, str] = {}
    for match in _matches(_TRANSLATION, text, MAX_TIPS, "tips"):
        key, name = unquote(match[1]), unquote(match[2])
        if translate.setdefault(key, name) != name:
            raise InputError(f"Its TRANSLATE table gives {quote(key)} two names. Keep one.")
    return translate


def _without_stump(trees: TreeFile) -> TreeFile:
    """A chain that is still running leaves half a tree at the end of its file."""
    try:
        trees[-1]
    except InputError:
        note = f"Left out tree {len(trees):,}, the last in the file, which is cut short."
        return replace(trees, entries=trees.entries[:-1], notes=(Note("cut-short", note),))
    return trees


def _why_no_tree(text: str) -> str:
    first_line = text.lstrip()[:200].splitlines()[0]
    if starts_like_a_tree(text):
        return "It holds no tree: a NEXUS file needs a TREES block. Was it cut short?"
    if "):" in text:
        return (
            f"It starts with {quote(first_line, 40)}, but a Newick tree starts with a bracket. "
            "Copy the whole tree and nothing else."
        )
    return (
        f"It holds no Newick or NEXUS tree; it starts with {quote(first_line, 40)}. If this is the "
        "trait table, the files are swapped: the tree comes first."
    )
