"""The one way that bootstraps, batches and studies run many jobs and report their progress."""

import inspect
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from os import cpu_count
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[int, int], None]
"""Called with (jobs done, jobs in all). An exception raised from it cancels the work."""

_STAGE = 1000  # Units of progress in one stage of `part_of`.


class InlineExecutor(Executor):
    """Runs each job in the calling thread: for work that is already one job among many."""

    def submit(self, function: Callable[..., Outcome], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*args, **kwargs))
        return future


INLINE = InlineExecutor()


def run_jobs(
    function: Callable[[Item], Outcome],
    items: Iterable[Item],
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> list[Outcome]:
    """Apply `function` to every item and return the outcomes in the items' order.

    Jobs run on `executor`, by default one thread a core. A job that draws random numbers seeds
    them from its item, so that the outcomes do not depend on the workers. For processes and
    clusters, `function` and the items must be picklable.
    """
    items = list(items)
    report = progress or (lambda done, total: None)
    report(0, len(items))
    with nullcontext(executor) if executor else ThreadPoolExecutor(cpu_count()) as pool:
        futures: list[Future] = []
        done = 0
        try:
            for item in items:
                futures.append(pool.submit(function, item))
                if pool is INLINE:
                    done += 1
                    report(done, len(items))
            for future in as_completed(futures[done:]):
                future.result()
                done += 1
                report(done, len(items))
        finally:
            for future in futures:
                future.cancel()
    return [future.result() for future in futures]


def part_of(progress: Progress | None, stage: int, stages: int) -> Progress:
    """Reports one stage's progress, in any unit, as progress through so many equal stages."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(stage * _STAGE + done * _STAGE // max(total, 1), stages * _STAGE)

    return report


def work_options(function: Callable, executor: Executor | None, progress: Progress) -> dict:
    """Those of the keywords `executor` and `progress` that `function` takes."""
    taken = inspect.signature(function).parameters
    offered = {"executor": executor, "progress": progress}
    return {name: value for name, value in offered.items() if name in taken}
