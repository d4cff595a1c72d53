from dataclasses import replace

import joint_study
import numpy as np
import pytest
from bounded_reference import Dense, dataset
from gaussian_reference import mean_rates, mirrored
from studies import Study

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.multirate.objective import evaluate, new_workspace
from traitscope.multirate.settings import RateSettings

EXTREMES = {"lower": "min", "upper": "max"}
VALUES = [0.0, 0.3, 0.55, 1.0, 0.8]
TINY = {
    "plain": ("(((a:1,b:1):1,c:2):0.5,(d:1.5,e:1.5):1);", None),
    "polytomy": ("((a:1,b:1,c:1):1,d:2,e:2);", None),
    "fossils": ("(((a:0.2,b:1):1,c:0.3):0.5,(d:1.5,e:0.4):1);", None),
    "sampled ancestor": ("(((a:1,b:0):1,c:2):0.5,(d:1.5,e:1.5):1);", None),
    "errors": ("(((a:1,b:1):1,c:2):0.5,(d:1.5,e:1.5):1);", [0.05, 0.2, 0.1, 0.1, 0.3]),
}


@pytest.mark.parametrize("se", ["auto", None])
@pytest.mark.parametrize("name", EXAMPLES)
def test_one_rate_is_the_bounded_fit_and_far_bounds_are_the_free_one(name, se):
    data = ts.example(name)
    for bounds in (EXTREMES, {"lower": "min", "upper": None}):
        joint, bounded = (
            ts.fit_multirate(data, np.inf, "exact", se, **bounds),
            ts.fit_bounded(data, se=se, **bounds),
        )
        assert joint.log_likelihood == pytest.approx(bounded.log_likelihood, abs=1e-3)
        assert joint.node_values == pytest.approx(
            bounded.node_values, abs=1e-3 * np.ptp(data.values)
        )
    lam = data.tree.height / 2
    free, far = (
        ts.fit_multirate(data, lam, se=se),
        ts.fit_multirate(data, lam, se=se, lower=-1e5, upper=1e5),
    )
    assert far.log_likelihood == pytest.approx(free.log_likelihood, abs=1e-2)
    assert far.node_log_rates == pytest.approx(free.node_log_rates, abs=1e-2)
    assert far.node_values == pytest.approx(free.node_values, abs=1e-3 * np.ptp(data.values))


@pytest.mark.parametrize("case", TINY)
def test_tiny_trees_agree_with_dense_quadrature(case):
    data = dataset(TINY[case][0], VALUES, TINY[case][1])
    fit = ts.fit_multirate(data, 2.0, se=None, lower=-0.1, upper=1.1)
    tree = data.tree
    stretched = replace(
        tree, branch_length=tree.branch_length * mean_rates(tree, fit.node_log_rates)
    )
    dense = Dense(replace(data, tree=stretched), 1.0, -0.1, 1.1)
    best = dense.log_likelihood(np.linspace(-0.1, 1.1, 1201)).max()
    assert np.ptp(fit.node_log_rates) > 0.05
    assert fit.log_likelihood == pytest.approx(best, abs=1e-3)
    assert fit.node_values[1] == pytest.approx(dense.mean(1, lambda x: x), abs=1e-3)


@pytest.mark.parametrize("restricted", [False, True])
@pytest.mark.parametrize(("noise", "upper"), [(0, 0.5), (0, None), (0.1, 0.5)])
def test_the_gradient_matches_finite_differences(noise, upper, restricted):
    tree = ts.simulate_tree(25, seed=1)
    data = ts.simulate(tree, "bounded", sigma2=0.2, lower=-0.5, upper=0.5, noise=noise)
    problem = RateSettings(se="fit" if noise else None, lower=-0.5, upper=upper).solve(data).problem
    sample, walls = problem.sample, problem.walls._replace(cells=64)
    point = problem.flat().point + np.random.default_rng(0).normal(0, 0.7, tree.n_nodes + 1)
    stiffness = np.append(0, 0.5 / sample.length[1:])

    def objective(at, gradient):
        return evaluate(sample, walls, stiffness, restricted, at, new_workspace(sample), gradient)

    gradient, spare = np.zeros((2, len(point)))
    objective(point, gradient)
    steps = 1e-4 * np.eye(len(point))
    expected = [(objective(point + d, spare) - objective(point - d, spare)) / 2e-4 for d in steps]
    assert bool(problem.noise_floor) == bool(noise)
    assert gradient == pytest.approx(expected, abs=2e-3)


def test_ancestors_and_the_density_stay_inside_the_walls():
    fit = ts.fit_multirate(ts.example("fruit"), 30, lower=0, upper=100)
    assert fit.ancestors["lower"].min() >= 0
    assert fit.ancestors["upper"].max() <= 100
    assert ts.fit_multirate(fit.data, 30).ancestors["lower"].min() < 0
    x = np.arange(-9.75, 110, 0.5)
    density = fit.density([20, 60, 86], x)
    assert density[:, (x < 0) | (x > 100)].max() == 0
    assert density.sum(axis=1) / 2 == pytest.approx(1, abs=1e-3)


def test_the_density_is_that_of_tips_simulated_at_the_fitted_rates():
    fit = ts.fit_multirate(ts.example("anoles"), 1.0, **EXTREMES)
    tree, walls = fit.data.tree, {"lower": fit.lower, "upper": fit.upper, "root": fit.root}
    stretched = replace(tree, branch_length=tree.branch_length * fit.branch_rates)
    tips = np.concatenate(
        [ts.simulate(stretched, "bounded", seed=s, **walls).values for s in range(600)]
    )
    edges = np.linspace(fit.lower, fit.upper, 401)
    cumulative = np.cumsum(
        fit.density(tree.height, (edges[1:] + edges[:-1]) / 2)[0] * np.diff(edges)
    )
    assert np.searchsorted(np.sort(tips), edges[1:]) / len(tips) == pytest.approx(
        cumulative, abs=0.02
    )


def test_the_order_of_tips_changes_nothing_and_a_bad_bound_is_refused():
    data = ts.example("mammals")
    first, second = (
        ts.fit_multirate(d, 20, **EXTREMES).tip_rates for d in (data, mirrored(data)[0])
    )
    assert second[first.index].to_numpy() == pytest.approx(first.to_numpy(), rel=1e-2)
    for function in (ts.fit_multirate, ts.lambda_path, ts.rate_intervals, ts.rate_variation_test):
        with pytest.raises(ts.InputError, match="inside the data"):
            function(data, lower=2.0)


def test_the_path_and_a_clade_follow_the_bounds():
    data = joint_study.joint(60, 0.5, 0.5, 1)
    path, intervals = (
        ts.lambda_path(data, lower=-0.5, upper=0.5),
        ts.rate_intervals(data, lower=-0.5, upper=0.5),
    )
    assert path.best == intervals.lam != ts.lambda_path(data).best
    far = ts.rate_intervals(data, 0.5, lower=-1e4, upper=1e4).clade(1)
    assert far.ratio == pytest.approx(ts.rate_intervals(data, 0.5).clade(1).ratio, rel=0.02)
    assert intervals.clade(1).ratio != pytest.approx(far.ratio, rel=0.02)


def test_a_quick_study_finds_the_joint_rates_closer_and_their_intervals_honest():
    free, free_cover, error, cover = (
        Study().outcomes(joint_study.recovery_run, (0.5, 0.5), 25).mean(0)
    )
    assert error < 0.72 * free
    assert free_cover < 0.8 < 0.88 < cover
