"""Where slow work runs, and the bar that shows its progress."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from traitscope.app.cli.cluster import cluster
from traitscope.errors import InputError
from traitscope.parallel import Progress

_MOST_THREADS = 1024


@contextmanager
def working(arguments: Namespace) -> Iterator[dict[str, Any]]:
    """The `executor` and `progress` of a slow function."""
    with _executor(arguments) as executor, progress_bar(arguments) as progress:
        yield {"executor": executor, "progress": progress}


@contextmanager
def progress_bar(arguments: Namespace) -> Iterator[Progress]:
    """A bar on standard error. It appears with the first work done, after the settings' checks."""
    bars: list[Any] = []

    def report(done: int, total: int) -> None:
        if 0 < done < total and not bars:
            from tqdm import tqdm

            pause = 0.1 if sys.stderr.isatty() else 10  # A log file wants few lines.
            style = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            options = {"mininterval": pause, "bar_format": style, "disable": arguments.quiet}
            bars.append(tqdm(desc=arguments.command, total=total, initial=done, **options))
        for bar in bars:
            bar.total = total
            bar.update(done - bar.n)

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()


@contextmanager
def _executor(arguments: Namespace) -> Iterator[Executor | None]:
    if arguments.scheduler and arguments.workers is not None:
        raise InputError("Give --workers for threads or --scheduler for a cluster, not both.")
    if arguments.scheduler:
        with cluster(arguments.scheduler) as executor:
            yield executor
    elif arguments.workers is None:
        yield None
    elif 1 <= arguments.workers <= _MOST_THREADS:
        with ThreadPoolExecutor(arguments.workers) as pool:
            yield pool
    else:
        raise InputError(f"--workers is {arguments.workers}. Use 1 to {_MOST_THREADS:,}.")
