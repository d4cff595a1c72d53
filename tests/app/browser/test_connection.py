"""Cut connections, reloads, the Back button, and what a host can ask for."""

import re

import pytest
from browsing import (
    choose,
    enter,
    free_port,
    give,
    press,
    running_server,
    said,
    shows_fit,
    turn_to,
    wait_for,
)
from playwright.sync_api import expect

import traitscope as ts

MAMMALS = ts.example("mammals")
TREE = "((A:1,B:1):1,((C:0.5,D:0.5):0.5,E:1):1);"
TABLE = "species,mass,length\nA,1,5\nB,2,3\nC,4,9\nD,8,7\nE,3,1\n"


def upload(page):
    turn_to(page, "Your data")
    give(page, "tree", TREE)
    give(page, "table", TABLE)
    choose(page, "Trait column", "length")
    choose(page, "Transform", "Natural log")
    expect(said(page, "log(length) from")).to_be_visible()
    expect(page.locator(".drop[data-kept]")).to_have_count(2)
    press(page, "Explore these data")
    enter(page, "Smoothing λ", "0.3")
    data = ts.load(TREE, dict(zip("ABCDE", (5, 3, 9, 7, 1), strict=True)), log=True)
    shows_fit(page, data, 0.3)
    return data


def test_a_cut_is_announced_at_once_and_mended_with_a_finished_run_still_there(visit, cable):
    page = visit("?example=mammals&lam=2&page=many", url=cable.url, strict=False)
    press(page, "Run")
    summary = page.locator(".summary")
    expect(summary).to_contain_text("1 trait on 1 tree")
    page.evaluate("window.samePage = true")
    cable.pull()
    expect(said(page, "connection to the server is lost")).to_be_visible(timeout=1000)
    assert page.locator(".body").evaluate("(body) => body.inert")
    page.wait_for_timeout(1000)
    cable.plug()
    expect(page.locator(".notice")).to_be_hidden()
    expect(summary).to_be_visible()
    turn_to(page, "Explore")
    shows_fit(page, MAMMALS, 2)
    enter(page, "Smoothing λ", "5")
    shows_fit(page, MAMMALS, 5)
    assert page.evaluate("window.samePage")


def test_an_upload_outlasts_a_restart_of_the_server(visit):
    port = free_port()
    with running_server(port=port) as first:
        page = visit(url=first.url, strict=False)
        data = upload(page)
    expect(said(page, "connection to the server is lost")).to_be_visible(timeout=1000)
    with running_server(port=port):
        expect(page.locator(".notice")).to_be_hidden()
        expect(page.get_by_label("Smoothing λ")).to_have_value("0.3")
        enter(page, "Smoothing λ", "2")
        shows_fit(page, data, 2)
        page.close()


@pytest.mark.parametrize("secure", [True, False])
def test_an_upload_outlasts_a_reload_and_stays_in_its_tab(visit, server, secure):
    page = visit()
    if not secure:  # as on a class's server over plain HTTP
        page.add_init_script("Object.defineProperty(window, 'isSecureContext', { value: false })")
        page.reload()
    data = upload(page)
    page.reload()
    shows_fit(page, data, 0.3)
    assert page.url == server
    other = page.context.new_page()
    other.goto(f"{server}?page=data")
    expect(said(other, "Drop a tree here")).to_be_visible()
    expect(said(other, "The other pages show Greater Antillean anoles")).to_be_visible()
    stored = """async () => { const cache = await caches.open("traitscope")
      const read = async (key) => (await cache.match(key)).text()
      return Promise.all((await cache.keys()).map(read)) }"""
    assert [TREE in text for text in other.evaluate(stored)] == [False] * 2 * secure


def test_a_link_holds_the_whole_view_and_back_returns_to_the_last_page_or_step(visit):
    page = visit("?example=mammals")
    page.get_by_label("Grey out uncertain rates").click()
    page.locator(".time-slider input").fill("0.25")
    page.get_by_role("group", name="Plot: traitgram").press("+")
    turn_to(page, "λ sensitivity")
    enter(page, "λ of tree 2", "1,200")
    expect(page).to_have_url(re.compile("compared=2_1200_200&grey=true&slice=0.25&traitgram_zoom="))
    again = visit(page.url[page.url.index("?") :])
    expect(again.get_by_label("λ of tree 2")).to_have_value("1200")
    turn_to(again, "Explore")
    wait_for(again, "density", "time", lambda found: found["x0"] == [MAMMALS.tree.height / 4])
    expect(again.get_by_role("button", name="Whole")).to_be_visible()

    turn_to(page, "Learn")
    press(page, "3 Rates")
    expect(said(page, "Which λ makes")).to_be_visible()
    for words in (
        "How long must lineages wander",
        "Evidence for each λ",
        "Which model|The data ask",
    ):
        page.go_back()
        expect(said(page, re.compile(words))).to_be_visible()
    expect(page.get_by_label("Grey out uncertain rates")).to_be_checked()


def test_a_login_under_a_prefix_leads_to_the_link_and_a_full_server_says_so(visit):
    with running_server("--prefix=/class", "--basic-auth=secret", "--max-tabs=1") as running:

        def log_in(path):
            page = visit(path, url=running.url)
            page.get_by_label("Name").fill("student")
            enter(page, "Password", "secret")
            return page

        first = log_in("class/?example=mammals&lam=2")
        shows_fit(first, MAMMALS, 2)
        second = log_in("class/login")
        expect(said(second, "as many tabs open as it can serve")).to_be_visible()
        first.goto("about:blank")
        second.reload()
        shows_fit(second, ts.example("anoles"), "auto")
        second.close()


def test_a_slow_load_fetches_nothing_from_elsewhere(visit, cable):
    cable.delay = 0.1
    try:
        wait_for(visit("?example=mammals", url=cable.url), "density", "density")
    finally:
        cable.delay = 0
