"""Every pair of files in tests/inputs behaves as cases.tsv says."""

import csv

import numpy as np
import pytest
from sample_files import CLEAN, INPUTS, case_files

import traitscope as ts

CASES = list(csv.DictReader((INPUTS / "cases.tsv").read_text().splitlines(), delimiter="\t"))
EXPECTED = {case["case"]: case["expect"] for case in CASES}
REPORTED = {
    "polytomy": (12, ["1 polytomy", "Homo_sapiens", "Pan_troglodytes", "Gorilla_gorilla"]),
    "zero-internal-edge": (12, ["1 internal branch of zero length", "Homo_sapiens + Pan"]),
    "zero-distance-sisters": (12, []),
    "fossil-tips": (12, ["not ultrametric", "Lemur_catta by 25", "Pongo_abelii by 10"]),
    "nearly-ultrametric": (12, ["largest difference in tip depth is 0.001"]),
    "multi-tree": (12, ["3 trees", "tree 1", "STATE_0"]),
    "partial-overlap": (
        10,
        [
            "2 tips with no row in the table: Papio_anubis, Colobus_guereza",
            "2 names with no tip in the tree: Colobus_gereza, Aotus_trivirgatus",
            "Colobus_gereza for the tip Colobus_guereza",
        ],
    ),
    "missing-values": (9, ["no value of mass: Pongo_abelii, Papio_anubis, Lemur_catta"]),
    "replicates": (12, ["Averaged the rows of 4 species", "Saimiri_sciureus (3)"]),
}


def cases(outcome):
    return [name for name, expected in EXPECTED.items() if expected.startswith(outcome)]


def assert_same(data, reference):
    np.testing.assert_array_equal(data.tree.parent, reference.tree.parent)
    np.testing.assert_array_equal(data.tree.branch_length, reference.tree.branch_length)
    np.testing.assert_allclose(data.values, reference.values, rtol=1e-14)


def test_the_clean_pair_is_read_as_written():
    data = ts.load(*CLEAN)
    assert (data.tree.n_tips, data.tree.height, data.trait, data.notes) == (12, 74, "mass", ())
    assert dict(zip(data.tree.tip_names, data.values, strict=True))["Lemur_catta"] == 2.2


@pytest.mark.parametrize("name", [*cases("same"), "multi-tree", "replicates"])
def test_another_way_of_saving_gives_the_clean_data(name):
    assert_same(ts.load(*case_files(name)), ts.load(*CLEAN))


@pytest.mark.parametrize("name", cases("fits"))
def test_what_is_unusual_is_reported(name):
    data, (tips, phrases) = ts.load(*case_files(name)), REPORTED[name]
    assert data.tree.n_tips == tips
    assert [phrase for phrase in phrases if phrase not in " ".join(data.notes)] == []


@pytest.mark.parametrize("name", cases("refuse"))
def test_what_cannot_be_fitted_is_refused_with_its_cause(name):
    with pytest.raises(ts.InputError, match=EXPECTED[name].removeprefix("refuse:")):
        ts.load(*case_files(name))


def test_a_zero_length_branch_is_the_same_as_a_polytomy():
    assert_same(ts.load(*case_files("zero-internal-edge")), ts.load(*case_files("polytomy")))


def test_a_root_edge_is_ignored_aloud():
    assert ts.load(*case_files("root-edge")).notes == ("Ignored the root edge, of length 12.5.",)


def test_the_user_picks_among_several_trees():
    assert ts.load(*case_files("multi-tree"), tree_index=2).tree.height == 92.5
    with pytest.raises(ts.InputError, match="3 trees"):
        ts.load(*case_files("multi-tree"), tree_index=3)
