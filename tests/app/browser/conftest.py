"""A real server and the system's Chromium. Any console error or outside request fails a test."""

import re

import pytest
from browsing import launch_chromium, running_server, watch
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)  # The first fits may have to be compiled.


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log.txt"
    with running_server(log=log) as running:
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

    def open_page(path="", width=1400, height=800, url=server):
        contexts.append(chromium.new_context(viewport={"width": width, "height": height}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        watch(page, url, faults)
        page.goto(url + path)
        return page

    yield open_page
    seen = list(faults)
    for context in contexts:
        context.close()
    assert seen == []
