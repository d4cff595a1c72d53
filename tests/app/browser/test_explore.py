import re
from base64 import b64encode

import numpy as np
from browsing import (
    changes,
    choose,
    columns,
    enter,
    position,
    running_server,
    wait_for,
    wait_until_loaded,
)
from playwright.sync_api import expect

import traitscope as ts

MAMMALS = ts.example("mammals")


def shows_fit(page, data, lam):
    """Wait until the tree's rates and the traitgram's ancestors are those of this fit."""
    fit = ts.fit_multirate(data, lam=lam)

    def close(name, values):
        return lambda found: len(found[name]) == len(values) and np.allclose(found[name], values)

    wait_for(page, "tree", "nodes", close("rate", np.exp(fit.node_log_rates)))
    wait_for(page, "traitgram", "nodes", close("y", fit.node_values))


def test_the_first_screen_holds_everything_and_each_control_changes_its_own_plots(visit):
    page, anoles = visit(), ts.example("anoles")
    shows_fit(page, anoles, "auto")
    density = wait_for(page, "density", "density")
    expect(page.get_by_text("Rates vary across the tree")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Otherwise equal sisters")).to_be_in_viewport(ratio=1)
    expect(page.locator(".time-slider")).to_be_in_viewport(ratio=1)
    wait_for(page, "tree", "names", lambda found: len(found["text"]) == 82)

    slider = page.locator(".lambda-slider input")
    for place in ("-1.5", "2", "-1", "1"):  # faster than the fits: the last one wins
        slider.fill(place)
    shows_fit(page, anoles, 60)
    assert columns(page, "density", "density") == density
    page.get_by_role("button", name="Choose from the data").click()
    shows_fit(page, anoles, "auto")

    colours = columns(page, "tree", "branches")
    assert changes(page, "density", "bounds", page.get_by_label("Upper bound").click)["y0"] == [
        anoles.values.min()
    ]
    enter(page, "Lower at", "3,25")
    wait_for(page, "traitgram", "bounds", lambda found: found["y0"] == [3.25])
    wait_for(page, "density", "bounds", lambda found: found["y0"] == [3.25])
    changes(page, "density", "slice", lambda: page.locator(".grid-slider input").fill("1"))
    expect(page.get_by_text("With 16, the log-likelihood")).to_be_visible()
    page.locator(".time-slider input").fill("0.5")
    wait_for(page, "density", "time", lambda found: found["x0"] == [anoles.tree.height / 2])
    assert columns(page, "tree", "branches") == colours

    good = columns(page, "density", "density")
    enter(page, "Lower at", "4")
    alert = page.get_by_role("alert").filter(has_text="is inside the data")
    expect(alert).to_have_css("color", "rgba(0, 0, 0, 0.87)")
    assert columns(page, "density", "density") == good

    grey = changes(page, "tree", "branches", page.get_by_label("Grey out uncertain rates").click)
    assert 0 < np.isnan(np.array(grey["color"], float)).mean() < 1
    choose(page, "trait-select", "HL")
    shows_fit(page, ts.example("anoles", "HL"), "auto")
    choose(page, "data-select", "Mammals")
    shows_fit(page, MAMMALS, "auto")
    expect(page.get_by_text("No evidence that rates vary")).to_be_visible()


def test_a_lineage_is_marked_in_all_three_plots_and_zoom_survives_a_refit(visit):
    page, tree = visit("?example=mammals"), MAMMALS.tree
    nodes = wait_for(page, "tree", "nodes")
    wait_until_loaded(page)
    enter(page, "Smoothing λ", "10")  # By this redraw, the tree has been fitted to its room.
    shows_fit(page, MAMMALS, 10)
    tip = tree.find("M._kirki")
    spot = nodes["x"][tip], nodes["y"][tip]
    page.mouse.move(*position(page, "tree", *spot), steps=3)
    ages = tree.depth[tree.lineage(tip)].tolist()
    for plot in ("tree", "traitgram", "density"):
        wait_for(page, plot, "lineage", lambda found: sorted(set(found["x"])) == ages)

    page.mouse.click(*position(page, "tree", *spot))
    expect(page.locator(".clade")).to_contain_text("M._kirki evolves at")
    expect(page).to_have_url(re.compile("species=M._kirki"))
    page.get_by_role("button", name="Zoom to it").click()
    names = wait_for(page, "tree", "names", lambda found: len(found["text"]) < 30)["text"]
    enter(page, "Smoothing λ", "1")
    shows_fit(page, MAMMALS, 1)
    assert columns(page, "tree", "names")["text"] == names
    for tab in ("Your data", "Explore"):
        page.get_by_role("tab", name=tab).click()
    enter(page, "Smoothing λ", "2")
    shows_fit(page, MAMMALS, 2)
    assert columns(page, "tree", "names")["text"] == names

    page.get_by_label("Find a species").fill("u. marit")
    page.get_by_role("option", name="U. maritimus").click()
    expect(page.locator(".clade")).to_contain_text("U._maritimus evolves at")


def test_a_link_restores_its_good_values_and_visitors_share_nothing(visit):
    first = visit("?example=mammals&lam=3&lower=none&grid=soon&theme=dark")
    shows_fit(first, MAMMALS, 3)
    expect(first.get_by_text('The link\'s grid, "soon", was left out')).to_be_visible()
    expect(first.get_by_label("Lower bound")).not_to_be_checked()
    second = visit("?example=mammals")
    shows_fit(second, MAMMALS, "auto")
    enter(second, "Smoothing λ", "50")
    shows_fit(second, MAMMALS, 50)
    shows_fit(first, MAMMALS, 3)


def test_it_runs_under_panel_serve(visit, pytestconfig):
    with running_server(pytestconfig.rootpath / "app", command=("panel", "serve")) as running:
        url = running.url.replace("127.0.0.1", "localhost")
        shows_fit(visit("app?example=mammals&lam=2", url=url), MAMMALS, 2)


def test_a_browser_cannot_have_the_server_read_a_file(visit, tmp_path):
    secret = tmp_path / "secret.svg"
    secret.write_text("<svg>private</svg>")
    page, received = visit("?example=mammals"), []
    page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    page.route("**/secret.svg", lambda route: route.fulfill(body=""))
    wait_until_loaded(page)
    page.evaluate(
        "(path) => { Bokeh.documents[0].roots().find((r) => r.data?.logo).data.logo = path }",
        str(secret),
    )
    enter(page, "Smoothing λ", "5")
    shows_fit(page, MAMMALS, 5)
    assert received
    assert not any(b64encode(secret.read_bytes()).decode() in str(frame) for frame in received)
