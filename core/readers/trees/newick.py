"""One Newick string to arrays, in one pass and at any depth."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.readers.limits import MAX_NODES, MAX_TIPS, check_limit
from traitscope.wording import count, quote

# Every repetition is possessive, so that damaged text cannot make a pattern backtrack.
_FLAT = r"\[[^\[\]]*+\]"
COMMENT = rf"\[(?:[^\[\]]++|\[(?:[^\[\]]++|{_FLAT})*+\])*+\]"
QUOTED = r"""'(?:[^']++|'')*+'|"(?:[^"]++|"")*+"|‘[^‘’]*+’|“[^“”]*+”"""
SKIPPED = rf"(?:\s++|{COMMENT})*+"
_TOKEN = re.compile(
    rf"""{SKIPPED}(?:(?P<open>\()|(?P<comma>,)|(?P<close>\))
    |:{SKIPPED}(?P<length>[^(),:;\[\]]*+)
    |(?P<label>{QUOTED}|[^(),:;\[\]'"][^(),:;\[\]]*+)|(?P<other>.)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_MESQUITE_NOTE = re.compile(rf"({QUOTED}|{COMMENT})|<\s*+\w++\s*+=[^<>]*+>")
_WRAPPED = re.compile(r"[\r\n]\s*+")


@dataclass(frozen=True)
class WrittenTree:
    """A tree as its source gave it, before any check or change.

    Attributes
    ----------
    tree
        A branch without a length has NaN.
    root_edge
        The length of the stem below the root.
    rooted
        What the source says, if it says anything.
    """

    tree: Tree
    root_edge: float = 0.0
    rooted: bool | None = None


def unquote(label: str) -> str:
    """A label's text. Underscores are kept, and a line break is taken for word wrap."""
    if label[0] in "'\"‘“" and re.fullmatch(QUOTED, label):
        return label[1:-1].replace(label[0] * 2, label[0]).strip()
    return _WRAPPED.sub("", label).strip()


def parse_newick(
    text: str, translate: Mapping[str, str], rooted: bool | None = None
) -> WrittenTree:
    """Read one tree, without its semicolon. `translate` replaces the tips' labels."""
    if "<" in text:
        text = _MESQUITE_NOTE.sub(r"\1", text)
    parent, length, names = [-1], [math.nan], {}
    node, last = 0, "open"
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind is None:
            break
        at_start = last in ("open", "comma")
        if kind == "label" and (at_start or last == "close"):
            if at_start:  # After a bracket, a label is a support value or a clade's name.
                names[node] = unquote(token[kind])
        elif kind != "other" and at_start != (kind == "open"):
            raise _fault(token, "A tip has no name" if at_start else "A comma is missing")
        elif kind == "length" and last != "length":
            length[node] = _length(token)
        elif kind == "close" and node > 0:
            node = parent[node]
        elif kind == "open" or (kind == "comma" and node > 0):
            parent.append(node if kind == "open" else parent[node])
            length.append(math.nan)
            node = len(parent) - 1
            check_limit(node, MAX_NODES, "nodes")
        else:
            raise _fault(token, "Brackets, commas or quotation marks do not pair up")
        last = kind
    check_limit(len(names), MAX_TIPS, "tips")
    _check_closed(parent, node)
    root_edge, length[0] = length[0], 0.0
    tree = Tree(parent, length, tuple(translate.get(name, name) for name in names.values()))  # type: ignore[arg-type]
    return WrittenTree(tree, 0.0 if math.isnan(root_edge) else root_edge, rooted)


def _length(token: re.Match[str]) -> float:
    written = _WRAPPED.sub("", token["length"]).strip()
    if written in ("", "NA", "?"):
        return math.nan
    try:
        return float(written.replace("_", "?").replace("−", "-"))
    except ValueError:
        raise _fault(token, f"The branch length {quote(written)} is not a number") from None


def _check_closed(parent: list[int], node: int) -> None:
    unclosed = 0
    while node > 0:
        node, unclosed = parent[node], unclosed + 1
    if unclosed:
        raise InputError(
            f"The tree ends with {count(unclosed, 'bracket')} still open, as if it had been cut "
            "short. Copy or export it again."
        )


def _fault(token: re.Match[str], what: str) -> InputError:
    at = token.start(token.lastgroup or 0)
    near = quote(token.string[max(at - 30, 0) : at + 30])
    return InputError(
        f"{what} at character {at + 1:,} of the tree, near {near}. Mend it, or export the tree "
        "again; a name that holds ( ) , : ; or [ ] needs single quotation marks."
    )
