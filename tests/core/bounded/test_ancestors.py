import numpy as np
import pytest
from bounded_reference import Dense, bounded_data, dataset, reflected

import traitscope as ts
from traitscope.bounded.density import transition_density

NEWICK = "(((a:1,b:1):1,c:2):0.5,(d:1.5,e:1):1);"
VALUES = [0.0, 0.15, 0.3, 1.0, 0.8]
X = np.linspace(0, 1, 2001)


@pytest.mark.parametrize("se", [None, [0.05, 0.1, 0.0, 0.1, 0.2]])
def test_moments_agree_with_dense_quadrature(se):
    data = dataset(NEWICK, VALUES, se)
    fit = ts.fit_bounded(data, 0, 1)
    dense = Dense(data, fit.sigma2, 0.0, 1.0, points=60)
    for node in range(data.tree.n_nodes):
        if dense.known(node) is None:
            mean, square = dense.mean(node, lambda x: x), dense.mean(node, np.square)
            expected = pytest.approx((mean, np.sqrt(square - mean**2)), abs=2e-4)
            assert (fit.node_values[node], fit.node_sd[node]) == expected
        else:
            assert (fit.node_values[node], fit.node_sd[node]) == (dense.known(node), 0)


def test_without_bounds_the_ancestors_are_those_of_generalised_least_squares():
    data = bounded_data(20)
    tree, fit = data.tree, ts.fit_bounded(data, None, None, se=None)
    laplacian = np.zeros((tree.n_nodes, tree.n_nodes))
    for node in range(1, tree.n_nodes):
        ends = np.ix_([node, tree.parent[node]], [node, tree.parent[node]])
        laplacian[ends] += np.array([[1, -1], [-1, 1]]) / (fit.sigma2 * tree.branch_length[node])
    inner = np.flatnonzero(tree.n_children)
    covariance = np.linalg.inv(laplacian[np.ix_(inner, inner)])
    mean = -covariance @ laplacian[np.ix_(inner, tree.tips)] @ data.values
    sd, table = np.sqrt(np.diag(covariance)), fit.ancestors
    assert table.index.tolist() == inner.tolist()
    assert table["value"].to_numpy() == pytest.approx(mean, abs=1e-6)
    assert table["sd"].to_numpy() == pytest.approx(sd, rel=1e-4)
    assert (table["upper"] - mean).to_numpy() == pytest.approx(1.96 * sd, rel=1e-3)
    assert (mean - table["lower"]).to_numpy() == pytest.approx(1.96 * sd, rel=1e-3)


def test_the_density_on_a_branch_is_a_bridge_from_the_rest_of_the_tree_to_the_tip():
    fit = ts.fit_bounded(dataset("(a:2,b:2,c:1);", [0.05, 0.3, 0.2]), 0, 1)
    x, rate = (np.arange(200) + 0.5) / 200, fit.sigma2
    others = reflected(x, 0.3, 2 * rate, 0, 1) * reflected(x, 0.2, rate, 0, 1)
    times = [1.9, 0.5, 0.5]
    for time, found in zip(times, fit.lineage_density("a", times, x), strict=True):
        bridge = reflected(x[:, None], x, time * rate, 0, 1) @ others
        bridge *= reflected(x, 0.05, (2 - time) * rate, 0, 1)
        assert found == pytest.approx(bridge / bridge.mean(), abs=2e-3)


def test_a_lineage_passes_through_its_ancestors_densities():
    data = bounded_data(60)
    fit, tree = ts.fit_bounded(data, 0, 1), data.tree
    nodes = tree.lineage(tree.tips[30])
    times = np.concatenate((tree.depth[nodes[:-1]], np.linspace(0, 0.99, 200)))
    along = fit.lineage_density(int(nodes[-1]), times, X)
    assert np.trapezoid(along, X) == pytest.approx(1, abs=1e-4)
    for node, found in zip(nodes[:-1], along, strict=False):
        assert found == pytest.approx(fit.ancestor_density(node, X), abs=5e-3)


def test_a_lineage_ends_on_its_tip():
    fit = ts.fit_bounded(dataset(NEWICK, VALUES), 0, 1)
    end = fit.lineage_density("e", [2.0, 2.4], [-0.1, 0.5, 0.8])
    assert end.tolist() == [[0, 0, np.inf], [0, 0, 0]]


def test_a_sampled_ancestor_fixes_its_node():
    fit = ts.fit_bounded(dataset("(((a:1,b:0):1,c:2):0.5,(d:1.5,e:1):1);", VALUES), 0, 1)
    node = fit.data.tree.find(["a", "b"])
    assert (fit.node_values[node], fit.node_sd[node]) == pytest.approx((0.15, 0))
    assert np.trapezoid(fit.lineage_density("a", [1.0, 2.0], X), X) == pytest.approx(1, abs=1e-4)


def test_the_process_spreads_from_the_root_to_uniform():
    fit = ts.fit_bounded(dataset(NEWICK, VALUES), 0, 1)
    early, late = fit.density([0.3, 1e4], X)
    assert early == pytest.approx(reflected(X, fit.root, 0.3 * fit.sigma2, 0, 1))
    assert late == pytest.approx(1)


@pytest.mark.parametrize(("times", "x"), [([-1], X), ([np.nan], X), ([1], "wide"), ([[1]], X)])
def test_bad_times_and_values_are_refused(times, x):
    fit = ts.fit_bounded(dataset(NEWICK, VALUES))
    with pytest.raises(ts.InputError):
        fit.density(times, x)
    with pytest.raises(ts.InputError):
        fit.lineage_density("a", times, x)


@pytest.mark.parametrize("fit_model", [ts.fit_bounded, ts.fit_multirate])
def test_a_density_from_an_uncertain_root_is_the_mean_of_those_from_each_root(fit_model):
    data = ts.example("turtles")
    fit = fit_model(
        data, **({} if fit_model is ts.fit_bounded else {"lam": np.inf}), lower=2, upper=6
    )
    edges = np.linspace(2, 6, 801)
    x, sigma2 = (edges[1:] + edges[:-1]) / 2, ts.fit_bounded(data, 2, 6).sigma2
    root = fit.ancestor_density(0, x)
    later = [transition_density(x[:, None], x, sigma2 * t, 2, 6) @ root / 200 for t in (1, 150)]
    np.testing.assert_allclose(fit.density([0, 1, 150], x, "uncertain"), [root, *later], atol=0.003)
    with pytest.raises(ts.InputError, match="uncertain"):
        fit.density(1, x, root=3.0)
