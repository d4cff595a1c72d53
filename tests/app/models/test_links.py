import math
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import traitscope as ts
from traitscope.app import Dashboard
from traitscope.app.models.links import read_link, write_link

STORED = Path(__file__).parents[2] / "stored" / "links.txt"


def follow(query, data=None):
    dashboard = Dashboard(data)
    problems = read_link(query, dashboard.keys)
    return dashboard.analysis, problems, write_link(dashboard.keys)


@pytest.mark.parametrize("query", STORED.read_text().split())
def test_a_link_of_format_1_opens_whole(query):
    _, problems, written = follow(query)
    assert problems == []
    assert dict(parse_qsl(query[1:])).items() <= dict(parse_qsl(written)).items()


@pytest.mark.parametrize(
    "query",
    [
        "example=mammals&lam=2.5&ties=exact&lower=none&upper=9&grid=64&species=U._arctos",
        "example=anoles&trait=HL&se=fit&lam=inf&species=ahli+%2B+allogus",
        "step=3&seed=007&h_over_tau=2&mirrors=true&scenario=shifts&round=2&sim=nothing_4&lam=1e-05",
        "example=fruit&se=none&lam=9&upper=none&inside=false",
        "example=liolaemids&without=Liolaemus_lutzae&transform=log&lam=5&inside=true",
        "example=mammals&compared=1_inf_auto&grey=true&slice=0.5&tree_zoom=0_90_10.5_30",
    ],
)
def test_a_link_restores_the_view_that_writes_it(query):
    _, problems, written = follow(query)
    assert (problems, written) == ([], query)


def test_a_link_sets_the_models():
    analysis, *_ = follow("example=mammals&lam=inf&lower=none&upper=9")
    assert analysis.multirate.result.data is ts.example("mammals")
    assert analysis.multirate.result.lam == math.inf
    assert (analysis.bounded.result.lower, analysis.bounded.result.upper) == (None, 9)


@pytest.mark.parametrize(
    "bad",
    [
        *("lam=-1", "lam=nan", "lam=true", "lower=4", "lower=max", "grid=1e9", "ties=x", "se=3"),
        *(
            "trait=HL",
            "lambda=4",
            "species=nobody",
            "sim=/etc/passwd",
            "step=99",
            "step=true",
            "h_over_tau=nan",
            *("compared=1_2", "tree_zoom=1_0_0_1", "slice=2", "grey=1", "transform=sqrt"),
        ),
    ],
)
def test_a_bad_value_is_reported_and_the_others_are_kept(bad):
    _, problems, written = follow(f"example=mammals&{bad}&upper=9")
    assert written == "example=mammals&upper=9"
    assert len(problems) == 1
    assert bad.split("=")[0] in problems[0]


def test_nothing_of_a_users_own_data_goes_in_a_link():
    dashboard = Dashboard(ts.simulate(ts.simulate_tree(8)))
    dashboard.multirate.lam, dashboard.bounded.upper, dashboard.analysis.focus.selected = 3, 50, 2
    assert write_link(dashboard.keys) == ""
    assert "lam=3&upper=50&species=" in write_link(dashboard.keys, whole=True)
