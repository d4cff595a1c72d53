"""Finding the trees in a Newick or NEXUS file. Each is parsed only when it is asked for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.files import decode, reading
from traitscope.readers.limits import MAX_TIPS
from traitscope.readers.memo import Memo
from traitscope.readers.nexus import QUOTED, SKIPPED, Block, matches, read_blocks, unquote
from traitscope.readers.trees.newick import WrittenTree, parse_newick
from traitscope.wording import count, quote

_TREE_BLOCKS = ("", "trees", "smptrees")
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
_NUMBERED_TIP = re.compile(rf"[(,]{SKIPPED}\d++{SKIPPED}[:,)]")
_TRANSLATION = re.compile(
    rf"{SKIPPED}(?:({QUOTED}|[^\s\[,]++){SKIPPED}({QUOTED}|[^\[,\r\n]++))?{SKIPPED},?"
)


@dataclass(frozen=True, eq=False)
class _Entry:
    name: str
    newick: str
    translate: Mapping[str, str]
    marks: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class TreeFile:
    """The trees of one file. `len` counts them, and indexing parses one.

    Attributes
    ----------
    matrices
        The file's blocks of continuous characters, which can serve as the table.
    """

    name: str
    entries: tuple[_Entry, ...]
    notes: tuple[Note, ...] = ()
    matrices: tuple[Block, ...] = ()
    _parsed: Memo = field(default_factory=Memo)
    own_table: Memo = field(default_factory=Memo)

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, index: int) -> WrittenTree:
        entry = self.entries[index]
        with reading("tree", self.name):
            parse = partial(parse_newick, entry.newick, entry.translate, entry.marks)
            return self._parsed.get(entry, parse)

    def __repr__(self) -> str:
        return f"File of {count(len(self), 'tree')}"

    @property
    def names(self) -> tuple[str, ...]:
        """Each tree's name in the file, or "tree 1", "tree 2" and so on."""
        return tuple(entry.name for entry in self.entries)

    def only(self, index: int) -> "TreeFile":
        """A file of just this tree, which is light to send to a worker."""
        return TreeFile(self.name, (self.entries[index],), _parsed=self._parsed)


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
        blocks = read_blocks(text)
        entries = tuple(_entries(blocks))
        matrices = tuple(block for block in blocks if block.is_continuous)
        if not entries:
            raise InputError(_why_no_tree(text, matrices))
    trees = TreeFile(name, entries, matrices=matrices)
    return trees if len(trees) == 1 or text.rstrip().endswith(";") else _without_stump(trees)


def starts_like_a_tree(text: str) -> bool:
    """Whether text opens as Newick or NEXUS does."""
    return bool(re.match(rf"(?i){SKIPPED}(?:#NEXUS|begin\s++\w++;|[\"']?\()", text)) or bool(
        _NEXUS_HEAD.match(text)
    )


def _entries(blocks: list[Block]) -> Iterator[_Entry]:
    found = 0
    for block in (block for block in blocks if block.name in _TREE_BLOCKS):
        table: dict[str, str] = {}
        for command in block.commands:
            text = command.text
            if command.word == "translate":
                table = _translations(command.rest)
            elif head := _NEXUS_HEAD.match(text) or _NEWICK_HEAD.match(text):
                found += 1
                # Finding the taxa of a large alignment takes time, which named tips do not need.
                numbered = not table and block.source and _NUMBERED_TIP.search(text)
                translate = block.numbered_taxa if numbered else table
                name = _tree_name(head["name"]) or f"tree {found}"
                yield _Entry(name, text[head.end() :], translate, head["marks"])
            elif command.word == "tree" or (found and not block.name and "):" in text):
                # A damaged tree keeps its place, so that the others keep their numbers.
                found += 1
                yield _Entry(f"tree {found}", text, table)


def _tree_name(written: str | None) -> str:
    """RevBayes samples trees into a table, whose first column numbers them."""
    last_line = (written or "").rstrip().rpartition("\n")[2]
    if row := re.match(r"(\d++)\t\S", last_line):
        return f"iteration {row[1]}"
    return unquote(written or "")


def _translations(text: str) -> dict[str, str]:
    translate: dict[str, str] = {}
    for match in matches(_TRANSLATION, text, MAX_TIPS, "tips"):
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


def _why_no_tree(text: str, matrices: tuple[Block, ...]) -> str:
    first_line = text.lstrip()[:200].splitlines()[0]
    if matrices:
        return (
            "It holds a matrix but no tree. If it is the trait table, give it second: the tree "
            "comes first."
        )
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
