import contextlib
import gzip
import re
import sys

import dendropy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import INPUTS, case_files

import traitscope as ts
from traitscope.errors import UnrootedTreeError
from traitscope.readers.limits import MAX_BYTES, MAX_TIPS
from traitscope.readers.loading import load_tree
from traitscope.readers.trees.tree_file import read_trees

PLAIN = "((A:1,B:1):2,C:3);"
NUMBERED = "((2:1,3:1):2,1:3)"
TRANSLATE = "translate 1 C, 2 A, 3 B;"
WRITINGS = {
    "no semicolon": PLAIN[:-1],
    "indented": "(\n  (\n    A : 1 ,\n    B : 1\n  ) : 2 ,\n  C : 3\n) ;\n",
    "wrapped in a number": "((A:1.\n0,B:1):2,C:3);",
    "old Mac line ends": "((A:1,\rB:1):2,\rC:3);\r",
    "exponents": "((A:1.000000e+000,B:10E-1):2.,C:+3);",
    "RAxML": "((A:1,B:1):2[97],C:3):0.0;",
    "IQ-TREE tree set": "[ tree 1 lh=-512.3 ]((A:1,B:1)85.2/0.99/91:2,C:3);",
    "ASTRAL": "((A:1,B:1)'[pp1=0.9;pp2=0.1]':2,C:3);",
    "NHX": "((A:1[&&NHX:S=a:E=1.1],B:1)n1:2[&&NHX:D=Y],C:3)root;",
    "nested comments": "[a [b [c]] it's]((A:1,B:1)[;]:2,C:3);",
    "PAML counts": f" 3  1\n\n{PLAIN}",
    "named by R": f"first{PLAIN}",
    "under a title": f"# Our dated tree\n{PLAIN}",
    "older Mesquite": "((A<color = 5 >:1,B:1):2<frequency = 1.0, selected = on >,C:3);",
    "printed by R": f'[1] "{PLAIN}"\n',
    "curly quotation marks": "((‘A’:1,“B”:1):2,C:3);",
    "one line of NEXUS": f"tree STATE_0 = [&R] {PLAIN}",
    "no header": f"begin trees; {TRANSLATE} tree t = {NUMBERED}; end;",
    "no end": f"#NEXUS\nbegin trees; {TRANSLATE} tree t = {NUMBERED};",
    "R": f"#NEXUS\n[R-package APE]\nBEGIN TREES;\n\tTREE * UNTITLED = [&R] {PLAIN}\nEND;",
    "MrBayes sample": (
        f"#NEXUS\n[ID: 1]\n[Param: tree]\nbegin trees;\n{TRANSLATE}\n"
        f"tree gen.0 [p = 0.5, P = 0.5] = [&W 0.5] [&R] [&clockrate=1.000000e+00] {NUMBERED};\nend;"
    ),
    "MrBayes relaxed clock": (
        f"#NEXUS\nbegin trees;\n{TRANSLATE}\ntree gen.100 [&B IgrBrlens] = [&R] "
        "[&clockrate=2.500000e-01] ((2:2.5e-01[&B IgrBrlens 9e-02],3:2.5e-01[&B IgrBrlens 1e-01])"
        ":5e-01[&B IgrBrlens 4e-02],1:7.5e-01[&B IgrBrlens 7e-02]);\nend;"
    ),
    "MrBayes consensus, which is in time already": (
        f"#NEXUS\nbegin trees;\n{TRANSLATE}\ntree con_50_majrule = [&R] "
        '((2[&prob(percent)="100",height_95%HPD={0,5e-08}]:1.0e+00[&length_mean=7e-02],3:1):2,1:3);'
    ),
    "RevBayes sample": (
        "Iteration\tPosterior\tLikelihood\tPrior\ttree\n0\t-52.1\t-40.3\t-11.8\t"
        "((A[&index=1]:1,B[&index=2]:1)[&index=4]:2,C[&index=3]:3)[&index=5]:0.000000;\n"
    ),
    "linked to the first of two lists": (
        "#NEXUS\nbegin taxa; title 'Our taxa'; taxlabels C A B; end;\n"
        "begin taxa; title Hosts; taxlabels X Y Z; end;\n"
        f"begin trees; LINK TAXA=our_taxa; tree t={NUMBERED}; end;"
    ),
    **{
        f"numbered by a matrix {kind}": (
            "#NEXUS\nbegin taxa; taxlabels X Y Z; end;\nbegin data; dimensions ntax=3 nchar=4;\n"
            f"format {form}; matrix\n{rows}\n; end;\nbegin trees; tree t={NUMBERED}; end;"
        )
        for kind, form, rows in [
            ("of sequences", "datatype=dna", "[1] C ACGT\n'A' AC GA\nB A{CG}(AT)-"),
            ("with wrapped rows", "datatype=dna", "C\nAC\nGT\nA\nAC\nGT\nB\nAC\nGA"),
            ("in two parts", "interleave=yes", "C 01\nA 01\nB 11\n\nC 00\nA 10\nB 1?"),
            ("of numbers", "datatype=continuous", "C 1.5 2 3 4 A 10 ? 3\n4 B 1 2 3 4"),
        ]
    },
    "MCMCtree": "#NEXUS\nBEGIN TREES;\nUTREE 1 = ((A: 1, B: 1) [&95%={0.5, 2}]: 2, C: 3);\nEND;",
    "numbers without a table": (
        f"#nexus\nbegin taxa; taxlabels C A[&!color=#ff0000] B; end;\n"
        f"begin trees; tree t={NUMBERED}; end;"
    ),
    "table without commas": f"#NEXUS\nbegin trees; translate\n1 C\n2 A\n3 B\n; tree t={NUMBERED};",
    "TreeBASE": (
        "#NEXUS\n[!O'Neill's study; see (1)]\nBEGIN TREES;\nTITLE Tb1;\nLINK TAXA = Taxa1;\n"
        f"TRANSLATE\n1 'C',\n2 A,\n3 B\n;\nTREE 'Fig. 2 = a; b' = [&R] {NUMBERED};\n"
        "[! TreeBASE tree URI: x]\nEND;"
    ),
    "other blocks": (
        "#NEXUS\nbegin data; matrix A 0(12)1 B {01}?? C 011; end;\n"
        "begin notes; text taxon=1 text='it''s; (odd'; end;\n"
        f"begin mrbayes; tree start = (A,B,C); end;\nbegin trees; tree t = {PLAIN} end;"
    ),
}


@pytest.mark.parametrize("text", WRITINGS.values(), ids=WRITINGS)
def test_each_programs_way_of_writing_gives_the_same_tree(text):
    trees = read_trees(text.encode())
    tree = load_tree(trees)
    assert (len(trees), tree.tip_names) == (1, ("A", "B", "C"))
    assert tree.parent.tolist() == [-1, 0, 1, 1, 0]
    assert tree.branch_length.tolist() == [0, 2, 1, 1, 3]


@pytest.mark.parametrize(
    "name", ["beast-mcc", "figtree-export", "mesquite-project", "multi-tree", "quoted-punctuation"]
)
def test_every_tree_is_read_as_dendropy_reads_it(name):
    path = case_files(name)[0]
    schema = "newick" if path.suffix == ".nwk" else "nexus"
    text = path.read_text(encoding="utf-8")
    theirs = dendropy.TreeList.get(data=text, schema=schema, preserve_underscores=True)
    for ours, reference in zip(read_trees(path.read_bytes()), theirs, strict=True):
        assert list(ours.tree.tip_names) == [tip.taxon.label for tip in reference.leaf_node_iter()]
        assert ours.tree.branch_length.tolist() == [n.edge.length or 0 for n in reference]


def test_names_are_kept_as_written():
    tree = load_tree("((O'Brien:1,007:1):1,(Aus  bus:1,'d''Urv. (1)':1):1,Rüppell/2|x#1:2);")
    assert tree.tip_names == ("O'Brien", "007", "Aus  bus", "d'Urv. (1)", "Rüppell/2|x#1")


def test_each_block_of_trees_has_its_own_table():
    second = f"begin trees; translate 1 X, 2 Y, 3 Z; tree u = {NUMBERED}; end;"
    trees = read_trees(f"{WRITINGS['no header']} {second}".encode())
    assert trees.names == ("t", "u")
    assert [one.tree.tip_names for one in trees] == [("A", "B", "C"), ("Y", "Z", "X")]


def test_tips_named_by_numbers_are_not_taken_for_places_in_the_list():
    text = "#NEXUS\nbegin taxa; taxlabels 3 1 2; end; begin trees; tree t=((1:1,2:1):2,3:3); end;"
    assert load_tree(text).tip_names == ("1", "2", "3")


def test_the_stump_of_a_running_chain_is_left_out_aloud():
    trees = read_trees(f"{PLAIN}\n{PLAIN}\n{PLAIN[:9]}".encode())
    assert len(trees) == 2
    assert "tree 3" in trees.notes[0]


def test_a_damaged_tree_keeps_its_place_among_the_others():
    trees = read_trees(f"{PLAIN}\nA:1,B:1):2,C:3);\n((X:1,Y:1):2,Z:3);".encode())
    assert trees[2].tree.tip_names == ("X", "Y", "Z")
    with pytest.raises(ts.InputError):
        trees[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n", "empty"),
        ("species,mass\nA,1\n", "swapped"),
        ("species;mass (kg)\nA;1\n", "swapped"),
        ("#NEXUS\nbegin data; end;", "no tree"),
        ("A:1,B:1):2,C:3);", "starts with a bracket"),
        ("((A:1,B:1):2,C:3));", "do not pair up"),
        ("((A:1,B:1):2,C:3)((A:1,B:1):2,C:3);", "comma is missing"),
        ("((A:1 B:1):2,C:3);", '"1 B" is not a number'),
        ("((A:1_0,B:1):2,C:3);", "not a number"),
        ("((A:1:2,B:1):2,C:3);", "do not pair up"),
        ("((A (x):1,B:1):2,C:3);", "quotation marks"),
        ("(('A:1,B:1):2,C:3);", "do not pair up"),
        ("((A:1[x,B:1):2,C:3);", "do not pair up"),
        ("((:1,B:1):2,C:3);", "no name"),
        ("(('':1,B:1):2,C:3);", "no name"),
        ("((A:1,B):2,C:3);", 'no length on the branch to "B"'),
        ("((A:1,B:1):NaN,C:3);", 'no length on the branch to "A + B"'),
        ("((A:1,B:Inf):2,C:3);", "infinite"),
        ("((A:0,B:0):0,C:0);", "height is 0"),
        ("(A:1,B:1);", "at least three"),
        ("((A:1,B:2):2,C:3,D:1):0.0;", "no root"),
        ("[&U] ((A:1,B:2):2,C:3);", "no root"),
        ("begin trees; translate 1 A, 1 B; tree t = (1:1,2:1,3:1);", "two names"),
        ("{\\rtf1 ((A:1,B:1):2,C:3);}", "plain text"),
        ("<?xml version='1.0'?><nexml/>", "XML"),
        ("<phyloxml xmlns='x'>\n<phylogeny rooted='true'/></phyloxml>\n", "It is XML"),
        ("<!DOCTYPE html><html><p>((A:1,B:1):2,C:3);</p></html>", "web page"),
        ('\ufeff{"newick": "((A:1,B:1):2,C:3);"}', "It is JSON"),
        ('[\n {\n  "name": "A"}]', "It is JSON"),
        (f"[&clockrate=0] {PLAIN}", "clock rate"),
        ("((A:{x,1:y},B:{x,1}):{x,2},C:{x,3});", "mapped branch"),
        ("((A:{x,2:y,-1},B:{x,1}):{x,2},C:{x,3});", "mapped branch"),
        ("((A:{x,1,B:1):2,C:3);", "mapped branch"),
        ("((A:[&map={x,5,y}]1,B:1):2,C:3);", "mapped branch"),
    ],
)
def test_a_faulty_tree_is_refused_with_its_cause(text, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        load_tree(read_trees(text.encode()))


@pytest.mark.parametrize("text", ["((A:1,B:2):2,C:3,D:1);", "[&U] ((A:1,B:2):2,C:3);"])
def test_a_tree_without_a_root_has_an_error_of_its_own(text):
    with pytest.raises(UnrootedTreeError, match=r'Cannot use the tree "t\.nwk"'):
        load_tree(read_trees(text.encode(), "t.nwk"))


def test_each_tree_of_a_clock_sample_is_divided_by_its_own_rate():
    trees = read_trees((INPUTS / "mrbayes-clockrate/run1.t").read_bytes())
    assert [one.tree.height for one in trees] == pytest.approx([55, 55, 55])
    assert "clock rate, 0.005," in trees[1].notes[0]


def test_the_trees_of_a_revbayes_sample_are_named_by_iteration():
    text = f"{WRITINGS['RevBayes sample']}10\t-50.2\t-39.1\t-11.1\t{PLAIN}\n"
    assert read_trees(text.encode()).names == ("iteration 0", "iteration 10")


def test_a_compressed_file_is_recognised():
    with pytest.raises(ts.InputError, match="compressed"):
        read_trees(gzip.compress(PLAIN.encode()))


def test_a_three_way_base_is_a_root_if_anything_says_so():
    uneven = "((A:1,B:2):2,C:3,D:1)"
    for text in (f"[&R] {uneven};", f"{uneven}:0.5;", "[&U] ((A:1,B:1):2,C:3,D:3);"):
        assert load_tree(text).n_children[0] == 3
    assert load_tree(f"[&U] {uneven};", rooted=True).n_children[0] == 3


def test_a_ladder_of_20000_tips_loads_without_touching_the_recursion_limit():
    n, limit = 20_000, sys.getrecursionlimit()
    text = "(" * (n - 1) + "t0:1" + "".join(f",t{i}:{i}):1" for i in range(1, n)) + ";"
    data = ts.load(text, {f"t{i}": i for i in range(n)})
    assert (data.tree.n_tips, data.tree.height, sys.getrecursionlimit()) == (n, n - 1, limit)
    np.testing.assert_array_equal(data.values, np.arange(n))


def test_a_tree_past_the_limits_is_refused(tmp_path):
    with pytest.raises(ts.InputError, match="200,000 tips"):
        load_tree("(" + ",".join(["a"] * (MAX_TIPS + 1)) + ");")
    with (tmp_path / "big.nwk").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ts.InputError, match="100 MB"):
        load_tree(tmp_path / "big.nwk")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 200), st.integers(0, 4), st.text("(),:;[]'\" =1e-A\n", max_size=4))
def test_damage_gives_a_sound_tree_or_a_message(at, cut, inserted):
    text = WRITINGS["MrBayes sample"]
    at %= len(text)
    with contextlib.suppress(ts.InputError):
        tree = load_tree(read_trees((text[:at] + inserted + text[at + cut :]).encode()))
        assert len(tree.tips) == tree.n_tips == len(set(tree.tip_names))
        assert (tree.branch_length >= 0).all()
