import dataclasses
import gc
import json
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from gaussian_reference import (
    PEERS,
    contrast_projector,
    gls_root,
    log_likelihood,
    mean_rates,
    mirrored,
    node_covariance,
    penalized_log_likelihood,
    random_data,
    rate_log_likelihood,
    rescaled,
    rounded,
    tip_covariance,
    uneven_data,
    with_tip_at_root,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import traitscope as ts
from traitscope.engine.ties import rounding_variance
from traitscope.multirate import problem
from traitscope.multirate.settings import rate_problem


def fresh(name):
    return dataclasses.replace(ts.example(name))


@pytest.mark.parametrize("peer", PEERS["multirate"], ids=lambda peer: str(peer["lambda"]))
def test_the_mammals_match_or_beat_phytools(peer):
    fit = ts.fit_multirate(ts.example("mammals"), peer["lambda"], ties="exact")
    assert fit.converged
    if peer["lambda"] < 1:
        assert fit.penalized_log_likelihood > peer["penalized_log_likelihood"]
    else:
        expected = peer["penalized_log_likelihood"]
        assert fit.penalized_log_likelihood == pytest.approx(expected, abs=1e-3)
        assert fit.tip_rates.to_dict() == pytest.approx(peer["tip_rates"], rel=0.02)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(random_data, st.sampled_from([0.02, 0.3, 30]), st.sampled_from([None, "fit"]))
def test_everything_reported_matches_dense_matrices(data, lam, se):
    tree = data.tree
    fit = ts.fit_multirate(data, lam * tree.height, se=se)
    errors, log_rates = fit.fitted_se if se else data.se, fit.node_log_rates
    assert fit.converged
    assert fit.branch_rates == pytest.approx(mean_rates(tree, log_rates))
    assert fit.log_likelihood == pytest.approx(
        rate_log_likelihood(data, log_rates, errors), abs=1e-6
    )
    expected = penalized_log_likelihood(data, log_rates, fit.lam, errors)
    assert fit.penalized_log_likelihood == pytest.approx(expected, abs=1e-6)

    variance = tree.branch_length * fit.branch_rates
    nodes, tips = node_covariance(tree, variance), tip_covariance(tree, variance, errors)
    across, inverse = nodes[:, tree.tips], np.linalg.inv(tips)
    assert fit.root == pytest.approx(gls_root(data.values, tips))
    assert fit.node_values == pytest.approx(
        fit.root + across @ contrast_projector(tips) @ data.values
    )
    given_root = np.diag(nodes - across @ inverse @ across.T)
    from_root = (1 - across @ inverse.sum(axis=0)) ** 2 / inverse.sum()
    assert fit.node_sd**2 == pytest.approx(given_root + from_root, abs=1e-7)


@pytest.mark.parametrize(("lam", "errors"), [(1.0, False), (0.1, True), (1e-3, False)])
def test_a_dense_optimiser_cannot_improve_on_the_fit(lam, errors):
    data = uneven_data(2, 8, errors=errors)
    fit = ts.fit_multirate(data, lam * data.tree.height)
    centre = np.log(data.values.var(ddof=1) / data.tree.height)
    best = minimize(
        lambda log_rates: -penalized_log_likelihood(data, log_rates, fit.lam, data.se),
        fit.node_log_rates if lam < 0.01 else np.full(15, centre),
        bounds=[(centre - 10, centre + 10)] * 15,
    )
    assert fit.penalized_log_likelihood == pytest.approx(-best.fun, abs=1e-4)
    assert fit.penalized_log_likelihood >= -best.fun - 1e-7


@settings(derandomize=True, max_examples=25, deadline=None)
@given(random_data, st.sampled_from([None, "fit"]))
def test_infinite_lambda_is_brownian_motion(data, se):
    fit, brownian = ts.fit_multirate(data, np.inf, se=se), ts.fit_bm(data, se)
    assert fit.penalized_log_likelihood == fit.log_likelihood
    assert np.ptp(fit.node_log_rates) == 0
    if not fit.nodes_at_limit:
        assert fit.log_likelihood == pytest.approx(brownian.log_likelihood, abs=1e-7)
        assert fit.branch_rates[1] == pytest.approx(brownian.sigma2, rel=1e-4)


@pytest.mark.parametrize("lam", [1e9, 1e20, 1e300])
def test_huge_lambda_approaches_brownian_motion(lam):
    data = ts.example("anoles")
    expected = ts.fit_bm(data).log_likelihood
    assert ts.fit_multirate(data, lam, "exact").log_likelihood == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["mammals", "anoles", "liolaemids", "turtles", "primates"])
def test_tiny_lambda_converges_within_the_limits(name):
    data = ts.example(name)
    fit = ts.fit_multirate(data, 1e-4 * data.tree.height)
    distance = np.abs(fit.node_log_rates - np.log(data.values.var(ddof=1) / data.tree.height))
    assert fit.converged
    assert distance.max() == pytest.approx(10)
    assert fit.nodes_at_limit == np.count_nonzero(distance > 10 - 1e-9)
    assert f"{fit.nodes_at_limit} nodes have a rate at the limit" in repr(fit)
    assert np.isfinite(ts.fit_multirate(data, 1e-300).node_sd).all()


def test_a_fit_that_runs_out_of_evaluations_says_so(monkeypatch):
    monkeypatch.setattr(problem, "_SETTLED", (1e-10, 3))
    fit = ts.fit_multirate(fresh("anoles"), 0.01)
    assert not fit.converged
    assert "did not converge" in repr(fit)


def test_a_fit_depends_on_neither_earlier_fits_nor_threads():
    lams, shared = [0.007, 3.0, 0.05, "auto", 0.011, 0.3] * 2, fresh("mammals")
    with ThreadPoolExecutor(4) as pool:
        fits = list(pool.map(lambda lam: ts.fit_multirate(shared, lam), lams))
    for lam, fit in zip(lams, fits, strict=True):
        alone = ts.fit_multirate(fresh("mammals"), lam)
        assert np.array_equal(fit.node_log_rates, alone.node_log_rates)


@pytest.mark.parametrize("lam", [0.01, 0.1, 1.0])
def test_a_fit_is_at_least_as_good_as_a_cold_start_and_as_the_ladder(lam):
    solver = rate_problem(ts.example("mammals"), "exact", None)
    drift, rung = solver.units.height / lam, solver.flat()
    for step in range(-4, int(4 * np.log10(drift)) + 1):
        rung = solver.maximise(problem.drift_at(step), rung.point)
    for start in (solver.flat(), rung):
        assert solver.fit(drift).value >= solver.maximise(drift, start.point).value - 1e-6


@pytest.mark.parametrize("lam", [0.05, 2.0, 100.0])
def test_fitting_noise_never_lowers_the_objective(lam):
    plain, noisy = (ts.fit_multirate(ts.example("turtles"), lam, se=se) for se in (None, "fit"))
    assert noisy.penalized_log_likelihood >= plain.penalized_log_likelihood - 1e-6


@pytest.mark.parametrize("lam", ["auto", 0.5, 0.01])
def test_units_and_the_order_of_tips_do_not_matter(lam):
    fit = ts.fit_multirate(ts.example("anoles"), lam)
    data, order = mirrored(rescaled(fit.data, -1e3, 1e6, shift=50))
    other = ts.fit_multirate(data, lam if lam == "auto" else lam * 1e6)
    assert other.lam == pytest.approx(fit.lam * 1e6, rel=1e-6)
    assert other.node_log_rates == pytest.approx(fit.node_log_rates[order], abs=1e-3)


def test_a_sampled_ancestor_shares_its_parents_rate_and_value():
    fit = ts.fit_multirate(uneven_data(1, ancestor=True), 1.0, se=None)
    tree = fit.data.tree
    (tip,) = 1 + np.flatnonzero(tree.branch_length[1:] == 0)
    assert fit.node_log_rates[tip] == fit.node_log_rates[tree.parent[tip]]
    assert fit.node_values[tree.parent[tip]] == pytest.approx(fit.data.values[tree.tips == tip][0])


def test_a_tip_at_the_root_fixes_it_and_adds_no_density():
    others = uneven_data(5)
    fit = ts.fit_multirate(with_tip_at_root(others, 4.0), 3.0)
    covariance = tip_covariance(others.tree, others.tree.branch_length * fit.branch_rates[:-1])
    assert fit.root == pytest.approx(4.0)
    assert fit.log_likelihood == pytest.approx(log_likelihood(others.values, covariance, 4.0))
    assert "distance zero from the root" in fit.notes[0]


def test_ties_act_as_standard_errors_unless_the_tip_has_its_own():
    data = rounded(uneven_data(4, 20), 2.0)
    own = np.where(np.arange(20) < 5, 0.01, 0.0)
    fit = ts.fit_multirate(dataclasses.replace(data, se=own), 5.0)
    errors = np.where(own > 0, own, np.sqrt(rounding_variance(data.values)))
    assert fit.log_likelihood == pytest.approx(
        rate_log_likelihood(data, fit.node_log_rates, errors)
    )
    assert "treated as rounded" in fit.notes[0]


def test_rounding_is_not_taken_for_rate_variation():
    data = rounded(ts.simulate(ts.simulate_tree(200, seed=1), seed=1), 0.6)
    assert ts.fit_multirate(data, ties="exact").lam < 0.1 < 2 < ts.fit_multirate(data).lam


def test_the_mammals_support_no_rate_variation():
    fit = ts.fit_multirate(ts.example("mammals"))
    assert fit.lam == np.inf
    assert "no support for rate variation" in repr(fit)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["lam"] == "inf"


@pytest.mark.parametrize("shape", ["ladder", "star"])
def test_large_lopsided_trees_fit(shape):
    data = ts.simulate(ts.simulate_tree(20_000, shape=shape), "drifting", lam=0.5)
    fit = ts.fit_multirate(data, 0.5)
    assert fit.converged
    assert np.corrcoef(fit.node_log_rates, data.truth.node_log_rates)[0, 1] > 0.4


def test_the_tables_name_their_rows():
    fit = pickle.loads(pickle.dumps(ts.fit_multirate(ts.example("mammals"), 1)))
    branches = fit.branches.set_index("clade")
    assert (len(branches), len(fit.ancestors)) == (96, 48)
    assert branches.loc["M._kirki", "end_rate"] == fit.tip_rates["M._kirki"] == fit.tip_rates.max()
    assert fit.ancestors.loc[0, "value"] == fit.root
    assert (branches.end_time - branches.start_time).tolist() == pytest.approx(
        branches.length.tolist()
    )


def test_what_is_kept_for_a_data_set_goes_with_it():
    data = fresh("mammals")
    ts.fit_multirate(data, 0.01)
    kept = weakref.ref(rate_problem(data, "rounded", None))
    del data
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(
    "options",
    [{"lam": lam} for lam in (0, -1, np.nan, "best", None, True, [1])]
    + [{"ties": "round"}, {"ties": None}, {"se": 0.1}],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ts.InputError, match=r"Use "):
        ts.fit_multirate(ts.example("mammals"), **options)
