import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import traitscope as ts
from traitscope.bounded.density import transition_density
from traitscope.multirate.scenarios import REGIMES

STAR = ts.simulate_tree(20_000, shape="star")
# ((a:0.2, b:1.5):0.5, c:1): a and c are fossils.
SMALL = ts.Tree([-1, 0, 1, 1, 0], [0, 0.5, 0.2, 1.5, 1.0], ("a", "b", "c"))
SHARED_TIME = np.array([[0.7, 0.5, 0], [0.5, 2.0, 0], [0, 0, 1.0]])


def exact_cdf(root, variance, lower, upper):
    reach = 9 * np.sqrt(variance)
    low = root - reach if lower is None else max(lower, root - reach)
    high = root + reach if upper is None else min(upper, root + reach)
    x = np.linspace(low, high, 20_001)
    density = transition_density(x, root, variance, lower, upper)
    return lambda values: np.interp(
        values, x, integrate.cumulative_simpson(density, x=x, initial=0)
    )


@pytest.mark.parametrize("t_over_tau", [1e-4, 0.01, 0.05, 0.2, 1, 100])
@pytest.mark.parametrize(("lower", "upper"), [(-5, 5), (-5, None), (None, -4)])
def test_bounded_tips_follow_the_exact_density(t_over_tau, lower, upper):
    sigma2 = 100 * t_over_tau
    data = ts.simulate(STAR, "bounded", sigma2=sigma2, root=-4.6, lower=lower, upper=upper)
    assert stats.kstest(data.values, exact_cdf(-4.6, sigma2, lower, upper)).pvalue > 0.01


def test_the_distribution_test_can_tell_a_rate_that_is_a_fifth_off():
    data = ts.simulate(STAR, "bounded", sigma2=6, root=-4.6, lower=-5, upper=5)
    assert stats.kstest(data.values, exact_cdf(-4.6, 5, -5, 5)).pvalue < 1e-6


def test_a_daughter_follows_the_exact_density_from_her_folded_mother():
    tree = ts.simulate_tree(1500, seed=1)
    values = ts.simulate(tree, "bounded", sigma2=3, lower=0, upper=1).truth.node_values
    x = np.linspace(0, 1, 201)[:, None] * values[1:]
    density = transition_density(x, values[tree.parent[1:]], 3 * tree.branch_length[1:], 0, 1)
    resolved = tree.branch_length[1:] > 1e-3
    assert stats.kstest(integrate.simpson(density, x=x, axis=0)[resolved], "uniform").pvalue > 0.01


@pytest.mark.parametrize("alpha", [0, 0.8])
def test_tips_have_the_mean_and_covariance_of_their_model(alpha):
    options = {"model": "ou", "alpha": alpha, "optimum": -1} if alpha else {}
    draws = [ts.simulate(SMALL, sigma2=2, root=3, seed=s, **options).values for s in range(2000)]
    depth, mean, covariance = np.diag(SHARED_TIME), np.full(3, 3.0), 2 * SHARED_TIME
    if alpha:
        apart = depth[:, None] + depth - 2 * SHARED_TIME
        mean = -1 + 4 * np.exp(-alpha * depth)
        covariance = np.exp(-alpha * apart) * (1 - np.exp(-2 * alpha * SHARED_TIME)) / alpha
    white = np.linalg.solve(np.linalg.cholesky(covariance), (draws - mean).T)
    assert stats.kstest(white.ravel(), "norm").pvalue > 0.01
    np.testing.assert_allclose(np.cov(white), np.eye(3), atol=3 * np.sqrt(2 / 2000))


def test_models_share_their_random_draws():
    tree = ts.simulate_tree(40)
    free = ts.simulate(tree, seed=3).truth.paths().value
    far = ts.simulate(tree, "bounded", lower=-99, upper=99, seed=3).truth.paths().value
    weak = ts.simulate(tree, "ou", alpha=1e-9, seed=3).truth.paths().value
    floor = ts.simulate(tree, "bounded", lower=0, seed=3).truth.paths().value
    np.testing.assert_array_equal(far, free)
    np.testing.assert_allclose(weak, free, atol=1e-7)
    np.testing.assert_array_equal(floor, np.abs(free))


@pytest.mark.parametrize(
    ("options", "law"),
    [
        ({"model": "bounded", "lower": 2, "upper": 7}, stats.uniform(2, 5)),
        ({"model": "ou", "alpha": 2, "optimum": 1, "sigma2": 9}, stats.norm(1, 1.5)),
    ],
)
def test_a_random_root_comes_from_the_stationary_law(options, law):
    roots = [ts.simulate(SMALL, root="random", seed=s, **options).truth.root for s in range(500)]
    assert stats.kstest(roots, law.cdf).pvalue > 0.01


def test_noise_is_added_to_the_tips_only():
    data = ts.simulate(STAR, noise=0.3)
    error = data.values - data.truth.node_values[STAR.tips]
    assert stats.kstest(error / 0.3, "norm").pvalue > 0.01
    assert data.se is None


@pytest.mark.parametrize("model", ["drifting", "shuffled", "shifts", "constant"])
def test_each_branch_changes_by_its_true_rate(model):
    tree = ts.simulate_tree(5000, height=30)
    truth = ts.simulate(tree, model, sigma2=0.2).truth
    change = truth.node_values[1:] - truth.node_values[tree.parent[1:]]
    scaled = change / np.sqrt(truth.branch_rates * tree.branch_length)[1:]
    assert stats.kstest(scaled, "norm").pvalue > 0.01


def test_drifting_log_rates_are_brownian_and_linear_along_a_branch():
    tree = ts.simulate_tree(5000, height=30)
    truth = ts.simulate(tree, "drifting", lam=7).truth
    above, below = truth.node_log_rates[tree.parent[1:]], truth.node_log_rates[1:]
    assert stats.kstest((below - above) / np.sqrt(tree.branch_length[1:] / 7), "norm").pvalue > 0.01
    by_quadrature = integrate.simpson(np.exp(np.linspace(above, below, 201)), dx=1 / 200, axis=0)
    np.testing.assert_allclose(truth.branch_rates[1:], by_quadrature, rtol=1e-8)


def test_shuffled_rates_are_the_drifting_ones_in_another_order():
    tree = ts.simulate_tree(300)
    drifting, shuffled = (
        ts.simulate(tree, m).truth.node_log_rates for m in ("drifting", "shuffled")
    )
    np.testing.assert_array_equal(np.sort(drifting), np.sort(shuffled))
    assert abs(np.corrcoef(shuffled[1:], shuffled[tree.parent[1:]])[0, 1]) < 0.15


def test_regimes_shift_to_a_neighbour_at_the_midpoint():
    tree = ts.simulate_tree(4096, shape="balanced")
    truth = ts.simulate(tree, "shifts", shift_rate=2).truth
    rate = np.exp(truth.node_log_rates)
    regime, above = np.round(np.log10(rate)), tree.parent[1:]
    np.testing.assert_allclose(np.unique(rate), REGIMES)
    assert set(regime[1:] - regime[above]) == {-1, 0, 1}
    np.testing.assert_allclose(truth.branch_rates[1:], (rate[1:] + rate[above]) / 2)
    for neighbours, starts in [(2, regime[above] == 0), (1, regime[above] != 0)]:
        shifted = (regime[1:] != regime[above])[starts]
        chance = 1 - np.exp(-neighbours * 2 / 12)
        assert stats.binomtest(shifted.sum(), len(shifted), chance).pvalue > 0.01


@pytest.mark.parametrize(
    "options", [{"model": "shifts"}, {"model": "ou", "alpha": 2, "root": "random", "noise": 0.1}]
)
def test_the_truth_holds_the_settings_that_repeat_it_and_survives_pickling(options):
    data = pickle.loads(pickle.dumps(ts.simulate(SMALL, seed=8, **options)))
    again = ts.simulate(SMALL, **data.truth.settings)
    np.testing.assert_array_equal(again.values, data.values)
    assert again.truth.nodes.equals(data.truth.nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "levy"}, "no model 'levy'"),
        ({"lower": 0}, 'has no lower.*"bounded"'),
        ({"model": "bounded"}, "needs a lower bound"),
        ({"model": "bounded", "lower": 1, "upper": 1}, "must be below"),
        ({"model": "bounded", "lower": 0, "upper": 1, "root": 2}, "within the bounds"),
        ({"model": "bounded", "lower": 0, "root": "random"}, "two bounds"),
        ({"model": "ou"}, "needs alpha"),
        ({"model": "ou", "alpha": -1}, "at least 0"),
        ({"model": "drifting", "lam": 0}, "above 0"),
        ({"model": "drifting", "lam": 1e-9}, "overflows"),
        ({"sigma2": np.nan}, "finite"),
        ({"root": "middle"}, "finite"),
        ({"noise": -1}, "at least 0"),
        ({"seed": 0.5}, "whole number"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.simulate(ts.simulate_tree(20), **options)


def test_changes_to_a_users_tree_are_reported():
    assert any("root" in note for note in ts.simulate("((a:1,b:1):1,c:2):5;").notes)
