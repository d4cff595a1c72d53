"""What the speed benchmarks share."""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import traitscope as ts
from traitscope.readers.loading import trait_columns


def unseen(data: ts.Dataset) -> ts.Dataset:
    """A copy for which nothing has been computed or kept."""
    return replace(data, tree=replace(data.tree), groups=data.groups and replace(data.groups))


def large_files(folder: Path | None) -> dict[str, tuple[Path, Path]]:
    """The trees of a folder whose table has one trait, smallest first."""
    trees = sorted(folder.glob("*.nwk") if folder else (), key=lambda path: path.stat().st_size)
    pairs = {tree.stem: (tree, tree.with_suffix(".csv")) for tree in trees}
    return {name: pair for name, pair in pairs.items() if len(trait_columns(*pair)) == 1}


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
