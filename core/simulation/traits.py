"""Simulate a trait on a tree."""

import math
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import frozen
from traitscope.checks import finite, positive, whole_number
from traitscope.data.dataset import Dataset
from traitscope.data.pruning import prune
from traitscope.data.tree import Tree
from traitscope.declarations import Scenario, resolve
from traitscope.engine.process import fold
from traitscope.errors import InputError
from traitscope.models import SCENARIOS
from traitscope.notes import Note, change
from traitscope.simulation.draws import Stream, generator
from traitscope.simulation.truth import Truth


def simulate(
    tree: Any,
    model: str = "bm",
    *,
    sigma2: float = 1.0,
    root: float | str | None = None,
    noise: float = 0.0,
    seed: int = 0,
    **settings: Any,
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
        "groups" and "optima": lineages move between groups that differ in rate, or in optimum.
        "trend": the rate changes with time. "clade": one clade has another rate.
    sigma2
        The rate, in trait² per unit of time; where the rate varies, its starting value.
    root
        The starting value. By default the optimum, the middle of two bounds, or the allowed value
        nearest 0. "random" draws it from the stationary law: uniform between two bounds, or OU's.
    lower, upper
        The bounds of "bounded", "drifting", "groups", "trend" and "clade". None is no bound.
    alpha, optimum
        The pull of "ou", per unit of time, and its target (by default the root, or else 0).
    shape
        For "landscape", which also takes bounds: (a, b, c) or a function, as in `fit_landscape`.
        This model alone is simulated in small steps, with draws of its own.
    lam
        For "drifting" and "shuffled": log rate gathers variance 1/λ in unit time. The default,
        0.3 times the tree's height, spreads the rates over about three orders of magnitude.
        "groups", "trend" and "clade" have such drift only if it is given.
    n_groups, switch_rate
        How many groups (2), and how often a lineage leaves its own (twice in the tree's height).
    ratio, step
        Each group's rate over that of the one before, or the clade's over the rest's (3); and each
        group's optimum less that of the one before (1).
    clade_tips
        The clade is the one with the number of tips nearest this: by default a sixth of them.
    trend, direction
        For "trend": the change in log rate, and in the trait's mean, per unit of time.
    shift_rate
        For "shifts": the rate of moving to each neighbouring regime; by default 1 / height.
    noise
        The standard deviation of measurement error, added to the tips and not reported in `se`.
    seed
        With one tree and one seed, all models use the same random draws.
    """
    changes: list[Note] = []
    tree, notes = _distinct_tips(tree if isinstance(tree, Tree) else _read(tree, changes))
    scenario, own = _own_settings(model, settings)
    sigma2, noise = positive("sigma2", sigma2), finite("noise", noise, 0)
    start = _root_value(root, sigma2, own, generator(seed, Stream.ROOT))
    if any(setting.name == "optimum" for setting in scenario.settings):
        own.setdefault("optimum", 0.0 if root == "random" else start)
    process = resolve(scenario.process)(tree, sigma2, own, generator(seed, Stream.RATES))
    with np.errstate(over="ignore", invalid="ignore"):
        free = process.evolve(start, generator(seed, Stream.TRAIT))
    if not np.isfinite(free).all():
        raise InputError("The trait overflows at these rates. Lower sigma2, or raise lam.")

    values = fold(free[tree.tips], own.get("lower"), own.get("upper"))
    values = values + noise * generator(seed, Stream.NOISE).normal(size=tree.n_tips)
    used = {
        "model": model,
        "sigma2": sigma2,
        "root": start,
        **own,
        "noise": noise,
        "seed": int(seed),
    }
    truth = Truth(used, process, frozen(free))
    return Dataset(tree, values, notes=(*changes, *notes), truth=truth, groups=process.groups)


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


def _own_settings(model: str, given: dict[str, Any]) -> tuple[Scenario, dict[str, Any]]:
    """The scenario, and those of its settings that were given, in its own order."""
    if not isinstance(model, str) or model not in SCENARIOS:
        raise InputError(f"There is no model {model!r}. Choose from {', '.join(SCENARIOS)}.")
    scenario, own = SCENARIOS[model], {}
    for setting in scenario.settings:
        if (value := given.get(setting.name)) is not None:
            check = {float: finite, int: partial(whole_number, least=1)}.get(setting.number or str)
            own[setting.name] = check(setting.name, value) if check else value  # type: ignore[operator]
    for name in sorted(name for name in given.keys() - own.keys() if given[name] is not None):
        owners = [f'"{s.name}"' for s in SCENARIOS.values() if name in {x.name for x in s.settings}]
        advice = f", or choose {' or '.join(owners)}" if owners else ""
        raise InputError(f'The model "{model}" has no {name}. Leave it out{advice}.')
    if own.get("lower", -math.inf) >= own.get("upper", math.inf):
        raise InputError(f"The lower bound, {own['lower']:g}, must be below {own['upper']:g}.")
    return scenario, own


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
        if own.get("alpha", 0) > 0:
            return random.normal(own.get("optimum", 0.0), math.sqrt(sigma2 / (2 * own["alpha"])))
        raise InputError('A "random" root needs two bounds, or OU with a pull. Give a number.')
    if not low <= finite("root", root) <= high:
        raise InputError(f"The root, {root}, must lie within the bounds, {low:g} to {high:g}.")
    return float(root)
