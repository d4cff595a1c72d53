import dataclasses
import json

import numpy as np
import pytest
from gaussian_reference import (
    PEERS,
    log_likelihood,
    mirrored,
    model_covariance,
    random_data,
    rescaled,
    uneven_data,
    with_tip_at_root,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import traitscope as ts

FITS = {"bm": ts.fit_bm, "ou": ts.fit_ou, "eb": ts.fit_eb}


def dense(fit):
    se = fit.data.se if fit.fitted_se is None else fit.fitted_se
    return model_covariance(fit.data.tree, fit.sigma2, fit.alpha, fit.r, se)


@pytest.mark.parametrize("name", ["mammals", "anoles", "liolaemids", "turtles", "primates"])
@pytest.mark.parametrize(("model", "tolerance"), [("bm", 1e-6), ("ou", 1e-4), ("eb", 1e-4)])
def test_the_examples_match_the_r_packages(name, model, tolerance):
    fit, peer = FITS[model](ts.example(name), se=None), PEERS[name][model]
    assert fit.log_likelihood == pytest.approx(peer["log_likelihood"], abs=tolerance)
    for field in set(peer) - {"log_likelihood"}:
        assert getattr(fit, field) == pytest.approx(peer[field], rel=1e-3, abs=1e-7)


def test_three_tips_on_a_star_match_the_sample_mean_and_variance():
    fit = ts.fit_bm(ts.Dataset(ts.Tree([-1, 0, 0, 0], [0, 2, 2, 2], ("a", "b", "c")), [1, 2, 6]))
    assert (fit.root, fit.sigma2, fit.k) == pytest.approx((3, 14 / 3 / 2, 2))
    assert fit.log_likelihood == pytest.approx(-1.5 * (np.log(2 * np.pi * 14 / 3) + 1))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(random_data, st.sampled_from(list(FITS)), st.sampled_from([None, "fit"]))
def test_the_likelihood_is_that_of_the_dense_covariance(data, model, se):
    fit = FITS[model](data, se)
    covariance, deviation = dense(fit), data.values - fit.root
    scale = np.sqrt(np.diag(covariance))
    expected = log_likelihood(deviation / scale, covariance / np.outer(scale, scale), 0)
    assert fit.log_likelihood == pytest.approx(expected - np.log(scale).sum(), abs=1e-6)
    assert fit.log_likelihood >= ts.fit_bm(data, se).log_likelihood - 1e-9
    assert fit.k == 2 + (model != "bm") + (se == "fit")


@pytest.mark.parametrize("errors", ["none", "given", "fit"])
@pytest.mark.parametrize("model", ["ou", "eb"])
def test_a_dense_optimiser_finds_the_same_maximum_with_fossil_tips(model, errors):
    data = uneven_data(3, 30, errors=errors == "given")
    truth = {"alpha": 0.3} if model == "ou" else {"r": -0.4}
    covariance = model_covariance(data.tree, 1.0, se=0.1, **truth)
    values = np.random.default_rng(1).multivariate_normal(np.zeros(30), covariance)
    data = dataclasses.replace(data, values=values, se=None if data.se is None else data.se / 5)

    def loss(logs):
        sigma2, speed, noise = np.exp(logs)
        shape = {"alpha": speed} if model == "ou" else {"r": -speed}
        se = noise if errors == "fit" else data.se
        return -log_likelihood(values, model_covariance(data.tree, sigma2, se=se, **shape))

    best = minimize(loss, [0, -1, -2], bounds=[(-9, 3), (-9, 0), (-9, 3)], tol=1e-12)
    fit = FITS[model](data, "fit" if errors == "fit" else None)
    assert fit.log_likelihood == pytest.approx(-best.fun, abs=1e-4)


@pytest.mark.parametrize("model", FITS)
def test_a_tip_at_the_root_fixes_it_and_adds_no_density(model):
    others = uneven_data(5, 20)
    fit = FITS[model](with_tip_at_root(others, 4.0))
    covariance = model_covariance(others.tree, fit.sigma2, fit.alpha, fit.r)
    assert fit.root == pytest.approx(4.0)
    assert fit.log_likelihood == pytest.approx(log_likelihood(others.values, covariance, 4.0))
    assert "first is at distance zero from the root" in fit.notes[0]
    assert FITS[model](fit.data, "fit").root == pytest.approx(4.0)


@pytest.mark.parametrize("model", FITS)
def test_units_and_the_order_of_tips_change_only_the_jacobian(model):
    data = ts.example("turtles")
    fit, other = FITS[model](data), FITS[model](mirrored(rescaled(data, -1e6, 1e-5, 3e7))[0])
    assert other.log_likelihood == pytest.approx(fit.log_likelihood - 226 * np.log(1e6), abs=1e-6)
    assert other.sigma2 == pytest.approx(fit.sigma2 * 1e17, rel=1e-4)


def test_fitted_noise_recovers_the_simulated_noise():
    data = ts.simulate(ts.simulate_tree(3000), noise=0.3, seed=2)
    assert ts.fit_bm(data, "fit").fitted_se == pytest.approx(0.3, rel=0.1)


def test_a_pull_at_the_limit_is_reported():
    tree = ts.simulate_tree(64, shape="balanced")
    length = np.where(tree.n_children == 0, 0.01, tree.branch_length)
    data = ts.Dataset(ts.Tree(tree.parent, length, tree.tip_names), np.tile([1.0, -1.0], 32))
    assert "α is at the limit" in ts.fit_ou(data).notes[0]


def test_the_result_prints_and_is_valid_json():
    fit = ts.fit_ou(ts.example("mammals"))
    assert "half-life 86.9" in repr(fit)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["alpha"] == fit.alpha


def test_unusable_input_is_refused():
    data = uneven_data(0)
    with pytest.raises(ts.InputError, match="se is 'guess'"):
        ts.fit_bm(data, "guess")
    with pytest.raises(ts.InputError, match="not a str"):
        ts.fit_bm("tree.nwk")
    with pytest.raises(ts.InputError, match="must differ between tips"):
        ts.fit_bm(ts.Dataset(data.tree, np.ones(12)))
    tree = ts.Tree([-1, 0, 1, 1, 0], [0, 1, 0, 0, 1], ("a", "b", "c"))
    for fit in (ts.fit_bm, ts.fit_multirate):
        with pytest.raises(ts.InputError, match="distance zero"):
            fit(ts.Dataset(tree, [1, 2, 3]), se=None)
        assert np.isfinite(fit(ts.Dataset(tree, [1, 2, 3], [0.5, 0.5, 0]), se="fit").log_likelihood)


def test_a_rate_that_errors_leave_no_room_for_gets_a_note():
    data = ts.example("mammals")
    for se, noted in ((0.1, False), (30.0, True)):
        notes = ts.fit_bm(ts.Dataset(data.tree, data.values, np.full(49, se))).notes
        assert any("Measurement error accounts" in note for note in notes) == noted
