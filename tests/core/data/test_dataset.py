import pickle
from dataclasses import replace

import numpy as np
import pytest

import traitscope as ts

NEWICK = "(((a:1,b:1):1,c:2):1,d:3);"


def small(**options):
    return ts.load(NEWICK, {"a": 10, "b": 20, "c": 50, "d": 80}, **options)


@pytest.mark.parametrize(
    "parent", [[-1, 0, 0, 1, 1], [1, -1, 1, 0, 0], [-1, 2, 0, 2, 0], [-1, 0, 1, -1, 1], []]
)
def test_a_tree_that_is_not_in_preorder_is_refused(parent):
    with pytest.raises(ts.InputError, match="preorder"):
        ts.Tree(parent, np.ones(len(parent)), ("a", "b", "c"))


def test_arrays_that_do_not_fit_the_tree_are_refused():
    with pytest.raises(ts.InputError, match="2 tip names"):
        ts.Tree([-1, 0, 1, 1, 0], np.ones(5), ("a", "b"))
    for name in ("values", "se"):
        with pytest.raises(ts.InputError, match="one number a tip"):
            replace(small(), **{name: np.ones(3)})


def test_leaving_a_species_out_equals_loading_without_it():
    less, loaded = small().without("D"), ts.load(NEWICK, {"a": 10, "b": 20, "c": 50})
    assert less.tree.branch_length.tolist() == loaded.tree.branch_length.tolist()
    assert less.values.tolist() == loaded.values.tolist()
    assert [note.code for note in less.notes] == ["left-out", "root-moved"]
    for tips, message in ((["a", "b"], "too little"), ("a + b", "is a clade"), ("e", "no tip")):
        with pytest.raises(ts.InputError, match=message):
            small().without(tips)


def test_transforming_equals_loading_on_that_scale():
    se = dict.fromkeys("abcd", 2.0)
    later, loaded = small(se=se).transformed("log"), small(se=se, log=True)
    assert (later.trait, later.scale) == (loaded.trait, loaded.scale) == ("log(trait)", "log")
    assert [*later.values, *later.se] == pytest.approx([*loaded.values, *loaded.se])
    assert small().transformed("logit").values == pytest.approx(np.log([1 / 9, 1 / 4, 1, 4]))
    with pytest.raises(ts.InputError, match="above 0"):
        small().transformed("logit").transformed("log")


def test_a_note_shows_a_few_names_and_keeps_them_all():
    tree = ts.simulate_tree(30)
    data = ts.load(tree, {name: at for at, name in enumerate(tree.tip_names[:10])})
    note = pickle.loads(pickle.dumps(data.notes[0]))
    assert (note.code, note.names) == ("no-row", tree.tip_names[10:])
    assert note.endswith("t18 and 12 more.")
    assert note.full in ts.fit_bm(data).to_dict()["notes"]
    assert note.full.endswith("t29, t30.")
