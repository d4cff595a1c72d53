"""The history of a discrete character along a tree, as a SIMMAP tree gives it."""

from dataclasses import dataclass

import numpy as np

from traitscope.arrays import Floats, Ints, frozen
from traitscope.data.tree import Tree


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Each branch as segments in one state each, ordered by branch and then from root to tip.

    A branch's times add up to its length, and neighbours on a branch differ in state. The root has
    no segment, and a branch of length zero has one, which takes no time.

    Attributes
    ----------
    states
        The names of the states that occur, in alphabetical order.
    branch : (n_segments,)
        The node that the segment's branch leads to.
    state : (n_segments,)
        Its state, as a position in `states`.
    time : (n_segments,)
        How long it lasts.
    """

    states: tuple[str, ...]
    branch: Ints
    state: Ints
    time: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "branch", frozen(self.branch, np.int64))
        object.__setattr__(self, "state", frozen(self.state, np.int64))
        object.__setattr__(self, "time", frozen(self.time))

    def __reduce__(self) -> tuple:
        return History, (self.states, self.branch, self.state, self.time)

    def __repr__(self) -> str:
        return f"History of {', '.join(self.states)} in {len(self.time):,} segments"

    def segments(self, node: int) -> list[tuple[str, float]]:
        """The states and times on the branch that leads to `node`, from its older end."""
        on_branch = range(*np.searchsorted(self.branch, [node, node + 1]))
        return [(self.states[self.state[at]], float(self.time[at])) for at in on_branch]

    @property
    def before_end(self) -> Floats:
        """(n_segments,) The time from each segment's end to that of its branch."""
        elapsed = np.cumsum(self.time)
        last = np.searchsorted(self.branch, self.branch, side="right") - 1
        return np.asarray(elapsed[last] - elapsed)

    def previous(self, tree: Tree) -> Ints:
        """(n_segments,) The segment that leads into each; −1 for those that leave the root."""
        inherited = np.searchsorted(self.branch, tree.parent[self.branch], side="right") - 1
        first = np.append(True, np.diff(self.branch) != 0)
        return np.where(first, inherited, np.arange(len(self.branch)) - 1)

    def fits(self, tree: Tree) -> bool:
        """Whether the times add up to this tree's branch lengths."""
        lengths = np.bincount(self.branch, self.time)
        return len(lengths) == tree.n_nodes and np.allclose(
            lengths, tree.branch_length, rtol=1e-9, atol=1e-11 * tree.height
        )

    def moved(self, onto: Ints) -> "History":
        """The history once each branch i is part of the branch onto[i], or is gone (−1)."""
        kept = onto[self.branch] >= 0
        return tidy_history(self.states, onto[self.branch[kept]], self.state[kept], self.time[kept])


def tidy_history(states: tuple[str, ...], branch: Ints, state: Ints, time: Floats) -> History:
    """A `History` from ordered segments, of which some may take no time or repeat a state."""
    last = np.append(np.diff(branch) != 0, True)
    kept = (time > 0) | (last & (np.bincount(branch, time)[branch] <= 0))
    branch, state, time = branch[kept], state[kept], time[kept]
    starts = np.flatnonzero(np.append(True, (np.diff(branch) != 0) | (np.diff(state) != 0)))
    used, state = np.unique(state[starts], return_inverse=True)
    names = tuple(states[at] for at in used)
    return History(names, branch[starts], state, np.add.reduceat(time, starts))
