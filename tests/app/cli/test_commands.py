import csv
import json
import subprocess
import sys
import zipfile

import pytest
from distributed import LocalCluster
from sample_files import CLEAN, INPUTS, case_files, csv_rows

import traitscope as ts
from traitscope.app.cli import main

DATA = ts.load(*CLEAN, log=True)
VALUE_CASES = list(csv.DictReader((INPUTS / "values.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def as_json(run):
    def as_json(*arguments):
        status, out, err = run(*arguments, "--json")
        assert status == 0, err
        return json.loads(out, parse_constant=pytest.fail)

    return as_json


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("fit", lambda: ts.fit_multirate(DATA)),
        ("fit --lambda 2 --ties exact", lambda: ts.fit_multirate(DATA, 2, "exact")),
        ("fit --model bounded", lambda: ts.fit_bounded(DATA)),
        (
            "fit --model bounded --lower -1e1 --upper none --grid 40",
            lambda: ts.fit_bounded(DATA, -10, None, 40),
        ),
        ("fit --model bm --se fit", lambda: ts.fit_bm(DATA, se="fit")),
        ("fit --model ou", lambda: ts.fit_ou(DATA)),
        ("fit --model eb", lambda: ts.fit_eb(DATA)),
        ("fit --lower min --upper 9", lambda: ts.fit_multirate(DATA, lower="min", upper=9)),
        ("analyse --replicates 19", lambda: ts.analyse(DATA, replicates=19)),
        ("fit --model bm --se none", lambda: ts.fit_bm(DATA, se=None)),
        ("path", lambda: ts.lambda_path(DATA)),
        ("cross-validate --seed 3", lambda: ts.cross_validate(DATA, seed=3)),
        ("intervals --lambda 20", lambda: ts.rate_intervals(DATA, 20)),
        (
            "clade --lambda 20 --tips Homo_sapiens Pongo_abelii",
            lambda: ts.rate_intervals(DATA, 20).clade(["Homo_sapiens", "Pongo_abelii"]),
        ),
        ("test-rates --replicates 19 --seed 2", lambda: ts.rate_variation_test(DATA, 19, 2)),
        (
            "test-bounds --replicates 19 --null ou --workers 3",
            lambda: ts.bounds_test(DATA, 19, null="ou"),
        ),
        ("compare --replicates 19", lambda: ts.compare_models(DATA, replicates=19)),
        ("fit --model landscape", lambda: ts.fit_landscape(DATA)),
        (
            "fit --model landscape --shape -1,2,0.5 --sigma2 0.1",
            lambda: ts.fit_landscape(DATA, shape=(-1, 2, 0.5), sigma2=0.1),
        ),
        ("test-landscape --replicates 19", lambda: ts.landscape_test(DATA, 19)),
        ("profile", lambda: ts.profile_bounded(ts.fit_bounded(DATA))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_command_gives_what_python_gives(run, as_json, options, expected):
    command, *options = options.split()
    arguments, result = (command, *CLEAN, "--log", *options), expected()
    printed = as_json(*arguments)
    assert {name: printed[name] for name in result.to_dict()} == result.to_dict()
    assert result.summary() in run(*arguments)[1]


def test_options_may_stand_between_the_files(as_json):
    assert as_json("fit", CLEAN[0], "--log", CLEAN[1])["trait"] == "log(mass)"


def test_the_json_holds_tips_notes_and_a_word_for_infinity(as_json):
    printed = as_json("fit", *case_files("partial-overlap"), "--lambda", "inf")
    assert (printed["tips"], printed["lam"]) == (10, "inf")
    assert "Papio_anubis" in printed["notes"][0]


def test_the_tree_the_example_and_the_errors_can_be_chosen(as_json):
    first, third = (
        as_json("fit", *case_files("multi-tree"), "--model", "bm", "--tree-number", n)
        for n in (1, 3)
    )
    assert first["sigma2"] / third["sigma2"] == pytest.approx(1.25)
    assert as_json("fit", "--example", "anoles", "--trait", "HL")["trait"] == "HL"
    assert "pooled" in str(as_json("fit", *case_files("replicates"), "--se", "replicates")["notes"])
    assert as_json("fit", *case_files("unrooted"), "--rooted")["tips"] == 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit"], "Give a tree file"),
        (["fit", CLEAN[0], "absent.csv"], "absent.csv"),
        (["fit", *reversed(CLEAN)], "swapped"),
        (["fit", *case_files("text-in-trait")], "5-8"),
        (["fit", *CLEAN, "--model", "best"], "multirate"),
        (["fit", *CLEAN, "--lambda", "nan"], "not a number or auto"),
        (["fit", *CLEAN, "--lambda", "-1"], "-1"),
        (["fit", *CLEAN, "--model", "bounded", "--lower", "5", "--se", "none"], "inside the data"),
        (["fit", *CLEAN, "--model", "bounded", "--grid", "2.5"], "whole number"),
        (["fit", *CLEAN, "--tree-number", "0"], "no tree 0"),
        (["fit", "--example", "mammals", "--log"], "ready to fit"),
        (["clade", *CLEAN, "--tips", "Homo"], '"Homo"'),
        (["test-rates", *CLEAN, "--replicates", "0"], "replicates"),
        (["test-rates", *CLEAN, "--workers", "0"], "--workers"),
        (["many", *CLEAN, "--lambda", "-1", "-q"], "-1"),
        (["simulate", "--rooted", "-o", "never-written"], "--tree FILE"),
        (["report", *CLEAN], "--output"),
        (["report", *CLEAN, "-o", CLEAN[0]], "not a folder"),
        (["report", *CLEAN, "-o", CLEAN[0].parent], "--overwrite"),
        (["simulate", "--tips", "2", "-o", "never-written"], "3"),
        (["serve", "--port", "99999"], "--port"),
        (["serve", "--basic-auth", ""], "empty"),
        (["serve", "--basic-auth", "absent.json"], "absent.json"),
        (["serve", "--oauth-key", "k", "--oauth-secret", "s"], "--oauth-provider"),
        (["frobnicate"], "invalid choice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_exits_2_with_one_plain_line(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_several_possible_traits_are_listed(run, tmp_path):
    (tmp_path / "t.csv").write_text("who,mass,length\nA,1,2\nB,2,5\nC,4,1\n")
    status, _, err = run("fit", "((A:1,B:1):1,C:2);", tmp_path / "t.csv")
    assert (status, '"mass", "length"' in err) == (2, True)


def test_progress_goes_to_standard_error_unless_quiet(run):
    arguments = ("test-rates", *CLEAN, "--replicates", 19)
    assert "100%" in run(*arguments)[2]
    assert run(*arguments, "--quiet")[2] == ""


def test_every_command_has_help(run, capsys):
    commands = run()[1].split("COMMAND\n")[1].split("\n\n")[0].splitlines()
    names = [line.split()[0] for line in commands if line[4] != " "]
    assert len(names) == 20
    for name in names:
        with pytest.raises(SystemExit, match="0"):
            main([name, "--help"])
        assert f"usage: traitscope {name}" in capsys.readouterr().out


def test_fitting_imports_no_plotting_or_table_library():
    command = [sys.executable, "-X", "importtime", "-m", "traitscope", "fit", *CLEAN, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["tips"] == 12
    assert "numba" in imported
    assert not imported & {"panel", "bokeh", "holoviews", "matplotlib", "toytree", "pandas"}


def test_simulated_files_are_fitted_as_they_stand(run, as_json, tmp_path):
    options = ("--model", "bounded", "--lower", -1, "--upper", 1, "--tips", 30, "--seed", 4)
    assert run("simulate", *options, "-o", tmp_path)[0] == 0
    data = ts.simulate(ts.simulate_tree(30, seed=4), "bounded", lower=-1, upper=1, seed=4)
    printed = as_json("fit", tmp_path / "tree.nwk", tmp_path / "traits.csv", "--model", "bm")
    assert printed["sigma2"] == ts.fit_bm(data).sigma2
    assert run("simulate", "-o", tmp_path)[0] == 2


def test_simulation_runs_on_the_users_tree_and_into_a_zip(run, tmp_path):
    assert run("simulate", "--tree", CLEAN[0], "--steps", 5, "-o", tmp_path / "sim.zip")[0] == 0
    with zipfile.ZipFile(tmp_path / "sim.zip") as archive:
        assert csv_rows(archive.read("sim/traits.csv"))[1][0] == "Homo_sapiens"
        assert "sim/paths.csv" in archive.namelist()


def test_a_fit_saves_its_tables_figures_and_tree(run, tmp_path):
    assert run("fit", *CLEAN, "--lambda", 10, "-o", tmp_path, "--format", "pdf")[0] == 0
    assert len(csv_rows((tmp_path / "tables/branches.csv").read_bytes())) == 23
    assert (tmp_path / "figures/fan.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "trees/annotated.nex").read_text().startswith("#NEXUS")


def test_a_cluster_gives_the_numbers_that_threads_give(run, as_json):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    commands = [
        ("many", *case_files("multi-tree"), "--log", "--replicates", 19),
        ("compare", *CLEAN, "--replicates", 19),
        ("test-rates", *CLEAN, "--replicates", 19),
        ("cross-validate", *CLEAN),
    ]
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as cluster:
        for command in commands:
            assert as_json(*command, "--scheduler", cluster.scheduler_address) == as_json(*command)
        assert cluster.scheduler.n_tasks > len(commands)


def test_serve_is_private_by_default_and_passes_the_login_on(run, monkeypatch):
    calls = []
    monkeypatch.setattr("traitscope.app.server.serve", lambda *a, **k: calls.append((a, k)))
    run("serve")
    monkeypatch.setenv("PANEL_BASIC_AUTH", "sesame")
    run("serve", *CLEAN, "--port", 8123, "--no-browser")
    assert calls[0] == ((None, 5006, "127.0.0.1", True, [], "auto"), {})
    (data, *rest), login = calls[1]
    assert (data.trait, rest) == ("mass", [8123, "127.0.0.1", False, [], "auto"])
    assert (login["basic_auth"], len(login["cookie_secret"]) > 32) == ("sesame", True)


def test_overwrite_spares_the_input_files(run, tmp_path):
    (tmp_path / "data").mkdir()
    table = tmp_path / "data" / "traits.csv"
    table.write_bytes(CLEAN[1].read_bytes())
    status, _, err = run("fit", CLEAN[0], table, "--model", "bm", "-o", tmp_path, "--overwrite")
    assert (status, "input file" in err) == (2, True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [table]
    assert table.read_bytes() == CLEAN[1].read_bytes()


@pytest.mark.parametrize("case", VALUE_CASES, ids=lambda row: row["case"])
def test_the_fields_files_give_their_right_values(run, as_json, case):
    arguments = (
        "fit",
        INPUTS / case["tree"],
        INPUTS / case["traits"],
        "--model",
        "bm",
        *case["options"].split(),
    )
    if case["tips"].startswith("refuse:"):
        status, _, err = run(*arguments)
        assert (status, case["tips"].removeprefix("refuse:") in err) == (2, True)
        assert "swapped" not in err
        return
    printed = as_json(*arguments)
    names = "tips", "sigma2", "log_likelihood"
    assert [f"{printed[name]:.6g}" for name in names] == [case[name] for name in names]


def test_the_readers_choices_are_options(as_json, tmp_path):
    table = tmp_path / "traits.csv"
    rows = [f"{name};{at + 1},500" for at, name in enumerate(DATA.tree.tip_names)]
    table.write_text("\n".join(["who;mass", *rows]))
    options = "--species", "who", "--time-unit", "kyr", "--model", "bm", "--se", "none"
    comma, point = (as_json("fit", CLEAN[0], table, *options, "--decimal", mark) for mark in ",.")
    assert point["root"] == pytest.approx(1000 * comma["root"])
    many = as_json("many", CLEAN[0], table, *options, "--decimal", ".", "--replicates", 0)
    assert many["fits"][0]["bm_sigma2"] == point["sigma2"]
    assert as_json("fit", "--example", "fruit", "--lambda", 30)["upper"] == 100
