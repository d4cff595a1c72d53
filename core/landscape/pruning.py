"""The pass up the tree, which gives the likelihood.

A node's message is ln p(the tips of its clade | its value), at the points of its grid.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import exp, log
from traitscope.bounded.pruning import peak
from traitscope.bounded.windows import Layout
from traitscope.engine.sample import UNOBSERVED
from traitscope.jit import kernel
from traitscope.landscape.grids import ROOT_TRIALS, Grids
from traitscope.landscape.points import Run, X, set_point
from traitscope.landscape.potential import Scheme
from traitscope.landscape.reflection import WORK_ROWS
from traitscope.landscape.steps import Step, carry_up
from traitscope.landscape.strides import stride_powers, take_hops

ROOT: Any = np.int64(0)  # For a literal 0, numba would compile a kernel again.
_ROOT_BEND = 0.1  # In ln L. Points that bend less than this are joined by a parabola.


class Messages(NamedTuple):
    """What the pass up leaves.

    Attributes
    ----------
    own : (n_points,)
        Each node's message. The grid over the whole range holds that of the branch in hand.
    along, scale : (n_rows, size), (n_nodes,)
        A long branch's message after each hop, not as a logarithm, and the log of its unit.
    """

    own: Floats
    along: Floats
    scale: Floats
    powers: Floats
    work: Floats


@kernel
def prune_upward(layout: Layout, scheme: Scheme, grids: Grids) -> Messages:
    n, columns, size = len(layout.parent), grids.points.shape[1], grids.size
    powers = stride_powers(grids.points, size, scheme, grids.levels)
    along, work = np.zeros((grids.rows[n], size)), np.empty((WORK_ROWS, columns))
    messages = Messages(np.zeros(columns), along, np.zeros(n), powers, work)
    for node in range(n - 1, -1, -1):
        _observe(node, run_of(grids, node), layout, grids, messages)
        if grids.strides[node] >= 0:
            _stride_up(node, scheme, grids, messages)
        if node > 0 and grids.host[node] == node:
            step = top_step(node, run_of(grids, layout.parent[node]), grids, messages)
            carry_up(grids.points, step, scheme, messages.own, messages.own, work)
    return messages


@kernel
def run_of(grids: Grids, node: int) -> Run:
    return grids.runs[node, 0], grids.runs[node, 1]


@kernel
def _observe(node: int, run: Run, layout: Layout, grids: Grids, messages: Messages) -> None:
    """Add the log density of a tip's measurement, if it has an error."""
    error = layout.error[node]
    if 0 < error < UNOBSERVED:
        constant = math.log(2 * math.pi * error)
        for i in range(*run):
            miss = grids.points[X, i] - layout.value[node]
            messages.own[i] -= 0.5 * (miss * miss / error + constant)


@kernel
def _stride_up(node: int, scheme: Scheme, grids: Grids, messages: Messages) -> None:
    """Carry a message up a long branch, all but its top step."""
    own, along, size, first = messages.own, messages.along, grids.size, grids.rows[node]
    for i in range(size):
        own[i] = 0.0
    carry_up(grids.points, bottom_step(node, grids), scheme, own, own, messages.work)
    messages.scale[node] = top = own[peak(own[:size])]
    for i in range(size):
        along[first, i] = exp(own[i] - top)
    take_hops(along[first : grids.rows[node + 1]], grids.strides[node], messages.powers)


@kernel
def bottom_step(node: int, grids: Grids) -> Step:
    """The step at the foot of a long branch."""
    return Step((0, grids.size), run_of(grids, node), grids.variance[node], grids.reach[node])


@kernel
def top_step(node: int, above: Run, grids: Grids, messages: Messages) -> Step:
    """The step that leaves the parent. On a long branch, this also takes its message in hand."""
    below = run_of(grids, node)
    if grids.strides[node] >= 0:
        below, row = (0, grids.size), grids.rows[node + 1] - 1
        for i in range(grids.size):
            messages.own[i] = messages.scale[node] + log(max(messages.along[row, i], 1e-300))
    return Step(above, below, grids.variance[node], grids.reach[node])


@kernel
def hold_best_root(
    layout: Layout, scheme: Scheme, grids: Grids, messages: Messages
) -> tuple[float, float]:
    """The log-likelihood at the best root, and that value, which becomes the root's only point.

    Ever finer points are laid about the best so far, and a parabola through the last three.
    """
    points, own, (first, last) = grids.points, messages.own, run_of(grids, ROOT)
    if last - first == 1:
        return own[first], points[X, first]
    best, trials = first + peak(own[first:last]), (len(own) - ROOT_TRIALS, len(own))
    reach = points[X, (first + last) // 2] - points[X, (first + last) // 2 - 1]
    root, bend = points[X, best], math.inf
    while bend > _ROOT_BEND and reach > 1e-13:
        low, high = max(root - reach, scheme.bounds[0]), min(root + reach, scheme.bounds[1])
        reach = (high - low) / (ROOT_TRIALS - 1)
        for i in range(ROOT_TRIALS):
            set_point(points, trials[0] + i, low + i * reach, 0.0, scheme)
        _gather_root(trials, layout, scheme, grids, messages)
        best = trials[0] + peak(own[trials[0] :])
        middle = min(max(best, trials[0] + 1), trials[1] - 2)
        root, bend = points[X, best], 2 * own[middle] - own[middle - 1] - own[middle + 1]
    if bend > 0 and best == middle:
        root += reach * (own[middle + 1] - own[middle - 1]) / (2 * bend)
    set_point(points, first, root, 0.0, scheme)
    _gather_root((first, first + 1), layout, scheme, grids, messages)
    for node in range(len(grids.host)):
        if grids.host[node] == 0:
            grids.runs[node, 1] = first + 1
    return own[first], root


@kernel
def _gather_root(
    run: Run, layout: Layout, scheme: Scheme, grids: Grids, messages: Messages
) -> None:
    """The root's message at other points."""
    for i in range(*run):
        messages.own[i] = 0.0
    for node in range(len(grids.host)):
        if grids.host[node] == 0:
            _observe(node, run, layout, grids, messages)
        elif grids.host[layout.parent[node]] == 0:
            step = top_step(node, run, grids, messages)
            carry_up(grids.points, step, scheme, messages.own, messages.own, messages.work)
