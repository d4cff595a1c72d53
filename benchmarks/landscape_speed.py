"""How long a landscape takes to fit and to test, and to follow a drag in the Learn page.

python benchmarks/landscape_speed.py [fits] [scaling] [drag]

Fits are timed in processor time. `drag` needs the `test` extra and Chromium.
"""

import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from timing import duration, header, row, unseen

import traitscope as ts
from traitscope.parallel import INLINE

BBMV_SECONDS = {"mammals": 4.9, "anoles": 25.0, "liolaemids": 33.0}
"""Its processor time at 50 points, with exact tips."""


def processor_seconds(run: Callable[[ts.Dataset], Any], data: ts.Dataset, calls: int) -> float:
    """The median, on copies for which nothing has been kept."""
    times = []
    for copy in (unseen(data) for _ in range(calls)):
        start = time.process_time()
        run(copy)
        times.append(time.process_time() - start)
    return statistics.median(times)


def fits() -> None:
    ts.landscape_test(ts.fit_landscape(ts.example("liolaemids")).data, 1)  # Loads the kernels.
    header(
        "Data", "BBMV", "Exact tips", "Faster by", "Default", "With the band", "`landscape_test`"
    )
    for name, theirs in BBMV_SECONDS.items():
        data = ts.example(name)
        exact = processor_seconds(lambda d: ts.fit_landscape(d, se=None), data, 7)
        others = (
            processor_seconds(ts.fit_landscape, data, 7),
            processor_seconds(lambda d: ts.fit_landscape(d).landscape, data, 3),
            processor_seconds(lambda d: ts.landscape_test(d, executor=INLINE), data, 1),
        )
        label = f"{name} ({data.tree.n_tips})"
        row(
            label,
            duration(theirs),
            duration(exact),
            f"{theirs / exact:.0f}×",
            *map(duration, others),
        )


def scaling() -> None:
    header("Tips", "One likelihood", "A full fit", "Ancestors")
    for tips in (100, 1000, 10_000):
        tree, shape = ts.simulate_tree(tips, seed=1), (1, -2, 0.5)
        data = ts.simulate(tree, "landscape", shape=shape, lower=0, upper=1, sigma2=0.3, seed=1)
        fit = ts.fit_landscape(data, 0, 1, shape, 0.3, None)
        at = fit.family.landscape(fit.point), fit.detail._replace(resolution=1.5)
        runs = (
            lambda _, fit=fit, at=at: fit.family.likelihood.evaluate(*at),
            lambda d: ts.fit_landscape(d, se=None),
            lambda _, fit=fit: replace(fit).node_values,
        )
        row(
            f"{tips:,}",
            *(duration(processor_seconds(run, data, 1 + 2 * (tips < 5000))) for run in runs),
        )


def drag() -> None:
    from dashboard_speed import latencies, launch_chromium, running_server, sync_playwright

    layers = [["settling", "paths"], ["recovered", "truth"]]
    with running_server() as running, sync_playwright() as playwright:
        page = launch_chromium(playwright).new_page(viewport={"width": 1400, "height": 800})
        header("A move of a handle, to paint", "Median", "Slowest of 30")
        for label, query in (("Before a fit", ""), ("While fits follow", "&fitted=true&seed=8")):
            page.goto(f"{running.url}?page=learn&step=7{query}")
            page.get_by_text("Two peaks?" if query else "Lineages take").wait_for(timeout=180_000)
            page.wait_for_timeout(3000)
            page.get_by_label("Height at 0").focus()
            found = latencies(page, layers, lambda _: page.keyboard.press("ArrowDown"), 30)
            row(label, duration(statistics.median(found)), duration(max(found)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fits, scaling, drag)}
    for name in sys.argv[1:] or parts:
        parts[name]()
