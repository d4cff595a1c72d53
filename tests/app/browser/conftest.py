"""A real server and the system's Chromium. Any console error or outside request fails a test."""

import re
from pathlib import Path

import pytest
from browsing import Cable, launch_chromium, running_server, watch
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=180_000)  # The first fits may have to be compiled.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all of these tests, so that they share a server."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="session")
def cable():
    """A second way to the server."""
    return Cable()


@pytest.fixture(scope="session")
def server(tmp_path_factory, cable):
    log = tmp_path_factory.mktemp("server") / "log.txt"
    origins = f"--allow-websocket-origin=127.0.0.1:{cable.port}"
    with running_server(origins, log=log) as running:
        cable.target = running.port
        yield running.url
    assert not re.search("Traceback|failed with", log.read_text())


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def visit(server, chromium):
    """Opens a path in a browser of its own, as another visitor would."""
    contexts, faults = [], []

    def open_page(path="", width=1400, height=800, url=server, strict=True, **device):
        """Unless `strict`, the console may report failed requests."""
        size = {"width": width, "height": height}
        contexts.append(chromium.new_context(viewport=size, **device))
        page = contexts[-1].new_page()
        page.set_default_timeout(180_000)
        watch(page, url, faults, strict)
        page.goto(url + path)
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert not seen, "\n".join(seen)
