"""Is the test of bounds calibrated, how often does it find real bounds, and do intervals cover?

    python benchmarks/bounds_study.py [PART ...] [--share 0.1]

Prints the tables of docs/bounds.md. Every run has its own seed, whatever the number of cores.
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from zlib import crc32

import numpy as np

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.inference.bootstrap import rejects
from traitscope.inference.bounds_test import BoundsGain, Null, unbounded_null
from traitscope.parallel import INLINE, run_jobs

ROUNDING, NOISE = 0.6, 0.2  # in standard deviations of a tip under BM
CHI_SQUARED = {1: 3.841, 2: 5.991}  # at 5%, by degrees of freedom


def shares(run: Callable, settings: tuple, runs: int) -> list[str]:
    """How often each of a run's outcomes is true. Seeds follow from the run and its settings."""
    seeds = [crc32(repr((run.__name__, settings, index)).encode()) for index in range(runs)]
    outcomes = run_jobs(partial(run, *settings), seeds)
    return [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*names: str) -> None:
    print()
    show(*names)
    print("|" + "---|" * len(names))


def bounded(tree: ts.Tree, h_over_tau: float, seed: int) -> ts.Dataset:
    rate = h_over_tau / tree.height
    return ts.simulate(tree, "bounded", sigma2=rate, lower=0, upper=1, root="random", seed=seed)


def finds_bounds(data: ts.Dataset, null: Null, seed: int) -> bool:
    """The verdict of `bounds_test` at its defaults, stopping once it can no longer change."""
    return rejects(BoundsGain(null), unbounded_null(data, null), seed=seed)


def unbounded_run(tips: int, values: str, seed: int) -> list[bool]:
    tree, null = ts.simulate_tree(tips, seed=seed), "ou" if values == "OU" else "bm"
    if null == "ou":
        data = ts.simulate(tree, "ou", alpha=2.0, seed=seed)
    else:
        data = ts.simulate(tree, noise=NOISE * (values == "noisy"), seed=seed)
    if values == "rounded":
        data = replace(data, values=np.round(data.values / ROUNDING))
    plain = ts.fit_ou(data) if null == "ou" else ts.fit_bm(data)
    gain = ts.fit_bounded(data).log_likelihood - plain.log_likelihood
    extra = 4 - plain.k
    return [finds_bounds(data, null, seed), gain > extra, 2 * gain > CHI_SQUARED[extra]]


def false_positives(runs: Callable[[int], int]) -> None:
    heading("Tips", "Values", "Runs", "`bounds_test`", "AIC", "χ²")
    cells = [(tips, values) for tips in (50, 200) for values in ("exact", "rounded", "noisy")]
    for cell in [*cells, (50, "OU")]:
        show(*cell, runs(1000), *shares(unbounded_run, cell, runs(1000)))


def bounded_run(h_over_tau: float, null: Null, seed: int) -> list[bool]:
    return [finds_bounds(bounded(ts.example("mammals").tree, h_over_tau, seed), null, seed)]


def power(runs: Callable[[int], int]) -> None:
    heading("H/τ", "Runs", "Against BM", "Runs", "Against OU")
    for level in (0.01, 0.05, 0.1, 0.2, 0.5, 2, 10):
        bm, ou = runs(500 if level == 0.5 else 100), runs(50)
        against_bm = shares(bounded_run, (level, "bm"), bm)
        show(level, bm, *against_bm, ou, *shares(bounded_run, (level, "ou"), ou))


def spoiled_run(values: str, seed: int) -> list[bool]:
    data = bounded(ts.example("mammals").tree, 0.5, seed)
    noise = np.random.default_rng(seed).normal(0, 0.05, data.tree.n_tips)
    spoiled = data.values + noise if values == "noisy" else np.round(data.values, 1)
    return [finds_bounds(replace(data, values=spoiled), "bm", seed)]


def spoiled_power(runs: Callable[[int], int]) -> None:
    heading("Values", "Runs", "Against BM")
    for values in ("rounded", "noisy"):
        show(values, runs(100), *shares(spoiled_run, (values,), runs(100)))


def interval_run(tips: int, h_over_tau: float, seed: int) -> list[bool]:
    data = bounded(ts.simulate_tree(tips, seed=seed), h_over_tau, seed)
    profiles = ts.profile_bounded(ts.fit_bounded(data), executor=INLINE).profiles
    truth = {"sigma2": h_over_tau, "root": data.truth.root, "lower": 0, "upper": 1}
    return [profiles[name].low <= value <= profiles[name].high for name, value in truth.items()]


def rate_interval_run(tips: int, h_over_tau: float, rule: str, seed: int) -> list[bool]:
    data = bounded(ts.simulate_tree(tips, seed=seed), h_over_tau, seed)
    fit = ts.fit_bounded(data, 0, 1) if rule == "known" else ts.fit_bounded(data)
    rate = ts.profile_bounded(fit, ("sigma2",), executor=INLINE).profiles["sigma2"]
    return [rate.low <= h_over_tau <= rate.high]


def coverage(runs: Callable[[int], int]) -> None:
    heading("Tips", "H/τ", "Runs", "σ², bounds at the extremes", "σ², bounds known")
    for cell in ((tips, level) for tips in (50, 150) for level in (0.01, 0.1, 0.5, 2)):
        rules = (shares(rate_interval_run, (*cell, r), runs(500)) for r in ("extreme", "known"))
        show(*cell, runs(500), *(share for (share,) in rules))
    heading("Tips", "H/τ", "Runs", "Root", "Lower bound", "Upper bound")
    for cell in ((50, 0.1), (50, 0.5), (50, 2)):
        show(*cell, runs(500), *shares(interval_run, cell, runs(500))[1:])


def reordered(data: ts.Dataset) -> ts.Dataset:
    """The same tree with the children of every node in reverse order."""
    tree = data.tree
    order = np.lexsort((np.arange(tree.n_nodes), -tree.clade_end))
    parent = np.argsort(order)[tree.parent[order]]
    parent[0] = -1
    turned = ts.Tree(parent, tree.branch_length[order], tree.tip_names[::-1])
    return replace(data, tree=turned, values=data.values[::-1])


def invariance_run(change: str, seed: int) -> list[bool]:
    data = bounded(ts.simulate_tree(30, seed=seed), 0.5, seed)
    scale, time = 1000.0 if change == "trait × 1,000" else 1.0, 1e-3 if "time" in change else 1.0
    tree = replace(data.tree, branch_length=time * data.tree.branch_length)
    other = replace(data, tree=tree, values=scale * data.values)
    other = reordered(other) if change == "tips reordered" else other
    first, second = (ts.bounds_test(d, 99, seed, executor=INLINE) for d in (data, other))
    rates = ts.fit_bounded(data).sigma2, ts.fit_bounded(other).sigma2 * time / scale**2
    same_rate = math.isclose(*rates, rel_tol=1e-3)
    return [first.supported == second.supported, first.p_value == second.p_value, same_rate]


def invariance(runs: Callable[[int], int]) -> None:
    heading("Change", "Runs", "Same verdict", "Same p", "Same σ² to 0.1%")
    for change in ("trait × 1,000", "time ÷ 1,000", "tips reordered"):
        show(change, runs(50), *shares(invariance_run, (change,), runs(50)))


def examples(runs: Callable[[int], int]) -> None:
    heading("Example", "H/τ", "AIC less BM's", "p against BM", "p against OU")
    for name in EXAMPLES:
        comparison = ts.compare_models(ts.example(name), replicates=runs(1000) - 1)
        aic, p = comparison.table["aic"], (f"{t.p_value:.2g}" for t in comparison.tests.values())
        show(name, f"{comparison.bounded.h_over_tau:.2f}", f"{aic['bounded'] - aic['bm']:.1f}", *p)


def grids(_: Callable[[int], int]) -> None:
    heading("Example", "16 points", "24 points", "32 points", "24 points, σ² ÷ 100 or × 100")
    for name in EXAMPLES:
        fit = ts.fit_bounded(ts.example(name))
        far = max(grid_error(fit, 24, factor) for factor in (0.01, 100))
        errors = [*(grid_error(fit, grid) for grid in (16, 24, 32)), far]
        show(name, *(f"{error:.0e}" for error in errors))


def grid_error(fit: ts.BoundedFit, grid: int, factor: float = 1.0) -> float:
    point = fit.parameters._replace(sigma2=factor * fit.parameters.sigma2)
    return abs(fit.likelihood(point, grid) - fit.likelihood(point, 256))


PARTS = {
    part.__name__: part
    for part in (false_positives, power, spoiled_power, coverage, invariance, examples, grids)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--share", type=float, default=1.0, help="of the full number of runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or PARTS:
        PARTS[name](lambda full: max(2, round(full * arguments.share)))


if __name__ == "__main__":
    main()
