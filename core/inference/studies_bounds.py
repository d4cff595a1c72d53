"""The study of Boucher & Démery (2016, Systematic Biology 65:651): can bounds be found?"""

from concurrent.futures import Executor
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from traitscope.bounded.fit import fit_bounded
from traitscope.checks import whole_number
from traitscope.data.dataset import Dataset
from traitscope.gaussian.fit import fit_bm, fit_ou
from traitscope.parallel import Progress, run_jobs
from traitscope.simulation.draws import job_seeds
from traitscope.simulation.traits import simulate
from traitscope.simulation.trees import simulate_tree

TIPS = (15, 50, 100, 200)
HEIGHT = 100.0
BOUND = 5.0
GRID = 100
LEVELS = {
    "bounded": tuple(10.0**power for power in range(-6, 3)),  # H/τ
    "ou": tuple(10.0**power for power in range(-4, 1)),  # α
}
MODELS = ("bm", "ou", "bounded")


class _Job(NamedTuple):
    truth: str
    level: float
    tips: int
    seed: int


def bounds_study(
    replicates: int = 100,
    *,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Simulate bounded BM and OU at each level and tree size, and fit BM, OU and bounded BM.

    The paper's 100 replicates make 3,600 bounded and 2,000 OU data sets, each on its own tree.

    Returns
    -------
    DataFrame
        A row a data set: truth ("bounded" or "ou"), level (H/τ or α), tips, seed, true_sigma2,
        true_root; the bounded fit's sigma2, root, lower, upper and converged; aic_bm, aic_ou,
        aic_bounded, and best (the model of lowest AIC).
    """
    levels = [(truth, level) for truth, levels in LEVELS.items() for level in levels]
    design = list(product(range(whole_number("replicates", replicates, 1)), levels, TIPS))
    seeds = job_seeds(seed, len(design))
    jobs = [_Job(*level, tips, s) for (_, level, tips), s in zip(design, seeds, strict=True)]
    return pd.DataFrame(run_jobs(_fit_replicate, jobs, executor=executor, progress=progress))


def _simulate(job: _Job) -> Dataset:
    tree = simulate_tree(job.tips, HEIGHT, job.seed)
    if job.truth == "ou":
        return simulate(tree, "ou", alpha=job.level, root="random", seed=job.seed)
    sigma2 = job.level * (2 * BOUND) ** 2 / HEIGHT
    return simulate(
        tree, "bounded", sigma2=sigma2, lower=-BOUND, upper=BOUND, root="random", seed=job.seed
    )


def _fit_replicate(job: _Job) -> dict[str, Any]:
    data = _simulate(job)
    bounded = fit_bounded(data, grid=GRID, se=None)
    fits: dict[str, Any] = {"bm": fit_bm(data, None), "ou": fit_ou(data, None), "bounded": bounded}
    aic = {model: 2 * fit.k - 2 * fit.log_likelihood for model, fit in fits.items()}
    estimates = "sigma2", "root", "lower", "upper", "converged"
    return {
        **job._asdict(),
        "true_sigma2": data.truth.sigma2,
        "true_root": data.truth.root,
        **{name: getattr(bounded, name) for name in estimates},
        **{f"aic_{model}": value for model, value in aic.items()},
        "best": min(aic, key=aic.__getitem__),
    }


def estimation_errors(study: pd.DataFrame) -> pd.DataFrame:
    """How far the bounded fit is from the truth, a row a bounded data set."""
    fits = study[study.truth == "bounded"].rename(columns={"level": "H/τ"})
    fits = fits.set_index(["H/τ", "tips"])
    lower, upper = fits.lower + BOUND, BOUND - fits.upper
    errors = {
        "σ² / true σ²": fits.sigma2 / fits.true_sigma2,
        "error in root": (fits.root - fits.true_root).abs(),
        "error in better bound": np.minimum(lower, upper),
        "error in worse bound": np.maximum(lower, upper),
    }
    return pd.DataFrame(errors)


def aic_wins(study: pd.DataFrame, truth: str) -> pd.DataFrame:
    """The share of the "bounded" or "ou" data sets that each model wins, by level and tree size."""
    fits = study[study.truth == truth]
    wins = pd.DataFrame({model: fits.best == model for model in MODELS})
    level = fits.level.rename("H/τ" if truth == "bounded" else "α")
    return wins.groupby([level, fits.tips]).mean()
