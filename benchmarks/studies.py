"""What the calibration studies share: seeds, quick verdicts, tables and their command line."""

import argparse
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from zlib import crc32

import numpy as np

import traitscope as ts
from traitscope.bounded.bounds_test import BoundsQuestion, ask_bounds
from traitscope.calibration.bootstrap import Bootstrap
from traitscope.multirate.rate_test import RateQuestion, ask_rates
from traitscope.parallel import INLINE, run_jobs


def rates_vary(data: ts.Dataset, seed: int, replicates: int = 199) -> bool:
    """The verdict of `rate_variation_test` at its defaults, stopping once it cannot change."""
    bootstrap = Bootstrap(replicates, seed, verdict_only=True)
    return ask_rates(RateQuestion(), data, "auto", bootstrap).supported


def finds_bounds(data: ts.Dataset, seed: int, replicates: int = 199, **question: object) -> bool:
    """The same for `bounds_test`."""
    bootstrap = Bootstrap(replicates, seed, verdict_only=True)
    return ask_bounds(BoundsQuestion(**question), data, "auto", bootstrap).supported


def bounded(tree: ts.Tree, h_over_tau: float, seed: int, **options: float) -> ts.Dataset:
    """Bounded BM between 0 and 1, from a root that is uniform between them."""
    settings = {"sigma2": h_over_tau / tree.height, "lower": 0, "upper": 1, "root": "random"}
    return ts.simulate(tree, "bounded", seed=seed, **settings, **options)


class Study:
    """Runs seeded cells on some workers, with a `share` of the full number of runs."""

    def __init__(self, executor: Executor = INLINE, share: float = 1.0) -> None:
        self.executor, self.share = executor, share

    def runs(self, full: int) -> int:
        return max(2, round(full * self.share))

    def outcomes(self, run: Callable, settings: tuple, full: int) -> np.ndarray:
        """`run(*settings, seed)` for each run. Seeds follow from the run and its settings."""
        seeds = [
            crc32(repr((run.__name__, settings, at)).encode()) for at in range(self.runs(full))
        ]
        return np.array(run_jobs(partial(run, *settings), seeds, executor=self.executor), float)

    def shares(self, run: Callable, settings: tuple, full: int) -> list[str]:
        """How often each of a run's outcomes is true."""
        means = np.ma.masked_invalid(self.outcomes(run, settings, full)).mean(axis=0)
        return ["–" if x is np.ma.masked else f"{x:.1%}" for x in np.ma.atleast_1d(means)]


def main(about: str, *parts: Callable[[Study], None]) -> None:
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=about.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(named)}")
    parser.add_argument("--share", type=float, default=1.0, help="of the full number of runs")
    parser.add_argument("--workers", type=int, help="processes; by default one a core")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(named):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with ProcessPoolExecutor(arguments.workers) as executor:
        for name in arguments.parts or named:
            named[name](Study(executor, arguments.share))
