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
        ("sp,trait,value\nA,mass,1\nB,mass,2\nC,mass,3\nA,length,9\n", None, "Row 5 (A): trait"),
        ("sp,mass,unit\nA,1,kg\nA,900,g\nB,2,kg\nC,3,kg\n", None, 'unit is "g", but "kg"'),
        ("sp,mass,n\nA,1 g,4\nB,2 g,9\nC,3 g,2\n", None, 'could be the trait: "n", "mass"'),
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
    ],
)
def test_a_table_that_only_looks_mixed_is_read(table):
    assert ts.load(TREE, table, "x").values.tolist() == [1, 2, 3]
