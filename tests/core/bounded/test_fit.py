import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from bounded_reference import Dense, bounded_data, dataset, log_likelihood
from scipy.optimize import minimize

import traitscope as ts

# Log-likelihood and σ² with bounds at the extremes, from a separate implementation (Gaussian
# mixtures and one grid for the whole interval) that was unchanged to 1e-5 on doubling its grid.
CONVERGED = {
    "mammals": (-70.4277, 0.095782),
    "anoles": (13.2295, 0.021406),
    "liolaemids": (-707.7842, 4.8469),
    "turtles": (-150.5945, 0.026974),
    "primates": (-141.5546, 0.032934),
}


@pytest.fixture(scope="module")
def mammals():
    return ts.example("mammals")


@pytest.mark.parametrize("name", CONVERGED)
def test_the_fit_to_exact_tips_meets_the_converged_values(name):
    data = ts.example(name)
    fit = ts.fit_bounded(data, se=None)
    assert fit.log_likelihood == pytest.approx(CONVERGED[name][0], abs=1e-3)
    assert fit.sigma2 == pytest.approx(CONVERGED[name][1], rel=1e-3)
    assert (fit.lower, fit.upper) == (data.values.min(), data.values.max())
    assert (fit.k, fit.converged, fit.notes) == (4, True, ())
    crossing = (fit.upper - fit.lower) ** 2 / fit.sigma2
    assert fit.h_over_tau == pytest.approx(data.tree.height / crossing)


@pytest.mark.parametrize("se", [None, "fit"])
def test_no_bounds_is_brownian_motion(mammals, se):
    fit, bm = ts.fit_bounded(mammals, None, None, se=se), ts.fit_bm(mammals, se)
    assert (fit.log_likelihood, fit.sigma2) == pytest.approx((bm.log_likelihood, bm.sigma2), 1e-12)
    assert fit.root == pytest.approx(bm.root)
    assert (fit.k, fit.fitted_se, fit.h_over_tau) == (bm.k, bm.fitted_se, None)


@pytest.mark.parametrize("far", [1e3, 1e12, 1e300, np.inf])
def test_far_bounds_are_brownian_motion(mammals, far):
    fit, bm = ts.fit_bounded(mammals, -far, far), ts.fit_bm(mammals)
    assert fit.log_likelihood == pytest.approx(bm.log_likelihood, abs=1e-6)
    assert fit.sigma2 == pytest.approx(bm.sigma2, rel=2e-4)


@pytest.mark.parametrize(
    ("lower", "upper", "rules", "k"),
    [
        (0, 8.5, ("known", "known"), 2),
        ("min", None, ("extreme", "none"), 3),
        (0.0, "fit", ("known", "fit"), 3),
        ("fit", "max", ("fit", "extreme"), 4),
    ],
)
def test_each_bound_has_its_own_rule(mammals, lower, upper, rules, k):
    fit = ts.fit_bounded(mammals, lower, upper)
    assert (fit.lower_rule, fit.upper_rule, fit.k) == (*rules, k)
    assert fit.bound_settings == (lower, upper)


def test_fitted_bounds_on_exact_tips_are_the_extremes(mammals):
    fit = ts.fit_bounded(mammals, "fit", "fit")
    assert (fit.lower, fit.upper) == (mammals.values.min(), mammals.values.max())


@pytest.mark.parametrize("h_over_tau", [1e-6, 0.1, 1, 3, 10, 100])
@pytest.mark.parametrize("tips", [4, 15, 50])
def test_no_rate_on_a_fine_scan_beats_the_fit(tips, h_over_tau):
    data = bounded_data(tips, h_over_tau, seed=tips + int(h_over_tau))
    fit = ts.fit_bounded(data)
    rates = ts.fit_bm(data).sigma2 * np.exp(np.arange(-2, 12, 0.1))
    best = max(log_likelihood(data, rate, fit.lower, fit.upper, 16) for rate in rates)
    assert fit.log_likelihood > best - 5e-4


def test_with_errors_the_bounds_are_fitted_and_may_lie_inside_the_data():
    noisy = bounded_data(60, 1.0, noise=0.1)
    data = replace(noisy, se=np.full(60, 0.1))
    fit = ts.fit_bounded(data)
    assert (fit.lower_rule, fit.upper_rule, fit.k) == ("fit", "fit", 4)
    assert data.values.min() < fit.lower < fit.upper < data.values.max()
    simplex = minimize(
        lambda p: -log_likelihood(data, np.exp(p[0]), p[1], p[2]),
        [0.1, 0.05, 1.0],
        method="Nelder-Mead",
    )
    assert fit.log_likelihood == pytest.approx(-simplex.fun, abs=1e-3)


def test_an_exact_tip_among_noisy_ones_stays_within_the_bounds():
    data = bounded_data(40, 1.0, noise=0.1)
    se = np.where(data.values == data.values.max(), 0.0, 0.1)
    assert ts.fit_bounded(replace(data, se=se)).upper >= data.values.max()


@pytest.mark.parametrize("se", [1e-5, 1e-30])
def test_vanishing_errors_leave_the_exact_fit_between_wider_bounds(se):
    data = bounded_data(30, 1.0)
    fit = ts.fit_bounded(replace(data, se=np.full(30, se)), 0, 1)
    assert fit.log_likelihood == pytest.approx(ts.fit_bounded(data, 0, 1).log_likelihood, abs=1e-4)


def test_the_reported_estimates_give_the_reported_likelihood():
    data = bounded_data(12, 0.2, seed=3, noise=0.1)
    data = replace(data, se=np.full(12, 0.1))
    fit = ts.fit_bounded(data)
    dense = Dense(data, fit.sigma2, fit.lower, fit.upper).log_likelihood(fit.root)
    assert fit.log_likelihood == pytest.approx(dense[0], abs=1e-3)


def test_a_common_error_is_recovered():
    fit = ts.fit_bounded(bounded_data(300, 0.3, noise=0.05), se="fit")
    assert fit.k == 5
    assert fit.fitted_se == pytest.approx(0.05, rel=0.2)
    assert fit.sigma2 == pytest.approx(0.3, rel=0.3)


def test_a_common_error_of_zero_is_found(mammals):
    fit = ts.fit_bounded(mammals, se="fit")
    assert fit.fitted_se == 0
    assert fit.log_likelihood == pytest.approx(CONVERGED["mammals"][0], abs=1e-3)


@pytest.mark.parametrize("se", [None, "fit"])
@pytest.mark.parametrize(("shift", "scale", "time"), [(1e6, 1, 1), (0, 1e-9, 1e7), (5, -300, 1e-6)])
def test_units_and_mirroring_change_only_the_jacobian(shift, scale, time, se):
    data = bounded_data(40, noise=0.08)
    tree = replace(data.tree, branch_length=data.tree.branch_length * time)
    moved = replace(data, tree=tree, values=shift + scale * data.values)
    fit, other = ts.fit_bounded(data, se=se), ts.fit_bounded(moved, se=se)
    jacobian = 40 * np.log(abs(scale))
    assert other.log_likelihood + jacobian == pytest.approx(fit.log_likelihood, abs=1e-4)
    assert other.sigma2 * time / scale**2 == pytest.approx(fit.sigma2, rel=1e-3)
    assert (other.root - shift) / scale == pytest.approx(fit.root, abs=1e-3)


def test_a_tip_at_the_root_fixes_it_and_has_no_density():
    data = dataset("(a:0,(b:1,c:1):1,(d:1,e:1):1);", [0.4, 0.0, 0.2, 1.0, 0.7])
    fit = ts.fit_bounded(data)
    assert fit.root == pytest.approx(0.4)
    assert "root is fixed" in fit.notes[0]
    expected = Dense(data, fit.sigma2, 0.0, 1.0).log_likelihood(0.4)[0]
    assert fit.log_likelihood == pytest.approx(expected, abs=1e-5)


def test_tips_without_history_are_said_to_be_uniform():
    data = dataset("((a:1,b:1):1,(c:1,d:1):1);", [0.0, 0.9, 0.1, 1.0])
    fit = ts.fit_bounded(data)
    assert fit.log_likelihood == pytest.approx(0, abs=1e-4)
    assert "any higher σ² fits as well" in fit.notes[0]
    assert fit.facts()[0] == ("rate σ²", "too high to estimate")


def test_errors_that_explain_everything_are_reported():
    rng = np.random.default_rng(1)
    data = replace(bounded_data(30), values=rng.normal(0, 0.5, 30), se=np.ones(30))
    assert any("Measurement error" in note for note in ts.fit_bounded(data).notes)


@pytest.mark.parametrize("grid", [16, 17, 100, 2048])
def test_a_given_grid_is_used_and_its_error_shown(mammals, grid):
    fit = ts.fit_bounded(mammals, grid=grid)
    model = mammals, fit.sigma2, fit.lower, fit.upper
    assert fit.grid == grid
    assert fit.log_likelihood == pytest.approx(log_likelihood(*model, grid), abs=1e-10)
    error = abs(fit.log_likelihood - log_likelihood(*model, 256))
    assert fit.grid_error == pytest.approx(error, rel=0.1, abs=1e-9)


def test_the_automatic_grid_grows_where_the_coarsest_falls_short():
    data = bounded_data(1000, 0.01, shape="ladder", root=0.02)
    coarse, fit = ts.fit_bounded(data, 0, 1, grid=16), ts.fit_bounded(data, 0, 1)
    assert "A finer grid" in coarse.notes[0]
    assert fit.log_likelihood == pytest.approx(
        log_likelihood(data, fit.sigma2, 0, 1, 200), abs=1e-3
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lower": 2.0}, 'lower bound, 2.0, is inside the data: "M._mephitis"'),
        ({"upper": 7}, "upper bound, 7.0, is inside the data"),
        ({"lower": 9, "upper": 0}, "wrong side"),
        ({"lower": 5, "upper": 4, "se": "fit"}, "must be below"),
        ({"lower": "max"}, "lower bound is 'max'"),
        ({"upper": float("nan")}, "upper bound is nan"),
        ({"lower": True}, "lower bound is True"),
        ({"grid": 15}, "from 16 to 2,048"),
        ({"grid": 10**9}, "from 16 to 2,048"),
        ({"grid": 50.5}, "whole number"),
        ({"se": 0.1}, "se is 0.1"),
    ],
)
def test_bad_settings_are_refused_by_name(mammals, options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.fit_bounded(mammals, **options)


def test_h_over_tau_is_interpreted_only_for_known_or_supported_bounds(mammals):
    fit = ts.fit_bounded(mammals)
    assert "means nothing unless" in fit.summary()
    assert "shaped the trait" in fit.describe_crossings(supported=True)
    assert "few lineages" in ts.fit_bounded(mammals, -5, 12).summary()
    assert "H/τ" not in ts.fit_bounded(mammals, upper=None).summary()


def test_a_fit_survives_json_and_pickling(mammals):
    fit = ts.fit_bounded(mammals, upper=None)
    saved = json.loads(json.dumps(fit.to_dict(), allow_nan=False))
    assert (saved["sigma2"], saved["upper"], saved["tips"]) == (fit.sigma2, None, 49)
    assert pickle.loads(pickle.dumps(fit)).node_values == pytest.approx(fit.node_values)


def test_tips_beyond_a_given_bound_are_named():
    data = ts.example("turtles")
    (note,) = ts.fit_bounded(data, lower=2.4).notes
    assert (note.code, len(note.names)) == ("beyond-bound", (data.values < 2.4).sum())
