"""Starts the dashboard on loopback and drives it in Chromium, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import numpy as np

import traitscope as ts

# Every column of a plot's layer, as plain lists.
_COLUMNS = """([plot, layer]) => {
  const models = (window.Bokeh?.documents ?? []).flatMap((page) => [...page.all_models])
  const figure = models.find((model) => model.type === "Plot" && model.name === plot)
  const data = figure?.renderers.find((r) => r.name === layer)?.data_source.data
  const plain = (column) => Array.from(column, (v) => (v?.buffer ? Array.from(v) : v))
  if (figure && !data) return {}  // A layer that has had no marks has no renderer.
  return data ? Object.fromEntries(Object.entries(data).map(([k, v]) => [k, plain(v)])) : null
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_server(
    *arguments, log=os.devnull, command=("traitscope", "serve", "--no-browser"), port=None
):
    """Runs `python -m COMMAND ARGUMENTS --port N` until the block ends."""
    port = port or free_port()
    with open(log, "w") as output:  # noqa: PTH123
        line = [sys.executable, "-m", *command, *map(str, arguments), "--port", str(port)]
        process = subprocess.Popen(line, stdout=output, stderr=output)
        try:
            while not _listening(port):
                assert process.poll() is None, "The server stopped."
                time.sleep(0.02)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/", port=port, pid=process.pid)
        finally:
            process.terminate()
            process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Cable:
    """Forwards a loopback port to another, and can be pulled out."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.target = self._listener.getsockname()[1], None
        self.url = f"http://127.0.0.1:{self.port}/"
        self._ends, self._plugged, self.delay = [], True, 0.0
        threading.Thread(target=self._accept, daemon=True).start()

    def pull(self):
        self._plugged = False
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def plug(self):
        self._plugged = True

    def _accept(self):
        while near := self._listener.accept()[0]:
            if not (self._plugged and _listening(self.target)):
                near.close()
                continue
            far = socket.create_connection(("127.0.0.1", self.target))
            self._ends += [near, far]
            for ends in ((near, far), (far, near)):
                threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while received := source.recv(1 << 20):
                time.sleep(self.delay)
                sink.sendall(received)
            sink.shutdown(socket.SHUT_RDWR)


def launch_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "The browser tests need Chromium on the PATH: apt-get install chromium."
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def watch(page, url, faults, strict=True):
    """Note console errors, and requests to anywhere but the server."""
    allowed = (url, "data:", "blob:")
    page.on(
        "console",
        lambda m: strict and m.type == "error" and faults.append(f"{m.text} {m.location}"),
    )
    page.on("pageerror", lambda error: faults.append(error.stack or str(error)))
    page.on("request", lambda r: r.url.startswith(allowed) or faults.append(r.url))


def columns(page, plot, layer):
    found = page.evaluate(_COLUMNS, [plot, layer])
    return found if found is None else defaultdict(list, found)


def wait_for(page, plot, layer, holds=lambda found: any(found.values()), seconds=180):
    """The layer's columns, once `holds` is true of them."""
    deadline = time.monotonic() + seconds
    while (found := columns(page, plot, layer)) is None or not holds(found):
        assert time.monotonic() < deadline, f"The {layer} of the {plot} never came right."
        page.wait_for_timeout(50)
    return found


def changes(page, plot, layer, act):
    """The layer's columns once `act` has changed them."""
    before = repr(wait_for(page, plot, layer, lambda found: True))
    act()
    return wait_for(page, plot, layer, lambda found: repr(found) != before)


def shows_fit(page, data, lam, **settings):
    """Wait until the tree's rates and the traitgram's ancestors are those of this fit."""
    fit = ts.fit_multirate(data, lam=lam, **settings)

    def close(name, values):
        return lambda found: len(found[name]) == len(values) and np.allclose(found[name], values)

    wait_for(page, "tree", "nodes", close("rate", np.exp(fit.node_log_rates)))
    wait_for(page, "traitgram", "nodes", close("y", fit.node_values))


def position(page, plot, x, y):
    """Where a point of a plot is on the page."""
    return page.wait_for_function(
        """([plot, x, y]) => {
          const view = [...Bokeh.index.all_views()].find(
            ({ model }) => model.type === "Plot" && model.name === plot)
          if (!view?.has_finished()) return null
          const box = view.canvas_view.el.getBoundingClientRect()
          return [box.left + view.frame.x_scale.compute(x), box.top + view.frame.y_scale.compute(y)]
        }""",
        arg=[plot, x, y],
    ).json_value()


def enter(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(option)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def turn_to(page, name):
    page.get_by_role("tab", name=name).click()


def said(page, text):
    """Where these words are on show. Pages that are out of sight keep theirs."""
    return page.get_by_text(text).filter(visible=True).first


def give(page, which, file, name=None):
    """Upload a path, or a text as a file."""
    if isinstance(file, str):
        file = {"name": name or f"{which}.txt", "mimeType": "text/plain", "buffer": file.encode()}
    page.locator(f".drop.{which} input[type=file]").set_input_files(file)


def downloaded(page, label):
    with page.expect_download() as download:
        press(page, label)
    return download.value.path().read_bytes()
