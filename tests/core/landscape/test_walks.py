import json

import numpy as np
import pytest
from landscape_reference import Spectral, quartic
from scipy import stats
from scipy.integrate import cumulative_trapezoid

import traitscope as ts
from traitscope.simulation.files import simulation_files

STAR = ts.simulate_tree(3000, shape="star")
TREE = ts.simulate_tree(12, seed=1)
WALLS = {"lower": 0, "upper": 3}


def follows(values, x, density):
    """The p of a Kolmogorov–Smirnov test."""
    below = cumulative_trapezoid(density, x, initial=0)
    return stats.kstest(values, lambda at: np.interp(at, x, below)).pvalue


@pytest.mark.parametrize(
    ("shape", "sigma2"),
    [((1, -2, 0.5), 0.8), ((0, 0, 4), 0.5), ((-1, 0, 1), 2.0), ((1, -2, 1), 5e4)],
)
def test_tips_follow_the_density_of_the_eigenfunctions(shape, sigma2):
    data = ts.simulate(STAR, "landscape", shape=shape, sigma2=sigma2, root=1.2, **WALLS)
    x = np.linspace(0, 3, 1001)
    density = Spectral(quartic(shape, 0, 3), sigma2, 0, 3).density(1.2, x, 1.0)[0]
    assert follows(data.values, x, density) > 0.01


def test_tips_simulated_from_a_fit_follow_its_density_and_not_the_flat_one():
    fit = ts.fit_landscape(ts.example("mammals"))
    height = fit.data.tree.height
    settings = {name: getattr(fit, name) for name in ("shape", "root", "lower", "upper")}
    values = ts.simulate(STAR, "landscape", sigma2=fit.sigma2 * height, **settings).values
    x = np.linspace(*fit.span, 1001)
    assert follows(values, x, fit.density(height, x)[0]) > 0.01
    assert follows(values, x, ts.fit_bounded(fit.data).density(height, x)[0]) < 1e-6


@pytest.mark.parametrize(
    ("shape", "mean", "variance"),
    [(lambda x: x**2, 3 * np.exp(-2), (1 - np.exp(-4)) / 2), (lambda x: -20 * x, 23, 2)],
)
def test_without_bounds_a_parabola_is_ou_and_a_slope_is_a_trend(shape, mean, variance):
    values = ts.simulate(STAR, "landscape", shape=shape, sigma2=2, root=3).values
    assert stats.kstest(values, stats.norm(mean, variance**0.5).cdf).pvalue > 0.01


@pytest.mark.parametrize("steps", [3, 5000])
def test_paths_pass_through_the_nodes_and_stay_between_the_bounds(steps):
    truth = ts.simulate(TREE, "landscape", shape=(0, 0, 3), sigma2=4, **WALLS).truth
    paths = truth.paths(steps)
    ends = np.flatnonzero(np.diff(paths.branch, append=-1))
    np.testing.assert_array_equal(paths.value[ends], truth.node_values[1:])
    starts = np.r_[0, ends[:-1] + 1]
    np.testing.assert_array_equal(paths.value[starts], truth.node_values[TREE.parent[1:]])
    assert 0 <= paths.value.min() < paths.value.max() <= 3


def test_saved_settings_make_the_same_data():
    data = ts.simulate(TREE, "landscape", shape=(1, -2, 0), seed=4, **WALLS)
    again = ts.simulate(TREE, **json.loads(simulation_files(data)["settings.json"]))
    np.testing.assert_array_equal(again.values, data.values)
    with pytest.raises(ts.InputError, match="function cannot be saved"):
        simulation_files(ts.simulate(TREE, "landscape", shape=np.square))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (WALLS, "needs a shape"),
        ({"shape": (1, 0, 0), "lower": 0}, "needs both bounds"),
        ({"shape": lambda x: -(x**4)}, "runs away"),
        ({"shape": np.log, **WALLS}, "is -inf at x = 0"),
    ],
)
def test_bad_input_is_refused_in_words(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.simulate(TREE, "landscape", **options)
