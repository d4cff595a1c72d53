import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import CLEAN, by_name, case_files

import traitscope as ts
from traitscope.readers.loading import trait_columns

TREE = "((Aus_bus:1,Aus_cus:1):1,(Dus_eus:1,Dus_fus:1):1);"
ROWS = "Aus_bus 9 1.5\nAus_cus 8 -2e-05\nDus_eus 7 3\nDus_fus 6 ?"
SECOND = {"Aus_bus": 1.5, "Aus_cus": -2e-5, "Dus_eus": 3}


def nexus(rows=ROWS, form="", more="", size="ntax=4 nchar=2"):
    return (
        f"#NEXUS\nbegin data;\ndimensions {size};\nformat datatype=continuous {form};\n{more}\n"
        f"matrix\n{rows}\n;\nend;\n"
    )


MESQUITE = (
    "#NEXUS\n[written by Mesquite]\nBEGIN TAXA;\nTITLE Taxa;\nDIMENSIONS NTAX=4;\n"
    "TAXLABELS Aus_bus Aus_cus Dus_eus Dus_fus;\nEND;\n"
    "BEGIN CHARACTERS;\nTITLE Genes;\nDIMENSIONS NCHAR=2;\nFORMAT DATATYPE = DNA;\nMATRIX\n"
    "Aus_bus AC Aus_cus AG Dus_eus AT Dus_fus AA;\nEND;\n"
    "BEGIN CHARACTERS;\nTITLE 'Body size';\nLINK TAXA = Taxa;\nDIMENSIONS  NCHAR=2;\n"
    "FORMAT DATATYPE = CONTINUOUS GAP = - MISSING = ?;\n"
    f"CHARSTATELABELS\n1 'mass, in g', 2 tail_length ;\nMATRIX\n{ROWS}\n\n;\nEND;\n"
)
PARTS = "Aus_bus 9\nAus_cus 8\nDus_eus 7\nDus_fus 6\n\nAus_bus 1.5\nAus_cus -2e-5\nDus_eus 3\n"
WRITINGS = {
    "RevBayes": nexus(form="missing=? gap=-"),
    "ape": nexus(ROWS.replace("?", "NA").replace(" ", "\t"), "INTERLEAVE=NO"),
    "interleaved": nexus(PARTS + "Dus_fus -", "INTERLEAVE=YES"),
    "interleaved on Windows": nexus(PARTS + "Dus_fus ?", "interleave").replace("\n", "\r\n"),
    "wrapped rows": nexus(ROWS.replace(" ", "\n")),
    "its own mark for no value": nexus(ROWS.replace("?", "-1"), "missing=-1"),
    "comments": nexus("[1 2]" * 2000 + ROWS.replace(" ", " [it's; 5] ")),
    "quoted names": nexus(ROWS.replace("Aus_bus", "'Aus bus'").replace("Aus_cus", '"Aus cus"')),
    "no count of taxa": nexus(size="nchar=2"),
    "Mesquite": MESQUITE,
}


@pytest.mark.parametrize("text", WRITINGS.values(), ids=WRITINGS)
def test_each_way_of_writing_gives_the_same_second_character(text):
    assert by_name(ts.load(TREE, text, 2)) == SECOND


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (nexus(), ["character 1", "character 2"]),
        (nexus(more="charlabels mass 'tail length';"), ["mass", "tail length"]),
        (nexus(more="charstatelabels 2 tail / a b;"), ["character 1", "tail"]),
        (MESQUITE, ["mass, in g", "tail_length"]),
    ],
)
def test_characters_go_by_their_labels_or_else_their_numbers(text, names):
    assert trait_columns(TREE, text) == names
    assert by_name(ts.load(TREE, text, names[1])) == SECOND


def test_a_matrix_in_the_trees_own_file_is_the_table():
    path, clean = case_files("mesquite-project")[0], by_name(ts.load(*CLEAN))
    assert by_name(ts.load(path)) == by_name(ts.load(path, path)) == clean
    assert trait_columns(path) == ["character 1"]


def test_several_matrices_are_chosen_among_as_sheets_are():
    text = MESQUITE + nexus(ROWS.replace("1.5", "4.5"), more="title Skulls;")[6:]
    assert by_name(ts.load(TREE, text, 2, sheet="Skulls"))["Aus_bus"] == 4.5
    assert 'Read the sheet "Body size".' in ts.load(TREE, text, "tail_length").notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (nexus(ROWS.replace("1.5", "1.5-2")), '"1.5-2" where a number should be'),
        (nexus(ROWS.replace(" 1.5", "")), '"Aus_cus" where a number should be'),
        (nexus(ROWS.replace(" ?", "")), "ends too soon"),
        (nexus(PARTS, "interleave"), '1 value for "Dus_fus"'),
        (nexus(PARTS + "Dus_fus ?"), "INTERLEAVE"),
        (nexus(f"{ROWS}\n{ROWS}"), 'two rows for "Aus_bus"'),
        (nexus(ROWS.replace("\n", " 5\n") + " 4", size="ntax=4 nchar=1"), "NCHAR=1"),
        (nexus(size="ntax=4"), "NCHAR"),
        (nexus(size="ntax=4 nchar=99999999"), "20,000 columns"),
        (nexus(form="items=(min max)"), "ITEMS"),
        (nexus(form="transpose"), "TRANSPOSE"),
        (nexus().replace("continuous", "standard"), "discrete"),
    ],
    ids=lambda value: "matrix" if "\n" in value else value,
)
def test_a_faulty_matrix_is_refused_with_its_cause(text, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        ts.load(TREE, text, 1)


def test_a_matrix_given_as_the_tree_is_recognised():
    with pytest.raises(ts.InputError, match="matrix but no tree"):
        ts.load(nexus(), TREE)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from([MESQUITE, WRITINGS["interleaved"]]),
    st.integers(0, 600),
    st.integers(0, 30),
    st.text("();[]'\" =1e-A\n", max_size=4),
)
def test_damage_gives_sound_data_or_a_message(text, at, cut, inserted):
    at %= len(text)
    with contextlib.suppress(ts.InputError):
        assert ts.load(TREE, text[:at] + inserted + text[at + cut :], 2).values.std() > 0
