from dataclasses import replace

import numpy as np

import traitscope as ts


def with_close_pair():
    """Constant-rate data in which one pair of sisters is dated 10,000 times too young."""
    data = ts.simulate(ts.simulate_tree(80, seed=1), seed=1)
    tree = data.tree
    cherries = np.flatnonzero(tree.clade_tips == 2)
    node = cherries[tree.branch_length[cherries + 1].argmax()]
    length = tree.branch_length.copy()
    length[node] += length[node + 1] * (1 - 1e-4)
    length[node + 1 : node + 3] *= 1e-4
    return replace(data, tree=replace(tree, branch_length=length)), tree.node_names[
        node + 1 : node + 3
    ]


def test_a_rate_that_rests_on_a_tiny_branch_is_flagged_and_not_ranked():
    data, pair = with_close_pair()
    intervals = ts.rate_intervals(data, se=None)
    fit = intervals.fit
    assert fit.tip_rates.idxmax() in pair
    assert fit.tips["fragile"][list(pair)].all()
    assert [note.names for note in fit.notes if note.code == "tiny-branches"] == [pair]
    assert not any(f"({name})" in fit.summary() for name in pair)
    assert not (intervals.distinct & fit.fragile).any()
    many = ts.analyse_many(
        [data.tree], dict(zip(data.tree.tip_names, data.values, strict=True)), se=None, replicates=0
    )
    assert not any(f"fastest tip: {name}," in many.summary() for name in pair)


def test_ordinary_fast_branches_are_not_flagged():
    assert not ts.fit_multirate(ts.example("anoles")).fragile.any()
