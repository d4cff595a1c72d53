from dataclasses import replace

import numpy as np
import pytest
from bounded_reference import Dense, bounded_data, dataset, log_likelihood, reflected
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

import traitscope as ts
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.pruning import prune_upward
from traitscope.engine.tip_errors import tip_errors

VALUES = [0.0, 0.3, 0.55, 1.0, 0.8]
PLAIN = "(((a:1,b:1):1,c:2):0.5,(d:1.5,e:1.5):1);"
TINY = {
    "plain": (PLAIN, None),
    "polytomy": ("((a:1,b:1,c:1):1,d:2,e:2);", None),
    "fossils": ("(((a:0.2,b:1):1,c:0.3):0.5,(d:1.5,e:0.4):1);", None),
    "sampled ancestor": ("(((a:1,b:0):1,c:2):0.5,(d:1.5,e:1.5):1);", None),
    "ancestor on a bound": ("(((a:0,b:1):1,c:2):0.5,(d:1.5,e:1.5):1);", None),
    "errors": (PLAIN, [0.05, 0.2, 0.0, 0.1, 0.5]),
    "noisy ancestor": ("(((a:1,b:0):1,c:2):0.5,(d:1.5,e:1.5):1);", [0.1] * 5),
}
ROOTS = np.linspace(0, 1, 1001)


@pytest.mark.parametrize("sigma2", [0.008, 0.05, 0.6])
@pytest.mark.parametrize("case", TINY)
def test_tiny_trees_agree_with_dense_quadrature(case, sigma2):
    data = dataset(TINY[case][0], VALUES, TINY[case][1])
    expected = Dense(data, sigma2, 0.0, 1.0, points=80).log_likelihood(ROOTS).max()
    assert log_likelihood(data, sigma2, 0.0, 1.0, grid=128) == pytest.approx(expected, abs=3e-5)


@pytest.mark.parametrize("sigma2", [0.01, 0.3])
def test_noisy_tips_may_lie_beyond_the_bounds(sigma2):
    data = dataset(PLAIN, VALUES, [0.1] * 5)
    expected = Dense(data, sigma2, 0.25, 0.7).log_likelihood(0.25 + 0.45 * ROOTS).max()
    assert log_likelihood(data, sigma2, 0.25, 0.7) == pytest.approx(expected, abs=1e-5)


def test_a_short_branch_near_a_bound_agrees_with_a_rule_that_resolves_it():
    data = dataset("(((a:1,b:1):0.003,c:1):1,(d:2,e:2):0.2);", [0.0, 0.2, 0.1, 1.0, 0.8])
    expected = Dense(data, 0.05, 0.0, 1.0, points=300).log_likelihood(ROOTS).max()
    assert log_likelihood(data, 0.05, 0.0, 1.0, grid=24) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("length", [1e-8, 1e-14, 1e-40])
def test_a_vanishing_branch_makes_a_polytomy_or_a_sampled_ancestor(length):
    for newick in ("(((a:1,b:1):{},c:1):1,d:2,e:2);", "(((a:{},b:1):1,c:1):1,d:2,e:2);"):
        data, limit = (dataset(newick.format(t), [0.4, 0, 0.1, 1, 0.8]) for t in (length, 0))
        expected = log_likelihood(limit, 0.05, 0.0, 1.0)
        assert log_likelihood(data, 0.05, 0.0, 1.0) == pytest.approx(expected, abs=1e-5)


def test_a_large_polytomy_is_drawn_to_a_bound_far_from_its_mean():
    rng = np.random.default_rng(0)
    crowd, far = np.abs(rng.normal(0, 0.1, 2000)), 0.6
    newick = f"(({','.join(f't{i}:1' for i in range(2000))}):4,y:5,z:5);"
    data = ts.load(newick, {f"t{i}": x for i, x in enumerate(crowd)} | {"y": far, "z": far - 0.1})
    x = (np.arange(200) + 0.5) * 0.08 / 200
    inner = np.log(np.cosh(x[:, None] * crowd / 0.01)) - (x[:, None] ** 2 + crowd**2) / 0.02
    inner = (inner + np.log(2 / np.sqrt(0.02 * np.pi))).sum(axis=1)
    outer = reflected(ROOTS[:, None], x, 0.04, 0, 2) @ np.exp(inner - inner.max()) * 0.08 / 200
    outer *= reflected(ROOTS, far, 0.05, 0, 2) * reflected(ROOTS, far - 0.1, 0.05, 0, 2)
    expected = inner.max() + np.log(outer.max())
    assert log_likelihood(data, 0.01, 0.0, 2.0, grid=48) == pytest.approx(expected, abs=1e-4)


def dense_brownian(data, sigma2):
    tree = data.tree
    paths = np.array([np.isin(np.arange(tree.n_nodes), tree.lineage(tip)) for tip in tree.tips])
    covariance = sigma2 * (paths * tree.branch_length) @ paths.T
    weights = np.linalg.solve(covariance, np.ones(tree.n_tips))
    root = weights @ data.values / weights.sum()
    return multivariate_normal(cov=covariance).logpdf(data.values - root)


@st.composite
def random_data(draw):
    """Trees of every shape with branch lengths spread over orders of magnitude."""
    seed, shape = draw(st.integers(0, 10**6)), draw(st.sampled_from(["birth", "ladder", "star"]))
    data = bounded_data(draw(st.integers(3, 40)), 10 ** draw(st.floats(-3, 1)), seed, shape)
    stretch = np.random.default_rng(seed).lognormal(0, draw(st.floats(0, 2)), data.tree.n_nodes)
    return replace(data, tree=replace(data.tree, branch_length=data.tree.branch_length * stretch))


def rate(data, log_factor):
    return ts.fit_bm(data, None).sigma2 * 10**log_factor


examples = settings(derandomize=True, deadline=None, max_examples=60)


@examples
@given(random_data(), st.floats(-3, 2))
def test_far_bounds_give_brownian_motion_at_any_rate(data, log_factor):
    sigma2 = rate(data, log_factor)
    expected = dense_brownian(data, sigma2)
    assert log_likelihood(data, sigma2, -1e6, 1e6) == pytest.approx(expected, abs=1e-5, rel=1e-8)


@examples
@given(random_data())
def test_a_huge_rate_makes_the_tips_uniform(data):
    expected = -data.tree.n_tips * np.log(3)
    assert log_likelihood(data, 1e12, -1.0, 2.0) == pytest.approx(expected, abs=1e-6)


@examples
@given(random_data(), st.floats(-3, 3))
def test_doubling_the_grid_changes_nothing_at_any_rate(data, log_factor):
    model = data, rate(data, log_factor), data.values.min(), data.values.max()
    assert log_likelihood(*model, 32) == pytest.approx(log_likelihood(*model, 64), abs=1e-4)


@examples
@given(random_data(), st.floats(-2, 2))
def test_one_bound_is_two_with_the_second_far_away(data, log_factor):
    model = data, rate(data, log_factor), data.values.min()
    assert log_likelihood(*model, np.inf) == pytest.approx(log_likelihood(*model, 1e5), abs=1e-9)


def test_outlying_sisters_on_the_two_bounds_do_not_underflow():
    data = dataset("((a:1e-6,b:1e-6):1,c:1,d:1);", [0.0, 1.0, 0.45, 0.55])
    # Only the two tips that lie on a bound meet their images, and each is doubled.
    sisters = norm.logpdf(1.0, 0, np.sqrt(2e-9))
    rest = norm.logpdf([0.5, 0.45, 0.55], 0.5, np.sqrt([1e-3 + 5e-10, 1e-3, 1e-3])).sum()
    expected = sisters + rest + 2 * np.log(2)
    assert expected < -1e8
    assert log_likelihood(data, 1e-3, 0.0, 1.0) == pytest.approx(expected, abs=1e-4)


def near_the_walls(data, log_factor, se):
    likelihood = Likelihood(data, tip_errors(data, "fit" if se else None))
    values = likelihood.sample.value
    sigma2 = rate(data, log_factor) / likelihood.units.rate
    return likelihood, Parameters(sigma2, values.min() + se - 0.01, values.max() - se + 0.01, se)


@examples
@given(random_data(), st.floats(-3, 1), st.sampled_from([0, 0.01, 0.3]))
def test_clades_far_from_the_bounds_need_no_grid(data, log_factor, se):
    likelihood, at = near_the_walls(data, log_factor, se)
    everywhere = prune_upward(likelihood.layout(at), 48, True, False)[0] + likelihood.jacobian
    assert likelihood(at, 48) == pytest.approx(everywhere, abs=2e-5, rel=1e-8)


@examples
@given(random_data(), st.floats(-0.5, 2), st.sampled_from([0, 0.05, 0.3]))
def test_the_slopes_are_those_of_the_likelihood(data, log_factor, se):
    likelihood, at = near_the_walls(data, log_factor, se)
    names = ["sigma2", "lower", "upper", "se"][: 3 + bool(se)]
    slopes = likelihood.with_slopes(at, 96, names)[1]
    for name in names:
        unit = getattr(at, name) if name in ("sigma2", "se") else se or 0.01
        up, down = (at._replace(**{name: getattr(at, name) + s * unit}) for s in (1e-3, -1e-3))
        expected = (likelihood(up, 96) - likelihood(down, 96)) / 2e-3
        assert slopes[name] * unit == pytest.approx(expected, abs=0.01, rel=0.003), name
