import json
from xml.etree import ElementTree

import pytest

import traitscope as ts
from traitscope.app.cli import main


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("groups") / "simulated"
    options = [
        "--model",
        "groups",
        "--tips",
        "120",
        "--ratio",
        "9",
        "--n-groups",
        "2",
        "--seed",
        "1",
    ]
    assert main(["simulate", *options, "-o", str(folder)]) == 0
    return [str(folder / name) for name in ("tree.nwk", "traits.csv", "history.simmap")]


def answer(capsys, *arguments):
    capsys.readouterr()
    assert main([*arguments, "--json", "-q"]) == 0
    return json.loads(capsys.readouterr().out)


def test_each_question_has_a_command_that_agrees_with_python(files, capsys):
    data = ts.load(*files[:2], groups="group")
    asked = {
        "groups": ts.group_rates,
        "optima": ts.group_optima,
        "trend": ts.rate_trend,
        "shifts": ts.find_shifts,
    }
    for command, function in asked.items():
        found = answer(capsys, command, *files[:2], "--groups", "group", "--replicates", "9")
        assert found["verdict"] == function(data, replicates=9).verdict
    mapped = answer(capsys, "groups", files[2], files[1], "--replicates", "0", "--reference", "B")
    assert mapped["table"][0]["lower"] < 1 / 9 < mapped["table"][0]["upper"]


def test_many_tests_the_groups_on_every_tree(files, capsys):
    found = answer(capsys, "many", *files[:2], "--groups", "group", "--replicates", "19")
    (row,) = found["fits"]
    assert (row["groups_supported"], row["ratio_B"] > 3) == (True, True)
    others = answer(
        capsys, "many", *files[:2], "--model", "trend", "--model", "shifts", "--replicates", "3"
    )
    assert {"trend_p", "shifts_p", "n_shifts"} <= others["fits"][0].keys()
    assert others["failures"] == []


def test_clades_are_named_and_compared_with_each_other(capsys):
    names = ["--example", "mammals", "--name-clade", "Bears", "U._arctos", "U._americanus"]
    names += ["--name-clade", "Dogs", "C._lupus", "V._fulva"]
    found = answer(capsys, "clade", *names, "--tips", "Bears", "--against", "Dogs")
    assert (found["clade"], found["against"]) == ("Bears", "Dogs")
    table = answer(capsys, "groups", *names, "--groups", "clades", "--replicates", "0")["table"]
    assert [row["group"] for row in table] == ["(the rest)", "Bears", "Dogs"]


def test_a_saved_figure_takes_its_size_and_a_bad_option_saves_nothing(tmp_path, capsys):
    command = ["fit", "--example", "mammals", "-o", str(tmp_path / "out")]
    for bad in (["--size", "A4"], ["--format", "gif"], ["--figure", "pie"], ["--only-clade", "zz"]):
        assert main([*command, *bad]) == 2
    assert not (tmp_path / "out").exists()
    assert main([*command, "--figure", "tree", "--size", "one-column", "--periods"]) == 0
    (saved,) = (tmp_path / "out/figures").iterdir()
    assert ElementTree.parse(saved).getroot().get("width").startswith("240.9")
    assert "geological periods" in (tmp_path / "out/captions.txt").read_text("utf-8")
