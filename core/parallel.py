"""The one way that bootstraps, batches and studies run many jobs and report their progress."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Progress = Callable[[int, int], None]
"""Called with (jobs done, jobs in all). An exception raised from it cancels the work."""

_STEPS = 1_000_000  # Units of progress in `part_of`.


class Cancelled(BaseException):
    """Raised from a `Progress` to stop the work. It is no failure, so it is not an Exception."""


class InlineExecutor(Executor):
    """Runs each job in the calling thread: for work that is already one job among many."""

    def submit(self, function: Callable[..., Outcome], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*args, **kwargs))
        return future


INLINE = InlineExecutor()


def cores() -> int:
    """How many cores this process may use, which on a cluster is fewer than the machine has."""
    from numba import config

    return int(config.NUMBA_DEFAULT_NUM_THREADS)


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
    with nullcontext(executor) if executor else ThreadPoolExecutor(cores()) as pool:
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


def part_of(progress: Progress | None, stage: int, stages: int | Sequence[float]) -> Progress:
    """Reports one stage's progress, in any unit, as progress through all of them.

    `stages` is how many equal ones there are, or each one's share of the time.
    """
    if isinstance(stages, int):
        before, own, whole = float(stage), 1.0, float(stages)
    else:
        before, own, whole = sum(stages[:stage]), stages[stage], sum(stages)

    def report(done: int, total: int) -> None:
        if progress:
            progress(round(_STEPS * (before + own * done / max(total, 1)) / whole), _STEPS)

    return report
