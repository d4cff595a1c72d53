import math
from dataclasses import replace

import numpy as np
import pytest

import traitscope as ts
from traitscope.multirate.jumps import in_clade
from traitscope.multirate.settings import rate_problem
from traitscope.shifts.gains import jump_gains


@pytest.fixture(scope="module")
def shifted():
    return ts.simulate(ts.simulate_tree(120, seed=2), "clade", ratio=12, clade_tips=20, seed=2)


def true_node(data):
    return 1 + int(np.argmax(data.truth.history.state))


def test_the_shifted_clade_is_listed_with_the_ratio_that_its_own_comparison_gives(shifted):
    data = shifted.name_clades({"Fast ones": true_node(shifted)})
    found = ts.find_shifts(data, replicates=39)
    (row,) = found.table.itertuples()
    assert (row.clade, row.node, row.p_value) == ("Fast ones", true_node(data), found.p_value)
    assert "Fast ones" in found.verdict
    own = ts.rate_intervals(data).clade("Fast ones")
    assert (row.ratio, row.lower, row.upper) == pytest.approx((own.ratio, own.lower, own.upper))
    assert row.lower < 12 < row.upper


def test_the_quick_gain_of_each_clade_is_close_to_that_of_fitting_it(shifted):
    problem, tree = rate_problem(shifted, "rounded", None), shifted.tree
    gains = jump_gains(problem.sample, problem.compliance(0.0), problem.mode(0.0).point)
    one_rate = ts.fit_bm(shifted, se=None).log_likelihood
    for node in np.flatnonzero((tree.clade_tips >= 12) & (tree.clade_tips <= 60)).tolist():
        two = ts.group_rates(
            shifted.group_by({"it": [tree.spans[node]]}), math.inf, se=None, replicates=0
        )
        assert gains[node] == pytest.approx(two.log_likelihood - one_rate, rel=0.15, abs=1.5)


def test_a_slow_clade_inside_a_fast_one_is_compared_with_that_one():
    tree = ts.simulate_tree(256, shape="balanced")
    outer, inner = 2, 3
    rates = np.where(in_clade(tree, inner), 1.0, np.where(in_clade(tree, outer), 60.0, 1.0))
    warped = replace(tree, branch_length=tree.branch_length * rates)
    data = replace(ts.simulate(warped, seed=1), tree=tree, truth=None)
    table = ts.find_shifts(data, replicates=19).table
    fast = table[table["ratio"] > 10]
    assert len(fast) == 1
    assert set(table["node"]) in ({outer, inner}, {int(tree.clade_end[inner])})


def test_one_rate_seldom_gives_a_shift_and_one_wrong_value_is_named():
    sets = [
        ts.simulate(ts.simulate_tree(60, seed=s), noise=0.2 * (s % 2), seed=s) for s in range(24)
    ]
    assert sum(len(ts.find_shifts(data, replicates=19).table) for data in sets) <= 3
    values = sets[0].values.copy()
    values[7] += 30
    found = ts.find_shifts(replace(sets[0], values=values), se=None, replicates=19)
    assert (found.supported, found.table.empty, found.p_value > 0.05) == (False, True, True)


def test_without_the_test_or_any_clade_nothing_is_listed(shifted):
    assert ts.find_shifts(shifted, replicates=0).p_value is None
    star = ts.simulate(ts.simulate_tree(8, shape="star"))
    assert ts.find_shifts(star, replicates=19).p_value == 1
