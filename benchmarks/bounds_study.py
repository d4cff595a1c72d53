"""Is the test of bounds calibrated, how often does it find real bounds, and do intervals cover?

    python benchmarks/bounds_study.py [PART ...] [--share 0.1]

Prints the tables of docs/calibration.md on bounds. Every run has its own seed.
"""

import math
from dataclasses import replace

import numpy as np
from studies import Study, bounded, finds_bounds, main
from timing import header, row

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.parallel import INLINE

ROUNDING, NOISE = 0.6, 0.2  # in standard deviations of a tip under BM
CHI_SQUARED = {1: 3.841, 2: 5.991}  # at 5%, by degrees of freedom


def unbounded_run(tips: int, values: str, seed: int) -> list[bool]:
    tree, null = ts.simulate_tree(tips, seed=seed), "ou" if values == "OU" else "bm"
    if null == "ou":
        data = ts.simulate(tree, "ou", alpha=2.0, seed=seed)
    else:
        data = ts.simulate(tree, noise=NOISE * (values == "noisy"), seed=seed)
    if values == "rounded":
        data = replace(data, values=np.round(data.values / ROUNDING))
    plain = ts.fit_ou(data) if null == "ou" else ts.fit_bm(data)
    fit = ts.fit_bounded(data)
    gain, extra = fit.log_likelihood - plain.log_likelihood, fit.k - plain.k
    return [finds_bounds(data, seed, null=null), gain > extra, 2 * gain > CHI_SQUARED[extra]]


def false_positives(study: Study) -> None:
    header("Tips", "Values", "Runs", "`bounds_test`", "AIC", "χ²")
    cells = [(tips, values) for tips in (50, 200) for values in ("exact", "rounded", "noisy")]
    for cell in [*cells, (50, "OU")]:
        row(*cell, study.runs(1000), *study.shares(unbounded_run, cell, 1000))


def bounded_run(h_over_tau: float, null: str, seed: int) -> list[bool]:
    return [finds_bounds(bounded(ts.example("mammals").tree, h_over_tau, seed), seed, null=null)]


def power(study: Study) -> None:
    header("H/τ", "Runs", "Against BM", "Runs", "Against OU")
    for level in (0.01, 0.05, 0.1, 0.2, 0.5, 2, 10):
        bm, ou = 500 if level == 0.5 else 100, 50
        against_bm = study.shares(bounded_run, (level, "bm"), bm)
        row(
            level,
            study.runs(bm),
            *against_bm,
            study.runs(ou),
            *study.shares(bounded_run, (level, "ou"), ou),
        )


def centred_run(h_over_tau: float, seed: int) -> list[bool]:
    data = bounded(ts.example("mammals").tree, h_over_tau, seed)
    return [finds_bounds(replace(data, values=data.values - 0.5), seed)]


def centred_power(study: Study) -> None:
    """Between −½ and ½, where the values cannot be taken for proportions."""
    header("H/τ", "Runs", "Against BM")
    for level in (0.01, 0.05, 0.1, 0.2, 0.5, 2, 10):
        row(level, study.runs(100), *study.shares(centred_run, (level,), 100))


def spoiled_run(values: str, seed: int) -> list[bool]:
    data = bounded(ts.example("mammals").tree, 0.5, seed)
    noise = np.random.default_rng(seed).normal(0, 0.05, data.tree.n_tips)
    spoiled = data.values + noise if values == "noisy" else np.round(data.values, 1)
    return [finds_bounds(replace(data, values=spoiled), seed)]


def spoiled_power(study: Study) -> None:
    header("Values", "Runs", "Against BM")
    for values in ("rounded", "noisy"):
        row(values, study.runs(100), *study.shares(spoiled_run, (values,), 100))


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


def coverage(study: Study) -> None:
    header("Tips", "H/τ", "Runs", "σ², bounds at the extremes", "σ², bounds known")
    for cell in ((tips, level) for tips in (50, 150) for level in (0.01, 0.1, 0.5, 2)):
        rules = (study.shares(rate_interval_run, (*cell, r), 500) for r in ("extreme", "known"))
        row(*cell, study.runs(500), *(share for (share,) in rules))
    header("Tips", "H/τ", "Runs", "Root", "Lower bound", "Upper bound")
    for cell in ((50, 0.1), (50, 0.5), (50, 2)):
        row(*cell, study.runs(500), *study.shares(interval_run, cell, 500)[1:])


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
    data = replace(data, values=data.values - 0.5)  # Whether it could be a proportion has units.
    scale, time = 1000.0 if change == "trait × 1,000" else 1.0, 1e-3 if "time" in change else 1.0
    tree = replace(data.tree, branch_length=time * data.tree.branch_length)
    other = replace(data, tree=tree, values=scale * data.values)
    other = reordered(other) if change == "tips reordered" else other
    first, second = (ts.bounds_test(d, 99, seed, executor=INLINE) for d in (data, other))
    rates = ts.fit_bounded(data).sigma2, ts.fit_bounded(other).sigma2 * time / scale**2
    same_rate = math.isclose(*rates, rel_tol=1e-3)
    return [first.supported == second.supported, first.p_value == second.p_value, same_rate]


def invariance(study: Study) -> None:
    header("Change", "Runs", "Same verdict", "Same p", "Same σ² to 0.1%")
    for change in ("trait × 1,000", "time ÷ 1,000", "tips reordered"):
        row(change, study.runs(50), *study.shares(invariance_run, (change,), 50))


def examples(study: Study) -> None:
    header("Example", "H/τ", "AIC less BM's", "p against BM", "p against OU")
    for name in EXAMPLES:
        comparison = ts.compare_models(ts.example(name), models=(), replicates=study.runs(1000) - 1)
        aic, p = comparison.table["aic"], (f"{t.p_value:.2g}" for t in comparison.tests.values())
        row(name, f"{comparison.bounded.h_over_tau:.2f}", f"{aic['bounded'] - aic['bm']:.1f}", *p)


def grids(study: Study) -> None:
    header("Example", "16 points", "24 points", "32 points", "24 points, σ² ÷ 100 or × 100")
    for name in EXAMPLES:
        fit = ts.fit_bounded(ts.example(name))
        far = max(grid_error(fit, 24, factor) for factor in (0.01, 100))
        errors = [*(grid_error(fit, grid) for grid in (16, 24, 32)), far]
        row(name, *(f"{error:.0e}" for error in errors))


def grid_error(fit: ts.BoundedFit, grid: int, factor: float = 1.0) -> float:
    point = fit.parameters._replace(sigma2=factor * fit.parameters.sigma2)
    return abs(fit.likelihood(point, grid) - fit.likelihood(point, 256))


if __name__ == "__main__":
    powers = power, centred_power, spoiled_power
    main(__doc__, false_positives, *powers, coverage, invariance, examples, grids)
