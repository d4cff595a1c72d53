"""Simulate a trait on a tree."""

import math
from typing import Any

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.checks import finite, positive
from traitscope.data.dataset import Dataset
from traitscope.data.pruning import prune
from traitscope.data.tree import Tree
from traitscope.engine.pruning import descend
from traitscope.errors import InputError
from traitscope.notes import Note, change
from traitscope.simulation.draws import Stream, generator
from traitscope.simulation.process import Process, fold
from traitscope.simulation.rates import drifting_log_rates, shifting_log_rates
from traitscope.simulation.truth import Truth

MODELS = {
    "bm": (),
    "bounded": ("lower", "upper"),
    "ou": ("alpha", "optimum"),
    "drifting": ("lam",),
    "shuffled": ("lam",),
    "shifts": ("shift_rate",),
    "constant": (),
}
"""Each model, with the settings that are its own."""

RATE_SCENARIOS = ("drifting", "shuffled", "shifts", "constant")


def simulate(
    tree: Any,
    model: str = "bm",
    *,
    sigma2: float = 1.0,
    root: float | str | None = None,
    lower: float | None = None,
    upper: float | None = None,
    alpha: float | None = None,
    optimum: float | None = None,
    lam: float | None = None,
    shift_rate: float | None = None,
    noise: float = 0.0,
    seed: int = 0,
) -> Dataset:
    """Evolve a trait on a tree, exactly, and return it with its `truth` attached.

    Parameters
    ----------
    tree
        From `simulate_tree`, the `tree` of a data set, the path of a tree file, or a ToyTree.
    model
        "bm": Brownian motion. "bounded": the same between one or two reflecting bounds.
        "ou": Ornstein–Uhlenbeck. Or a rate scenario: "drifting" (log rate evolves by Brownian
        motion), "shuffled" (the same node rates in a random order), "shifts" (0.1, 1 or 10 times
        `sigma2`, shifting at the midpoints of branches) or "constant" (the same as "bm").
    sigma2
        The rate, in trait² per unit of time; where the rate varies, its starting value.
    root
        The starting value. By default the optimum, the middle of two bounds, or the allowed value
        nearest 0. "random" draws it from the stationary law: uniform between two bounds, or OU's.
    lower, upper
        The bounds of "bounded". None is no bound.
    alpha, optimum
        The pull of "ou", per unit of time, and its target (by default the root, or else 0).
    lam
        For "drifting" and "shuffled": log rate gathers variance 1/λ in unit time. The default,
        0.3 times the tree's height, spreads the rates over about three orders of magnitude.
    shift_rate
        For "shifts": the rate of moving to each neighbouring regime; by default 1 / height.
    noise
        The standard deviation of measurement error, added to the tips and not reported in `se`.
    seed
        With one tree and one seed, all models use the same random draws.
    """
    changes: list[Note] = []
    tree, notes = _distinct_tips(tree if isinstance(tree, Tree) else _read(tree, changes))
    given = {"lower": lower, "upper": upper, "alpha": alpha, "optimum": optimum}
    own = _own_settings(model, tree.height, given | {"lam": lam, "shift_rate": shift_rate})
    sigma2, noise = positive("sigma2", sigma2), finite("noise", noise, 0)
    start = _root_value(root, sigma2, own, generator(seed, Stream.ROOT))
    if model == "ou":
        own.setdefault("optimum", 0.0 if root == "random" else start)

    log_rates = math.log(sigma2) + _log_rates(tree, model, own, generator(seed, Stream.RATES))
    pull = own.get("alpha", 0.0), own.get("optimum", 0.0)
    process = Process(tree, frozen(log_rates), model == "shifts", *pull)
    with np.errstate(over="ignore", invalid="ignore"):
        free = _evolve(process, start, generator(seed, Stream.TRAIT))
    if not np.isfinite(free).all():
        raise InputError("The trait overflows at these rates. Lower sigma2, or raise lam.")

    values = fold(free[tree.tips], own.get("lower"), own.get("upper"))
    values = values + noise * generator(seed, Stream.NOISE).normal(size=tree.n_tips)
    own |= {"model": model, "seed": int(seed), "sigma2": sigma2, "root": start, "noise": noise}
    truth = Truth(process=process, free_values=frozen(free), **own)
    return Dataset(tree, values, notes=(*changes, *notes), truth=truth)


def _read(source: Any, notes: list[Note]) -> Tree:
    from traitscope.readers.loading import load_tree  # The readers are slow to import.

    return load_tree(source, notes=notes)


def _distinct_tips(tree: Tree) -> tuple[Tree, tuple[Note, ...]]:
    """Tips at distance zero from each other would share one value: keep the first of them."""
    flush = np.flatnonzero(tree.branch_length[tree.tips] == 0)
    _, first = np.unique(tree.parent[tree.tips[flush]], return_index=True)
    copies = np.delete(flush, first)
    if not len(copies):
        return tree, ()
    names = [tree.tip_names[tip] for tip in copies]
    keep = ~np.isin(np.arange(tree.n_tips), copies)
    return prune(tree, keep).tree, tuple(
        change("coincident-tips", "Left out tips at distance zero from another", names)
    )


def _own_settings(model: str, height: float, given: dict[str, Any]) -> dict[str, Any]:
    """The settings that belong to the model, checked and with their defaults."""
    if not isinstance(model, str) or model not in MODELS:
        raise InputError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
    own = {name: finite(name, value) for name, value in given.items() if value is not None}
    for name in sorted(own.keys() - set(MODELS[model])):
        owners = " or ".join(f'"{other}"' for other, names in MODELS.items() if name in names)
        raise InputError(f'The model "{model}" has no {name}. Leave it out, or choose {owners}.')
    if model == "bounded" and not own:
        raise InputError('The model "bounded" needs a lower bound, an upper bound or both.')
    if own.get("lower", -math.inf) >= own.get("upper", math.inf):
        raise InputError(f"The lower bound, {own['lower']:g}, must be below {own['upper']:g}.")
    if model == "ou":
        if "alpha" not in own:
            raise InputError('The model "ou" needs alpha, the strength of the pull.')
        finite("alpha", own["alpha"], 0)
    if "lam" in MODELS[model]:
        positive("lam", own.setdefault("lam", 0.3 * height))
    if model == "shifts":
        finite("shift_rate", own.setdefault("shift_rate", 1 / height), 0)
    return own


def _root_value(
    root: float | str | None, sigma2: float, own: dict[str, float], random: np.random.Generator
) -> float:
    low, high = own.get("lower", -math.inf), own.get("upper", math.inf)
    enclosed = math.isfinite(high - low)
    if root is None:
        return (low + high) / 2 if enclosed else min(max(own.get("optimum", 0.0), low), high)
    if root == "random":
        if enclosed:
            return random.uniform(low, high)
        if own.get("alpha"):
            return random.normal(own.get("optimum", 0.0), math.sqrt(sigma2 / (2 * own["alpha"])))
        raise InputError('A "random" root needs two bounds, or OU with a pull. Give a number.')
    if not low <= finite("root", root) <= high:
        raise InputError(f"The root, {root}, must lie within the bounds, {low:g} to {high:g}.")
    return float(root)


def _log_rates(
    tree: Tree, model: str, own: dict[str, float], random: np.random.Generator
) -> Floats:
    """Each node's log rate, relative to sigma2."""
    if model == "shifts":
        return shifting_log_rates(tree, own["shift_rate"], random)
    if "lam" not in own:
        return np.zeros(tree.n_nodes)
    log_rates = drifting_log_rates(tree, own["lam"], random)
    return random.permutation(log_rates) if model == "shuffled" else log_rates


def _evolve(process: Process, root: float, random: np.random.Generator) -> Floats:
    """The unbounded trait at every node."""
    nodes = np.arange(process.tree.n_nodes)
    change = random.normal(size=len(nodes)) * np.sqrt(process.variance(nodes, 0.0, 1.0))
    change[0] = root - process.optimum
    decay = process.decay(nodes, 0.0, 1.0)
    return process.optimum + descend(process.tree.parent.copy(), decay, change)
