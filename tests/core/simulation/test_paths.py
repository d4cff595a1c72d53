import numpy as np
import pytest
from scipy import stats

import traitscope as ts

TREE = ts.simulate_tree(150, height=4, seed=2)
MODELS = [
    {"model": "bm"},
    {"model": "bounded", "lower": -1, "upper": 0.5},
    {"model": "ou", "alpha": 3, "optimum": 2, "root": -1},
    {"model": "drifting"},
    {"model": "shifts"},
]


@pytest.mark.parametrize("options", MODELS)
@pytest.mark.parametrize("steps", [1, 77])
def test_paths_join_the_nodes(options, steps):
    truth = ts.simulate(TREE, **options).truth
    branches = truth.paths(steps).table.groupby("branch")
    np.testing.assert_array_equal(branches.value.last(), truth.node_values[1:])
    np.testing.assert_array_equal(branches.value.first(), truth.node_values[TREE.parent[1:]])
    np.testing.assert_allclose(branches.time.last(), TREE.depth[1:])
    assert branches.time.diff().max() <= 4 / steps * (1 + 1e-12)


def steps_of(paths):
    inside = np.diff(paths.branch) == 0
    start, end = paths.value[:-1][inside], paths.value[1:][inside]
    return (
        paths.branch[1:][inside],
        paths.time[:-1][inside],
        np.diff(paths.time)[inside],
        start,
        end,
    )


def assert_white(draws):
    assert stats.kstest(draws, "norm").pvalue > 0.01
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 3 / np.sqrt(len(draws))


@pytest.mark.parametrize("alpha", [0.3, 3, 3000])
@pytest.mark.parametrize("steps", [12, 300])
def test_ou_steps_are_independent_with_the_exact_transition_law(alpha, steps):
    data = ts.simulate(TREE, "ou", sigma2=2, alpha=alpha, optimum=2, root=-1)
    _, _, time, start, end = steps_of(data.truth.paths(steps))
    mean = 2 + (start - 2) * np.exp(-alpha * time)
    assert_white((end - mean) / np.sqrt((1 - np.exp(-2 * alpha * time)) / alpha))


@pytest.mark.parametrize("model", ["bm", "drifting", "shuffled", "shifts"])
def test_steps_are_independent_with_the_rate_of_their_moment(model):
    truth = ts.simulate(TREE, model).truth
    branch, began, time, start, end = steps_of(truth.paths(300))
    moments = began + time * (np.arange(40)[:, None] + 0.5) / 40
    along = (moments - TREE.depth[TREE.parent[branch]]) / TREE.branch_length[branch]
    weight = along > 0.5 if model == "shifts" else along
    above, below = truth.node_log_rates[TREE.parent[branch]], truth.node_log_rates[branch]
    rate = np.exp(above + weight * (below - above)).mean(axis=0)
    assert_white((end - start) / np.sqrt(rate * time))


def test_bounded_paths_reach_their_bounds_and_never_cross():
    paths = ts.simulate(TREE, "bounded", lower=-1, upper=0.5).truth.paths()
    assert -1 <= paths.value.min() < -0.99 and 0.49 < paths.value.max() <= 0.5
    assert paths.free_value.min() < -1


def test_a_sampled_ancestor_has_a_path_of_no_length():
    tree = ts.Tree([-1, 0, 1, 1, 0], [0, 1, 0, 1, 2], ("a", "b", "c"))
    truth = ts.simulate(tree, "shifts").truth
    paths = truth.paths()
    assert set(paths.value[paths.branch == 2]) == {truth.node_values[1]}


def test_too_many_points_are_refused():
    with pytest.raises(ts.InputError, match="fewer steps"):
        ts.simulate(TREE).truth.paths(1_000_000)
