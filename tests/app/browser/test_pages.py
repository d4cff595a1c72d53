"""The pages past the first, and what they save."""

import io
import math
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from browsing import (
    choose,
    columns,
    downloaded,
    enter,
    give,
    position,
    press,
    said,
    turn_to,
    wait_for,
)
from playwright.sync_api import expect
from sample_files import AWKWARD_NAMES, AWKWARD_TREE, AWKWARD_VALUES, case_files, csv_rows

import traitscope as ts

MARKUP = '<img src="x.png">![](y.png) $$z$$'
MAMMALS = ts.example("mammals")


def test_clicking_the_evidence_curve_sets_lambda_and_the_bounds_page_follows_the_controls(visit):
    page = visit("?page=lambda&example=mammals&species=M._kirki")
    curve = wait_for(page, "evidence", "curve")
    assert curve["y"] == pytest.approx(ts.lambda_path(MAMMALS).evidence)
    for plot, layer in (("scores", "curve"), ("clade", "interval"), ("rate test", "simulated")):
        wait_for(page, plot, layer)
    page.mouse.click(*position(page, "evidence", 2, -3))
    wait_for(page, "evidence", "now", lambda found: math.isclose(found["x0"][0], 2, abs_tol=0.05))

    turn_to(page, "Bounds")
    expect(page.locator(".models table")).to_contain_text("-70.43")
    expect(page.locator(".models table")).to_contain_text("Variable rates within bounds")
    expect(page.locator(".crossing")).to_contain_text("means nothing unless")
    expect(page.locator(".lower-interval")).to_contain_text("to 0.9163")
    wait_for(page, "against bm", "simulated")
    enter(page, "Lower at", "0")
    expect(page.locator(".lower-interval")).to_be_hidden()
    for side in ("Lower", "Upper"):
        page.get_by_label(f"{side} bound", exact=True).click()
    expect(said(page, "Both bounds are off. Switch one on")).to_be_visible()
    expect(page.locator(".plot").filter(visible=True)).to_have_count(2)  # A landscape needs none.


def test_the_bounds_page_shows_the_landscape_and_its_density_can_follow_it(visit):
    page, fit = visit("?page=bounds&example=mammals"), ts.fit_landscape(MAMMALS)
    assert wait_for(page, "landscape", "landscape")["x"] == pytest.approx(fit.landscape.index)
    expect(said(page, "The best fit is a slope up to the upper bound")).to_be_visible()
    expect(said(page, "No evidence of a pull")).to_be_visible()
    following = wait_for(page, "spreading", "slice")
    page.get_by_label("Follow the landscape").press("Space")
    wait_for(page, "spreading", "slice", lambda found: found != following)
    page.wait_for_url(lambda url: "landscape=false" in url)


def test_a_table_has_the_lambda_that_was_just_typed_and_can_be_saved_twice(visit, cable):
    page = visit("?page=download&example=mammals", url=cable.url)
    expect(page.get_by_alt_text("A preview of the chosen figure")).to_be_visible()
    page.get_by_label("Smoothing λ").fill("0.5")  # and not even Enter
    first, second = (downloaded(page, "Tip rates") for _ in range(2))
    assert first == second
    rates = pd.read_csv(io.BytesIO(first))["rate"]
    np.testing.assert_allclose(rates, ts.fit_multirate(MAMMALS, 0.5).tip_rates)


def test_a_saved_figure_is_the_one_on_screen(visit):
    page = visit("?example=mammals&lam=5&lower=0&species=U._arctos")
    press(page, "Zoom to it")
    names = wait_for(page, "tree", "names", lambda found: 0 < len(found["text"]) < 30)["text"]
    turn_to(page, "Download")
    tree = downloaded(page, "SVG").decode()
    saved = {
        name
        for name in (n.replace("_", " ") for n in MAMMALS.tree.tip_names)
        if f">{name}<" in tree
    }
    assert "U. arctos" in saved and saved <= set(names) and len(saved) >= len(names) - 2
    choose(page, "Figure", "Density over time")
    density = downloaded(page, "SVG").decode()
    assert "The chosen lineage: variable rates, inside the bounds" in density
    assert ">lower bound 0<" in density
    choose(page, "Data", "Anoles")
    expect(said(page, "82 tips")).to_be_visible()
    expect(page.get_by_label("Figure", exact=True)).to_have_value("Density over time")


def test_a_figure_is_saved_for_a_journal_as_its_preview_shows_it(visit):
    page = visit("?page=download&example=mammals&species=U._arctos+%2B+C._lupus")
    choose(page, "Size", "One column (85 mm)")
    enter(page, "Height (mm)", "120")
    for label in (
        "Geological periods",
        "Only the chosen clade",
        "Trait and groups beside the tips",
    ):
        page.get_by_label(label).check()
    expect(page.locator(".figure-caption").first).to_contain_text("(13 species)")
    expect(page.locator(".figure-caption").first).to_contain_text("Grey bars give")
    svg = downloaded(page, "SVG").decode()
    assert 'width="240.944882pt" height="340.15748pt"' in svg
    assert (">Paleogene<" in svg, ">U. arctos<" in svg, ">P. leo<" in svg) == (True, True, False)
    enter(page, "Width (mm)", "5")
    expect(said(page, "The width is 5 mm")).to_be_visible()


def test_the_figures_of_landscapes_groups_and_trends_can_be_printed_too(visit):
    page = visit("?page=download&example=grunts")
    choose(page, "Size", "One column (85 mm)")
    for figure, words in (
        ("The landscape and the tips", "would gather in the long run"),
        ("Rates by group", "habitat"),
        ("The mean rate through time", "geometric mean"),
    ):
        choose(page, "Figure", figure)
        expect(page.locator(".figure-caption").filter(visible=True)).to_contain_text(words)
        assert b'width="240.944882pt"' in downloaded(page, "SVG")
    choose(page, "Figure", "The trait's direction through time")
    expect(said(page, "This takes a tree with fossils")).to_be_visible()


def test_the_groups_follow_lambda_and_a_named_clade_is_a_group_that_a_link_keeps(visit):
    page = visit("?page=why&example=grunts&lam=inf")
    wait_for(page, "groups tree", "group 1")
    for lam in (math.inf, 0.2):
        enter(page, "Smoothing λ", str(lam))
        ratio = ts.group_rates(ts.example("grunts"), lam, replicates=0).ratios[0, 1]
        close = [pytest.approx(math.log10(ratio))]
        wait_for(page, "group ratios", "allowing for it", lambda found, x=close: found["x"] == x)
    expect(said(page, "differ with habitat")).to_be_visible()

    choose(page, "Data", "Mammals")
    expect(said(page, "These data have no groups yet")).to_be_visible()
    enter(page, "Find a species", "U._arctos + U._americanus")
    enter(page, "Name for the chosen clade", "<b>Bears")
    expect(page.locator(".clade").filter(visible=True)).to_contain_text("<b>Bears (3 tips)")
    wait_for(page, "rate through time", "clade")
    expect(page).to_have_url(re.compile("clades="))
    again = visit("?" + page.url.partition("?")[2])
    expect(said(again, "differ among the clades")).to_be_visible()
    assert columns(again, "groups tree", "clades across")["text"] == ["<b>Bears"]


def test_from_two_files_to_a_report_with_awkward_names_kept_as_text(visit):
    page = visit("?page=data")
    rows = [f'"{name}",{value},{abs(value) + 1}' for name, value in AWKWARD_VALUES.items()]
    quoted = MARKUP.replace('"', '""')
    table = "\n".join([f'species,"{quoted}",other', *rows, f'"{quoted}!",1,1'])
    give(page, "tree", AWKWARD_TREE, "<i>tree.nwk")
    expect(said(page, "Now the table")).to_be_visible()
    give(page, "table", table, "traits.csv")
    expect(said(page, "2 columns could be the trait")).to_be_visible()
    choose(page, "Trait column", MARKUP)
    expect(page.locator(".notes").first).to_contain_text(MARKUP + "!")

    give(page, "tree", AWKWARD_TREE[:30], "cut.nwk")
    expect(page.get_by_role("alert").filter(has_text="cut.nwk")).to_be_visible()
    turn_to(page, "Explore")
    names = wait_for(page, "tree", "names", lambda found: len(found["text"]) < 82)["text"]
    assert names == [name.replace("_", " ") for name in AWKWARD_NAMES]
    expect(said(page, "vidence of bounds")).to_be_visible()
    nodes = columns(page, "tree", "nodes")
    tip = nodes["label"].index("<b>x</b>")
    page.mouse.move(*position(page, "tree", nodes["x"][tip], nodes["y"][tip]), steps=3)
    expect(page.get_by_text("<b>x</b>", exact=True)).to_be_visible()
    page.get_by_label("Find a species").fill("<b")
    page.get_by_role("option", name="<b>x</b>").click()
    expect(page.locator(".clade")).to_contain_text("<b>x</b> ")
    assert "species" not in page.url
    assert len(wait_for(visit(), "tree", "nodes")["x"]) == ts.example("anoles").tree.n_nodes

    turn_to(page, "Download")
    assert "O'Brien (1)" in [row[0] for row in csv_rows(downloaded(page, "Tip rates"))]
    assert b"&lt;b&gt;x&lt;/b&gt;" in downloaded(page, "SVG")
    press(page, "Run")
    report = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download the report")))
    assert "traitscope-report/report.html" in report.namelist()


def test_a_run_over_trees_takes_what_was_just_typed_outlasts_the_trait_and_is_saved(visit):
    page = visit("?page=data")
    trees, table = case_files("multi-tree")
    give(page, "tree", trees)
    give(page, "table", pd.read_csv(table).assign(other=range(1, 13)).to_csv(index=False))
    choose(page, "Transform", "Natural log")
    choose(page, "Trait column", "other")
    expect(said(page, "Now analysing your data: log(other)")).to_be_visible()
    turn_to(page, "Many fits")
    page.get_by_label("burn-in").fill("1")
    press(page, "Run")
    assert wait_for(page, "verdicts", "rates")["tree"] == [2, 3]
    page.get_by_label("Trait", exact=True).select_option(index=0)
    expect(said(page, "These results are for other")).to_be_visible()
    expect(page.get_by_label("burn-in")).to_have_value("1")
    for label in ("Verdicts (CSV)", "Tip rates, summarised (CSV)"):
        assert set(pd.read_csv(io.BytesIO(downloaded(page, label)))["scale"]) == {"log"}
    page.get_by_role("group", name="Plot: tip rates").get_by_role("button", name="Save").click()
    assert b"fastest in log(other)" in downloaded(page, "SVG")
