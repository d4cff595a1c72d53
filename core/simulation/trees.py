"""Simulated trees: pure birth, and the three extreme shapes that test an algorithm."""

from collections.abc import Callable

import numpy as np

from traitscope.arrays import Floats, Ints
from traitscope.checks import positive, whole_number
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.simulation.draws import Stream, generator

SHAPES = ("birth", "balanced", "ladder", "star")
MAX_TIPS = 200_000


def simulate_tree(n_tips: int, height: float = 1.0, seed: int = 0, shape: str = "birth") -> Tree:
    """Make a tree whose tips, named t1, t2 and so on, all lie at `height`.

    Parameters
    ----------
    n_tips
        From 3 to 200,000.
    height
        The distance from the root to every tip.
    seed
        The same seed gives the same tree. Only "birth" is random.
    shape
        "birth": a pure-birth tree, stopped just before its next split and scaled to `height`.
        "balanced", "ladder": every clade splits in half, or sheds one tip, at even intervals.
        "star": every tip comes straight from the root.
    """
    n_tips = whole_number("The number of tips", n_tips, 3, MAX_TIPS)
    height = positive("height", height)
    random = generator(seed, Stream.TREE)
    if shape == "birth":
        parent, depth = _pure_birth(n_tips, random)
    elif shape == "balanced":
        parent, depth = _evenly_timed(*_split_clades(n_tips, lambda size: size // 2))
    elif shape == "ladder":
        parent, depth = _evenly_timed(*_split_clades(n_tips, lambda size: 1))
    elif shape == "star":
        parent, depth = np.r_[-1, np.zeros(n_tips, np.int64)], np.r_[0.0, np.ones(n_tips)]
    else:
        raise InputError(f"There is no tree shape {shape!r}. Choose from {', '.join(SHAPES)}.")
    branch_length = np.r_[0.0, height * (depth[1:] - depth[parent[1:]])]
    return Tree(parent, branch_length, tuple(f"t{tip + 1}" for tip in range(n_tips)))


def _split_clades(n_tips: int, first_size: Callable[[int], int]) -> tuple[Ints, Ints]:
    """Each node's parent and number of tips, given the size of a clade's first child."""
    parent: list[int] = []
    sizes: list[int] = []
    waiting = [(-1, n_tips)]
    while waiting:
        above, size = waiting.pop()
        if size > 1:
            first = first_size(size)
            waiting += (len(parent), size - first), (len(parent), first)
        parent.append(above)
        sizes.append(size)
    return np.array(parent), np.array(sizes)


def _sum_from_root(parent: Ints, step: Floats) -> Floats:
    above, total = parent.tolist(), step.tolist()
    for node in range(1, len(above)):
        total[node] += total[above[node]]
    return np.array(total)


def _evenly_timed(parent: Ints, size: Ints) -> tuple[Ints, Floats]:
    level = _sum_from_root(parent, np.r_[0.0, np.ones(len(parent) - 1)])
    return parent, np.where(size == 1, 1.0, level / level.max())


def _pure_birth(n_tips: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Draw the shape, then the order of the splits, then the waits between them.

    Under pure birth a clade's first child has a uniform share of its tips, and every order of the
    splits that puts parents first is equally likely: the order that comes of letting a clade with
    m splits still to make wait Exp(m) for the first. With k lineages, the real wait is Exp(k).
    """
    shares = iter(random.random(n_tips - 1).tolist())
    parent, size = _split_clades(n_tips, lambda size: 1 + int(next(shares) * (size - 1)))
    turn = _sum_from_root(parent, random.exponential(1 / np.maximum(size - 1, 1)))
    splits = np.flatnonzero(size > 1)
    times = np.r_[0.0, np.cumsum(random.exponential(1 / np.arange(2, n_tips + 1)))]
    depth = np.ones(len(parent))
    depth[splits[np.argsort(turn[splits], kind="stable")]] = times[:-1] / times[-1]
    return parent, depth
