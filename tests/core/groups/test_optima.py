from dataclasses import replace

import numpy as np
import pytest
from effects_reference import covariance, mapped, profiled, with_fossils

import traitscope as ts


def dense(data, alpha, sigma2, noise):
    """Hansen's covariance, and weights summed over each tip's whole path."""
    tree, history = data.tree, data.groups.maps[0]
    shared, depth = covariance(tree, tree.branch_length), tree.depth[tree.tips]
    apart = depth[:, None] + depth - 2 * shared
    matrix = sigma2 / (2 * alpha) * np.exp(-alpha * apart) * -np.expm1(-2 * alpha * shared)
    design = np.zeros((tree.n_tips, len(history.states)))
    for row, tip in enumerate(tree.tips):
        time = 0.0
        design[row, history.state[0]] = np.exp(-alpha * depth[row])
        for state, length in (one for node in tree.lineage(tip) for one in history.segments(node)):
            ends = np.exp(-alpha * (depth[row] - np.array([time, time + length])))
            design[row, history.states.index(state)] += ends[1] - ends[0]
            time += length
    errors = noise**2 if data.se is None else data.se**2
    return profiled(matrix + np.diag(errors + 0 * depth), data.values, design)


@pytest.mark.parametrize(
    ("fossils", "se"), [(False, None), (True, None), (True, "fit"), (False, "given")]
)
def test_the_optima_are_those_of_a_dense_gls_at_a_maximum(fossils, se):
    tree = ts.simulate_tree(40, height=7, seed=2)
    settings = {"n_groups": 3, "alpha": 0.4, "step": 3, "switch_rate": 0.4, "noise": 0.4, "seed": 2}
    data = mapped(ts.simulate(with_fossils(tree) if fossils else tree, "optima", **settings))
    data = replace(data, se=np.linspace(0.1, 0.5, 40)) if se == "given" else data
    found = ts.group_optima(data, None if se == "given" else se, replicates=0)
    best = np.array([found.alpha, found.sigma2, found.fitted_se or 0.0])
    value, optima, spread = dense(data, *best)
    assert found.log_likelihood == pytest.approx(value, abs=1e-7)
    np.testing.assert_allclose(found.table["optimum"], optima, atol=1e-7)
    assert (found.optima[2] - found.optima[1] > 3.92 * np.sqrt(np.diag(spread))).all()
    for change in (*np.eye(3), *-np.eye(3)):
        assert dense(data, *best * (1 + 0.02 * change))[0] <= value + 1e-8


def test_parity_explains_the_liolaemids_temperature_best():
    data = ts.example("liolaemids")
    found, table = ts.group_optima(data, replicates=79), ts.compare_models(data, replicates=0).table
    assert (found.supported, sorted(found.tests)) == (True, ["bm", "ou"])
    assert found.log_likelihood > table.loc["ou", "log_likelihood"] + 10
    assert table["aic"].idxmin() == "optima"


def test_groups_without_an_effect_get_no_optima_of_their_own():
    found = []
    for seed in range(10):
        tree = ts.simulate_tree(40, seed=seed)
        data = (
            ts.simulate(tree, "optima", step=0, seed=seed)
            if seed % 2
            else ts.simulate(tree, "groups", ratio=4, seed=seed)
        )
        found.append(ts.group_optima(data, replicates=19).supported)
    assert sum(found) <= 2


def test_the_intervals_cover_when_only_the_tips_groups_are_known():
    covered = []
    for seed in range(100):
        data = ts.simulate(ts.simulate_tree(120, seed=seed), "optima", alpha=3, step=1, seed=seed)
        _, lower, upper = ts.group_optima(data, replicates=0).optima
        covered.append((lower <= [0, 1]) & (upper >= [0, 1]))
    assert 0.91 <= np.mean(covered) <= 0.99
