import math

import pytest

import traitscope as ts
from traitscope.app.learn import LearnSettings, simulated
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.links import read_link, write_link
from traitscope.app.models.sources import EXAMPLE_SOURCES, given


def follow(query):
    analysis, lesson = Analysis(EXAMPLE_SOURCES["anoles"]), LearnSettings()
    own = (lesson, ["step", "mirrors", "scenario", "h_over_tau"])
    problems = read_link(
        query, analysis, lambda spec: given(simulated(spec), "Simulation", ("sim", spec)), own
    )
    return analysis, problems, write_link(analysis, own)


@pytest.mark.parametrize(
    "query",
    [
        "example=mammals&lam=2.5&ties=exact&lower=none&upper=9&grid=64&species=U._arctos",
        "example=anoles&trait=HL&lam=inf&se=fit&species=ahli+%2B+allogus",
        "step=3&mirrors=true&scenario=shifts&h_over_tau=2&sim=nothing_4&lam=1e-05",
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
        ),
    ],
)
def test_a_bad_value_is_reported_and_the_others_are_kept(bad):
    _, problems, written = follow(f"example=mammals&{bad}&upper=9")
    assert written == "example=mammals&upper=9"
    assert len(problems) == 1
    assert bad.split("=")[0] in problems[0]


def test_nothing_of_a_users_own_data_goes_in_a_link():
    analysis = Analysis(given(ts.simulate(ts.simulate_tree(8))))
    analysis.multirate.lam, analysis.bounded.upper, analysis.focus.selected = 3.0, 50.0, 2
    assert write_link(analysis) == ""
