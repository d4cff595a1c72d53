import io
import math
import re
import zipfile

import pytest
from browsing import choose, columns, enter, position, wait_for, wait_until_loaded
from playwright.sync_api import expect
from sample_files import AWKWARD_NAMES, AWKWARD_TREE, AWKWARD_VALUES, case_files, csv_rows

import traitscope as ts

MARKUP = '<img src="x.png">![](y.png) $$z$$'


def turn_to(page, name):
    page.get_by_role("tab", name=name).click()


def give(page, which, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.locator(f".{which} input[type=file]").set_input_files(file)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path().read_bytes()


def test_clicking_the_evidence_curve_sets_lambda_and_the_bounds_page_follows_the_controls(visit):
    page = visit("?page=lambda&example=mammals&species=M._kirki")
    curve = wait_for(page, "evidence", "curve")
    assert curve["y"] == pytest.approx(ts.lambda_path(ts.example("mammals")).evidence)
    for plot, layer in (("scores", "curve"), ("clade", "interval"), ("rate test", "simulated")):
        wait_for(page, plot, layer)
    wait_until_loaded(page)
    page.wait_for_timeout(500)  # for the layout to come to rest
    page.mouse.click(*position(page, "evidence", 2, -3))
    wait_for(page, "evidence", "now", lambda found: math.isclose(found["x0"][0], 2, abs_tol=0.05))

    turn_to(page, "Bounds")
    expect(page.locator(".models table")).to_contain_text("-70.43")
    expect(page.locator(".crossing")).to_contain_text("not to be interpreted")
    expect(page.locator(".lower-interval")).to_contain_text("to 0.9163")
    wait_for(page, "against ou", "simulated")
    enter(page, "Lower at", "0")
    expect(page.locator(".lower-interval")).to_contain_text("not estimated")
    enter(page, "Lower at", "5")  # inside the data: nothing of the last fit may stand
    expect(page.locator(".lower-interval")).to_have_text("")
    expect(page.locator(".crossing")).to_have_text("")


def test_from_two_files_to_a_report_with_awkward_names_kept_as_text(visit):
    page = visit("?page=data")
    rows = [f'"{name}",{value},{abs(value) + 1}' for name, value in AWKWARD_VALUES.items()]
    quoted = MARKUP.replace('"', '""')
    table = "\n".join([f'species,"{quoted}",other', *rows, f'"{quoted}!",1,1'])
    give(page, "tree", "<i>tree.nwk", AWKWARD_TREE)
    expect(page.get_by_text("Now the table")).to_be_visible()
    give(page, "table", "traits.csv", table)
    expect(page.get_by_text("2 columns could be the trait")).to_be_visible()
    choose(page, "trait-column", MARKUP)
    expect(page.locator(".notes")).to_contain_text(MARKUP + "!")

    give(page, "tree", "cut.nwk", AWKWARD_TREE[:30])
    expect(page.get_by_role("alert").filter(has_text="cut.nwk")).to_be_visible()
    page.get_by_role("button", name="Explore these data").click()
    assert wait_for(page, "tree", "names")["text"] == list(AWKWARD_NAMES)
    nodes = columns(page, "tree", "nodes")
    tip = nodes["label"].index("<b>x</b>")
    expect(page.get_by_text("vidence that rates vary")).to_be_visible()
    page.mouse.move(*position(page, "tree", nodes["x"][tip], nodes["y"][tip]), steps=3)
    expect(page.get_by_text("<b>x</b>", exact=True)).to_be_visible()
    page.get_by_label("Find a species").fill("<b")
    page.get_by_role("option", name="<b>x</b>").click()
    expect(page.locator(".clade")).to_contain_text("<b>x</b> evolves")
    assert "?" not in page.url
    assert len(wait_for(visit(), "tree", "nodes")["x"]) == ts.example("anoles").tree.n_nodes

    turn_to(page, "Download")
    assert "O'Brien (1)" in [row[0] for row in csv_rows(downloaded(page, "Tip rates"))]
    assert b"&lt;b&gt;x&lt;/b&gt;" in downloaded(page, "SVG")
    page.locator(".report").get_by_role("button", name="Run").click()
    report = zipfile.ZipFile(io.BytesIO(downloaded(page, "Download the report")))
    assert "traitscope-report/report.html" in report.namelist()


def test_a_sample_of_trees_is_fitted_tree_by_tree(visit):
    page = visit("?page=data")
    for which, file in zip(("tree", "table"), case_files("multi-tree"), strict=True):
        page.locator(f".{which} input[type=file]").set_input_files(file)
    expect(page.get_by_text(re.compile("Now analysing: Your data"))).to_be_visible()
    turn_to(page, "Many fits")
    choose(page, "data-select", "Mammals")
    turn_to(page, "Your data")
    expect(page.get_by_text("Now analysing: Carnivores")).to_be_visible()
    page.locator(".table input[type=file]").set_input_files(file)  # the same file again
    expect(page.get_by_text("Now analysing: Your data")).to_be_visible()
    turn_to(page, "Many fits")
    page.get_by_role("button", name="Run").click()
    assert wait_for(page, "verdicts", "rates")["tree"] == [1, 2, 3]
    assert len(wait_for(page, "tip rates", "rates")["label"]) == 12
