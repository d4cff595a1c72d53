"""The seeded study behind docs/variable-rates.md: is the variable-rate inference calibrated?

    python benchmarks/rate_study.py [false-positives] [power] [recovery] [--share 0.1]

Every run has its own pure-birth tree of height 1, and uses the library's default settings.
"""

import argparse
import dataclasses
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

import traitscope as ts
from traitscope.inference.bootstrap import fit_null, rejects
from traitscope.inference.clades import contrast_weights
from traitscope.inference.rate_test import evidence_gain
from traitscope.parallel import run_jobs

ROUNDING, NOISE = 0.6, 0.2
"""The step of rounding and the sd of noise, as shares of a tip's expected standard deviation."""


def simulated(n_tips, case, run):
    """Run number `run` of a case: "exact", "rounded" or "noisy" BM, or the true λ/H."""
    seed = zlib.crc32(f"{n_tips} {case} {run}".encode())
    tree = ts.simulate_tree(n_tips, seed=seed)
    if not isinstance(case, str):
        return ts.simulate(tree, "drifting", lam=case, seed=seed), seed
    data = ts.simulate(tree, noise=NOISE * (case == "noisy"), seed=seed)
    if case == "rounded":
        data = dataclasses.replace(data, values=ROUNDING * np.round(data.values / ROUNDING))
    return data, seed


def is_rejected(n_tips, case, run):
    """The verdict of `rate_variation_test` at 199 replicates, stopped once it is settled."""
    data, seed = simulated(n_tips, case, run)
    return rejects(evidence_gain, fit_null(data), seed=seed)


def rejection_rates(sizes, cases, runs, executor=None):
    """The percentage of runs in which the test finds rate variation."""

    def rate(n_tips, case):
        verdicts = run_jobs(partial(is_rejected, n_tips, case), range(runs), executor=executor)
        return 100 * np.mean(verdicts)

    rows = [[rate(n_tips, case) for case in cases] for n_tips in sizes]
    return pd.DataFrame(rows, pd.Index(sizes, name="tips"), cases)


def recover(n_tips, lam, run):
    """How well one run's λ, rates and intervals match the truth."""
    data, _ = simulated(n_tips, lam, run)
    tree, truth = data.tree, data.truth
    path, intervals = ts.lambda_path(data), ts.rate_intervals(data)
    clade = intervals.clade(1 + int(np.abs(tree.clade_tips[1:] - n_tips / 4).argmin()))
    true_ratio = np.exp(contrast_weights(tree, clade.node) @ truth.node_log_rates)

    def error(log_rates):
        return np.sqrt(np.mean((log_rates - truth.node_log_rates) ** 2, axis=-1))

    def covered(lower, value, upper):
        return 100 * np.mean((lower <= value) & (value <= upper))

    return {
        "chosen": path.best,
        "error": error(intervals.fit.node_log_rates),
        "hindsight": error(path.node_log_rates).min(),
        "nodes": covered(intervals.node_lower, np.exp(truth.node_log_rates), intervals.node_upper),
        "branches": covered(
            intervals.branch_lower[1:], truth.branch_rates[1:], intervals.branch_upper[1:]
        ),
        "clade": covered(clade.lower, true_ratio, clade.upper),
        "plausible": covered(path.plausible[0], lam, path.plausible[1]),
    }


def recovery(sizes, lams, runs, executor=None):
    """The median chosen λ/H, its error against the best λ in hindsight, and coverage in percent."""
    rows = {}
    for n_tips in sizes:
        for lam in lams:
            outcomes = run_jobs(partial(recover, n_tips, lam), range(runs), executor=executor)
            table = pd.DataFrame(outcomes)
            rows[n_tips, lam] = {
                "median chosen": np.median(table.pop("chosen")),
                "error / hindsight": table.pop("error").mean() / table.pop("hindsight").mean(),
                **table.mean(),
            }
    return pd.DataFrame(rows).T.rename_axis(["tips", "true λ/H"])


STUDIES = {
    "false-positives": (rejection_rates, [50, 200], ["exact", "rounded", "noisy"], 1000),
    "power": (rejection_rates, [50, 150], [0.1, 0.3, 1.0, 3.0, 10.0], 200),
    "recovery": (recovery, [50, 150], [0.15, 0.5, 2.0], 500),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=" or ".join(STUDIES))
    parser.add_argument("--share", type=float, default=1.0, help="the share of the runs to do")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    options = parser.parse_args()
    if unknown := set(options.studies) - set(STUDIES):
        parser.error(f"no study named {', '.join(unknown)}")
    with ProcessPoolExecutor(options.workers) as executor:
        for name in options.studies or STUDIES:
            study, sizes, cases, runs = STUDIES[name]
            runs = max(1, round(runs * options.share))
            table = study(sizes, cases, runs, executor)
            print(f"{name}, {runs:,} runs a cell\n{table.round(3).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
