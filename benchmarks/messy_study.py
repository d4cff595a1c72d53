"""Do the defaults stay quiet on data with a mundane flaw, and still find what is real?

    python benchmarks/messy_study.py [PART ...] [--share 0.1]

Prints the tables of docs/calibration.md on noise, scales, wrong values, typed bounds and clades.
"""

from dataclasses import replace

import numpy as np
from studies import Study, bounded, finds_bounds, main, rates_vary
from timing import header, row

import traitscope as ts
from traitscope.multirate.jumps import in_clade, mean_weights

RUNS = 500


def brownian(tips: int, seed: int, **options: float) -> ts.Dataset:
    """On a new pure-birth tree of height 1, so that a tip's standard deviation is 1."""
    return ts.simulate(ts.simulate_tree(tips, seed=seed), seed=seed, **options)


def noise_run(tips: int | str, noise: float, seed: int) -> list[bool]:
    if tips == "liolaemids":  # at their own estimates
        data = ts.simulate(ts.example(tips).tree, sigma2=1.094, noise=noise, seed=seed)
    else:
        data = brownian(tips, seed, noise=noise)
    lead = ts.fit_ou(data).log_likelihood - ts.fit_bm(data).log_likelihood
    return [ts.rate_intervals(data).distinct.any(), lead > 1.92]


def noise(study: Study) -> None:
    header("Tips", "Noise", "Any distinct branch", "OU beats BM by 1.92")
    for cell in [*((150, sd) for sd in (0, 0.06, 0.1, 0.2)), (50, 0.2), ("liolaemids", 2.13)]:
        row(*cell, *study.shares(noise_run, cell, RUNS))


def flawed(flaw: str, size: float, tips: int, seed: int) -> ts.Dataset:
    data = brownian(tips, seed, noise=0.2 * flaw.startswith("noisy"))
    flaw = flaw.removeprefix("noisy and ").removeprefix("noisy ")
    if flaw == "unlogged":
        return replace(data, values=np.exp(size * data.values))
    if flaw in ("proportion", "percentage"):
        shares = 1 / (1 + np.exp(-size * data.values))
        return replace(data, values=shares * (100 if flaw == "percentage" else 1))
    values, random = data.values.copy(), np.random.default_rng(seed)
    values[random.integers(tips)] += random.choice([-1, 1]) * size * values.std()
    return replace(data, values=values if flaw == "mistyped" else np.exp(values))


def flaw_run(flaw: str, size: float, tips: int, seed: int, replicates: int = 99) -> list[bool]:
    data = flawed(flaw, size, tips, seed)
    return [rates_vary(data, seed, replicates), finds_bounds(data, seed, replicates)]


def flaws(study: Study) -> None:
    header("Flaw", "Size", "Tips", '"Rates vary"', '"Evidence of bounds"')
    cells = [("unlogged", 1.0), ("unlogged", 0.3), ("proportion", 2.0), ("percentage", 2.0)]
    cells += [("mistyped", 4.0), ("mistyped", 40.0), ("unlogged and mistyped", 4.0)]
    for cell in [*cells, ("noisy and unlogged", 1.0), ("noisy proportion", 2.0)]:
        row(*cell, 100, *study.shares(flaw_run, (*cell, 100), RUNS))


def typed_run(tips: int, margin: float, seed: int, replicates: int = 99) -> bool:
    data = brownian(tips, seed)
    low, high, room = data.values.min(), data.values.max(), margin * np.ptp(data.values)
    return finds_bounds(data, seed, replicates, lower=low - room, upper=high + room)


def typed_bounds(study: Study) -> None:
    header("Tips", "Margin, as a share of the range", '"Evidence of bounds"')
    for cell in ((50, 0.01), (50, 0.05), (100, 0.02)):
        row(*cell, *study.shares(typed_run, cell, RUNS))


def clade_run(size: int, shift: float, lam: float, seed: int) -> list[bool]:
    """On the anoles' tree, the clade nearest to `size` tips has its rates multiplied by `shift`."""
    tree = ts.example("anoles").tree
    node = 1 + int(np.abs(tree.clade_tips[1:] - size).argmin())
    stretched = replace(
        tree, branch_length=tree.branch_length * np.where(in_clade(tree, node), shift, 1)
    )
    log_rates = np.zeros(tree.n_nodes)
    if np.isfinite(lam):
        truth = ts.simulate(tree, "drifting", lam=lam * tree.height, seed=seed).truth
        log_rates = truth.node_log_rates
        stretched = replace(tree, branch_length=stretched.branch_length * truth.branch_rates)
    data = ts.Dataset(tree, ts.simulate(stretched, seed=seed).values)
    clade = ts.rate_intervals(data).clade(node)
    own = in_clade(tree, node)
    ratio = shift * np.exp((mean_weights(tree, own) - mean_weights(tree, ~own)) @ log_rates)
    return [clade.lower <= ratio <= clade.upper, clade.distinct]


def clades(study: Study) -> None:
    header("Clade", "Shift", "Covered: no drift", "λ/H = 1", "λ/H = 0.3", "Distinct: no drift")
    for size, shift in ((12, 0.2), (6, 5.0), (20, 3.0), (20, 1.0), (1, 10.0)):
        cells = [study.shares(clade_run, (size, shift, lam), RUNS) for lam in (np.inf, 1.0, 0.3)]
        row(f"{size} tips", f"×{shift:g}", *(covered for covered, _ in cells), cells[0][1])


def drifting_run(root: float, seed: int, replicates: int = 199) -> bool:
    tree = ts.simulate_tree(150, seed=seed)
    return rates_vary(
        ts.simulate(tree, "drifting", lam=0.3, root=root, seed=seed), seed, replicates
    )


def bounded_run(lower: float, known: bool, seed: int, replicates: int = 199) -> bool:
    data = bounded(ts.example("mammals").tree, 0.5, seed)
    question = {"lower": lower, "upper": lower + 1} if known else {}
    return finds_bounds(replace(data, values=lower + data.values), seed, replicates, **question)


def real_effects(study: Study) -> None:
    header("Truth", "Found")
    for root, words in ((0.0, "of either sign"), (20.0, "positive")):
        row(f"150 tips, λ/H = 0.3, values {words}", *study.shares(drifting_run, (root,), RUNS))
    for lower, known in ((-0.5, False), (0.0, False), (0.0, True)):
        bounds = f"bounds at {lower:g} and {lower + 1:g}, {'known' if known else 'not known'}"
        row(f"49 tips, H/τ = 0.5, {bounds}", *study.shares(bounded_run, (lower, known), RUNS))


if __name__ == "__main__":
    main(__doc__, noise, flaws, typed_bounds, clades, real_effects)
