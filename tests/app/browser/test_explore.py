"""The first screen."""

import re

import numpy as np
import pytest
from browsing import (
    changes,
    choose,
    columns,
    enter,
    position,
    press,
    running_server,
    said,
    shows_fit,
    turn_to,
    wait_for,
)
from playwright.sync_api import expect

import traitscope as ts
from traitscope.app.learn.datasets import simulated

MAMMALS, ANOLES = ts.example("mammals"), ts.example("anoles")


def test_the_first_screen_holds_everything_and_each_control_changes_its_own_plots(visit):
    page = visit()
    shows_fit(page, ANOLES, "auto")
    density = wait_for(page, "density", "density")
    expect(page.locator(".conclusion")).to_have_text(ts.analyse(ANOLES).conclusion)
    expect(said(page, "Otherwise equal sisters")).to_be_in_viewport(ratio=1)
    expect(page.locator(".time-slider")).to_be_in_viewport(ratio=1)
    wait_for(page, "tree", "names", lambda found: len(found["text"]) == 82)

    page.locator(".lambda-slider input").fill("1")
    shows_fit(page, ANOLES, 60)
    assert columns(page, "density", "density") == density
    press(page, "Choose from the data")
    shows_fit(page, ANOLES, "auto")

    colours = columns(page, "tree", "branches")
    lower = changes(page, "density", "bounds", page.get_by_label("Upper bound").click)
    assert lower["y0"] == [ANOLES.values.min()]
    changes(page, "density", "slice", lambda: page.locator(".grid-slider input").press("End"))
    page.locator(".grid-slider input").fill("1")
    expect(said(page, "With 16, the log-likelihood")).to_be_visible()
    page.locator(".time-slider input").fill("0.5")
    wait_for(page, "density", "time", lambda found: found["x0"] == [ANOLES.tree.height / 2])
    assert columns(page, "tree", "branches") == colours

    grey = changes(page, "tree", "branches", page.get_by_label("Grey out uncertain rates").click)
    assert 0 < np.isnan(np.array(grey["color"], float)).mean() < 1
    choose(page, "Trait", "HL")
    shows_fit(page, ts.example("anoles", "HL"), "auto")
    choose(page, "Data", "Mammals")
    shows_fit(page, MAMMALS, "auto")
    expect(said(page, "No evidence that rates vary")).to_be_visible()
    choose(page, "Data", "Anoles")
    expect(page.get_by_label("Trait", exact=True)).to_have_value("HL")


def test_a_known_bound_keeps_the_rates_inside_and_then_every_control_moves_every_plot(visit):
    page, switch = visit("?example=mammals&lam=10"), "Keep rates inside the bounds"
    names = wait_for(page, "traitgram", "bound names")["text"]
    assert names == ["lower bound 0.9163, tentative", "upper bound 7.601, tentative"]
    enter(page, "Lower at", "0,5")
    expect(page.get_by_label(switch)).to_be_checked()
    shows_fit(page, MAMMALS, 10, lower=0.5, upper="max")
    wait_for(page, "density", "walls", lambda found: found["y0"] == [0.5])
    for act in (
        page.get_by_label("Upper bound").click,
        lambda: enter(page, "Smoothing λ", "3"),
        lambda: page.locator(".grid-slider input").press("End"),
    ):
        changes(page, "density", "density", act)
    page.locator(".grid-slider input").fill("1")
    shows_fit(page, MAMMALS, 3, lower=0.5, grid=16)
    page.get_by_label(switch).click()
    shows_fit(page, MAMMALS, 3)
    expect(page).to_have_url(re.compile("inside=false"))

    choose(page, "Data", "Fruit")
    expect(page.get_by_label("Upper at")).to_have_value("100")
    expect(page.get_by_label(switch)).to_be_checked()


def test_the_verdict_offers_supported_bounds_and_its_other_advice_in_one_click(visit):
    page = visit("?sim=mystery_9")
    press(page, "Fit the rates inside these bounds")
    shows_fit(page, simulated("mystery_9"), "auto", lower="min", upper="max")

    page = visit("?example=mammals&without=U._arctos")
    shows_fit(page, MAMMALS.without("U._arctos"), "auto")
    expect(said(page, "Analysed without U._arctos")).to_be_visible()
    press(page, "Undo")
    shows_fit(page, MAMMALS, "auto")


@pytest.mark.parametrize("touch", [False, True])
def test_the_last_position_of_a_flick_wins_on_a_slow_line(visit, cable, touch):
    page = visit("?example=mammals", url=cable.url, has_touch=touch)
    shows_fit(page, MAMMALS, "auto")
    slider = page.locator(".lambda-slider input")
    box, finger = slider.bounding_box(), page.context.new_cdp_session(page)
    y, cable.delay = box["y"] + box["height"] / 2, 0.015

    def flick(start):
        path = np.linspace(box["x"] + start * box["width"], box["x"] - 12, 6).tolist()
        if touch:
            for kind, x in zip(["touchStart", *["touchMove"] * 5], path, strict=True):
                finger.send(
                    "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
                )
            finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        else:
            page.mouse.move(path[0], y)
            page.mouse.down()
            page.mouse.move(path[-1], y, steps=5)
            page.mouse.up()

    try:
        for turn, start in enumerate(np.linspace(0.3, 0.9, 10)):
            if turn % 2:  # The server's own move of the thumb is then still on its way.
                press(page, "Choose from the data")
            flick(start)
            expect(page.get_by_label("Smoothing λ")).to_have_value("0.007")
            page.wait_for_timeout(100)
            assert slider.input_value() == "-4"
    finally:
        cable.delay = 0
    shows_fit(page, MAMMALS, 0.007)


def test_the_best_lambda_is_marked_after_every_change_of_data(visit):
    page = visit()
    for name in ("Turtles", "Mammals", "Primates", "Anoles") * 2:
        choose(page, "Data", name)
        tips = ts.example(name.lower()).tree.n_tips
        expect(said(page, f"{tips} tips")).to_be_visible()
        expect(page.locator(".lambda-slider .marks")).to_contain_text("best")


def test_a_refused_value_is_explained_and_reaches_neither_the_fit_nor_the_address(visit):
    page = visit("?example=mammals&lam=10")
    shows_fit(page, MAMMALS, 10)
    for label, typed, why, kept in (
        ("Lower at", "4", "is inside the data", "min"),
        ("Upper at", "big", "Type a number, max, fit or none", "max"),
        ("Smoothing λ", "-3", "Type a number above 0", "10"),
    ):
        enter(page, label, typed)
        expect(page.get_by_role("alert").filter(has_text=why)).to_be_visible()
        expect(page.get_by_label(label, exact=True)).to_have_value(kept)
    enter(page, "Upper at", "none")
    expect(page.get_by_label("Upper bound")).not_to_be_checked()
    enter(page, "Lower at", "0.9163")  # as it is drawn, which is just inside the data
    wait_for(page, "density", "walls", lambda found: found["y0"] == [MAMMALS.values.min()])
    enter(page, "Lower at", "-1,000")
    wait_for(page, "density", "bound names", lambda found: "off the chart" in found["text"][0])
    assert min(columns(page, "density", "density")["y"]) > -1
    page.get_by_label("Lower bound").click()
    expect(page.locator(".estimates").first).to_contain_text("One rate, no bounds")
    enter(page, "Smoothing λ", "")
    expect(page.get_by_label("Smoothing λ")).to_have_value("∞")
    expect(page).to_have_url(re.compile(r"\?example=mammals&lower=none&upper=none&inside=true$"))


def test_a_lineage_is_marked_in_all_three_plots_and_zoom_survives_a_refit(visit):
    page, tree = visit("?example=mammals&lam=10"), MAMMALS.tree
    shows_fit(page, MAMMALS, 10)
    expect(said(page, "No evidence of bounds")).to_be_visible()
    nodes, tip = columns(page, "tree", "nodes"), tree.find("M._kirki")
    spot = nodes["x"][tip], nodes["y"][tip]
    page.mouse.move(*position(page, "tree", *spot), steps=3)
    ages = tree.depth[tree.lineage(tip)].tolist()
    for plot in ("tree", "traitgram", "density"):
        wait_for(page, plot, "lineage", lambda found: sorted(set(found["x"])) == ages)

    page.mouse.click(*position(page, "tree", *spot))
    expect(page.locator(".clade")).to_contain_text("M._kirki")
    turn_to(page, "Bounds")
    press(page, "Zoom to it")
    names = wait_for(page, "tree", "names", lambda found: len(found["text"]) < 30)["text"]
    enter(page, "Smoothing λ", "1")
    shows_fit(page, MAMMALS, 1)
    assert columns(page, "tree", "names")["text"] == names
    press(page, "Whole")
    wait_for(page, "tree", "names", lambda found: len(found["text"]) == 49)
    page.mouse.move(*position(page, "tree", 30, 20))
    for _ in range(4):
        page.mouse.wheel(0, -300)
    wait_for(page, "tree", "names", lambda found: len(found["text"]) < 45)
    expect(page).to_have_url(re.compile("species=M._kirki&tree_zoom="))


def test_the_keyboard_alone_reaches_the_data_a_clade_and_its_ancestor(visit):
    page, keys = visit(), ("ArrowRight", "ArrowRight", "ArrowDown")
    shows_fit(page, ANOLES, "auto")
    data = page.get_by_label("Data", exact=True)
    while not data.evaluate("(menu) => menu.matches(':focus')"):
        page.keyboard.press("Tab")
    expect(data).to_have_css("outline-style", "solid")
    page.keyboard.press("ArrowDown")
    shows_fit(page, MAMMALS, "auto")

    page.get_by_label("Find a species").press_sequentially("u. marit")
    expect(page.get_by_role("option", name="U._maritimus")).to_be_visible()
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".clade")).to_contain_text("U._maritimus")
    enter(page, "Find a species", "U. arctos + U. americanus")
    fit, node = ts.fit_multirate(MAMMALS), MAMMALS.tree.find(["U._arctos", "U._americanus"])
    low, high = (f"{end[node]:.4g}" for end in fit.node_interval)
    ancestor = f"was {fit.node_values[node]:.4g} (95%: {low} to {high}). Model: variable rates"
    expect(page.locator(".clade")).to_contain_text(ancestor)
    wait_for(page, "density", "marked", lambda found: found["y"] == [fit.node_values[node]])

    tree = page.get_by_role("group", name="The tree.")
    tree.press("Escape")
    tree.press(keys[0])
    expect(page.locator(".clade")).to_contain_text("At the root, log(body_mass) was")
    for key in keys[1:]:
        tree.press(key)
    second = MAMMALS.tree.node_names[MAMMALS.tree.clade_end[1]]
    expect(page.get_by_label("Find a species")).to_have_value(second)


def test_a_link_restores_its_good_values_and_visitors_share_nothing(visit):
    first = visit("?example=mammals&lam=3&lower=none&grid=soon&theme=dark")
    shows_fit(first, MAMMALS, 3)
    expect(said(first, 'The link\'s grid, "soon", was left out')).to_be_visible()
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
