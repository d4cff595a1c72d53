"""The studies of Revell (2021, PeerJ 9:e11997): does variable-rate BM find the true rates?"""

from concurrent.futures import Executor
from itertools import product

import numpy as np
import pandas as pd

from traitscope.checks import whole_number
from traitscope.examples import example
from traitscope.gaussian.fit import fit_bm
from traitscope.multirate.fit import fit_multirate
from traitscope.multirate.scenarios import RATE_SCENARIOS
from traitscope.parallel import Progress, run_jobs
from traitscope.simulation.draws import job_seeds
from traitscope.simulation.traits import simulate
from traitscope.simulation.trees import simulate_tree

LAMS = (0.01, 0.1, 1.0, 10.0)
TIPS = 100  # The paper gives no size. The trees have height 1.
MAMMAL_CLADES = {
    "Artiodactyla": ("L._guanicoe", "O._hemionus"),
    "Perissodactyla": ("T._bairdii", "E._burchelli"),
    "Carnivora": ("U._maritimus", "P._leo"),
}


def rate_study(
    replicates: int = 100,
    *,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Simulate each rate scenario on fresh trees, and fit it at the paper's four values of λ.

    Returns
    -------
    DataFrame
        A row a branch and fit: scenario, replicate, lam, length, true and estimated (the branch's
        mean rate), shifts (whether its true rate changes), single_rate (BM's) and converged.
    """
    design = list(product(RATE_SCENARIOS, range(whole_number("replicates", replicates, 1))))
    seeds = job_seeds(seed, replicates)
    jobs = [(scenario, replicate, seeds[replicate]) for scenario, replicate in design]
    tables = run_jobs(_fit_replicate, jobs, executor=executor, progress=progress)
    branches = pd.concat(tables, ignore_index=True)
    return branches.astype({"scenario": pd.CategoricalDtype(RATE_SCENARIOS)})


def _fit_replicate(job: tuple[str, int, int]) -> pd.DataFrame:
    scenario, replicate, seed = job
    data = simulate(simulate_tree(TIPS, seed=seed), scenario, seed=seed)
    tree, truth = data.tree, data.truth
    known = {
        "scenario": scenario,
        "replicate": replicate,
        "length": tree.branch_length[1:],
        "true": truth.branch_rates[1:],
        "shifts": truth.node_log_rates[1:] != truth.node_log_rates[tree.parent[1:]],
        "single_rate": fit_bm(data, None).sigma2,
    }
    fits = [fit_multirate(data, lam, se=None) for lam in LAMS]
    found = [
        {"lam": f.lam, "estimated": f.branch_rates[1:], "converged": f.converged} for f in fits
    ]
    return pd.concat([pd.DataFrame(known | columns) for columns in found])


def rate_correlations(branches: pd.DataFrame) -> pd.DataFrame:
    """The median correlation of true with estimated log rates, by scenario and λ."""
    varying = branches[branches.scenario != "constant"]
    fits = varying.groupby(["scenario", "lam", "replicate"], observed=True)
    each = fits[["true", "estimated"]].apply(lambda fit: _log_correlation(fit.true, fit.estimated))
    return each.groupby(["scenario", "lam"], observed=True).median().unstack()


def _log_correlation(true: np.ndarray, estimated: np.ndarray) -> float:
    """Pearson's correlation of the logarithms; NaN if either rate is the same everywhere."""
    logs = np.log([true, estimated])
    return float(np.corrcoef(logs)[0, 1]) if np.ptp(logs, axis=1).min() > 1e-9 else np.nan


def regime_means(branches: pd.DataFrame) -> pd.DataFrame:
    """The mean estimated rate in each regime (the median over replicates), by λ.

    Branches on which the regime shifts are left out.
    """
    inside = branches[(branches.scenario == "shifts") & ~branches.shifts]
    each = inside.groupby([inside.true.round(6), "lam", "replicate"]).estimated.mean()
    return each.groupby(["true", "lam"]).median().unstack()


def constant_rate_spread(branches: pd.DataFrame) -> pd.DataFrame:
    """Where the true rate is 1 everywhere: medians over replicates, by λ."""
    fits = branches[branches.scenario == "constant"].groupby(["lam", "replicate"])
    each = {
        "mean rate / single rate": fits.estimated.mean() / fits.single_rate.first(),
        "fastest / slowest branch": fits.estimated.max() / fits.estimated.min(),
    }
    return pd.DataFrame(each).groupby("lam").median().T


def mammal_rates() -> pd.DataFrame:
    """The rate of log body mass on each branch of the mammal tree, at each of the paper's λ.

    The index holds each branch's order and name; the stems of the orders belong to none.
    """
    data = example("mammals")
    tree = data.tree
    order = np.full(tree.n_nodes, None)
    for name, tips in MAMMAL_CLADES.items():
        ancestor = tree.find(tips)
        order[ancestor + 1 : tree.clade_end[ancestor]] = name
    rates = {lam: fit_multirate(data, lam, ties="exact", se=None).branch_rates for lam in LAMS}
    index = pd.MultiIndex.from_arrays([order, tree.node_names], names=["order", "branch"])
    return pd.DataFrame(rates, index=index).rename_axis(columns="lam").iloc[1:]


def mammal_orders(rates: pd.DataFrame) -> pd.DataFrame:
    """Each order's mean, fastest and slowest branch rate, from `mammal_rates`."""
    orders = rates.groupby("order")
    summaries = {"mean": orders.mean(), "fastest": orders.max(), "slowest": orders.min()}
    return pd.concat(summaries, names=["branch"])
