"""How quickly the dashboard answers, in Chromium. Needs the `test` extra.

python benchmarks/dashboard_speed.py [--hard FOLDER]

FOLDER holds large data sets as NAME.nwk and NAME.csv.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright
from timing import duration, header, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import launch_chromium, running_server, wait_until_loaded

# Resolves with the time from the next key press or click until these layers have been repainted.
_UNTIL_PAINTED = """(layers) => {
  const views = [...Bokeh.index.all_views()].filter((view) => view.model.type === "Figure")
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
_SHOWN = """(names) => window.Bokeh?.documents[0] && names.every((name) =>
  [...Bokeh.index.all_views()].some((v) => v.model.type === "Figure" && v.model.name === name
    && v.el.isConnected && v.has_finished() && v.frame.bbox.width > 0))"""
_RATES = [["tree", "branches", "raster"], ["traitgram", "branches", "raster"]]
_FIRST_SCREEN = ["tree", "traitgram", "density"]
_PAGES = {
    "λ sensitivity": ["evidence", "tree 3", "rates", "agreement"],
    "Bounds": ["grid"],
    "Explore": _FIRST_SCREEN,
}


def settle(page: Any) -> None:
    page.wait_for_function(_SHOWN, arg=_FIRST_SCREEN)
    page.wait_for_timeout(1000)
    while page.get_by_text("running,").count():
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


def slide(page: Any, server: psutil.Process, start: float, key: str) -> tuple[str, ...]:
    """Twenty steps of the λ slider from log₁₀(λ/H) = start, which cover one decade."""
    slider = page.locator(".lambda-slider input")
    slider.fill(str(start))
    page.wait_for_timeout(2500)
    before = sum(server.cpu_times()[:2])
    found = latencies(page, _RATES, lambda _: page.keyboard.press(key), 20)
    cpu = (sum(server.cpu_times()[:2]) - before) / len(found)
    return duration(cpu), duration(statistics.median(found)), duration(max(found))


def other_actions(page: Any) -> list[str]:
    def keys(slider: str, key: str) -> Callable[[int], None]:
        page.locator(f".{slider} input").focus()
        return lambda _: page.keyboard.press(key)

    def flip(_: int) -> None:
        page.get_by_label("Upper bound").click()

    found = [
        latencies(page, [["density", "slice"]], keys("time-slider", "ArrowLeft"), 5),
        latencies(page, [["density", "density", "slice"]], keys("grid-slider", "ArrowRight"), 1),
    ]
    page.locator(".grid-slider input").fill("0")
    settle(page)
    found.append(latencies(page, [["density", "bounds"], ["traitgram", "bounds"]], flip, 4))
    settle(page)
    for name, plots in _PAGES.items():
        start = time.perf_counter()
        page.get_by_role("tab", name=name).click()
        page.wait_for_function(_SHOWN, arg=plots)
        found.append([time.perf_counter() - start])
        page.wait_for_timeout(2000)
    return [duration(statistics.median(seconds)) for seconds in found]


def measure(browser: Any, name: str, arguments: list[Any]) -> tuple[list[str], list[str]]:
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    page.set_default_timeout(60_000)
    start = time.perf_counter()
    with running_server(*arguments) as running:
        page.goto(running.url, wait_until="commit")
        page.wait_for_function(_SHOWN, arg=_FIRST_SCREEN)
        first = duration(time.perf_counter() - start)
        wait_until_loaded(page)
        ready = duration(time.perf_counter() - start)
        settle(page)
        server = psutil.Process(running.pid)
        usual, low = slide(page, server, -1.5, "ArrowRight"), slide(page, server, -3, "ArrowLeft")
        page.get_by_role("button", name="Choose from the data").click()
        settle(page)
        others = other_actions(page)
    page.close()
    return [name, *usual, *low], [name, first, ready, *others]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hard", type=Path)
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    cases: dict[str, list[Any]] = {n: ["--example", n] for n in ("mammals", "anoles", "liolaemids")}
    for tree in (
        sorted(options.hard.glob("*.nwk"), key=lambda p: p.stat().st_size) if options.hard else ()
    ):
        cases[tree.stem] = [tree, tree.with_suffix(".csv")]
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        rows = [measure(browser, name, cases[name]) for name in options.only or cases]
    moves = ("server CPU", "to paint", "slowest")
    header(
        "Data",
        *(f"λ/H 0.03–0.3: {moves[0]}", *moves[1:]),
        f"λ/H 0.001–0.0001: {moves[0]}",
        *moves[1:],
    )
    for sliding, _ in rows:
        row(*sliding)
    header(
        "Data",
        "Start to first picture",
        "To controls",
        "Time slider",
        "Grid",
        "Bound",
        *(f"To {p}" for p in _PAGES),
    )
    for _, others in rows:
        row(*others)


if __name__ == "__main__":
    main()
