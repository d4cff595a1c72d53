"""How quickly the dashboard answers, in Chromium. Needs the `test` extra.

python benchmarks/dashboard_speed.py [--hard FOLDER] [--first-run]

FOLDER holds large data sets as NAME.nwk and NAME.csv.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from playwright.sync_api import sync_playwright
from timing import duration, header, large_files, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import launch_chromium, running_server

# Resolves with the time from the next key press or click until these layers have been repainted.
_UNTIL_PAINTED = """(layers) => {
  const views = [...Bokeh.index.all_views()].filter((view) => view.model.type === "Plot")
  const once = (signal) => new Promise((resolve) => {
    const heard = () => { signal.disconnect(heard); resolve() }
    signal.connect(heard)
  })
  const painted = layers.map(async ([plot, ...names]) => {
    const view = views.find((view) => view.model.name === plot)
    const sources = view.model.renderers.filter((r) => names.includes(r.name))
    await Promise.race(sources.map((r) => once(r.data_source.properties.data.change)))
    await once(view.repainted)
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
  })
  let start
  for (const kind of ["keydown", "pointerdown"]) {
    addEventListener(kind, (event) => { start ??= event.timeStamp }, { once: true, capture: true })
  }
  const late = new Promise((_, reject) => setTimeout(reject, 15000, `${layers} did not change`))
  window.latency = Promise.race([Promise.all(painted), late])
    .then(() => (performance.now() - start) / 1000)
}"""
# Whether these plots can be seen, and the tree has its colours.
_SHOWN = """(names) => window.Bokeh?.documents[0] && names.every((name) =>
  [...Bokeh.index.all_views()].some((v) => v.model.type === "Plot" && v.model.name === name
    && v.el.checkVisibility({ visibilityProperty: true }) && v.has_finished()
    && v.frame.bbox.width > 0 && !v.model.title.text.includes("still to come")))"""
_TURNED = f"""async ([tab, names]) => {{
  const start = performance.now()
  tab.click()
  do await new Promise(requestAnimationFrame); while (!({_SHOWN})(names))
  await new Promise((resolve) => setTimeout(resolve))
  return (performance.now() - start) / 1000
}}"""
_TREE = """() => window.Bokeh?.documents[0] && [...Bokeh.index.all_views()].some(
  (v) => v.model.name === "tree" && v.has_finished())"""
_RATES = [["tree", "branches", "raster"], ["traitgram", "branches", "raster"]]
_FIRST_SCREEN = ["tree", "traitgram", "density"]
_PAGES = {
    "λ sensitivity": ["evidence", "tree 1", "tree 2", "tree 3"],
    "Bounds": ["grid"],
    "Learn": ["bm", "bounded", "ou"],
    "Explore": _FIRST_SCREEN,
}


def settle(page: Any) -> None:
    page.wait_for_function(_SHOWN, arg=_FIRST_SCREEN)
    page.wait_for_timeout(1000)
    while page.get_by_text("running,").filter(visible=True).count():
        page.wait_for_timeout(250)
    page.wait_for_timeout(1000)


def latencies(page: Any, layers: list, act: Callable[[int], Any], times: int) -> list[float]:
    found = []
    for turn in range(times):
        page.evaluate(_UNTIL_PAINTED, layers)
        act(turn)
        found.append(page.evaluate("window.latency"))
        page.wait_for_timeout(150)
    return found


def slide(page: Any, start: float, key: str, layers: list = _RATES) -> list[str]:
    """Twenty steps of the λ slider from log₁₀(λ/H) = start, which cover one decade."""
    page.locator(".lambda-slider input").fill(str(start))
    page.wait_for_timeout(2500)
    found = latencies(page, layers, lambda _: page.keyboard.press(key), 20)
    return [f"{duration(statistics.median(found))} ({duration(max(found))})"]


def other_actions(page: Any) -> list[str]:
    def flip(_: int) -> None:
        page.get_by_label("Upper bound").click()

    page.locator(".time-slider input").focus()
    found = [latencies(page, [["density", "slice"]], lambda _: page.keyboard.press("ArrowLeft"), 5)]
    found.append(latencies(page, [["density", "bounds"], ["traitgram", "bounds"]], flip, 8))
    settle(page)
    for name, plots in _PAGES.items():
        tab = page.get_by_role("tab", name=name).element_handle()
        found.append([page.evaluate(_TURNED, [tab, plots])])
        page.wait_for_timeout(3000)
    return [duration(statistics.median(seconds)) for seconds in found]


def measure(browser: Any, name: str, arguments: list[Any]) -> tuple[list[str], list[str]]:
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    page.set_default_timeout(180_000)
    start = time.perf_counter()
    with running_server(*arguments) as running:
        page.goto(running.url, wait_until="commit")
        page.wait_for_function(_SHOWN, arg=["tree"])
        first = duration(time.perf_counter() - start)
        settle(page)
        inside = page.get_by_label("Keep rates inside the bounds")
        inside.uncheck()
        moves = slide(page, -1.5, "ArrowRight") + slide(page, -3, "ArrowLeft")
        page.get_by_role("button", name="Choose from the data").click()
        settle(page)
        others = other_actions(page)
        page.locator(".lambda-slider input").fill("-0.8")
        inside.check()
        settle(page)
        moves += slide(page, -0.8, "ArrowRight", [*_RATES, ["density", "density"]])
    page.close()
    return [name, *moves], [name, first, *others]


def first_run(browser: Any) -> None:
    """With nothing compiled yet."""
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    page.set_default_timeout(300_000)
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        start, times = time.perf_counter(), []
        with running_server() as running:
            page.goto(running.url, wait_until="commit")
            for shown, plots in ((_TREE, None), (_SHOWN, ["tree"]), (_SHOWN, _FIRST_SCREEN)):
                page.wait_for_function(shown, arg=plots, polling=200)
                times.append(duration(time.perf_counter() - start))
            page.get_by_text("The data narrowly support").wait_for()
            header("First run: the tree", "Its rates", "All three plots", "Both verdicts")
            row(*times, duration(time.perf_counter() - start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hard", type=Path)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--first-run", action="store_true")
    options = parser.parse_args()
    examples = ("mammals", "anoles", "liolaemids", "fruit")
    cases: dict[str, list[Any]] = {name: ["--example", name] for name in examples}
    cases |= {name: list(pair) for name, pair in large_files(options.hard).items()}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        if options.first_run:
            return first_run(browser)
        rows = [measure(browser, name, cases[name]) for name in options.only or cases]
    header("λ to paint: median (slowest)", "λ/H 0.03–0.3", "0.001–0.0001", "0.16–1.6, in bounds")
    for sliding, _ in rows:
        row(*sliding)
    header("Data", "Start to first picture", "Time slider", "Bound", *(f"To {p}" for p in _PAGES))
    for _, others in rows:
        row(*others)


if __name__ == "__main__":
    main()
