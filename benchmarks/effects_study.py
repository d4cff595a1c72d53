"""Are the tests of groups, optima, trends and shifts calibrated, and do their intervals cover?

    python benchmarks/effects_study.py [PART ...] [--share 0.1]

Prints the tables of docs/calibration.md on why rates differ. Every run has its own pure-birth tree
of 120 tips and height 1. Each test has 99 replicates, or 39 for optima and directions.
"""

import math
from dataclasses import replace

import numpy as np
from studies import Study, main
from timing import header, row

import traitscope as ts
from traitscope.calibration.tested import Testing
from traitscope.data.groups import from_maps
from traitscope.groups.optima import ask_optima
from traitscope.groups.rates import ask_groups
from traitscope.multirate.jumps import in_clade, mean_weights
from traitscope.multirate.settings import RateSettings
from traitscope.parallel import INLINE
from traitscope.shifts.fit import ask_shifts
from traitscope.trend.fit import ask_trend

TIPS, NOISE, RUNS, FEW = 120, 0.2, 500, 200
BACKGROUNDS = {"∞": {}, "1": {"lam": 1.0}, "0.3": {"lam": 0.3}}
SPOILT = {f"{name}, noise": own | {"noise": NOISE} for name, own in BACKGROUNDS.items()}
OTHERS = {
    "OU": {"model": "ou", "alpha": 2.0},
    "unlogged": {"sigma2": 0.5},
    "mistyped": {},
    "bounds": {"model": "bounded", "sigma2": 0.3, "lower": -0.5, "upper": 0.5},
}
SETTINGS = BACKGROUNDS | SPOILT | OTHERS


def testing(seed: int, replicates: int = 99) -> Testing:
    return Testing(replicates, seed, INLINE, verdict_only=True)


def simulated(background: str, seed: int, model: str, **effect: float) -> ts.Dataset:
    """With groups that have no effect, unless the model is theirs."""
    tree = ts.simulate_tree(TIPS, seed=seed)
    if background in OTHERS:
        data = ts.simulate(tree, seed=seed, **OTHERS[background])
        values = np.exp(data.values) if background == "unlogged" else data.values.copy()
        values[seed % TIPS] += 4 * values.std() * (background == "mistyped")
        data = replace(data, values=values)
    else:
        data = ts.simulate(tree, model, seed=seed, **SETTINGS[background], **effect)
    return replace(data, groups=data.groups or ts.simulate(tree, "groups", seed=seed).groups)


def with_fossils(tree: ts.Tree, seed: int) -> ts.Tree:
    """Half of the tips end early, anywhere along their branch."""
    random, length = np.random.default_rng(seed), tree.branch_length.copy()
    length[tree.tips] *= np.where(random.random(tree.n_tips) < 0.5, random.random(tree.n_tips), 1)
    return replace(tree, branch_length=length)


def group_run(background: str, ratio: float, known: str, seed: int) -> list[bool]:
    data = simulated(background, seed, "groups", ratio=ratio)
    if known == "history":
        data = replace(data, groups=from_maps(data.tree, [data.truth.history]))
    found = ask_groups(data, "auto", RateSettings(), testing(seed))
    covered = found.ratios[1, 1] <= ratio <= found.ratios[2, 1]
    return [found.supported, covered, found.naive_p_value <= 0.05]


def groups(study: Study) -> None:
    header("Background λ/H", "True ratio", "Known", "Runs", "Found", "Covered", "Found by χ²")
    cells = {(name, 1.0, "tips"): FEW if name in OTHERS else RUNS for name in SETTINGS}
    cells |= {("∞", 3.0, known): 300 for known in ("history", "tips")}
    for cell, runs in (cells | {(name, 3.0, "tips"): 100 for name in ("1", "0.3")}).items():
        row(*cell, study.runs(runs), *study.shares(group_run, cell, runs))


def trend_run(background: str, overall: float, seed: int) -> list[bool]:
    data = simulated(background, seed, "trend", trend=math.log(overall))
    found = ask_trend(data, "auto", RateSettings(), testing(seed))
    covered = found.lower <= math.log(overall) <= found.upper
    return [found.supported, covered, found.naive_p_value <= 0.05]


def trends(study: Study) -> None:
    header("Background λ/H", "Rate at the end", "Runs", "Found", "Covered", "Found by χ²")
    cells = {(name, 1.0): RUNS for name in BACKGROUNDS | SPOILT} | {("1", 0.05): 300}
    for cell, runs in (cells | {(name, 1.0): 100 for name in OTHERS}).items():
        row(*cell, study.runs(runs), *study.shares(trend_run, cell, runs))


def fossil_run(background: str, overall: float, direction: float, seed: int) -> list[bool]:
    tree = with_fossils(ts.simulate_tree(TIPS, seed=seed), seed)
    effect = {"trend": math.log(overall), "direction": direction}
    data = ts.simulate(tree, "trend", seed=seed, **effect, **SETTINGS[background])
    rate = ts.rate_trend(data, replicates=0)
    trait = ts.trait_trend(data, replicates=39, seed=seed, executor=INLINE)
    covered = rate.lower <= effect["trend"] <= rate.upper, trait.lower <= direction <= trait.upper
    return [covered[0], trait.supported, covered[1]]


def fossils(study: Study) -> None:
    header("λ/H", "Rate at the end", "Direction", "Trend covered", "Direction found", "Covered")
    for cell in (("∞", 1.0, 0.0), ("0.3", 1.0, 0.0), ("1", 0.2, 2.0)):
        row(*cell, *study.shares(fossil_run, cell, FEW))


def shift_run(background: str, ratio: float, seed: int) -> list[float]:
    """Whether any clade is listed; whether the true one is, or nearly; and of the first that is
    listed, whether it truly differs in that direction, and whether its interval covers.
    """
    data = simulated(background, seed, "clade", ratio=ratio, clade_tips=20)
    tree, listed = data.tree, ask_shifts(data, "auto", RateSettings(), testing(seed)).shifts
    if not listed or background in OTHERS:
        return [bool(listed), False, math.nan, math.nan]
    shifted = np.append(False, data.truth.history.state == 1)
    clades = [in_clade(tree, shift.node) for shift in listed]
    overlap = max((own & shifted).sum() / (own | shifted).sum() for own in clades)
    contrast = mean_weights(tree, clades[0]) - mean_weights(tree, ~clades[0])
    truth = ratio ** (contrast @ shifted) * math.exp(contrast @ data.truth.process.node_log_rates)
    right = (truth - 1) * (listed[0].ratio - 1) > 1e-6
    return [True, overlap > 0.6, right, listed[0].lower <= truth <= listed[0].upper]


def shifts(study: Study) -> None:
    header(
        "Background λ/H",
        "A 20-tip clade at",
        "Any listed",
        "That clade",
        "Truly differs",
        "Covered",
    )
    cells = [(name, 1.0) for name in ("∞", "∞, noise", "1", "0.3", *OTHERS)]
    for cell in [*cells, ("∞", 5.0), ("1", 5.0)]:
        row(*cell, *study.shares(shift_run, cell, RUNS))


def optima_run(background: str, step: float, seed: int) -> list[float]:
    if step:
        tree, noise = ts.simulate_tree(TIPS, seed=seed), NOISE * ("noise" in background)
        data = ts.simulate(tree, "optima", alpha=3.0, step=step, noise=noise, seed=seed)
    else:
        data = simulated(background, seed, "groups", ratio=1.0)
    found = ask_optima(data, "auto", testing(seed, 39))
    covered = (found.optima[1] <= [0, step]) & ([0, step] <= found.optima[2])
    return [found.supported, covered.mean() if step or background == "OU" else math.nan]


def optima(study: Study) -> None:
    header("Truth", "Optima apart", "Found", "Optima covered")
    cells = [(name, 0.0) for name in ("∞", "0.3", *OTHERS)]
    for cell in [*cells, ("OU", 1.0), ("OU, noise", 1.0)]:
        row(*cell, *study.shares(optima_run, cell, FEW))


def speed_run(model: str, speed: float, seed: int) -> bool:
    tree = ts.simulate_tree(TIPS, seed=seed)
    if model == "α":
        lower, upper = ts.fit_ou(ts.simulate(tree, "ou", alpha=speed, seed=seed)).alpha_interval
    else:
        lower, upper = ts.fit_eb(ts.simulate(tree, "trend", trend=speed, seed=seed)).r_interval
    return lower <= speed <= upper


def speeds(study: Study) -> None:
    header("Parameter", "Truth", "Covered")
    for cell in (("α", 1.0), ("α", 5.0), ("r", -1.0), ("r", -4.0)):
        row(*cell, *study.shares(speed_run, cell, RUNS))


if __name__ == "__main__":
    main(__doc__, groups, trends, fossils, shifts, optima, speeds)
