"""What the speed benchmarks share."""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import traitscope as ts


def unseen(data: ts.Dataset) -> ts.Dataset:
    """A copy for which nothing has been computed or kept."""
    tree = data.tree
    return replace(data, tree=ts.Tree(tree.parent, tree.branch_length, tree.tip_names))


def call_seconds(
    run: Callable[[Any], Any], prepare: Callable[[], Any], budget: float
) -> list[float]:
    """The times of `run(prepare())`, for as many calls as fit in the budget."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 1000:
        argument = prepare()
        start = time.perf_counter()
        run(argument)
        times.append(time.perf_counter() - start)
    return times


def median_seconds(
    run: Callable[[Any], Any], prepare: Callable[[], Any], budget: float = 1
) -> float:
    return statistics.median(call_seconds(run, prepare, budget))


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.9995 else (1000 * seconds, "ms")
    return f"{float(f'{value:.2g}' if value < 10 else f'{value:.3g}'):g} {unit}"


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
