"""Are the verdicts on a landscape calibrated, what is their power, and does its band cover?

    python benchmarks/landscape_study.py [PART ...] [--share 0.1]

Prints the tables of docs/calibration.md on landscapes. Every run has its own seed.
"""

from dataclasses import replace

import numpy as np
from studies import Study, bounded, main
from timing import header, row

import traitscope as ts
from traitscope.calibration.bootstrap import Bootstrap
from traitscope.inference.questions import Questions
from traitscope.landscape.equilibrium import long_run_density
from traitscope.landscape.verdicts import ask_landscape, ask_pull

SHAPES = {
    "one peak": (0.0, 2.0, 0.0),
    "a slope": (0.0, 0.0, 1.0),
    "two peaks": (2.0, -4.0, 0.0),
    "two shallow peaks": (2.0, -2.83, 0.0),
    "flat": (0.0, 0.0, 0.0),
}
"""Between bounds at 0 and 1, with H/τ = 0.5. The valley between two peaks is 2 deep, or 1."""


def two_optima(tree: ts.Tree, apart: float, seed: int) -> ts.Dataset:
    """OU with αH = 4. A clade of about half the tips has its optimum `apart` SDs from the rest."""
    data, alpha = ts.simulate(tree, "ou", alpha=4.0, sigma2=8.0, seed=seed), 4.0
    clade = int(np.abs(tree.clade_tips[1:] - tree.n_tips / 2).argmin()) + 1
    inside = (tree.tips >= clade) & (tree.tips < tree.clade_end[clade])
    since = tree.height - tree.depth[tree.parent[clade]]
    return replace(data, values=data.values - inside * apart * np.expm1(-alpha * since))


def simulated(truth: str, tips: int, seed: int) -> ts.Dataset:
    tree = ts.simulate_tree(tips, seed=seed)
    kind, _, number = truth.partition(" = ")
    if truth in SHAPES:
        walls = {"lower": 0, "upper": 1, "root": "random", "sigma2": 0.5}
        return ts.simulate(tree, "landscape", shape=SHAPES[truth], seed=seed, **walls)
    if truth == "two peaks, no walls":
        return ts.simulate(tree, "landscape", shape=two_wells, sigma2=4.0, seed=seed)
    if kind == "two optima, SDs apart":
        return two_optima(tree, float(number), seed)
    if kind == "bounded, H/τ":
        data = bounded(tree, float(number), seed)
        return replace(data, values=data.values - 0.5)
    if kind == "OU, αH":
        return ts.simulate(tree, "ou", alpha=float(number), seed=seed)
    model = "drifting" if truth == "drifting rates" else "bm"
    return ts.simulate(tree, model, noise=0.2 * (truth == "BM with noise"), seed=seed)


def two_wells(x: np.ndarray) -> np.ndarray:
    return 2 * (x**2 - 1) ** 2


def verdict_run(truth: str, tips: int, seed: int) -> list[bool]:
    data = simulated(truth, tips, seed)
    found = ask_landscape(data, "auto", Bootstrap(99, seed, verdict_only=True))
    by_aic = ts.fit_ou(data).log_likelihood - ts.fit_bm(data).log_likelihood > 1
    return [found.supported, by_aic, found.two_peaks]


def _verdicts(study: Study, cells: list[tuple[str, int, int]]) -> None:
    header("Truth", "Tips", "Runs", "A pull", "OU by AIC", "Two peaks")
    for *cell, runs in cells:
        row(*cell, study.runs(runs), *study.shares(verdict_run, tuple(cell), runs))


def false_findings(study: Study) -> None:
    others = ("BM with noise", "drifting rates", "bounded, H/τ = 0.5", "one peak")
    main_cells = [(truth, tips, 300) for tips in (50, 100) for truth in ("BM", "OU, αH = 3")]
    _verdicts(study, [*main_cells, *((truth, 100, 60) for truth in others)])


def pull_run(tips: int, seed: int) -> list[bool]:
    bootstrap = Bootstrap(199, seed, verdict_only=True)
    return [ask_pull(simulated("BM", tips, seed), "auto", bootstrap).supported]


def false_pulls(study: Study) -> None:
    """The pull alone is quick enough for more runs."""
    header("Truth", "Tips", "Runs", "A pull")
    for tips in (20, 100):
        row("BM", tips, study.runs(2000), *study.shares(pull_run, (tips,), 2000))


def power(study: Study) -> None:
    pulls = [(f"OU, αH = {alpha}", 100, 50) for alpha in (1, 2)]
    peaks = [("two peaks", 50, 20), ("two shallow peaks", 100, 20)]
    _verdicts(study, [*pulls, *peaks, ("two optima, SDs apart = 4", 100, 20)])


def walls_run(truth: str, tips: int, seed: int) -> list[bool]:
    found = Questions().bounds(simulated(truth, tips, seed), Bootstrap(99, seed, verdict_only=True))
    return [found.supported or found.cause == "landscape", found.supported]


def walls(study: Study) -> None:
    header("Truth", "Tips", "Runs", "Bounds, against BM and OU", "And a smooth landscape")
    smooth = [f"two optima, SDs apart = {apart}" for apart in (3, 5)] + ["two peaks, no walls"]
    cells = [(truth, 100, 100) for truth in smooth]
    cells += [(f"bounded, H/τ = {level}", 100, 30) for level in (0.2, 2)]
    for *cell, runs in [*cells, *(("bounded, H/τ = 0.5", tips, 30) for tips in (50, 100))]:
        row(*cell, study.runs(runs), *study.shares(walls_run, tuple(cell), runs))


def band_run(truth: str, tips: int, seed: int) -> list[float]:
    fit = ts.fit_landscape(simulated(truth, tips, seed), 0, 1)
    curves = fit.landscape
    x = curves.index.to_numpy()
    u, (a, b, c) = 3 * x - 1.5, SHAPES[truth]
    true = long_run_density(a * u**4 + b * u**2 + c * u, x)
    overlap = np.trapezoid(np.minimum(true, curves["density"]), x)
    return [np.mean((curves["lower"] <= true) & (true <= curves["upper"])), overlap]


def coverage(study: Study) -> None:
    header("Truth", "Tips", "Runs", "Values at which the band holds the truth", "Area shared")
    for cell in ((truth, tips) for truth in SHAPES for tips in (50, 150) if "shallow" not in truth):
        row(*cell, study.runs(40), *study.shares(band_run, cell, 40))


if __name__ == "__main__":
    main(__doc__, false_findings, false_pulls, power, walls, coverage)
