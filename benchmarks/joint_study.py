"""Do variable rates inside bounds recover the truth, and is each verdict safe from the other?

    python benchmarks/joint_study.py [PART ...] [--share 0.1]

Prints the tables of docs/calibration.md on rates within bounds.
"""

import numpy as np
from studies import Study, main
from timing import header, row

import traitscope as ts
from traitscope.calibration.bootstrap import Bootstrap
from traitscope.inference.questions import Questions


def joint(tips: int, lam: float, h_over_tau: float, seed: int) -> ts.Dataset:
    """Drifting rates between −½ and ½, starting at this H/τ, on a new pure-birth tree."""
    model = {"model": "drifting", "lam": lam} if np.isfinite(lam) else {"model": "bounded"}
    walls = {"sigma2": h_over_tau, "lower": -0.5, "upper": 0.5, "root": "random"}
    return ts.simulate(ts.simulate_tree(tips, seed=seed), seed=seed, **model, **walls)


def recovery_run(h_over_tau: float, lam: float | str, seed: int) -> list[float]:
    """The error of the node log rates and the coverage: without the bounds, then with them."""
    data, outcomes = joint(150, 0.5, h_over_tau, seed), []
    truth = data.truth.node_log_rates
    for bounds in ({}, {"lower": -0.5, "upper": 0.5}):
        found = ts.rate_intervals(data, lam, **bounds)
        covered = (np.log(found.node_lower) <= truth) & (truth <= np.log(found.node_upper))
        outcomes += [np.sqrt(np.mean((found.fit.node_log_rates - truth) ** 2)), covered.mean()]
    return outcomes


def recovery(study: Study) -> None:
    header("H/τ", "λ", "Error: free", "joint", "Ratio", "Coverage: free", "joint")
    for cell in ((level, lam) for level in (0.15, 0.5) for lam in (0.5, "auto")):
        free, free_cover, error, cover = study.outcomes(recovery_run, cell, 500).mean(axis=0)
        errors = (f"{number:.2f}" for number in (free, error, error / free))
        row(*cell, *errors, f"{free_cover:.1%}", f"{cover:.1%}")


def verdict_run(
    lam: float, h_over_tau: float, known: bool, seed: int, replicates: int = 99
) -> list[bool]:
    """The two verdicts of `analyse` on 100 tips. An H/τ of 0 stands for no bounds.

    That on the bounds is given before and after they have had to beat a smooth landscape.
    """
    if h_over_tau:
        data = joint(100, lam, h_over_tau, seed)
    else:
        data = ts.simulate(ts.simulate_tree(100, seed=seed), "drifting", lam=lam, seed=seed)
    questions = Questions(-0.5, 0.5) if known else Questions()
    bootstrap = Bootstrap(replicates, seed, verdict_only=True)
    rates, bounds = (ask(data, bootstrap) for ask in (questions.rates, questions.bounds))
    return [rates.supported, bounds.supported or bounds.cause == "landscape", bounds.supported]


def rates_run(h_over_tau: float, known: bool, seed: int) -> bool:
    questions = Questions(-0.5, 0.5) if known else Questions()
    bootstrap = Bootstrap(99, seed, verdict_only=True)
    return questions.rates(joint(100, np.inf, h_over_tau, seed), bootstrap).supported


def one_rate(study: Study) -> None:
    header("True H/τ", "Bounds given", '"Rates vary"')
    for cell in ((level, known) for level in (0.1, 0.5) for known in (False, True)):
        row(cell[0], "yes" if cell[1] else "no", *study.shares(rates_run, cell, 500))


def verdicts(study: Study) -> None:
    found = '"Rates vary"', "Bounds, against BM and OU", '"Evidence of bounds"'
    header("True λ/H", "True H/τ", "Bounds given", *found)
    for cell in ((1.0, 0, False), (0.3, 0, False), (0.3, 0.15, False)):
        lam, level, known = cell
        truth = f"{lam:g}", level or "no bounds", "yes" if known else "no"
        row(*truth, *study.shares(verdict_run, cell, 100))


if __name__ == "__main__":
    main(__doc__, recovery, one_rate, verdicts)
