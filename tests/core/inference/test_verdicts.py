import json
import pickle

import joint_study
import numpy as np
import pytest

import traitscope as ts
from traitscope.inference.questions import bounds_verdict, rates_verdict

WALLS = {"lower": -0.5, "upper": 0.5}


@pytest.mark.parametrize(
    ("model", "settings", "words"),
    [
        ("bm", {}, "nothing more than plain Brownian motion"),
        ("multirate", {"model": "drifting", "lam": 0.2}, "rates that vary."),
        ("bounded", {"model": "bounded", **WALLS}, "one rate between bounds."),
        (
            "multirate_bounded",
            {"model": "drifting", "lam": 0.2, "sigma2": 0.5, "seed": 2, **WALLS},
            "vary, between bounds.",
        ),
    ],
)
def test_the_model_that_made_the_data_is_the_one_supported(model, settings, words):
    data = ts.simulate(ts.simulate_tree(200, seed=1), **({"seed": 1} | settings))
    found = ts.analyse(data, replicates=39)
    assert found.model == model
    assert words in found.conclusion
    assert found.fit.bounded == ("bounded" in model)
    assert all(verdict in found.paragraph for verdict in found.verdicts)
    assert [v.supported for v in found.verdicts] == ["multirate" in model, "bounded" in model]


def test_bounds_that_are_given_are_used_whatever_their_test_says():
    found = ts.analyse(ts.example("mammals"), lower=0.0, replicates=19)
    assert (found.bounds.supported, found.within, found.model) == (False, (0.0, None), "bounded")
    assert found.rates.bounded
    assert "that were given" in found.conclusion


def test_each_verdict_alone_and_the_table_of_models_say_the_same():
    data = ts.example("anoles")
    found = ts.analyse(data)
    assert found.verdicts == (rates_verdict(data).verdict, bounds_verdict(data).verdict)
    assert ts.compare_models(data).verdict == found.verdicts[1]
    assert [check.rival.cause for check in found.rates.checks][-1] == "bounds"
    assert [check.rival.cause for check in found.bounds.tests["bm"].checks][-1] == "rates"
    assert pickle.loads(pickle.dumps(found)).verdicts[0].question == "Do rates vary?"
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["verdicts"] == list(
        found.verdicts
    )


def test_variable_rates_enter_the_table_by_their_evidence():
    data = ts.example("anoles")
    table = ts.compare_models(data, replicates=0).table
    fit, k = table["log_likelihood"], table["k"]
    assert fit["multirate"] - fit["bm"] == pytest.approx(ts.lambda_path(data).gain)
    gain = ts.lambda_path(data, lower="min", upper="max").gain
    assert fit["multirate_bounded"] - fit["bounded"] == pytest.approx(gain)
    assert (k["multirate"], k["multirate_bounded"]) == (3, 5)


@pytest.mark.parametrize(("lam", "h_over_tau", "false"), [(np.inf, 0.5, 0), (0.3, 0, 1)])
def test_neither_model_often_passes_for_the_other(lam, h_over_tau, false):
    found = [joint_study.verdict_run(lam, h_over_tau, False, seed, 19) for seed in range(30)]
    counts = np.sum(found, axis=0)
    assert counts[false] <= 5  # At a true 5%, more would come once in 300 studies.
    assert counts[1 - false] >= 24
    assert counts[2] >= 2 / 3 * counts[1] or false  # Most real walls beat a smooth landscape too.
