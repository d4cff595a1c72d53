from xml.etree import ElementTree

import dendropy
import numpy as np
import pytest
import toyplot.svg
from sample_files import AWKWARD_NAMES, AWKWARD_TREE, AWKWARD_VALUES

import traitscope as ts
from traitscope.export.newick import newick
from traitscope.export.nexus import annotated_nexus
from traitscope.readers.loading import load_tree


@pytest.fixture(scope="module")
def fit():
    return ts.fit_multirate(ts.load(AWKWARD_TREE, AWKWARD_VALUES), lam=1.0)


@pytest.mark.parametrize(
    "tree",
    [
        *(ts.simulate_tree(40, shape=shape) for shape in ("birth", "balanced", "star")),
        ts.simulate_tree(3000, shape="ladder"),
        load_tree(AWKWARD_TREE),
        load_tree("[&R] ((A:1,B:2):1e-7,C:3,D:0);"),
    ],
    ids=repr,
)
def test_newick_reads_back_exactly(tree):
    again = load_tree(newick(tree))
    assert again.tip_names == tree.tip_names
    np.testing.assert_array_equal(again.parent, tree.parent)
    np.testing.assert_array_equal(again.branch_length, tree.branch_length)


def test_dendropy_finds_the_names_and_rates_in_the_nexus(fit):
    tree = dendropy.Tree.get(data=annotated_nexus(fit), schema="nexus")
    assert tree.is_rooted
    assert tuple(tip.taxon.label for tip in tree.leaf_node_iter()) == AWKWARD_NAMES
    for name, expected in (("rate", fit.branch_rates), ("value", fit.node_values)):
        written = [float(node.annotations.get_value(name)) for node in tree]
        np.testing.assert_allclose(written, expected, rtol=1e-9)


def test_clade_names_survive_reading_the_nexus_again(fit):
    assert list(load_tree(annotated_nexus(fit)).node_names[1:]) == fit.branches["clade"].tolist()


def test_a_bounded_fit_has_ancestors_but_no_rates(fit):
    text = annotated_nexus(ts.fit_bounded(fit.data))
    assert (text.count("[&value="), "rate=" in text) == (fit.data.tree.n_nodes, False)
    with pytest.raises(ts.InputError, match="fit_multirate"):
        annotated_nexus(ts.fit_bm(fit.data))


def test_the_toytree_carries_the_rates_and_loads_again(fit):
    tree = ts.to_toytree(fit)
    rates = {node.name: node.rate for node in tree.traverse() if not node.is_root()}
    assert rates == dict(zip(fit.branches["clade"], fit.branches["rate"], strict=True))
    assert newick(ts.load(tree, AWKWARD_VALUES).tree) == newick(fit.data.tree)


def test_toytree_draws_the_rates_and_spells_the_names(fit):
    canvas, _, mark = ts.to_toytree(fit).ladderize().draw()
    svg = ElementTree.fromstring(ElementTree.tostring(toyplot.svg.render(canvas)))
    assert {text.strip() for text in svg.itertext()} >= set(AWKWARD_NAMES)
    assert len(set(map(str, mark.edge_colors))) > 3
