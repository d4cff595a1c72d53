"""A rooted tree as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from traitscope.arrays import Floats, Ints, frozen
from traitscope.caching import cached_property
from traitscope.data.names import TipIndex, near_misses
from traitscope.errors import InputError
from traitscope.wording import quote

Clade = int | str | Iterable[str]
"""A node's number or name, or tips whose most recent common ancestor is meant."""

_PADDING = 1e-7  # As a share of the tree's height.
LONGEST_NAME = 60


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A rooted tree with its nodes, tips included, numbered in preorder.

    The root is node 0, a parent comes before its children, and a clade is a run of consecutive
    nodes. A branch has the number of the node that it leads to.

    Attributes
    ----------
    parent : (n_nodes,)
        Each node's parent; -1 for the root.
    branch_length : (n_nodes,)
        The length of the branch above each node; 0 for the root.
    tip_names : (n_tips,)
        In the order of `tips`.
    clade_names
        The nodes that were given a name, each with that name, in preorder.
    """

    parent: Ints
    branch_length: Floats
    tip_names: tuple[str, ...]
    clade_names: tuple[tuple[int, str], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "parent", frozen(self.parent, np.int64))
        object.__setattr__(self, "branch_length", frozen(self.branch_length))
        _check_preorder(self.parent)
        if self.branch_length.shape != self.parent.shape or len(self.tips) != self.n_tips:
            raise InputError(
                f"This Tree has {self.n_nodes:,} nodes and {len(self.tips):,} tips, but "
                f"{self.branch_length.size:,} branch lengths and {self.n_tips:,} tip names."
            )

    def __reduce__(self) -> tuple:
        return Tree, (self.parent, self.branch_length, self.tip_names, self.clade_names)

    def __repr__(self) -> str:
        return f"Tree of {self.n_tips:,} tips, height {self.height:.4g}"

    @property
    def n_nodes(self) -> int:
        return len(self.parent)

    @property
    def n_tips(self) -> int:
        return len(self.tip_names)

    @cached_property
    def n_children(self) -> Ints:
        return frozen(np.bincount(self.parent[1:], minlength=self.n_nodes), np.int64)

    @cached_property
    def tips(self) -> Ints:
        """The tips' node numbers, ascending."""
        return frozen(np.flatnonzero(self.n_children == 0), np.int64)

    @cached_property
    def depth(self) -> Floats:
        """Each node's distance from the root."""
        parent, depth = self.parent.tolist(), self.branch_length.tolist()
        for node in range(1, self.n_nodes):
            depth[node] += depth[parent[node]]
        return frozen(depth)

    @cached_property
    def height(self) -> float:
        """H, the distance from the root to the farthest tip."""
        return float(self.depth.max())

    @cached_property
    def clade_end(self) -> Ints:
        """The clade of node i is nodes i to clade_end[i] − 1."""
        parent, end = self.parent.tolist(), list(range(1, self.n_nodes + 1))
        for node in range(self.n_nodes - 1, 0, -1):
            end[parent[node]] = max(end[parent[node]], end[node])
        return frozen(end, np.int64)

    @cached_property
    def clade_tips(self) -> Ints:
        """The number of tips in each node's clade."""
        first, end = np.searchsorted(self.tips, [np.arange(self.n_nodes), self.clade_end])
        return frozen(end - first, np.int64)

    @cached_property
    def has_fossils(self) -> bool:
        """Whether tips differ in age by more than rounded branch lengths could explain."""
        return bool(np.ptp(self.depth[self.tips]) > 0.01 * self.height)

    @cached_property
    def node_names(self) -> tuple[str, ...]:
        """The name that a clade was given, or else its entry in `spans`."""
        given = dict(self.clade_names)
        return tuple(map(given.get, range(self.n_nodes), self.spans)) if given else self.spans

    @cached_property
    def spans(self) -> tuple[str, ...]:
        """A tip's name, or "A + B" for the most recent common ancestor of tips A and B.

        Each child offers its alphabetically first tip and the first two offers are taken, so a
        clade keeps its name however the tree is rotated or renumbered.
        """
        names, n = sorted(self.tip_names), self.n_tips
        ranks = np.full(self.n_nodes, n)
        ranks[self.tips[sorted(range(n), key=self.tip_names.__getitem__)]] = np.arange(n)
        parent, first, second = self.parent.tolist(), ranks.tolist(), [n] * self.n_nodes
        for node in range(self.n_nodes - 1, 0, -1):
            up, offer = parent[node], first[node]
            if offer < first[up]:
                first[up], second[up] = offer, first[up]
            elif offer < second[up]:
                second[up] = offer
        return tuple(
            f"{names[a]} + {names[b]}" if b < n else names[a]
            for a, b in zip(first, second, strict=True)
        )

    @cached_property
    def _node_by_name(self) -> dict[str, int]:
        tips = dict(zip(self.tip_names, self.tips.tolist(), strict=True))
        given = {name: node for node, name in self.clade_names}
        return {name: node for node, name in enumerate(self.spans)} | given | tips

    def named(self, clades: Mapping[str, Clade]) -> "Tree":
        """The same tree with these clades named. A new name replaces an older one."""
        if not isinstance(clades, Mapping):
            raise InputError(
                'Give clades as a dict, such as {"Bears": ["U._arctos", "U._maritimus"]}.'
            )
        given: dict[int, str] = {}
        for written, clade in clades.items():
            name, node = " ".join(str(written).split()), self.find(clade)
            self._check_clade_name(name, node)
            if given.setdefault(node, name) != name:
                raise InputError(f"{quote(given[node])} and {quote(name)} are the same clade.")
        kept = {node: name for node, name in self.clade_names if name not in given.values()}
        return replace(self, clade_names=tuple(sorted((kept | given).items())))

    def _check_clade_name(self, name: str, node: int) -> None:
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or " + " in name:
            raise InputError(
                f'A clade\'s name has 1 to {LONGEST_NAME} letters, no " + ", unlike {quote(name)}.'
            )
        if name in self.tip_names:
            raise InputError(f"{quote(name)} is the name of a tip. Give the clade another.")
        if not self.n_children[node]:
            raise InputError(f"{quote(name)} is one species. Name two or more that span the clade.")

    @cached_property
    def coincident_tips(self) -> tuple[Ints, ...]:
        """Groups of tips at no distance from each other, as positions in `tips`.

        A distance counts as none if it is no more than the padding that R users put in its place.
        """
        flush = np.flatnonzero(self.branch_length <= _PADDING * self.height)[1:]
        anchor = np.arange(self.n_nodes)
        for node in flush.tolist():
            anchor[node] = anchor[self.parent[node]]
        groups = defaultdict(list)
        for node in flush[self.n_children[flush] == 0].tolist():
            groups[anchor[node]].append(node)
        return tuple(np.searchsorted(self.tips, g) for g in groups.values() if len(g) > 1)

    def find(self, clade: Clade) -> int:
        """The node with this number or name, or the most recent common ancestor of these tips."""
        if isinstance(clade, int | np.integer):
            if not 0 <= clade < self.n_nodes:
                raise InputError(f"There is no node {clade}: they run to {self.n_nodes - 1}.")
            return int(clade)
        names = [clade] if isinstance(clade, str) else list(clade)
        if not names:
            raise InputError("Name at least one tip.")
        return self.ancestor([self._node_named(str(name)) for name in names])

    def ancestor(self, nodes: list[int]) -> int:
        """The most recent common ancestor of these nodes."""
        ancestor, last = min(nodes), max(nodes)
        while self.clade_end[ancestor] <= last:
            ancestor = int(self.parent[ancestor])
        return ancestor

    def _node_named(self, name: str) -> int:
        """A tip's name is matched as in a table, across spaces, underscores and letter case.

        "A + B" is the most recent common ancestor of any tips A and B.
        """
        if name in self._node_by_name:
            return self._node_by_name[name]
        if (tip := TipIndex(self.tip_names).find(name)) >= 0:
            return int(self.tips[tip])
        if " + " in name:
            return self.find(name.split(" + "))
        guesses = [f" Is it {quote(tip)}?" for _, tip in near_misses([name], self.tip_names)]
        raise InputError(f"The tree has no tip or clade named {quote(name)}.{''.join(guesses)}")

    def lineage(self, node: int) -> Ints:
        """The nodes from the root down to `node`."""
        return np.flatnonzero(self.clade_end[: node + 1] > node)


def _check_preorder(parent: Ints) -> None:
    """Every kernel relies on this order, and would give a wrong number in any other."""
    above = parent.tolist() if parent.ndim == 1 else []
    wrong = 0 if above[:1] != [-1] else None
    for node in range(1, 0 if wrong == 0 else len(above)):
        # In preorder, a node's parent is the node before it or one of that node's ancestors.
        ancestor = node - 1
        while ancestor > max(above[node], 0):
            ancestor = above[ancestor]
        if ancestor != above[node]:
            wrong = node
            break
    if wrong is not None:
        raise InputError(
            f"A Tree's nodes must be in preorder, and node {wrong:,} is not: the root comes first, "
            "with the parent −1, and each clade is one run of nodes. load() takes Newick text."
        )
