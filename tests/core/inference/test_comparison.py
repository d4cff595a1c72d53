import json

import numpy as np
import pytest
from bounded_reference import bounded_data

import traitscope as ts


def test_aic_favours_bounds_on_the_mammals_and_the_verdict_does_not():
    comparison = ts.compare_models(ts.example("mammals"), models=(), replicates=39)
    table = comparison.table
    assert table["k"].to_dict() == {"bm": 2, "ou": 3, "eb": 3, "bounded": 4}
    assert table["aic"].tolist() == pytest.approx([154.157, 155.282, 156.157, 148.855], abs=2e-3)
    assert table.loc["bounded", "aicc"] == pytest.approx(148.855 + 40 / 44, abs=2e-3)
    assert not comparison.supported
    assert comparison.verdict.startswith("No evidence of bounds")
    assert "means nothing unless" in comparison.summary()


def test_supported_bounds_have_their_h_over_tau_interpreted():
    seen = []
    data = bounded_data(150, 1.0)
    comparison = ts.compare_models(data, replicates=19, progress=lambda *step: seen.append(step))
    assert comparison.supported
    assert "means nothing unless" not in comparison.summary()
    assert seen == sorted(seen)
    assert seen[-1][0] == seen[-1][1]
    saved = json.loads(json.dumps(comparison.to_dict(), allow_nan=False))
    assert saved["tests"]["ou"]["p_value"] == 0.05
    assert [row["model"] for row in saved["models"]][:4] == ["bm", "ou", "eb", "bounded"]


def test_a_pull_toward_an_optimum_is_not_called_bounds():
    data = ts.simulate(ts.simulate_tree(100), "ou", alpha=4.0)
    comparison = ts.compare_models(data, replicates=39)
    assert not comparison.tests["ou"].supported
    assert not comparison.supported


def test_a_fitted_error_enters_every_model():
    data = bounded_data(noise=0.1)
    comparison = ts.compare_models(data, se="fit", models=(), replicates=0)
    assert comparison.table["k"].tolist() == [3, 4, 4, 5]
    assert all(fit.fitted_se > 0 for fit in (*comparison.baselines.values(), comparison.bounded))


@pytest.mark.parametrize("options", [{"replicates": 0}, {"lower": None, "upper": None}])
def test_without_tests_there_is_no_finding(options):
    comparison = ts.compare_models(bounded_data(5), **options)
    assert (comparison.tests, comparison.supported) == ({}, False)
    assert comparison.verdict.startswith("No bounds were tested")


def test_aicc_is_infinite_with_too_few_tips():
    assert ts.compare_models(bounded_data(5), replicates=0).table.loc["bounded", "aicc"] == np.inf


def test_a_large_tree_gets_the_landscape_only_when_it_is_asked_for():
    data = ts.simulate(ts.simulate_tree(1001, seed=1), seed=1)
    assert "landscape" not in ts.compare_models(data, replicates=0).scores
    assert "landscape" in ts.compare_models(data, models=["landscape"], replicates=0).scores
