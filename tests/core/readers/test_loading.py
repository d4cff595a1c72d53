import math
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import dendropy
import numpy as np
import pandas as pd
import pytest
import toytree
from sample_files import CLEAN, by_name, case_files

import traitscope as ts
from traitscope.examples import EXAMPLES
from traitscope.export.newick import newick
from traitscope.readers.tables.table_file import read_table
from traitscope.readers.trees.tree_file import read_trees

TREE = "((A:1,B:1):1,(C:1.5,D:1.5):0.5);"
VALUES = {"D": 8.0, "A": 1.0, "C": 4.0, "B": 2.0}


@pytest.mark.parametrize(
    "traits",
    [
        VALUES,
        pd.Series(VALUES),
        pd.Series(VALUES, dtype="Float32", name="mass"),
        pd.Series(VALUES).to_frame("mass"),
        pd.DataFrame({"mass": VALUES.values(), "who": VALUES.keys()}, index=[7, 3, 9, 4]),
        {"who": list(VALUES), "mass": list(VALUES.values())},
        {"mass": VALUES},
        pd.Series({**VALUES, "E": pd.NA}),
    ],
)
def test_python_objects_are_matched_by_name(traits):
    assert by_name(ts.load(TREE, traits)) == VALUES


def test_floats_pass_through_unchanged():
    values = dict(zip("ABCD", [1.234, 0.1 + 0.2, -1e-7, 123.456], strict=True))
    assert by_name(ts.load(TREE, values)) == values


def test_a_toytree_gives_the_same_tree_as_its_text():
    ours, theirs = ts.load(TREE, VALUES), ts.load(toytree.tree(TREE), VALUES)
    assert (newick(theirs.tree), theirs.notes) == (newick(ours.tree), ())


def test_names_that_look_like_numbers_or_missing_values_stay_names():
    data = ts.load("((007:1,7:1):1,(NA:1,1e3:1):1);", "id,x\n7,1\n007,2\nNA,3\n1e3,4")
    assert by_name(data) == {"007": 2, "7": 1, "NA": 3, "1e3": 4}


def test_tips_that_differ_only_in_spelling_are_never_merged():
    tree = "((a_b:1,A_b:1):1,('a b':1,(c:0.5,d:0.5):0.5):1);"
    data = ts.load(tree, {"a_b": 1, "A b": 2, "A_B": 3, "C": 4, "d": 5})
    assert by_name(data) == {"a_b": 1, "A_b": 2, "c": 4, "d": 5}
    assert any("A_B (A_b or a b or a_b)" in note for note in data.notes)


@pytest.mark.parametrize(
    "traits",
    [
        pd.Series([5.0, 6.5, 7.0, 9.0, 3.5]),
        pd.DataFrame({"species": list("vwxyz"), "mass": [5.5, 6.5, 7.5, 9.5, 0.5]}),
        '"","species","mass"\n"1","w",5.5\n"2","x",6.5\n"3","y",7.5\n"4","z",9.5',
        [1.0, 2.0, 3.0, 4.0],
    ],
)
def test_rows_are_never_paired_by_their_order(traits):
    with pytest.raises(ts.InputError, match="name"):
        ts.load("((1:1,2:1):1,(3:1,4:1):1);", traits)


def test_a_misspelling_is_found_among_thousands_of_names():
    tree = ts.simulate_tree(3000)
    names = [f"Genus{i * 7919 % 3001}_species{i}" for i in range(3000)]
    tree = ts.Tree(tree.parent, tree.branch_length, ("Xenopus_laevis", *names[1:]))
    values = dict(zip(["Zenopus laevis", *names[1:]], range(3000), strict=True))
    data = ts.load(tree, values | {f"Other{i}": 1 for i in range(3000)})
    assert "Xenopus_laevis" not in data.tree.tip_names
    assert "Zenopus laevis for the tip Xenopus_laevis." in " ".join(data.notes)


@pytest.mark.parametrize("seed", range(5))
def test_dropping_tips_keeps_the_distances_between_the_others(seed):
    whole = ts.simulate_tree(25, seed=seed)
    kept = np.random.default_rng(seed).choice(whole.tip_names, 6, replace=False).tolist()
    pruned = ts.load(whole, dict(zip(kept, range(6), strict=True))).tree
    distances = []
    for tree in (whole, pruned):
        read = dendropy.Tree.get(data=newick(tree), schema="newick")
        matrix, taxon = read.phylogenetic_distance_matrix(), read.taxon_namespace.get_taxon
        distances.append([matrix(taxon(a), taxon(b)) for a in kept for b in kept])
    np.testing.assert_allclose(*distances)
    assert pruned.n_nodes == 11


def test_single_children_and_a_moved_root_are_reported():
    data = ts.load("(((((A:1):1):1,B:3):1,C:4):2,E:6);", VALUES)
    assert newick(data.tree) == "((A:3.0,B:3.0):1.0,C:4.0);\n"
    assert "Merged 2 nodes with one child, above: A." in data.notes
    assert any(note.startswith("The root moved 2 later") for note in data.notes)


def test_rounding_error_in_a_length_is_not_a_negative_branch():
    data = ts.load("(((A:1,B:1):-2.2e-16,C:1):1,D:2);", VALUES)
    assert data.tree.n_children.tolist() == [2, 3, 0, 0, 0, 0]


@pytest.mark.parametrize("none", ["0", "1e-8"])
def test_tips_at_distance_zero_merge_if_equal_and_stay_if_they_differ_or_have_errors(none):
    tree = f"((((A:{none},B:{none}):{none},E:{none}):1,C:1):1,D:2);"
    merged = ts.load(tree, VALUES | {"B": 1, "E": 1})
    assert merged.tree.tip_names == ("A", "C", "D")
    assert merged.tree.branch_length == pytest.approx([0, 1, 1, 1, 2])
    assert [n.names for n in merged.notes if n.code == "merged-tips"] == [("B into A", "E into A")]
    assert ts.load(tree, VALUES | {"E": 3}).tree.n_tips == 5
    assert ts.load(tree, VALUES | {"B": 1, "E": 1}, se={"A": 0.1, "B": 0.1}).tree.n_tips == 5


def test_transforms_carry_the_standard_errors_along():
    table = "who,p,se\nA,0.5,0.1\nB,0.2,0.04\nC,0.9,0\nD,0.1,0"
    logged, logit = (ts.load(TREE, table, se="SE", **{how: True}) for how in ("log", "logit"))
    assert (logged.trait, logit.trait) == ("log(p)", "logit(p)")
    np.testing.assert_allclose(logged.values, np.log([0.5, 0.2, 0.9, 0.1]))
    np.testing.assert_allclose(logit.values, np.log([1, 1 / 4, 9, 1 / 9]), atol=1e-15)
    np.testing.assert_allclose(logged.se, [0.2, 0.2, 0, 0])
    np.testing.assert_allclose(logit.se, [0.4, 0.25, 0, 0])


@pytest.mark.parametrize(("cell", "words"), [("", "that had none: D."), ("0", "zero: D.")])
def test_one_tip_without_a_standard_error_takes_the_median_and_the_rate_stays_off_zero(cell, words):
    table = "who,x,se\nA,1,0.6\nB,1.4,1\nC,3.9,2\nD,3.5,{}"
    data = ts.load(TREE, table.format(cell), se="se")
    assert data.se.tolist() == [0.6, 1, 2, 1]
    assert any(note.endswith(words) for note in data.notes)
    assert ts.fit_bm(data).sigma2 > 0.01


def test_a_tip_is_found_as_a_table_would_spell_it_and_a_slip_gets_a_suggestion():
    tree = ts.example("mammals").tree
    assert tree.find(["u. maritimus", "U. arctos"]) == tree.find("U._arctos + U._maritimus")
    with pytest.raises(ts.InputError, match=r'Is it "U\._maritimus"'):
        tree.find("U. maritmus")


def test_replicate_rows_give_standard_errors_and_lone_rows_borrow_the_pooled_spread():
    table = "who,x\nA,1\nA,2\nA,3\nB,4\nB,8\nB,NA\nC,5\nD,9"
    assert ts.load(TREE, table).se is None
    data = ts.load(TREE, table, se="replicates")
    pooled = math.sqrt((2 + 8) / 3)
    assert data.values.tolist() == [2, 6, 5, 9]
    np.testing.assert_allclose(data.se, [1 / math.sqrt(3), 2, pooled, pooled])


def test_errors_of_averaged_rows_add_in_quadrature():
    data = ts.load(TREE, "who,x,se\nA,1,3\nA,2,4\nB,4,1\nC,5,1\nD,9,1", se="se")
    assert data.se.tolist() == [2.5, 1, 1, 1]


@pytest.mark.parametrize(
    ("traits", "options", "cause"),
    [
        (dict.fromkeys("ABCD", 0.1), {}, "constant"),
        ({"A": 1, "B": 2}, {}, "at least three tips"),
        (VALUES | {"B": 0}, {"log": True}, '(B): trait is "0", but the log'),
        (VALUES | {"B": 100}, {"logit": True}, "between 0 and 100"),
        ({"A": 0.2, "B": 1, "C": 0.5}, {"logit": True}, "between 0 and 1,"),
        (VALUES, {"logit": True, "log": True}, "not both"),
        (VALUES | {"B": math.inf}, {}, "infinite"),
        (VALUES, {"trait": "mass"}, 'no column "mass"'),
        (VALUES, {"se": {"A": -1}}, "negative"),
        (VALUES, {"se": 0.1}, "name of a column"),
        (VALUES, {"se": "fit"}, "fit function"),
        (VALUES, {"se": "replicates"}, "rows that differ"),
        (VALUES, {"tree_index": -1}, "no tree at index -1"),
        ("who,x,se\nA,1,1\nB,2,-1\nC,3,1", {"se": "se"}, "Row 3 (B)"),
        ("who,x,se\nA,1,1\nB,2,1\nC,3,1", {"se": "x", "trait": "x"}, "both the trait"),
        (VALUES, {"time_unit": 5}, "time unit"),
        (VALUES, {"time_unit": "y" * 41}, "40 characters"),
        (VALUES, {"decimal": "comma"}, 'Use "." or ","'),
        (VALUES, {"sheet": "data"}, "Only a workbook has sheets"),
        (None, {}, "Give a table"),
        ({}, {}, "empty"),
        ("no-such-file.csv", {}, "No such file"),
        (CLEAN[0].parent, {}, "Check the path"),
    ],
)
def test_unusable_data_are_refused_with_the_cause(traits, options, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        ts.load(TREE, traits, **options)


@pytest.mark.parametrize("name", ["clean", "xlsx", "beast-mcc"])
def test_swapped_files_are_recognised(name):
    with pytest.raises(ts.InputError, match="tree comes first"):
        ts.load(*reversed(case_files(name)))


def test_read_files_can_be_shared_by_threads_and_sent_to_workers():
    trees, table = read_trees(CLEAN[0].read_bytes()), read_table(CLEAN[1].read_bytes())
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(lambda _: by_name(ts.load(trees, table)), range(16)))
    assert loaded == [by_name(ts.load(*pickle.loads(pickle.dumps((trees, table)))))] * 16


def test_the_unit_of_time_labels_the_data_and_changes_no_number():
    data = ts.load(TREE, VALUES, time_unit="Myr")
    assert repr(data) == "trait at 4 tips; tree height 2 Myr"
    assert data.without("A").time_unit == "Myr"


def test_the_examples_are_whole_and_credited():
    sizes = {
        "anoles": 82,
        "mammals": 49,
        "liolaemids": 257,
        "turtles": 226,
        "primates": 233,
        "fruit": 351,
        "grunts": 49,
    }
    assert {name: ts.example(name).tree.n_tips for name in EXAMPLES} == sizes
    assert all(ts.example(name).credit for name in EXAMPLES)
    assert [name for name in EXAMPLES for _ in ts.example(name).notes] == ["fruit", "grunts"]
    assert by_name(ts.example("mammals"))["U._maritimus"] == pytest.approx(math.log(265))
    assert by_name(ts.example("anoles", "HL"))["ahli"] == 2.88266
    assert ts.example("anoles") is ts.example("anoles", "SVL")
    with pytest.raises(ts.InputError, match="mammals"):
        ts.example("mamals")
