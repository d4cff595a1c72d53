"""The mapped branches of a SIMMAP tree, as SIMMAP, phytools and RevBayes write them."""

import re

import numpy as np

from traitscope.data.history import History, tidy_history
from traitscope.data.tree import Tree
from traitscope.notes import Note, listed
from traitscope.readers.nexus import unquote
from traitscope.wording import count, some

Segments = list[tuple[str, float]]

MAP_COMMENT = re.compile(r"[&,]\s*+map\s*+=\s*+\{([^{}]*+)\}")
_ROUNDING = 1e-6  # How far the times of a map may overrun its branch, as a share of the branch.


def braced_segments(text: str) -> Segments:
    """Version 1.0 writes {state,time:state,time} in place of a length. Damage is a ValueError."""
    return [_segment(*part.split(",")) for part in text.strip("{}").split(":")]


def commented_segments(text: str, length: float) -> Segments:
    """Version 1.5 writes [&map={state,time,state}]: the last state has the rest of the branch."""
    *parts, last = text.split(",")
    segments = [_segment(*pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
    rest = length - total_time(segments)
    if rest >= 0 or not segments:
        return [*segments, (unquote(last.strip()), rest)]
    if not -rest <= _ROUNDING * length + 1e-8 * len(segments):  # phytools writes 8 decimals.
        raise ValueError(text)
    return [(state, time * length / (length - rest)) for state, time in segments]


def _segment(*fields: str) -> tuple[str, float]:
    state, written = fields
    if not (time := float(written)) >= 0:
        raise ValueError(written)
    return unquote(state.strip()), time


def total_time(segments: Segments) -> float:
    return sum(time for _, time in segments)


def read_history(tree: Tree, maps: dict[int, Segments], notes: list[Note]) -> History | None:
    """The history, read in whichever direction makes each branch start as its parent ends."""
    if not maps.keys() - {0} or not np.isfinite(tree.branch_length).all():
        return None
    if bare := [tree.node_names[node] for node in range(1, tree.n_nodes) if node not in maps]:
        notes += listed("partial-history", "Ignored the mapped history, as none leads to", bare)
        return None
    states = tuple(sorted({state for segments in maps.values() for state, _ in segments}))
    place = {state: at for at, state in enumerate(states)}
    # Files usually list a branch from its tip end, so that comes first and wins a tie.
    ends = {"tip": -1, "root": 1}
    breaks = {end: _breaks(tree, maps, step) for end, step in ends.items()}
    end = min(ends, key=lambda end: len(breaks[end]))
    ordered = [
        (node, place[state], time)
        for node in range(1, tree.n_nodes)
        for state, time in maps[node][:: ends[end]]
    ]
    history = tidy_history(states, *map(np.array, zip(*ordered, strict=True)))
    text = (
        f"The tree is mapped with {count(len(history.states), 'state')} ({some(history.states)}), "
        f"read from the {end} end of each branch. A branch's length is the sum of its times."
    )
    notes.append(Note("mapped-history", text, names=history.states))
    notes += listed(
        "broken-history",
        "The mapped history changes state exactly at a node, at the start of the branch to",
        (tree.node_names[node] for node in breaks[end]),
    )
    return history


def _breaks(tree: Tree, maps: dict[int, Segments], step: int) -> list[int]:
    """The branches that start in another state than their parent's, when read in this direction."""
    first, last = (0, -1) if step == 1 else (-1, 0)
    at_node = {node: segments[last][0] for node, segments in maps.items()}
    at_node[0] = maps[1][first][0]
    parents = enumerate(tree.parent[1:].tolist(), 1)
    return [node for node, parent in parents if maps[node][first][0] != at_node[parent]]
