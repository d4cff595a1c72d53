"""Every public function and command, timed on small and large inputs.

python benchmarks/timings.py functions|commands|scaling|low-lambda [--hard FOLDER]

FOLDER holds large data sets as NAME.nwk and NAME.csv. No fit is kept from one call to the next.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
from timing import call_seconds, duration, header, large_files, median_seconds, row, unseen

import traitscope as ts
from traitscope.app.figures.detail import Window, for_screen
from traitscope.app.figures.export import render
from traitscope.app.figures.tree import rate_tree
from traitscope.examples import EXAMPLES
from traitscope.export.newick import newick
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table


def half(data: ts.Dataset) -> ts.MultirateFit:
    return ts.fit_multirate(data, lam=data.tree.height / 2)


def as_files(data: ts.Dataset) -> tuple[Path, Path]:
    tree, traits = Path(SCRATCH.name, "tree.nwk"), Path(SCRATCH.name, "traits.csv")
    tree.write_text(newick(data.tree))
    traits.write_bytes(csv_bytes(data_table(data)[["species", "value"]]))
    return tree, traits


def on_screen(fit: ts.MultirateFit) -> Any:
    figure = rate_tree(fit.data, fit.node_log_rates)
    return for_screen(figure, Window(figure.x.limits, figure.y.limits, 480, 640))


def same(data: ts.Dataset) -> ts.Dataset:
    return data


def grouped(data: ts.Dataset) -> ts.Dataset:
    """With two simulated groups that have no effect."""
    return replace(data, groups=ts.simulate(data.tree, "groups").groups)


SCRATCH = tempfile.TemporaryDirectory()
# What is timed, and what makes its argument from a data set, untimed.
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], Callable[[ts.Dataset], Any]]] = {
    "load": (lambda files: ts.load(*files), as_files),
    "fit_bm": (ts.fit_bm, same),
    "fit_ou": (ts.fit_ou, same),
    "fit_eb": (ts.fit_eb, same),
    "fit_multirate, λ/H = 0.5": (half, same),
    'fit_multirate, "auto"': (ts.fit_multirate, same),
    "lambda_path and rate_intervals": (lambda d: (ts.lambda_path(d), ts.rate_intervals(d)), same),
    "cross_validate": (ts.cross_validate, same),
    "rate_variation_test": (ts.rate_variation_test, same),
    "fit_bounded": (ts.fit_bounded, same),
    'fit_bounded, se="fit"': (partial(ts.fit_bounded, se="fit"), same),
    "bounded ancestors": (lambda fit: fit.ancestors, ts.fit_bounded),
    "profile_bounded": (ts.profile_bounded, ts.fit_bounded),
    "bounds_test": (ts.bounds_test, same),
    "analyse": (ts.analyse, same),
    "fit_landscape": (ts.fit_landscape, same),
    "group_rates, no test": (partial(ts.group_rates, replicates=0), grouped),
    "group_rates": (ts.group_rates, grouped),
    "group_optima, no test": (partial(ts.group_optima, replicates=0), grouped),
    "group_optima": (ts.group_optima, grouped),
    "rate_trend, no test": (partial(ts.rate_trend, replicates=0), same),
    "rate_trend": (ts.rate_trend, same),
    "find_shifts": (ts.find_shifts, same),
    "compare_models, no tests": (partial(ts.compare_models, replicates=0), same),
    "analyse_many, 4 trees, no tests": (
        lambda files: ts.analyse_many([files[0]] * 4, files[1], replicates=0),
        as_files,
    ),
    "simulate_tree": (ts.simulate_tree, lambda data: data.tree.n_tips),
    "simulate": (lambda data: ts.simulate(data.tree, "drifting"), same),
    "branches as CSV": (lambda fit: csv_bytes(fit.branches), half),
    "annotated NEXUS": (annotated_nexus, half),
    "to_toytree": (ts.to_toytree, half),
    "tree for the screen": (on_screen, half),
    "plot": (lambda fit: fit.plot(), half),
    "tree as PDF": (lambda fit: render(fit, "tree", "pdf"), half),
}
COMMANDS = [
    "fit --model multirate",
    "fit --model bounded",
    "fit --model ou",
    "path",
    "intervals",
    "cross-validate",
    "test-rates",
    "test-bounds",
    "compare --replicates 0",
    "profile",
    "analyse",
    "trend",
    "shifts",
    "many --replicates 0",
    "report --replicates 19 -o {folder}",
]


def timed(name: str, data: ts.Dataset, budget: float = 0.3) -> float:
    run, prepare = FUNCTIONS[name]
    return median_seconds(run, lambda: prepare(unseen(data)), budget)


def warm_up(names: list[str]) -> None:
    for name in names:
        timed(name, ts.example("mammals"), 1e-9)


def functions(sets: dict[str, ts.Dataset], names: list[str]) -> None:
    warm_up(names)
    header("", *(f"{name} ({data.tree.n_tips:,})" for name, data in sets.items()))
    for name in names:
        row(name, *(duration(timed(name, data)) for data in sets.values()))


def commands(sets: dict[str, ts.Dataset]) -> None:
    def seconds(command: str, data: ts.Dataset) -> str:
        with tempfile.TemporaryDirectory() as folder:
            name, *options = command.format(folder=folder).split()
            line = [sys.executable, "-m", "traitscope", name, *as_files(data), *options]
            start = time.perf_counter()
            subprocess.run(line, check=True, capture_output=True)
            return duration(time.perf_counter() - start)

    header("traitscope …", *(f"{name} ({data.tree.n_tips:,})" for name, data in sets.items()))
    for command in COMMANDS:
        row(command.removesuffix(" -o {folder}"), *(seconds(command, d) for d in sets.values()))


def simulated(tips: int, shape: str, seed: int = 7) -> ts.Dataset:
    """With noise, so that every size takes the same, slower path."""
    tree = ts.simulate_tree(tips, seed=seed, shape=shape)
    return ts.simulate(tree, "drifting", lam=0.5, noise=0.2, seed=seed)


def peak_memory(name: str, data: ts.Dataset) -> int:
    run, prepare = FUNCTIONS[name]
    argument = prepare(unseen(data))
    tracemalloc.start()
    run(argument)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth(name: str, small: list[ts.Dataset], large: list[ts.Dataset]) -> str:
    """Mean times, since a median of short calls would leave out the garbage collector's pauses.

    The sizes take turns, so that a slow spell of the machine falls on both.
    """
    run, prepare = FUNCTIONS[name]
    seconds = np.zeros(2)
    for pair in zip(small, large, strict=True):
        seconds += [np.mean(call_seconds(run, lambda d=d: prepare(unseen(d)), 0.1)) for d in pair]
    memory = peak_memory(name, large[0]) / peak_memory(name, small[0])
    return f"{seconds[1] / seconds[0]:.1f}× / {memory:.1f}×"


def _is_a_test(run: Callable) -> bool:
    replicates = signature(run).parameters.get("replicates")
    return bool(replicates and replicates.default)


def scaling(small: int, names: list[str], draws: int) -> None:
    """The tests are timed at 19 replicates here: only the ratio is reported."""
    for name in (name for name, (run, _) in FUNCTIONS.items() if _is_a_test(run)):
        FUNCTIONS[name] = partial(FUNCTIONS[name][0], replicates=19), FUNCTIONS[name][1]
    warm_up(names)
    for tips in (10_000, 100_000):
        seconds = timed("fit_multirate, λ/H = 0.5", simulated(tips, "birth"), 1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"fit_multirate, {tips:,} tips: {duration(seconds)}; peak memory {peak:.0f} MB")
    print(
        f"fit_bounded, 10,000 tips: {duration(timed('fit_bounded', simulated(10_000, 'birth'), 1))}"
    )
    # How long a search takes depends on the data, so each size has several data sets.
    shapes, sizes = ("balanced", "ladder", "star"), (small, 10 * small)
    sets = [[[simulated(n, shape, k) for k in range(draws)] for n in sizes] for shape in shapes]
    header(f"From {small:,} to {10 * small:,} tips: time / memory", *shapes)
    for name in names:
        row(name, *(growth(name, *pair) for pair in sets))


def low_lambda(sets: dict[str, ts.Dataset]) -> None:
    warm_up(['fit_multirate, "auto"'])
    scaled = (1e-2, 1e-3, 1e-4)
    header("Data", *(f"λ/H = {value:g}" for value in scaled))
    for name, data in sets.items():
        cells = []
        for value in scaled:
            copy, start = unseen(data), time.perf_counter()
            fit = ts.fit_multirate(copy, lam=value * data.tree.height)
            seconds = duration(time.perf_counter() - start)
            finite = np.isfinite([fit.penalized_log_likelihood, *fit.node_log_rates]).all()
            cells.append(
                seconds + ", not converged" * (not fit.converged) + ", not finite" * (not finite)
            )
        row(f"{name} ({data.tree.n_tips:,})", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=["functions", "commands", "scaling", "low-lambda"])
    parser.add_argument("--hard", type=Path)
    parser.add_argument("--small", type=int, default=1000, help="tips, for scaling")
    parser.add_argument("--draws", type=int, default=4, help="data sets a size, for scaling")
    parser.add_argument(
        "--only", nargs="+", default=list(FUNCTIONS), help="rows of functions or scaling"
    )
    options = parser.parse_args()
    hard = {name: ts.load(*pair) for name, pair in large_files(options.hard).items()}
    largest = dict(list(hard.items())[-1:]) or {"simulated": simulated(5000, "birth")}
    if options.table == "scaling":
        scaling(options.small, options.only, options.draws)
    elif options.table == "low-lambda":
        low_lambda({name: ts.example(name) for name in EXAMPLES} | hard)
    elif options.table == "commands":
        commands({"mammals": ts.example("mammals")} | largest)
    else:
        functions(
            {name: ts.example(name) for name in ("mammals", "liolaemids")} | largest, options.only
        )


if __name__ == "__main__":
    main()
