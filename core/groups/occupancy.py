"""Which group each stretch of the tree was in, averaged over the possible histories.

A branch's variance and a tip's mean are linear in these probabilities, so the average is exact for
both. Fitting each history apart and averaging the estimates would shrink a real effect.
"""

from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.caching import cached_property
from traitscope.data.dataset import Dataset
from traitscope.data.groups import MOST_GROUPS, Groups
from traitscope.data.history import History
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.groups.markov import SLICES, Markov, Transitions, expectations, fit_markov


class Stretches(NamedTuple):
    """Pieces of branches, ordered by branch, with time in units of the tree's height.

    Attributes
    ----------
    branch, before_end, time : (n,)
        A piece's branch, the time from its own end to that of the branch, and how long it lasts.
    shares : (n, n_groups)
        The probability that it is in each group. Pieces of several maps overlap, with less than 1.
    root : (n_groups,)
        The same at the root.
    """

    branch: Ints
    before_end: Floats
    time: Floats
    shares: Floats
    root: Floats


@dataclass(frozen=True, eq=False)
class Occupancy:
    """`origins` is how often each group is expected to have arisen, not counting the root's."""

    stretches: Stretches
    origins: Floats
    markov: Markov | None = None

    @cached_property
    def times(self) -> Floats:
        """(n_groups, n_nodes) The expected time in each group, on each branch."""
        branch, _, time, shares, _ = self.stretches
        return np.array([np.bincount(branch, time * share) for share in shares.T])


_FOUND: WeakKeyDictionary[Groups, dict[Transitions, Occupancy]] = WeakKeyDictionary()


def require_groups(data: Dataset) -> Groups:
    if not isinstance(data, Dataset) or data.groups is None:
        raise InputError(
            "These data have no groups. Take them from a column of the table, use a SIMMAP tree, "
            "or name some clades."
        )
    if len(data.groups.names) > MOST_GROUPS + (data.groups.kind == "clades"):
        raise InputError(f"There are {len(data.groups.names)} groups. Use at most {MOST_GROUPS}.")
    return data.groups


def occupancy_of(data: Dataset, transitions: Transitions = "auto") -> Occupancy:
    groups = require_groups(data)
    if not isinstance(transitions, str) or transitions not in ("auto", "equal", "unequal"):
        raise InputError(f'transitions is {transitions!r}. Use "auto", "equal" or "unequal".')
    found = _FOUND.setdefault(groups, {})
    if transitions not in found:
        mapped = bool(groups.maps)
        found[transitions] = (
            _of_maps(data.tree, groups) if mapped else _of_states(data.tree, groups, transitions)
        )
    return found[transitions]


def _of_states(tree: Tree, groups: Groups, transitions: Transitions) -> Occupancy:
    parent, length = np.maximum(tree.parent, 0).astype(np.uint32), tree.branch_length / tree.height
    seen = np.ones((tree.n_nodes, len(groups.names)))
    seen[tree.tips] = groups.possible
    markov = fit_markov(parent, length, seen, transitions)
    at_node, slices, entries = expectations(parent, length, markov.rates, seen)
    branch = np.repeat(np.arange(1, tree.n_nodes), SLICES)
    time = length[branch] / SLICES
    before_end = time * np.tile(np.arange(SLICES)[::-1], tree.n_nodes - 1)
    shares = slices[1:].reshape(len(branch), -1)
    return Occupancy(Stretches(branch, before_end, time, shares, at_node[0]), entries, markov)


def _of_maps(tree: Tree, groups: Groups) -> Occupancy:
    size, weight = len(groups.names), 1 / len(groups.maps)
    pieces, states, root, origins = [], [], np.zeros(size), np.zeros(size)
    for history in groups.maps:
        state = np.array([groups.names.index(name) for name in history.states])[history.state]
        pieces.append(np.column_stack([history.branch, history.before_end, history.time]))
        states.append(state)
        first = _root_state(tree, history, state)
        root[first] += weight
        earlier = np.append(state, first)[history.previous(tree)]
        origins += weight * np.bincount(state[state != earlier], minlength=size)
    distinct, place = np.unique(np.concatenate(pieces), axis=0, return_inverse=True)
    shares = np.zeros((len(distinct), size))
    np.add.at(shares, (place.ravel(), np.concatenate(states)), weight)
    before_end, time = distinct[:, 1] / tree.height, distinct[:, 2] / tree.height
    return Occupancy(
        Stretches(distinct[:, 0].astype(np.int64), before_end, time, shares, root), origins
    )


def _root_state(tree: Tree, history: History, state: Ints) -> int:
    """That in which its branches start. If they differ, as for named clades, the first by name."""
    return int(state[np.searchsorted(history.branch, np.flatnonzero(tree.parent == 0))].min())
