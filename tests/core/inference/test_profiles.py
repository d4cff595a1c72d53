import json
from dataclasses import replace

import numpy as np
import pytest
from bounded_reference import Dense, bounded_data, dataset, log_likelihood
from scipy.optimize import minimize, minimize_scalar

import traitscope as ts
from traitscope.inference.profiles import grid_convergence
from traitscope.parallel import INLINE

CUT = 1.9207


@pytest.fixture(scope="module")
def fit():
    return ts.fit_bounded(bounded_data(100, 0.6), se=None)


@pytest.fixture(scope="module")
def profiles(fit):
    return ts.profile_bounded(fit).profiles


def test_every_profile_peaks_at_the_fit(fit, profiles):
    assert list(profiles) == ["sigma2", "root", "lower", "upper"]
    for name, profile in profiles.items():
        assert (np.diff(profile.values) > 0).all()
        assert profile.log_likelihood.max() == pytest.approx(fit.log_likelihood, abs=1e-3)
        assert profile.low <= profile.estimate == getattr(fit, name) <= profile.high


def test_the_rates_interval_is_asymmetric_and_ends_at_the_cut(fit, profiles):
    rate = profiles["sigma2"]
    assert rate.high - rate.estimate > rate.estimate - rate.low
    for end in (rate.low, rate.high):
        height = log_likelihood(fit.data, end, fit.lower, fit.upper)
        assert height == pytest.approx(fit.log_likelihood - CUT, abs=5e-3)


def test_a_bounds_interval_is_one_sided_and_refits_the_rate(fit, profiles):
    lower, upper = profiles["lower"], profiles["upper"]
    assert (lower.high, upper.low) == (fit.lower, fit.upper)
    refit = ts.fit_bounded(fit.data, lower=lower.low, se=None)
    assert refit.log_likelihood == pytest.approx(lower.threshold, abs=5e-3)


def test_the_roots_profile_agrees_with_dense_quadrature():
    data = dataset("((a:1,b:1):1,(c:1,d:1):1);", [0.1, 0.2, 0.35, 0.3])
    root = ts.profile_bounded(ts.fit_bounded(data, 0, 1), ("root",)).profiles["root"]
    best = minimize_scalar(
        lambda u: -Dense(data, np.exp(u), 0, 1, points=60).log_likelihood(root.high)[0],
        bounds=(-6, 0),
    )
    assert -best.fun == pytest.approx(root.threshold, abs=5e-3)


def test_with_errors_a_bound_has_two_sides_and_the_others_are_refitted():
    data = replace(bounded_data(80, 1.0, noise=0.08), se=np.full(80, 0.08))
    fit = ts.fit_bounded(data)
    upper = ts.profile_bounded(fit, ("upper",)).profiles["upper"]
    assert upper.low < fit.upper < upper.high
    best = minimize(
        lambda p: -log_likelihood(data, np.exp(p[0]), p[1], upper.low),
        [0.1, 0.05],
        method="Nelder-Mead",
    )
    assert -best.fun == pytest.approx(fit.log_likelihood - CUT, abs=5e-3)


def test_an_error_fitted_as_zero_still_widens_the_interval():
    data = bounded_data(15, 0.1, seed=0)
    exact, noisy = (ts.fit_bounded(data, 0, 1, se=se) for se in (None, "fit"))
    assert noisy.fitted_se == 0
    plain, wide = (ts.profile_bounded(f, ("sigma2",)).profiles["sigma2"] for f in (exact, noisy))
    assert wide.low < 0.9 * plain.low
    assert wide.high == pytest.approx(plain.high, rel=1e-2)


def test_flat_profiles_are_open_ended():
    saturated = ts.profile_bounded(ts.fit_bounded(bounded_data(30, 1000), se=None))
    assert saturated.profiles["sigma2"].high == np.inf
    root = saturated.profiles["root"]
    assert (root.low, root.high) == (saturated.fit.lower, saturated.fit.upper)
    assert "open-ended" in saturated.summary()
    saved = json.loads(json.dumps(saturated.to_dict(), allow_nan=False))
    assert saved["intervals"]["sigma2"]["high"] == "inf"
    mammals = ts.profile_bounded(ts.fit_bounded(ts.example("mammals"))).table
    assert (mammals.loc["lower", "low"], mammals.loc["upper", "high"]) == (-np.inf, np.inf)


def test_only_estimated_parameters_have_profiles(fit):
    known = ts.fit_bounded(fit.data, 0, None)
    assert list(ts.profile_bounded(known).profiles) == ["sigma2", "root"]
    with pytest.raises(ts.InputError, match="did not estimate 'lower'"):
        ts.profile_bounded(known, ("lower",))
    with pytest.raises(ts.InputError, match="fit_bounded"):
        ts.profile_bounded(fit.data)


def test_intervals_for_the_rate_cover_it():
    fits = (ts.fit_bounded(bounded_data(50, 0.3, seed)) for seed in range(100))
    rates = [ts.profile_bounded(f, ("sigma2",), executor=INLINE).profiles["sigma2"] for f in fits]
    assert 88 <= sum(rate.low <= 0.3 <= rate.high for rate in rates) < 100


def test_the_likelihood_settles_as_the_grid_grows(fit):
    curve = grid_convergence(ts.fit_bounded(fit.data, grid=20))
    assert curve.grids.tolist() == [16, 20, 24, 32, 48, 64]
    assert curve.log_likelihood[1] == pytest.approx(curve.fit.log_likelihood, abs=1e-9)
    error = np.abs(curve.log_likelihood - curve.log_likelihood[-1])
    assert error[-2] < 1e-7 < error[0] < 1e-3
