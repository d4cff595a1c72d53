from dataclasses import replace

import numpy as np
import pytest
from sample_files import case_files
from scipy.optimize import minimize_scalar
from scipy.stats import multivariate_normal

import traitscope as ts

EXACT, NOISY = ("mammals", "anoles"), ("liolaemids", "turtles", "primates")
PADDED = "((a:1e-8,b:1e-8):1,(c:.5,d:.5):.5);"


def results(data, **se):
    bounded, intervals = ts.fit_bounded(data, **se), ts.rate_intervals(data, **se)
    functions = ts.fit_bm, ts.fit_ou, ts.fit_eb, ts.fit_multirate, ts.lambda_path, ts.cross_validate
    return [
        *(function(data, **se) for function in functions),
        *(bounded, ts.profile_bounded(bounded, "sigma2"), intervals, intervals.clade(1)),
        *(test(data, replicates=2, **se) for test in (ts.rate_variation_test, ts.compare_models)),
    ]


@pytest.mark.parametrize("name", [*EXACT, *NOISY])
def test_the_rule_is_that_noise_must_gain_more_than_one(name):
    data = ts.example(name)
    auto, exact, fitted = (ts.fit_bm(data, se).log_likelihood for se in ("auto", None, "fit"))
    assert (fitted - exact > 1) == (name in NOISY)
    assert auto == (fitted if name in NOISY else exact)


@pytest.mark.parametrize(
    ("name", "se", "words"),
    [
        ("turtles", {}, "show measurement noise"),
        ("turtles", {"se": None}, "taken as exact, as asked"),
        ("mammals", {}, "taken as exact, since"),
    ],
)
def test_every_result_makes_the_same_assumption_and_says_so(name, se, words):
    found = results(ts.example(name), **se)
    (line,) = {result.summary().splitlines()[-1] for result in found}
    assert words in line
    assert {result.to_dict()["tip_errors"] for result in found} == {line}


@pytest.mark.parametrize("se", ["auto", None, "fit"])
def test_a_test_shows_the_gain_that_the_table_shows(se):
    comparison = ts.compare_models(ts.example("turtles"), se=se, replicates=2)
    fit = comparison.table["log_likelihood"]
    for null, test in comparison.tests.items():
        assert test.statistic == pytest.approx(fit["bounded"] - fit[null], abs=1e-9)


def test_given_errors_are_used_and_only_the_other_tips_get_a_fitted_one():
    data = ts.simulate(ts.simulate_tree(200), noise=0.3)
    assert ts.fit_bm(replace(data, se=np.full(200, 0.1))).fitted_se is None
    half = ts.fit_bm(replace(data, se=np.tile([0.3, 0.0], 100)))
    assert half.fitted_se == pytest.approx(0.3, rel=0.25)
    assert half.errors.noisy.tolist() == [False, True] * 100


def test_the_inherited_share_is_pagels_lambda():
    data = ts.simulate(ts.simulate_tree(60), noise=0.5)
    tree = data.tree
    paths = np.array([np.isin(np.arange(tree.n_nodes), tree.lineage(tip)) for tip in tree.tips])
    shared = (paths * tree.branch_length) @ paths.T

    def misfit(signal):
        shape = signal * shared + (1 - signal) * np.eye(60)
        weights = np.linalg.solve(shape, np.ones(60))
        centred = data.values - weights @ data.values / weights.sum()
        scale = centred @ np.linalg.solve(shape, centred) / 60
        return -multivariate_normal(cov=scale * shape).logpdf(centred)

    pagel = minimize_scalar(misfit, bounds=(0, 1)).x
    assert ts.fit_multirate(data).inherited_share == pytest.approx(pagel, abs=1e-3)


def test_sisters_at_distance_zero_are_fitted_with_noise_and_named_or_else_refused():
    data = ts.load(*case_files("zero-distance-sisters"))
    for result in results(data):
        (note,) = (note for note in result.notes if note.code == "coincident-tips")
        assert note.names == ("Homo_sapiens and Pan_troglodytes",)
    with pytest.raises(ts.InputError, match=r"Homo_sapiens.* are at distance zero"):
        ts.fit_bm(data, None)


def test_padding_a_distance_of_zero_changes_nothing():
    values = {"a": 0, "b": 0.5, "c": 1, "d": 2}
    padded, flush = (ts.fit_bm(ts.load(t, values)) for t in (PADDED, PADDED.replace("1e-8", "0")))
    assert (padded.sigma2, padded.fitted_se) == pytest.approx((flush.sigma2, flush.fitted_se), 1e-4)
    assert padded.notes == flush.notes != ()


def test_one_rate_is_brownian_motion_however_high_it_is():
    data = ts.load(PADDED, {"a": 0, "b": 0.5, "c": 1, "d": 2})
    one_rate, plain = ts.fit_multirate(data, np.inf, se=None), ts.fit_bm(data, None)
    assert one_rate.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-6)
    assert one_rate.branch_rates == pytest.approx(plain.sigma2, rel=1e-4)
    assert "inflates the rates" in plain.notes[0]


def test_close_sisters_that_differ_no_more_than_they_should_are_not_taken_for_noise():
    data = ts.load("((a:1e-8,b:1e-8):1,(c:.5,d:.5):.5);", {"a": 0, "b": 1e-4, "c": 1, "d": 2})
    fit = ts.fit_bm(data)
    assert fit.fitted_se is None and not fit.notes
