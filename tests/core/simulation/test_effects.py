import numpy as np
import pytest
from effects_reference import with_fossils
from scipy import stats

import traitscope as ts


def test_each_branch_gathers_the_variance_of_its_groups():
    data = ts.simulate(ts.simulate_tree(1500, seed=1), "groups", n_groups=3, ratio=4, switch_rate=8)
    tree, history, values = data.tree, data.truth.history, data.truth.node_values
    variance = np.bincount(history.branch, history.time * 4.0**history.state)[1:]
    np.testing.assert_allclose(
        data.truth.branch_rates[1:] * tree.branch_length[1:], variance, rtol=1e-6
    )
    assert (
        stats.kstest((values - values[tree.parent])[1:] / np.sqrt(variance), "norm").pvalue > 0.01
    )
    moves = len(history.time) - (tree.n_nodes - 1)
    assert moves == pytest.approx(8 * tree.branch_length.sum(), rel=0.1)


def test_with_a_strong_pull_and_little_noise_the_paths_sit_at_their_groups_optima():
    data = ts.simulate(
        ts.simulate_tree(30, seed=1), "optima", alpha=4000, sigma2=1e-4, step=5, optimum=2
    )
    expected = [{"A": 2, "B": 7}[cell] for cell in data.groups.cells]
    np.testing.assert_allclose(data.values, expected, atol=0.01)
    path = data.truth.paths(50).value
    assert np.mean(np.minimum(abs(path - 2), abs(path - 7)) < 0.01) > 0.98


def test_a_direction_moves_the_mean_and_the_settings_repeat_the_data():
    tree = with_fossils(ts.simulate_tree(20, seed=1))
    plain, moving = ts.simulate(tree), ts.simulate(tree, "trend", direction=3)
    np.testing.assert_allclose(moving.values - plain.values, 3 * tree.depth[tree.tips])
    for model in ("groups", "optima", "clade"):
        data = ts.simulate(tree, model, seed=3)
        np.testing.assert_array_equal(ts.simulate(tree, **data.truth.settings).values, data.values)
