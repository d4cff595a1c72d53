"""The groups that species fall into, such as diets, habitats or named clades."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from traitscope.arrays import Flags, frozen
from traitscope.data.history import History, tidy_history
from traitscope.data.pruning import Pruned
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.wording import count, quote, some

MOST_GROUPS = 12
CLADES = "clades"
"""The word that asks for the named clades as groups."""
REST = "(the rest)"
EITHER = "|"
"""Stands between the groups of a species that may be in any of them."""


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """Which group each tip is in, and for some kinds each branch too.

    Attributes
    ----------
    label
        What the groups are of, such as "diet".
    kind
        "states" if only the tips' groups are known; "maps" for SIMMAP histories; or "clades".
    names
        In alphabetical order.
    possible : (n_tips, n_groups)
        The groups that each tip may be in: one if it is known, and all if it is missing.
    maps
        Histories of the groups along the branches; none for "states".
    """

    label: str
    kind: Literal["states", "maps", "clades"]
    names: tuple[str, ...]
    possible: Flags
    maps: tuple[History, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "possible", frozen(self.possible, np.bool_))

    def __repr__(self) -> str:
        sizes = zip(self.names, self.sizes, strict=True)
        return f"Groups by {self.label}: {', '.join(f'{name} ({n:,})' for name, n in sizes)}"

    @property
    def known(self) -> Flags:
        """(n_tips,) Whether a tip's group is certain."""
        return np.asarray(self.possible.sum(axis=1) == 1)

    @property
    def sizes(self) -> list[int]:
        """How many tips are certainly in each group."""
        return self.possible[self.known].sum(axis=0).tolist()

    @property
    def cells(self) -> list[str]:
        """Each tip's group as a table holds it: empty if it is missing."""
        names = np.array(self.names, object)
        return ["" if row.all() else EITHER.join(names[row]) for row in self.possible]

    def fits(self, tree: Tree) -> bool:
        return len(self.possible) == tree.n_tips and all(one.fits(tree) for one in self.maps)

    def subset(self, pruned: Pruned, keep: Flags) -> "Groups | None":
        """The groups of the flagged tips; None if fewer than two are left."""
        if self.kind == "clades":
            return from_clades(pruned.tree)
        if self.kind == "maps":
            return from_maps(pruned.tree, [one.moved(pruned.onto) for one in self.maps], self.label)
        possible = self.possible[keep]
        seen = possible[~possible.all(axis=1)].any(axis=0)
        names = tuple(np.array(self.names, object)[seen])
        return Groups(self.label, "states", names, possible[:, seen]) if len(names) > 1 else None


def from_states(label: str, states: Sequence[Collection[str]]) -> Groups | None:
    """From the groups that each tip may be in. A tip with none may be in any."""
    names = tuple(sorted(set().union(*states)))
    if len(names) > MOST_GROUPS:
        raise InputError(
            f"{quote(label)} has {count(len(names), 'different value')} ({some(names, 3)}), and "
            f"there can be at most {MOST_GROUPS} groups. Merge some, or choose another column."
        )
    possible = np.array([[name in own or not own for name in names] for own in states], bool)
    return Groups(label, "states", names, possible) if len(names) > 1 else None


def from_maps(tree: Tree, maps: Sequence[History], label: str = "mapped state") -> Groups | None:
    names = tuple(sorted({name for one in maps for name in one.states}))
    possible = np.zeros((tree.n_tips, len(names)), bool)
    for one in maps:
        last = np.searchsorted(one.branch, tree.tips, side="right") - 1
        places = np.array([names.index(name) for name in one.states])
        possible[np.arange(tree.n_tips), places[one.state[last]]] = True
    return Groups(label, "maps", names, possible, tuple(maps)) if len(names) > 1 else None


def from_clades(tree: Tree) -> Groups | None:
    """Each named clade with its stem, less any named clade inside it; and the rest of the tree."""
    names = sorted({REST, *(name for _, name in tree.clade_names)})
    state = np.full(tree.n_nodes, names.index(REST))
    for node, name in tree.clade_names:
        state[node : tree.clade_end[node]] = names.index(name)
    branches = np.arange(1, tree.n_nodes)
    history = tidy_history(tuple(names), branches, state[1:], tree.branch_length[1:])
    if found := from_maps(tree, [history]):
        return Groups("clade", "clades", found.names, found.possible, found.maps)
    return None
