"""The blocks and commands of a NEXUS file, and the taxa that each block is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from traitscope.caching import cached_property
from traitscope.readers.limits import MAX_TIPS, MAX_TREES, check_limit

# Every repetition is possessive, so that damaged text cannot make a pattern backtrack.
_FLAT = r"\[[^\[\]]*+\]"
COMMENT = rf"\[(?:[^\[\]]++|\[(?:[^\[\]]++|{_FLAT})*+\])*+\]"
QUOTED = r"""'(?:[^']++|'')*+'|"(?:[^"]++|"")*+"|‘[^‘’]*+’|“[^“”]*+”"""
SKIPPED = rf"(?:\s++|{COMMENT})*+"
# A quotation mark opens a name only at the start of a word: O'Brien needs no partner.
QUOTED_NAME = rf"(?<![^\s(,;=*\]])(?:{QUOTED})"
_STATEMENT = re.compile(rf"""((?:[^;\['"‘“]++|{COMMENT}|{QUOTED_NAME}|[^;])*+);?""")
_COMMAND = re.compile(rf"{SKIPPED}(?:#NEXUS{SKIPPED})?([a-z]*+)", re.IGNORECASE)
_WORD = re.compile(rf"{SKIPPED}({QUOTED}|[^\s\[]++)?")
_COMMENT_OR_NAME = re.compile(rf"({QUOTED_NAME})|{COMMENT}")
_ROW_NAME = re.compile(rf"\s*+({QUOTED}|\S++)[^\r\n]*+")
_STATE = r"\([^()]*+\)|\{[^{}]*+\}"
_WRAPPED = re.compile(r"[\r\n]\s*+")


@dataclass(frozen=True)
class Command:
    """What stands between two semicolons. `word` is its first word, in lower case."""

    word: str
    text: str
    word_end: int

    @property
    def rest(self) -> str:
        return self.text[self.word_end :]


@dataclass(eq=False, repr=False)
class Block:
    """The commands from BEGIN to END. Those outside any block are in one with no name.

    Attributes
    ----------
    source
        The earlier block that lists its taxa, if there is one.
    """

    name: str
    commands: list[Command] = field(default_factory=list)
    source: "Block | None" = None

    def get(self, word: str) -> str:
        """The text of a command, without its first word and its comments; empty if it is absent."""
        text = next((command.rest for command in self.commands if command.word == word), "")
        return _COMMENT_OR_NAME.sub(lambda match: match[1] or " ", text)

    def has(self, word: str) -> bool:
        return any(command.word == word for command in self.commands)

    def setting(self, word: str, key: str) -> str | None:
        """What follows "key =" in a command; empty if the key stands alone, None if absent."""
        value = rf"(?:\s*+=\s*+({QUOTED}|\([^()]*+\)|\S++))?"
        match = re.search(rf"(?i)(?<!\S){key}\b{value}", self.get(word))
        return unquote(match[1] or "") if match else None

    def size(self, key: str) -> int:
        """NTAX or NCHAR, or 0 if the block does not give it."""
        written = self.setting("dimensions", key) or ""
        return int(written) if written.isdecimal() and len(written) < 19 else 0

    @property
    def title(self) -> str:
        return unquote(self.get("title").strip())

    @property
    def is_continuous(self) -> bool:
        datatype = self.setting("format", "datatype") or ""
        return self.has("matrix") and datatype.lower() == "continuous"

    @property
    def is_interleaved(self) -> bool:
        written = self.setting("format", "interleaved?")
        return written is not None and not written.lower().startswith("n")

    @property
    def lists_taxa(self) -> bool:
        new_taxa = self.name == "data" or self.setting("dimensions", "newtaxa") is not None
        return self.has("taxlabels") or (new_taxa and self.has("matrix"))

    @cached_property
    def numbered_taxa(self) -> dict[str, str]:
        """The name that each number stands for: NEXUS may call a taxon by its place in the list."""
        if not self.lists_taxa:
            return self.source.numbered_taxa if self.source else {}
        names = words(self.get("taxlabels")) or self._row_names()
        taken = set(names)
        return {str(place): name for place, name in enumerate(names, 1) if str(place) not in taken}

    def _row_names(self) -> list[str]:
        """The taxa of a matrix of any kind, whose rows may be interleaved or run over lines."""
        text, n_taxa = self.get("matrix").rstrip(), self.size("ntax")
        if self.setting("format", "transpose") is not None:
            return []
        rows = _ROW_NAME
        if not self.is_interleaved and 0 < (n_characters := self.size("nchar")) < len(text):
            state = rf"{_STATE}|\S++" if self.is_continuous else rf"{_STATE}|\S"
            rows = re.compile(rf"\s*+({QUOTED}|\S++)(?:\s*+(?:{state})){{0,{n_characters}}}+")
        names: dict[str, None] = {}
        for match in rows.finditer(text):
            if (name := unquote(match[1])) in names:
                break
            names[name] = None
            check_limit(len(names), MAX_TIPS, "tips")
        return list(names) if len(names) == n_taxa or not n_taxa else []


def read_blocks(text: str) -> list[Block]:
    """The blocks of NEXUS text, each with the source of its taxa. Newick is one nameless block."""
    blocks = [Block("")]
    for match in matches(_STATEMENT, text, MAX_TREES, "trees"):
        head = _COMMAND.match(match[1])
        assert head  # The pattern matches any text.
        command = Command(head[1].lower(), match[1], head.end())
        if command.word == "begin":
            blocks.append(Block("".join(words(command.rest)[:1]).lower()))
        elif command.word in ("end", "endblock"):
            blocks.append(Block(""))
        else:
            blocks[-1].commands.append(command)
    blocks = [block for block in blocks if block.commands]
    _link_taxa(blocks)
    return blocks


def _link_taxa(blocks: list[Block]) -> None:
    """A block is about the taxa that its LINK names, or else about the last that were listed."""
    titled = {_spelling(block.title): block for block in blocks if block.lists_taxa}
    last = None
    for block in blocks:
        link = block.setting("link", "taxa")
        if block.lists_taxa:
            last = block
        else:
            block.source = titled.get(_spelling(link)) if link and len(titled) > 1 else last


def _spelling(title: str) -> str:
    return title.replace("_", " ").casefold()


def matches(pattern: re.Pattern[str], text: str, limit: int, things: str) -> Iterator[re.Match]:
    """The matches of a pattern that fits any text, as far as its first group holds something."""
    for number, match in enumerate(pattern.finditer(text)):
        check_limit(number - 2, limit, things)  # The end of the text matches too.
        if match[1]:
            yield match


def words(text: str) -> list[str]:
    """The words of a list of names, without their quotation marks."""
    return [unquote(match[1]) for match in matches(_WORD, text, MAX_TIPS, "tips")]


def quoted(name: str) -> str:
    """A name in single quotation marks."""
    return "'" + name.replace("'", "''") + "'"


def unquote(label: str) -> str:
    """A label's text. Underscores are kept."""
    if label.startswith(("'", '"', "‘", "“")) and re.fullmatch(QUOTED, label):
        return label[1:-1].replace(label[0] * 2, label[0]).strip()
    return unwrap(label)


def unwrap(text: str) -> str:
    """Text without the line breaks that word wrap put in it."""
    return _WRAPPED.sub("", text).strip()
