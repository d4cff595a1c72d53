"""One Newick string to arrays, in one pass and at any depth."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from traitscope.data.history import History
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.readers.limits import MAX_NODES, MAX_TIPS, check_limit
from traitscope.readers.nexus import COMMENT, QUOTED, SKIPPED, unquote, unwrap
from traitscope.readers.trees import simmap
from traitscope.wording import count, quote

_TOKEN = re.compile(
    rf"""{SKIPPED}(?:(?P<open>\()|(?P<comma>,)|(?P<close>\))
    |:{SKIPPED}(?P<length>\{{[^{{}}]*+\}}|[^(),:;\[\]]*+)
    |(?P<label>{QUOTED}|[^(),:;\[\]'"][^(),:;\[\]]*+)|(?P<other>.)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_MESQUITE_NOTE = re.compile(rf"({QUOTED}|{COMMENT})|<\s*+\w++\s*+=[^<>]*+>")
_ROOTING = re.compile(r"(?i)\[\s*&([RU])\s*\]")
_CLOCK_RATE = re.compile(r"(?i)[&,]\s*+clockrate\s*+=\s*+([^\s,\]]*+)")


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
    ancestors
        The names of the nodes with one child, which may be fossils, by node.
    history
        The states along the branches of a SIMMAP tree.
    notes
        How its text was understood.
    """

    tree: Tree
    root_edge: float = 0.0
    rooted: bool | None = None
    ancestors: Mapping[int, str] = field(default_factory=dict)
    history: History | None = None
    notes: tuple[Note, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that a table could give a value to."""
        return (*self.tree.tip_names, *self.ancestors.values())


@dataclass
class _Nodes:
    """What the text says of each node, in preorder."""

    parent: list[int]
    length: list[float]
    tip_labels: dict[int, str] = field(default_factory=dict)
    clade_labels: dict[int, str] = field(default_factory=dict)
    maps: dict[int, simmap.Segments] = field(default_factory=dict)


def parse_newick(text: str, translate: Mapping[str, str], marks: str = "") -> WrittenTree:
    """Read one tree, without its semicolon.

    `translate` replaces the tips' labels, and `marks` are the comments in front of the tree.
    """
    nodes, notes = _read_nodes(text), list[Note]()
    rate = _clock_rate(marks, notes)
    length = np.array(nodes.length) / rate
    root_edge, length[0] = float(length[0]), 0.0
    names = tuple(translate.get(label, label) for label in nodes.tip_labels.values())
    tree = Tree(np.array(nodes.parent), length, names)
    maps = {node: [(s, time / rate) for s, time in run] for node, run in nodes.maps.items()}
    history = simmap.read_history(tree, maps, notes)
    rooting = _ROOTING.search(marks)
    return WrittenTree(
        tree,
        root_edge=0.0 if math.isnan(root_edge) else root_edge,
        rooted=rooting[1].upper() == "R" if rooting else None,
        ancestors=_named_ancestors(tree, nodes.clade_labels, translate),
        history=history,
        notes=tuple(notes),
    )


def _read_nodes(text: str) -> _Nodes:
    if "<" in text:
        text = _MESQUITE_NOTE.sub(r"\1", text)
    nodes = _Nodes([-1], [math.nan])
    parent, length = nodes.parent, nodes.length
    node, last, mapped = 0, "open", "{" in text
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind is None:
            break
        at_start = last in ("open", "comma")
        if kind == "label" and (at_start or last == "close"):
            (nodes.tip_labels if at_start else nodes.clade_labels)[node] = unquote(token[kind])
        elif kind != "other" and at_start != (kind == "open"):
            raise _fault(token, "A tip has no name" if at_start else "A comma is missing")
        elif kind == "length" and last != "length":
            if mapped and (segments := _segments(token)):
                nodes.maps[node] = segments
            braced = token[kind].startswith("{")
            length[node] = simmap.total_time(nodes.maps[node]) if braced else _length(token)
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
    check_limit(len(nodes.tip_labels), MAX_TIPS, "tips")
    _check_closed(parent, node)
    return nodes


def _length(token: re.Match[str]) -> float:
    written = unwrap(token["length"])
    if written in ("", "NA", "?"):
        return math.nan
    try:
        return float(written.replace("_", "?").replace("−", "-"))
    except ValueError:
        raise _fault(token, f"The branch length {quote(written)} is not a number") from None


def _segments(token: re.Match[str]) -> simmap.Segments:
    """The states and times of a branch, if it is mapped."""
    braced, comment = token["length"].startswith("{"), simmap.MAP_COMMENT.search(token[0])
    length = _length(token) if comment and not braced else math.nan
    try:
        if braced:
            return simmap.braced_segments(unwrap(token["length"]))
        return simmap.commented_segments(unwrap(comment[1]), length) if comment else []
    except ValueError:
        raise _fault(token, "A mapped branch does not give a time for each state") from None


def _clock_rate(marks: str, notes: list[Note]) -> float:
    """MrBayes samples a clock tree in substitutions per site, which is time × this rate."""
    if not (mark := _CLOCK_RATE.search(marks)):
        return 1.0
    try:
        rate = float(mark[1])
    except ValueError:
        rate = math.nan
    if not 1e-100 < rate < 1e100:
        raise InputError(f"Its clock rate is {quote(mark[1])}, not a number above 0. Correct it.")
    if rate != 1:
        what = "the branch lengths by the tree's clock rate"
        text = f"Divided {what}, {rate:.6g}, to turn substitutions into time."
        notes.append(Note("clock-rate", text, method=f"divided {what}"))
    return rate


def _named_ancestors(
    tree: Tree, labels: dict[int, str], translate: Mapping[str, str]
) -> dict[int, str]:
    """A label that is repeated, or is also a tip's, is a support value or a clade's name."""
    single = np.flatnonzero(tree.n_children == 1).tolist()
    named = {node: translate.get(labels[node], labels[node]) for node in single if node in labels}
    uses = Counter([*named.values(), *tree.tip_names] if named else [])
    return {node: name for node, name in named.items() if name and uses[name] == 1}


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
