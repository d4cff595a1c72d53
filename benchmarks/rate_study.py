"""Is the variable-rate inference calibrated?

    python benchmarks/rate_study.py [PART ...] [--share 0.1]

Prints the tables on rates in docs/calibration.md. Every run has its own pure-birth tree of height
1, and uses the library's default settings.
"""

import dataclasses

import numpy as np
from studies import Study, main, rates_vary
from timing import header, row

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.wording import format_number

ROUNDING, NOISE = 0.6, 0.2
"""The step of rounding and the sd of noise, as shares of a tip's expected standard deviation."""


def simulated(n_tips: int, case: str | float, seed: int) -> ts.Dataset:
    """A case is "exact", "rounded" or "noisy" BM, or the true λ/H."""
    tree = ts.simulate_tree(n_tips, seed=seed)
    if not isinstance(case, str):
        return ts.simulate(tree, "drifting", lam=case, seed=seed)
    data = ts.simulate(tree, noise=NOISE * (case == "noisy"), seed=seed)
    if case == "rounded":
        data = dataclasses.replace(data, values=ROUNDING * np.round(data.values / ROUNDING))
    return data


def is_rejected(n_tips: int, case: str | float, seed: int) -> bool:
    return rates_vary(simulated(n_tips, case, seed), seed)


def _rejections(study: Study, sizes: tuple, cases: tuple, runs: int) -> None:
    header("Tips", *cases)
    for tips in sizes:
        row(tips, *(study.shares(is_rejected, (tips, case), runs)[0] for case in cases))


def false_positives(study: Study) -> None:
    _rejections(study, (50, 200), ("exact", "rounded", "noisy"), 1000)


def power(study: Study) -> None:
    _rejections(study, (50, 150), (0.1, 0.3, 1.0, 3.0, 10.0), 200)


def recover(n_tips: int, lam: float, seed: int) -> list[float]:
    """The chosen λ, the error of its rates, the least in hindsight, and three coverages."""
    data = simulated(n_tips, lam, seed)
    truth, path, intervals = data.truth, ts.lambda_path(data), ts.rate_intervals(data)

    def error(log_rates):
        return np.sqrt(np.mean((log_rates - truth.node_log_rates) ** 2, axis=-1))

    def covered(lower, value, upper):
        return np.mean((lower <= value) & (value <= upper))

    return [
        path.best,
        error(intervals.fit.node_log_rates),
        error(path.node_log_rates).min(),
        covered(intervals.node_lower, np.exp(truth.node_log_rates), intervals.node_upper),
        covered(intervals.branch_lower[1:], truth.branch_rates[1:], intervals.branch_upper[1:]),
        covered(path.plausible[0], lam, path.plausible[1]),
    ]


def recovery(study: Study) -> None:
    header("Tips", "True λ/H", "Median chosen", "Error", "Nodes", "Branches", "Plausible λ")
    for cell in ((tips, lam) for tips in (150, 50) for lam in (0.15, 0.5, 2.0)):
        chosen, error, least, *covered = study.outcomes(recover, cell, 500).T
        shares = (f"{share.mean():.1%}" for share in covered)
        row(*cell, f"{np.median(chosen):.2g}", f"{error.mean() / least.mean():.2f}", *shares)


def examples(study: Study) -> None:
    header("Example", "Inherited", "Best λ/H (plausible)", "Gain", "Gain without noise", "p")
    for name in EXAMPLES:
        data = ts.example(name)
        path, test = ts.lambda_path(data), ts.rate_variation_test(data, study.runs(1000) - 1)
        lams = (format_number(lam / data.tree.height, 2) for lam in (path.best, *path.plausible))
        gains = f"{test.statistic:.1f}", f"{test.gain_without_noise:.1f}"
        row(
            name,
            f"{test.inherited_share:.1%}",
            "{} ({} to {})".format(*lams),
            *gains,
            test.p_in_words,
        )


if __name__ == "__main__":
    main(__doc__, false_positives, power, recovery, examples)
