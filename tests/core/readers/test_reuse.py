"""Files that have been read serve many traits and trees without being gone through again."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from sample_files import by_name

import traitscope as ts
from traitscope.readers.sources import as_table, as_trees
from traitscope.readers.tables import choice
from traitscope.readers.trees import tree_file

TREES = "((A:1,B:1):1,(C:1,D:1):1);\n((D:1,A:1):1,(C:1,B:1):1);\n((D:1,E:1):1,(C:1,B:1):1);"
TABLE = "species,x,y\nA,1,10\nB,2,20\nC,3,NA\nD,4,40\nE,5,50\n"
EXPECTED = {"x": {"A": 1, "B": 2, "C": 3, "D": 4}, "y": {"A": 10, "B": 20, "D": 40}}


@pytest.fixture
def spy(monkeypatch):
    def watch(module, name):
        monkeypatch.setattr(module, name, watched := Mock(wraps=getattr(module, name)))
        return watched

    return watch


def test_a_table_is_laid_out_once_and_a_tree_parsed_once_among_threads(spy):
    laid_out, parsed = spy(choice, "lay_out"), spy(tree_file, "parse_newick")
    trees, table = as_trees(TREES), as_table(TABLE)
    jobs = [(index, trait) for index in (0, 1) for trait in "xy"] * 8
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(lambda job: ts.load(trees.only(job[0]), table, job[1]), jobs))
    assert [by_name(data) for data in loaded] == [EXPECTED[trait] for _, trait in jobs]
    assert (laid_out.call_count, parsed.call_count) == (1, 2)


def test_a_worker_that_is_sent_the_table_with_each_job_lays_it_out_once(spy):
    laid_out, trees, table = spy(choice, "lay_out"), as_trees(TREES), as_table(TABLE)
    for trait in "xyxy":
        files = pickle.loads(pickle.dumps((trees.only(0), table)))
        assert by_name(ts.load(*files, trait)) == EXPECTED[trait]
    assert laid_out.call_count == 1


def test_other_tips_or_other_choices_are_not_given_what_was_kept():
    trees, table = as_trees(TREES), as_table("one,two,x\nA,B,1\nB,A,2\nC,C,3\nD,D,4\nE,F,5\n")
    assert ts.load(trees, table, species="one").values.tolist() == [1, 2, 3, 4]
    assert ts.load(trees, table, species="two").values.tolist() == [2, 1, 3, 4]
    assert by_name(ts.load(trees, table, tree_index=2)) == {"D": 4, "E": 5, "C": 3, "B": 2}
    chosen = pickle.loads(pickle.dumps(as_table(table, species="two")))
    assert ts.load(trees, chosen).values.tolist() == [2, 1, 3, 4]
