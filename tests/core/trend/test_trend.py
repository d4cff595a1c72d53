import math

import numpy as np
import pytest
from effects_reference import covariance, profiled, with_fossils
from effects_study import simulated
from scipy.optimize import minimize

import traitscope as ts


@pytest.mark.parametrize("truth", [-0.4, 0.3])
def test_without_drift_it_is_the_dense_maximum_with_fossils_too(truth):
    tree = with_fossils(ts.simulate_tree(40, height=6, seed=5))
    data = ts.simulate(tree, "trend", trend=truth, seed=1)
    end, start = tree.depth, tree.depth - tree.branch_length

    def loss(x):
        variance = np.exp(x[0]) * (np.exp(x[1] * end) - np.exp(x[1] * start)) / x[1]
        return -profiled(covariance(tree, variance), data.values)[0]

    best = minimize(loss, [0.0, truth])
    found = ts.rate_trend(data, math.inf, se=None, replicates=0)
    assert found.direction is None
    assert (found.trend, found.log_likelihood) == pytest.approx((best.x[1], -best.fun), abs=1e-3)
    for trend in (found.lower, found.upper):
        held = minimize(lambda x, trend=trend: loss([x[0], trend]), best.x[:1])
        assert held.fun - best.fun == pytest.approx(1.9207, abs=0.02)
    slope = np.diff(np.log(found.curve["rate"])) / np.diff(found.curve["time"])
    np.testing.assert_allclose(slope[1:-1], found.trend, atol=0.06)


def share_within_band(data):
    tree, log_rates = data.tree, data.truth.node_log_rates
    curve, inside = ts.rate_trend(data, replicates=0).curve.iloc[4:-1:8], []
    for time, lower, upper in curve[["time", "lower", "upper"]].to_numpy():
        alive = np.flatnonzero((tree.depth - tree.branch_length < time) & (time <= tree.depth))
        ends = [[tree.parent[node], node] for node in alive]
        truth = np.mean([np.interp(time, tree.depth[pair], log_rates[pair]) for pair in ends])
        inside.append(lower < np.exp(truth) < upper)
    return np.mean(inside)


def test_a_slowdown_is_found_on_top_of_drift_and_the_band_holds_the_true_mean_rate():
    trees = [ts.simulate_tree(150, seed=seed) for seed in range(20)]
    sets = [ts.simulate(tree, "trend", trend=-4, lam=1, seed=at) for at, tree in enumerate(trees)]
    assert np.mean([share_within_band(data) for data in sets]) > 0.85
    found, tree = ts.rate_trend(sets[2], replicates=39), trees[2]
    assert (found.supported, "slowed down" in found.verdict) == (True, True)
    assert found.lower < -4 < found.upper
    clade = found.clade_curve(node := int(np.abs(tree.clade_tips - 30).argmin()))
    assert (clade["time"].iloc[0], clade["lineages"].iloc[-1]) == (
        tree.depth[tree.parent[node]],
        tree.clade_tips[node],
    )


def test_drift_alone_is_seldom_called_a_trend():
    sets = [ts.simulate(ts.simulate_tree(80, seed=s), "drifting", seed=s) for s in range(12)]
    assert sum(ts.rate_trend(data, replicates=19).supported for data in sets) <= 2


def test_a_pull_is_named_beside_a_speedup_that_only_fossils_could_confirm():
    data = ts.simulate(ts.simulate_tree(150, seed=1), "ou", alpha=3, seed=1)
    assert "holds the trait in" in ts.rate_trend(data, replicates=19).verdict


def test_noise_that_is_too_slight_to_be_fitted_is_no_speed_up():
    data = simulated("0.3, noise", 2, "trend", trend=0.0)
    assert ts.rate_trend(data, se=None, replicates=0).lower > 0
    found = ts.rate_trend(data, replicates=39)
    assert not found.errors.fitted
    assert (found.supported, found.cause) == (False, "noise")
    assert found.lower < 0


def test_a_direction_is_the_dense_slope_and_is_not_taken_for_a_trend_in_the_rate():
    tree = with_fossils(ts.simulate_tree(100, seed=3))
    data = ts.simulate(tree, "trend", direction=8, seed=3)
    design = np.column_stack([np.ones(100), tree.depth[tree.tips]])
    root, slope = profiled(covariance(tree, tree.branch_length), data.values, design)[1]
    one_rate = ts.trait_trend(data, math.inf, se=None, replicates=0)
    assert (one_rate.root, one_rate.trend) == pytest.approx((root, slope), abs=1e-6)
    found, rate = ts.trait_trend(data, replicates=39), ts.rate_trend(data, replicates=0)
    assert (found.supported, "risen" in found.verdict) == (True, True)
    others = (ts.simulate(tree, "trend", direction=8, seed=seed) for seed in range(60))
    lines = [ts.trait_trend(other, replicates=0) for other in others]
    assert sum(line.lower < 8 < line.upper for line in lines) >= 53
    assert rate.direction == pytest.approx(found.trend)
    assert rate.lower < 0 < rate.upper
    with pytest.raises(ts.InputError, match="fossils"):
        ts.trait_trend(ts.example("mammals"))


def test_the_pull_and_the_early_burst_have_profile_intervals():
    tree = ts.simulate_tree(80, height=5, seed=4)
    data = ts.simulate(tree, "trend", trend=-0.8, seed=4)
    burst, trend = ts.fit_eb(data, se=None), ts.rate_trend(data, math.inf, se=None, replicates=0)
    assert burst.r_interval == pytest.approx((trend.lower, trend.upper), abs=2e-3)
    assert ts.fit_ou(data, se=None).alpha_interval[0] == 0

    pulled = ts.fit_ou(ts.simulate(tree, "ou", alpha=0.6, seed=4), se=None)
    shared = covariance(tree, tree.branch_length)
    for alpha in pulled.alpha_interval:
        shape = np.exp(-2 * alpha * (5 - shared)) * -np.expm1(-2 * alpha * shared)
        best = minimize(
            lambda x, shape=shape: -profiled(np.exp(x[0]) * shape, pulled.data.values)[0], [0.0]
        )
        assert pulled.log_likelihood + best.fun == pytest.approx(1.9207, abs=1e-3)
