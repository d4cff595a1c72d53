import numpy as np
import pytest
from scipy import stats

import traitscope as ts
from traitscope.simulation.trees import SHAPES


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n_tips", [3, 17, 5000])
def test_every_shape_is_ultrametric_and_in_preorder(shape, n_tips):
    tree = ts.simulate_tree(n_tips, height=70, shape=shape)
    nodes = np.arange(1, tree.n_nodes)
    assert len(tree.tips) == len(set(tree.tip_names)) == n_tips
    np.testing.assert_allclose(tree.depth[tree.tips], 70)
    assert (tree.branch_length[1:] > 0).all()
    assert set(tree.n_children) == {0, n_tips if shape == "star" else 2}
    # In preorder a node's parent is the node before it, or one of that node's ancestors.
    assert (tree.parent[nodes] < nodes).all()
    descendants = np.ones(tree.n_nodes, int)
    for node in nodes[::-1]:
        descendants[tree.parent[node]] += descendants[node]
    np.testing.assert_array_equal(tree.clade_end - np.arange(tree.n_nodes), descendants)


def test_balanced_and_ladder_trees_have_their_shapes():
    balanced, ladder = (ts.simulate_tree(8, shape=shape) for shape in ("balanced", "ladder"))
    assert sorted(balanced.clade_tips[balanced.clade_tips > 1]) == [2, 2, 2, 2, 4, 4, 8]
    assert sorted(ladder.clade_tips[ladder.clade_tips > 1]) == [2, 3, 4, 5, 6, 7, 8]


def test_the_seed_decides_the_tree():
    first, again, other = (ts.simulate_tree(30, seed=seed) for seed in (4, 4, 5))
    np.testing.assert_array_equal(first.branch_length, again.branch_length)
    assert not np.array_equal(first.branch_length, other.branch_length)


def grow_forward(n_tips, random):
    """Pure birth as it is defined: wait, then split any living lineage. Returns the tip lengths."""
    born, now = [0.0, 0.0], 0.0
    while True:
        now += random.exponential(1 / len(born))
        if len(born) == n_tips:
            return 1 - np.array(born) / now
        born[random.integers(len(born))] = now
        born.append(now)


def test_birth_trees_match_trees_grown_forward_in_time():
    random = np.random.default_rng(0)
    trees = [ts.simulate_tree(12, seed=seed) for seed in range(1500)]
    ours = np.array([tree.branch_length[tree.tips] for tree in trees])
    grown = np.array([grow_forward(12, random) for _ in trees])
    for summary in (np.mean, np.max, np.median):
        assert stats.ks_2samp(summary(ours, axis=1), summary(grown, axis=1)).pvalue > 0.01


def test_a_third_as_many_cherries_as_tips():
    tree = ts.simulate_tree(9000)
    # The count has variance 2n/45.
    assert abs((tree.clade_tips == 2).sum() - 3000) < 3 * np.sqrt(2 * 9000 / 45)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_tips": 2}, "from 3 to 200,000"),
        ({"n_tips": 10**9}, "from 3 to 200,000"),
        ({"n_tips": 7.5}, "whole number"),
        ({"height": 0}, "above 0"),
        ({"height": np.nan}, "finite"),
        ({"seed": -1}, "seed"),
        ({"shape": "bush"}, "birth, balanced"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.simulate_tree(**{"n_tips": 10} | options)
