import pickle

import numpy as np
import pytest
from gaussian_reference import (
    ancestry,
    contrast_projector,
    mean_rates,
    random_data,
    rate_precision,
    tip_covariance,
    uneven_data,
)
from hypothesis import given, settings
from scipy.optimize import minimize
from scipy.stats import norm

import traitscope as ts
from traitscope.engine.mixture import quantiles
from traitscope.multirate.clades import nearest_run

Z = norm.ppf(0.975)


def dense_covariance(fit):
    return np.linalg.inv(sum(rate_precision(fit.data, fit.node_log_rates, fit.lam)))


def time_average(tree, branches):
    midpoints = (np.eye(tree.n_nodes) + np.eye(tree.n_nodes)[tree.parent]) / 2
    return np.average(midpoints, axis=0, weights=tree.branch_length * branches)


def fast_clade(n_tips=200):
    """A quarter of a tree that evolves 30 times as fast as the rest."""
    tree = ts.simulate_tree(n_tips, shape="balanced")
    node = int(np.abs(tree.clade_tips - n_tips / 4).argmin())
    inside = ancestry(tree)[:, node] > 0
    stretched = ts.Tree(tree.parent, tree.branch_length * np.where(inside, 30, 1), tree.tip_names)
    return ts.Dataset(tree, ts.simulate(stretched, seed=1).values), node, inside


@pytest.mark.parametrize("errors", [False, True])
@pytest.mark.parametrize("shape", ["birth", "ladder", "star"])
def test_intervals_at_one_lambda_match_dense_matrices(shape, errors):
    data = uneven_data(11, 14, shape, errors)
    tree, intervals = data.tree, ts.rate_intervals(data, 0.4 * data.tree.height, se=None)
    log_rates, covariance = intervals.fit.node_log_rates, dense_covariance(intervals.fit)
    margin = Z * np.sqrt(np.diag(covariance))
    assert np.log(intervals.node_lower) == pytest.approx(log_rates - margin, abs=1e-6)
    assert np.log(intervals.node_upper) == pytest.approx(log_rates + margin, abs=1e-6)

    steps = 1e-5 * np.eye(tree.n_nodes)
    ratios = [mean_rates(tree, log_rates + d) / mean_rates(tree, log_rates - d) for d in steps]
    slopes = np.log(ratios).T / 2e-5
    margin = Z * np.sqrt(np.diag(slopes @ covariance @ slopes.T))
    assert intervals.branch_upper == pytest.approx(intervals.fit.branch_rates * np.exp(margin))


@pytest.mark.parametrize("errors", [False, True])
@pytest.mark.parametrize("shape", ["birth", "ladder", "star"])
def test_a_clades_ratio_matches_a_dense_fit_with_a_jump(shape, errors):
    data = uneven_data(11, 14, shape, errors)
    tree, lam, inside = data.tree, 0.4 * data.tree.height, ancestry(data.tree)[:, 2]
    n, paths = tree.n_nodes, ancestry(tree)[tree.tips]
    rises = np.eye(n + 1)[1:n] - np.eye(n + 1)[tree.parent[1:]]
    prior = rises.T @ (lam / tree.branch_length[1:, None] * rises) + np.diag([0] * n + [1 / 9])

    def variances(point):
        return tree.branch_length * mean_rates(tree, point[:n]) * np.exp(point[n] * inside)

    def misfit(point):
        covariance = tip_covariance(tree, variances(point), data.se)
        volume = np.linalg.slogdet(covariance)[1] + np.log(np.linalg.inv(covariance).sum())
        squares = data.values @ contrast_projector(covariance) @ data.values
        return (volume + squares + point @ prior @ point) / 2

    start = np.append(ts.fit_multirate(data, lam, se=None).node_log_rates, 0)
    best = minimize(misfit, start, jac="3-point", tol=1e-8).x
    projector = contrast_projector(tip_covariance(tree, variances(best), data.se))
    slopes = [(variances(best + d) - variances(best - d)) / 2e-5 for d in 1e-5 * np.eye(n + 1)]
    moves = np.array([(paths * slope) @ paths.T @ projector @ data.values for slope in slopes])
    covariance = np.linalg.inv(prior + moves @ projector @ moves.T / 2)
    contrast = np.append(time_average(tree, inside) - time_average(tree, 1 - inside), 1)
    expected = contrast @ best + np.array([-Z, 0, Z]) * np.sqrt(contrast @ covariance @ contrast)
    clade = ts.rate_intervals(data, lam, se=None).clade(2)
    assert np.log([clade.lower, clade.ratio, clade.upper]) == pytest.approx(expected, abs=0.01)


def test_scattered_species_are_said_not_to_be_a_clade():
    intervals = ts.rate_intervals(ts.example("anoles"))
    scattered = intervals.clade(["ahli", "garmani", "krugi", "cybotes"])
    assert scattered.summary().startswith("The 4 species that you named are not a clade")
    assert f"all {scattered.n_tips} descendants" in scattered.summary()
    for tips in (["ahli", "garmani"], ["ahli", "allogus", "rubribarbus"]):
        assert intervals.clade(tips).summary().startswith("The clade")


def test_no_lambda_is_offered_at_which_an_unremarkable_clade_would_stand_out():
    intervals = ts.rate_intervals(ts.example("mammals"))
    clades = [intervals.clade(node) for node in range(1, 40)]
    tempting = [c for c in clades if not c.distinct and (c.ratio_lower > 1).any()]
    assert tempting
    assert all(c.lam_range is None and "λ" not in c.heading() for c in tempting)


def test_fitted_noise_enters_the_intervals_as_a_known_error_would():
    data = ts.example("liolaemids")
    fitted = ts.rate_intervals(data, 50.0, "exact", "fit")
    known = ts.Dataset(data.tree, data.values, np.full(257, fitted.fit.fitted_se))
    assert fitted.node_upper == pytest.approx(ts.rate_intervals(known, 50.0).node_upper, rel=2e-3)


def test_distinct_branches_match_dense_matrices():
    data = fast_clade(40)[0]
    tree, intervals = data.tree, ts.rate_intervals(data, 0.3)
    own = np.array([time_average(tree, row) for row in np.eye(tree.n_nodes)[1:]])
    contrasts = own - time_average(tree, 1)
    sd = np.sqrt(np.diag(contrasts @ dense_covariance(intervals.fit) @ contrasts.T))
    expected = np.abs(contrasts @ intervals.fit.node_log_rates) > Z * sd
    assert 5 < expected.sum() < 70
    assert intervals.branches.distinct.tolist() == expected.tolist()


def test_a_chosen_lambda_is_averaged_over_with_a_prior_flat_in_its_inverse_root():
    data = ts.example("anoles")
    path, averaged = ts.lambda_path(data), ts.rate_intervals(data)
    spread = path.lams[8:] ** -0.5
    edges = np.r_[spread[0], (spread[1:] + spread[:-1]) / 2, 0]
    weights = np.exp(path.evidence[8:]) * -np.diff(edges)
    shares = []
    for lam in path.lams[8:]:
        fixed = ts.rate_intervals(data, lam)
        mean = fixed.fit.node_log_rates
        sd = np.maximum(np.log(fixed.node_upper) - mean, mean - np.log(fixed.node_lower)) / Z
        shares.append(norm.cdf(np.log([averaged.node_lower, averaged.node_upper]), mean, sd))
    lower, upper = np.average(shares, axis=0, weights=weights)
    assert lower == pytest.approx(0.025, abs=2e-4)
    assert upper == pytest.approx(0.975, abs=2e-4)


def test_one_rate_has_the_interval_of_a_sample_variance():
    intervals = ts.rate_intervals(ts.example("mammals"), np.inf, "exact")
    margin = np.log(intervals.node_upper / intervals.node_lower) / 2
    assert margin == pytest.approx(Z * np.sqrt(2 / 49))
    assert not intervals.distinct.any()


def test_a_fast_clade_stands_out():
    data, node, inside = fast_clade()
    intervals = pickle.loads(pickle.dumps(ts.rate_intervals(data)))
    clade = intervals.clade(data.tree.node_names[node])
    assert 5 < clade.lower < clade.ratio < clade.upper < 60
    assert clade.lam_range[0] < intervals.lam < clade.lam_range[1]
    assert "clearly faster for λ from" in repr(clade)
    assert intervals.distinct[inside].mean() > 0.9
    at_rung = ts.rate_intervals(data, clade.lams[14]).clade(node)
    assert at_rung.lower == pytest.approx(clade.ratio_lower[14])


def test_nothing_stands_out_in_the_mammals():
    intervals = ts.rate_intervals(ts.example("mammals"))
    clade = intervals.clade(["L._guanicoe", "O._hemionus"])
    assert not intervals.distinct.any()
    assert clade.lower < 1 < clade.upper
    assert "do not show that it differs" in repr(clade)
    assert "averaged over λ" in repr(intervals)
    with pytest.raises(ts.InputError, match="whole tree"):
        intervals.clade(0)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(random_data)
def test_intervals_are_finite_and_hold_their_estimates(data):
    for lam in ("auto", 1e-4 * data.tree.height):
        intervals = ts.rate_intervals(data, lam)
        for table in (intervals.nodes, intervals.tips, intervals.branches):
            assert table.eval("0 < lower <= rate <= upper < 1e12").all()
        shortest = intervals.clade(1 + int(data.tree.branch_length[1:].argmin()))
        assert 0 < shortest.lower <= shortest.ratio <= shortest.upper < np.inf


def test_quantiles_of_a_mixture_with_a_spike():
    weights, means, sds = np.array([0.9, 0.1]), np.array([[0.0], [3.0]]), np.array([[1e-8], [1.0]])
    assert quantiles(weights, means, sds, Z) == pytest.approx(3 + norm.ppf(0.75))
    assert quantiles(weights, means, sds, -Z) == pytest.approx(0, abs=1e-7)


def test_the_range_of_lambda_is_the_nearest_unbroken_run():
    lams, holds = 10.0 ** np.arange(7), np.array([1, 1, 0, 0, 1, 1, 0], dtype=bool)
    assert nearest_run(lams, holds, 50.0) == (1, 10)
    assert nearest_run(lams, holds, np.inf) == (1e4, 1e5)
    assert nearest_run(lams, holds & False, 1.0) is None
