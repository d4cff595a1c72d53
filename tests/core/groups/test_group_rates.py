import itertools
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from effects_reference import covariance, mapped, profiled
from scipy.linalg import expm
from scipy.optimize import minimize

import traitscope as ts
from traitscope.data.groups import from_maps
from traitscope.groups.occupancy import occupancy_of


def test_without_drift_it_is_the_dense_maximum_with_its_profile_interval():
    data = mapped(ts.simulate(ts.simulate_tree(25, seed=3), "groups", n_groups=3, switch_rate=3))
    times = np.zeros((3, data.tree.n_nodes))
    history = data.groups.maps[0]
    np.add.at(times, (history.state, history.branch), history.time)

    def loss(log_rates):
        return -profiled(covariance(data.tree, np.exp(log_rates) @ times), data.values)[0]

    best = minimize(loss, np.zeros(3), method="Nelder-Mead", options={"xatol": 1e-6})
    found = ts.group_rates(data, math.inf, se=None, replicates=0)
    assert found.log_likelihood == pytest.approx(-best.fun, abs=1e-5)
    np.testing.assert_allclose(found.table["rate"], np.exp(best.x), rtol=2e-3)
    for end in np.log(found.table.loc["B", ["lower", "upper"]].to_numpy(float)):
        held = minimize(lambda x, end=end: loss([x[0], x[0] + end, x[1]]), best.x[[0, 2]])
        assert held.fun - best.fun == pytest.approx(1.9207, abs=0.02)


def test_the_markov_model_matches_phytools_fitmk_on_the_liolaemids():
    data = ts.example("liolaemids")
    equal, unequal = (
        ts.group_rates(data, math.inf, transitions=kind, replicates=0)
        for kind in ("equal", "unequal")
    )
    assert equal.markov_log_likelihood == pytest.approx(-67.9915604965, abs=1e-6)
    assert equal.transition_rates.iloc[0, 1] == pytest.approx(0.016980252401, rel=1e-3)
    assert unequal.markov_log_likelihood > -64.9636041112 - 1e-4


def test_the_time_in_each_group_is_the_sum_over_every_history():
    tree = "((a:1,b:1):1,(c:0.5,d:0.5,e:1.5):0.5);"
    states = {"a": "x", "b": "y", "c": "y", "d": "x|z", "e": "z"}
    data = ts.load(tree, dict(zip("abcde", (1, 3, 2, 7, 5), strict=True)), groups=states)
    found, tree = occupancy_of(data, "equal"), data.tree
    rates, length = found.markov.rates, tree.branch_length / tree.height
    total, times, entries = 0.0, np.zeros((3, tree.n_nodes)), np.zeros(3)

    def integral(node, i, j):  # Van Loan's block exponential
        block = np.block([[rates, np.outer(*np.eye(3)[[i, j]])], [0 * rates, rates]])
        return expm(block * length[node])[:3, 3:] / expm(rates * length[node])

    nodes, pairs = range(1, tree.n_nodes), list(itertools.product(range(3), repeat=2))
    given = {(node, *pair): integral(node, *pair) for node in nodes for pair in pairs}
    steps = {node: expm(rates * length[node]) for node in nodes}
    for at in itertools.product(range(3), repeat=tree.n_nodes):
        if all(data.groups.possible[tip, at[node]] for tip, node in enumerate(tree.tips)):
            weight = math.prod(steps[node][at[tree.parent[node]], at[node]] for node in nodes) / 3
            total += weight
            for node, (i, j) in itertools.product(nodes, pairs):
                share = weight * given[node, i, j][at[tree.parent[node]], at[node]]
                times[i, node] += share * (i == j)
                entries[j] += share * rates[i, j] * (i != j)
    assert found.markov.log_likelihood == pytest.approx(math.log(total), abs=1e-9)
    np.testing.assert_allclose(found.times, times / total, atol=0.01)
    np.testing.assert_allclose(found.origins, entries / total, rtol=0.06)


@pytest.fixture(scope="module")
def faster():
    return ts.simulate(ts.simulate_tree(120, seed=4), "groups", ratio=6, lam=2, seed=4)


def test_a_real_effect_is_found_and_does_not_depend_on_units_or_the_reference(faster):
    found = ts.group_rates(faster, replicates=39)
    assert found.supported
    assert found.table.loc["B", "lower"] < 6 < found.table.loc["B", "upper"]
    tree = replace(faster.tree, branch_length=1e3 * faster.tree.branch_length)
    other = replace(faster, tree=tree, values=1e-3 * faster.values, groups=replace(faster.groups))
    turned = ts.group_rates(other, reference="B", replicates=0)
    np.testing.assert_allclose(1 / turned.ratios[[0, 2, 1], 0], found.ratios[:, 1], rtol=0.02)
    np.testing.assert_allclose(1e9 * turned.rates, found.rates, rtol=0.02)


def test_drift_fools_the_usual_test_but_not_the_calibrated_one():
    sets = [
        ts.simulate(ts.simulate_tree(150, seed=s), "groups", ratio=1, lam=0.2, seed=s)
        for s in range(12)
    ]
    results = [ts.group_rates(data, replicates=19) for data in sets]
    assert sum(result.naive_p_value <= 0.05 for result in results) >= 5
    assert sum(result.supported for result in results) <= 2


def test_an_interval_widens_as_the_background_is_allowed_to_vary(faster):
    lams, ratios = ts.group_rates(faster, replicates=0).path
    widths = ratios[:, 2, 1] / ratios[:, 1, 1]
    assert lams[0] == math.inf
    assert widths[0] < widths[5] < widths[-1]


def test_inside_bounds_the_ratio_is_not_flattened_and_far_bounds_change_nothing():
    walls, tree = {"lower": -0.5, "upper": 0.5}, ts.simulate_tree(150, seed=1)
    data = mapped(ts.simulate(tree, "groups", sigma2=0.15, ratio=10, seed=1, **walls))
    free, inside, far = (
        ts.group_rates(data, math.inf, se=None, replicates=replicates, **bounds)
        for bounds, replicates in (({}, 0), (walls, 19), ({"lower": -50, "upper": 50}, 0))
    )
    assert inside.supported
    assert free.ratios[0, 1] < inside.ratios[0, 1]
    assert inside.ratios[1, 1] < 10 < inside.ratios[2, 1]
    assert far.log_likelihood == pytest.approx(free.log_likelihood, abs=1e-2)


def test_a_sample_of_maps_is_averaged():
    tree = ts.simulate_tree(20, seed=1)
    first, second = (ts.simulate(tree, "groups", seed=seed) for seed in (1, 2))
    both = from_maps(tree, [first.truth.history, second.truth.history])
    each = [occupancy_of(mapped(data)).times for data in (first, second)]
    np.testing.assert_allclose(
        occupancy_of(replace(first, groups=both)).times, np.mean(each, axis=0)
    )


def test_a_group_that_arose_once_is_said_to_be_a_clade():
    data = ts.example("mammals")
    bears = {
        name: "bear" if name.startswith("U._a") or "marit" in name else "other"
        for name in data.tree.tip_names
    }
    notes = {note.code: note for note in ts.group_rates(data.group_by(bears), replicates=0).notes}
    assert notes["few-origins"].names == ("bear",)
    assert "once" in notes["few-origins"]


def test_named_clades_nest_and_are_compared_with_the_rest():
    clades = {"Carnivores": ["U._arctos", "P._leo"], "Bears": ["U._arctos", "U._americanus"]}
    data = ts.example("mammals").group_by(clades)
    table = ts.group_rates(data, replicates=0).table
    assert table["n_tips"].to_dict() == {"(the rest)": 30, "Bears": 3, "Carnivores": 16}
    intervals = ts.rate_intervals(data, lam=20)
    inner, outer = intervals.clade("Bears", "Carnivores"), intervals.clade("Carnivores", "Bears")
    assert "Bears" in intervals.branches["clade"].tolist()
    assert "the rest of Carnivores" in inner.heading()
    assert (inner.ratio, inner.lower) == pytest.approx((1 / outer.ratio, 1 / outer.upper))


def test_a_result_survives_a_worker_and_bad_requests_are_refused(faster):
    again = pickle.loads(pickle.dumps(ts.group_rates(faster, replicates=3)))
    assert again.path[1].shape[1:] == (3, 2)
    for options, words in (
        ({"reference": "C"}, "no group"),
        ({"transitions": "ARD"}, "unequal"),
        ({"lam": 0}, "λ is"),
    ):
        with pytest.raises(ts.InputError, match=words):
            ts.group_rates(faster, **options)
    with pytest.raises(ts.InputError, match="no groups"):
        ts.group_rates(ts.example("mammals"))
