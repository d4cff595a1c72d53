import re

import pytest

import traitscope as ts

TREE = "((A:1,B:1):1,C:2);"
BESIDE = "{},mass,,{},length\nA,1,,C,30\nB,2,,B,20\nC,3,,A,10\n"


@pytest.mark.parametrize(
    ("table", "trait", "message"),
    [
        (BESIDE.format("species", "species"), "length", 'Row 2 names both "A" and "C"'),
        (BESIDE.format("Tier", "Tier"), "length", 'Row 2 names both "A" and "C"'),
        (BESIDE.format("Tier", "species"), "mass", 'Row 2 names both "C" and "A"'),
        ("sp,mass\nA,1\nB,2\nC,3\n\nsp,length\nA,10\nB,20\n", None, "Row 6 is a second header"),
        ("sp,trait,value\nA,mass,1\nB,mass,2\nC,mass,3\nA,length,9\n", "value", "Row 5 (A): trait"),
        ("sp,mass,unit\nA,1,kg\nA,900,g\nB,2,kg\nC,3,kg\n", None, 'unit is "g", but "kg"'),
        ("sp,mass,n\nA,1 g,4\nB,2 g,9\nC,3 g,2\n", None, 'could be the trait: "n", "mass"'),
        ("sp,n,mass\nA,4,1 ± 0.1\nB,9,2 (0.2)\nC,2,3-4\n", None, 'be the trait: "n", "mass"'),
        ("sp,name,value\nA,mass,1\nB,mass,2\nC,mass,3\nA,length,9\n", "value", "Row 5 (A): name"),
    ],
)
def test_a_table_that_would_give_the_wrong_values_is_refused(table, trait, message):
    with pytest.raises(ts.InputError, match=re.escape(message)):
        ts.load(TREE, table, trait)


@pytest.mark.parametrize(
    "table",
    [
        BESIDE.format("species", "species").replace("mass", "x"),
        "species,y,species,x\nA,7,A,1\nB,8,B,2\nC,9,C,3\n",
        "species,sister,x\nA,B,1\nB,C,2\nC,A,3\n",
        "sister,species,x\nB,A,1\nC,B,2\nA,C,3\n",
        "species,x\nA,1\nB,2\nspecies,x\nC,3\n",
        "species,trait,x\nA,grazer,1\nB,browser,2\nC,grazer,3\n",
        "species,name,x\nA,Ann,0\nA,Bob,2\nB,Cat,2\nC,Dan,3\n",
    ],
)
def test_a_table_that_only_looks_mixed_is_read(table):
    assert ts.load(TREE, table, "x").values.tolist() == [1, 2, 3]


NUMBERED = "((1:1,2:1):1,3:2);"


@pytest.mark.parametrize(
    "table",
    [
        '"","Scientific_name","x"\n"1","Aus",7\n"2","Bus",8\n"3","Cus",9\n',
        "species,clutch,x\nAus,2,6\nBus,1,7\nCus,3,8\nDus,3,9\n",
    ],
)
def test_numbered_tips_are_not_matched_to_row_numbers_or_counts(table):
    with pytest.raises(ts.InputError, match="never paired with tips by their order"):
        ts.load(NUMBERED, table, "x")


@pytest.mark.parametrize(
    "table",
    [
        "tip,species,x\n1,Aus,1\n2,Bus,2\n3,Cus,3\n",
        "otu,species,x\n3,Aus,3\n1,Bus,1\n2,Cus,2\n",
        "id,diet,x\n1,leaves,1\n2,leaves,2\n3,ants,3\n",
    ],
)
def test_numbers_that_do_name_the_tips_are_matched(table):
    assert ts.load(NUMBERED, table, "x").values.tolist() == [1, 2, 3]
