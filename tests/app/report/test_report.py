import io
import json
import math
import runpy
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browsing import launch_chromium
from effects_reference import mapped, with_fossils
from playwright.sync_api import sync_playwright
from sample_files import AWKWARD_NAMES, AWKWARD_TREE, AWKWARD_VALUES, case_files, csv_rows

import traitscope as ts
from traitscope.app.cli import main
from traitscope.app.figures.export import Printed
from traitscope.app.report import make_report, report_zip
from traitscope.app.report.files import table_files
from traitscope.export.folder import write_files

TRAIT = '<img src=x> """$'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The command's report on data with awkward names, errors, and a name that has no tip."""
    home = tmp_path_factory.mktemp("report")
    rows = [f"{name}\t{value + 2}\t0.05" for name, value in AWKWARD_VALUES.items()]
    lines = [f"who\t{TRAIT}\tse", *rows, "<script>alert(1)</script>\t1\t1"]
    (home / "traits.tsv").write_text("\n".join(lines), encoding="utf-8")
    options = ["--log", "--se", "se", "--lambda", "2", "--replicates", "19", "--seed", "5"]
    options += [
        "--lower",
        "-1",
        "--upper",
        "3",
        "--clade",
        "A&B",
        "O'Brien (1)",
        "--format",
        "svg",
        "pdf",
    ]
    files = [AWKWARD_TREE, str(home / "traits.tsv")]
    assert main(["report", *files, *options, "-o", str(home / "out")]) == 0
    return home / "out"


@pytest.fixture
def no_figures(monkeypatch):
    """Drawing is most of a report's time, and `folder` tests it."""
    blank = Printed({"svg": b"<svg/>"}, "")
    monkeypatch.setattr("traitscope.app.report.files.print_figure", lambda *_: blank)
    monkeypatch.setattr("traitscope.app.report.parts.print_panels", lambda *_: blank)


def assert_script_repeats(folder):
    script = runpy.run_path(str(folder / "reproduce.py"))
    written = {f"tables/{path.name}": path.read_bytes() for path in folder.glob("tables/*")}
    names = [path.stem for path in folder.glob("tables/*.json")]
    again = {k: v for name in names for k, v in table_files(name, script[name]).items()}
    assert again.keys() == written.keys()
    assert len(written) > 15
    for name, content in written.items():
        assert numbers(name, again[name]) == numbers(name, content), name


def numbers(name, content):
    """The notes differ: the script starts from data that need no more changes."""
    if not name.endswith(".json"):
        return content
    return json.loads(content, object_hook=lambda fields: fields | {"notes": None})


def test_the_script_repeats_every_number(folder):
    assert_script_repeats(folder)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("partial-overlap", "--replicates 19"),
        ("polytomy", "--lambda inf --lower none --upper none --se fit --replicates 0"),
    ],
)
def test_the_script_repeats_other_settings_too(no_figures, tmp_path, case, options):
    files = map(str, case_files(case))
    assert main(["report", *files, "--log", *options.split(), "-o", str(tmp_path)]) == 0
    assert_script_repeats(tmp_path)


@pytest.mark.parametrize("kind", ["states", "maps", "clades"])
def test_the_script_repeats_groups_of_every_kind(no_figures, tmp_path, kind):
    data = ts.simulate(with_fossils(ts.simulate_tree(20, seed=1)), "groups", seed=1)
    data = data.name_clades({'It\'s "mine"': int(np.argmax(data.tree.clade_tips[1:] > 2)) + 1})
    cells = dict(zip(data.tree.tip_names, ["", *data.groups.cells[1:]], strict=True))
    data = {
        "states": data.group_by(cells),
        "maps": mapped(data),
        "clades": data.group_by("clades"),
    }[kind]
    write_files(tmp_path, make_report(data, replicates=2).files)
    script = runpy.run_path(str(tmp_path / "reproduce.py"))
    for name in ("groups", "optima"):
        written = pd.read_csv(tmp_path / f"tables/{name}.csv", index_col="group")
        pd.testing.assert_frame_equal(
            script[name].table, written, rtol=1e-3, check_index_type=False
        )
    assert (script["clade_1"].clade, script["direction"].p_value > 0) == ('It\'s "mine"', True)


def test_figures_come_in_the_formats_that_were_asked_for_with_names_as_text(folder):
    stems = {path.stem for path in folder.glob("figures/*")}
    assert 3 <= len(stems) <= 8
    assert {path.suffix for path in folder.glob("figures/*")} == {".svg", ".pdf"}
    for stem in stems:
        assert (folder / f"figures/{stem}.pdf").read_bytes().startswith(b"%PDF")
        assert f"{stem}\n" in (folder / "captions.txt").read_text("utf-8")
    for stem in ("summary", "intervals_tree"):
        texts = set(ElementTree.parse(folder / f"figures/{stem}.svg").getroot().itertext())
        assert texts >= {"<b>x</b>", "A&B", "O'Brien (1)", "=1+1"}


def test_the_findings_come_first_and_a_full_report_has_every_figure(no_figures):
    usual, full = (make_report(ts.example("grunts"), replicates=3, full=on) for on in (False, True))
    page = usual.files["report.html"].decode()
    order = [
        "We asked how",
        "Figure 1.",
        "Do the groups differ",
        ">Methods</h2>",
        ">Diagnostics</h2>",
    ]
    assert sorted(order, key=page.index) == order
    assert "Markov model of habitat" in usual.files["methods.txt"].decode()
    extra = {"figures/rates_fan.svg", "figures/groups_lambda.svg", "tables/cross_validation.json"}
    assert extra <= full.files.keys() - usual.files.keys()


def test_no_table_holds_a_formula(folder):
    cells = {
        c for path in folder.rglob("*.csv") for row in csv_rows(path.read_bytes()) for c in row
    }
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_the_methods_and_the_r_call_have_the_real_settings(folder):
    methods, r = ((folder / name).read_text("utf-8") for name in ("methods.txt", "phytools.R"))
    for phrase in (
        "(λ = 2)",
        "reflected at its bounds",
        "included the standard errors",
        "jump",
        "fixed at -1",
        "19 data sets",
        "seed 5",
        "left out 1 name",
        "PeerJ",
    ):
        assert phrase in methods
    assert f"traitscope {ts.__version__}" in methods
    assert "multirateBM(tree, x, lambda = 2.0)" in r
    assert "bounded_bm(tree, x, lims = c(-1.0, 3.0))" in r


def browse(path):
    """A page's text and links, if it asks for nothing else and all its pictures show."""
    with sync_playwright() as playwright:
        page, seen = launch_chromium(playwright).new_page(), []
        page.on("request", lambda request: seen.append(request.url))
        page.on("console", lambda message: seen.append(message.text))
        page.goto(path.as_uri())
        assert seen == [page.url]
        assert page.locator("b, script, img:not([src^='data:'])").count() == 0
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        links = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
        return page.inner_text("body"), links


def test_the_page_needs_no_other_file_and_shows_names_as_text(folder):
    with ThreadPoolExecutor(1) as pool:  # The dashboard's tests may hold this thread's Playwright.
        text, links = pool.submit(browse, folder / "report.html").result()
    assert all(link.startswith("#") or (folder / link).is_file() for link in links)
    verdicts = json.loads((folder / "tables/verdicts.json").read_text())["verdicts"]
    for expected in (*AWKWARD_NAMES, TRAIT, "<script>alert(1)</script>", *verdicts):
        assert expected in text


def test_the_zip_holds_one_folder_and_progress_only_rises(no_figures):
    shares, data = [], ts.load(*case_files("clean"), log=True)
    raw = report_zip(data, lam=math.inf, replicates=0, progress=lambda n, of: shares.append(n / of))
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"traitscope-report"}
        assert "not tested" in archive.read("traitscope-report/report.html").decode()
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_a_bad_setting_is_refused_before_any_slow_work():
    with pytest.raises(ts.InputError, match="inside the data"):
        make_report(ts.example("mammals"), lower=3.0, progress=lambda *_: pytest.fail("started"))


def test_an_interrupted_report_leaves_nothing(monkeypatch, tmp_path):
    def interrupt(picture):
        raise KeyboardInterrupt

    monkeypatch.setattr("traitscope.app.report.figure_files", interrupt)
    files = map(str, case_files("clean"))
    assert main(["report", *files, "--replicates", "0", "-o", str(tmp_path / "out")]) == 130
    assert list(tmp_path.iterdir()) == []


def test_the_methods_name_every_change_and_make_one_assumption(no_figures):
    tree = "((((a:1,b:1):1,c:2):1,(d:2,e:2):1):1,f:4);"
    table = "who,x,se\na,1,0.1\nb,2,\nc,4,0.2\nd,3,0.1\ne,5,0.3\nf,-999,0.1"
    methods = make_report(ts.load(tree, table, se="se"), replicates=0).files["methods.txt"].decode()
    for phrase in ("median standard error", "code for a missing value", "moved the root"):
        assert phrase in methods
    noisy = make_report(ts.example("turtles"), replicates=0).files["methods.txt"].decode()
    assert ("one fitted standard error" in noisy, "as exact" in noisy) == (True, False)


def test_the_reports_rates_are_joint_where_bounds_are_given_and_its_verdicts_are_analyses(
    no_figures,
):
    data = ts.example("mammals")
    for bounds, expected in (({}, [None, None]), ({"lower": 0}, [0, None])):
        report = make_report(data, replicates=19, **bounds)
        rates = json.loads(report.files["tables/rates.json"])
        assert [rates["lower"], rates["upper"]] == expected
        assert report.verdicts == ts.analyse(data, replicates=19, **bounds).verdicts


def test_a_large_trees_report_says_that_the_landscape_was_left_out():
    files = make_report(ts.simulate(ts.simulate_tree(1001, seed=1), seed=1), replicates=0).files
    assert "figures/landscape.svg" not in files
    assert b"is slow on a tree of this size" in files["report.html"]


def test_a_tiny_trees_report_leaves_out_what_it_cannot_fit():
    data = ts.simulate(ts.simulate_tree(4, seed=1), seed=1)
    data = data.group_by(dict(zip(data.tree.tip_names, "abab", strict=True)))
    files = make_report(data, replicates=0).files
    assert b"tips to fit. It was left out." in files["report.html"]
    assert b"fit_landscape" not in files["reproduce.py"]
    assert b"group_optima" not in files["reproduce.py"]
    with pytest.raises(ts.InputError, match="more than 8 tips"):
        ts.compare_models(data, models=["landscape"], replicates=0)
