import re

import pandas as pd
import pytest
from sample_files import by_name, note

import traitscope as ts
from traitscope.readers.loading import trait_columns
from traitscope.readers.tables.table_file import read_table

TREE = "((Aus_bus:1,Aus_cus:1):1,Dus_eus:2);"
HEIGHTS = {"Aus_bus": 2, "Aus_cus": 4, "Dus_eus": 8}
RECORDS = [
    ("Aus bus", "height", 1),
    ("Aus bus", "height", 3),
    ("Aus bus", "mass", 50),
    ("Aus cus", "mass", 60),
    ("Aus cus", "Height", 4),
    ("Dus eus", "height", 8),
    ("Dus eus", "mass", 70),
]


def table(header, row, *more):
    rows = [row.format(name=n, trait=t, x=x, id=len(t)) for n, t, x in RECORDS]
    return "\n".join([header, *rows, *more]) + "\n"


TRY = table(
    "Dataset\tSpeciesName\tAccSpeciesID\tAccSpeciesName\tTraitID\tTraitName\tDataName\t"
    "OrigValueStr\tOrigUnitStr\tStdValue\tUnitName\tErrorRisk\tReference\t",
    'Flora\t{name} L.\t17\t{name}\t{id}\t{trait}\tsize\t{x}00\tcm\t{x}\tm\t0.4\t"Müller 2003\t',
    "Flora\tAus bus\t17\tAus bus\t\t\tLatitude\t51 N\t\t51\t\t\t\t",
    "Flora\tAus bus\t17\tAus bus\t42\tgrowth form\tform\ttree\t\t\t\t\t\t",
)
AUSTRAITS = table(
    "dataset_id,taxon_name,observation_id,trait_name,value,unit,value_type,replicates,original_name",
    "Lee_2005,{name},001,{trait},{x},m,mean,3,{name}",
    *(f"Lee_2005,{name},002,habit,tree,NA,mode,NA,{name}" for name in list(HEIGHTS) * 20),
)
LAYOUTS = {
    "TRY": TRY.encode("latin-1"),
    "AusTraits": AUSTRAITS.encode(),
    "BIEN": table("scrubbed_species_binomial,trait_name,trait_value,id", "{name},{trait},{x},7"),
    "Darwin Core": table("scientificName;measurementType;measurementValue", "{name};{trait};{x}"),
    "tidyr": table("species,name,value", "{name},{trait},{x}"),
    "melt": table("species,variable,value", "{name},{trait},{x}"),
    "any one column of numbers": table("species,trait,mean", "{name},{trait},{x}"),
    "DataFrame": pd.DataFrame(RECORDS, columns=["species", "trait", "value"]),
}


@pytest.mark.parametrize("source", LAYOUTS.values(), ids=LAYOUTS)
def test_the_trait_picks_its_rows(source):
    source = read_table(source) if isinstance(source, bytes) else source
    assert trait_columns(TREE, source) == ["height", "mass"]
    assert by_name(ts.load(TREE, source, "height")) == HEIGHTS
    assert ts.load(TREE, source, "mass").values.tolist() == [50, 60, 70]


@pytest.mark.parametrize("typed", ["height.", "ｈｅｉｇｈｔ", " HEIGHT"])
def test_a_trait_that_is_typed_in_another_way_keeps_its_row(typed):
    assert by_name(ts.load(TREE, LAYOUTS["melt"].replace("height", typed, 1), "height")) == HEIGHTS


def test_a_trait_of_try_can_be_given_by_its_number():
    data = ts.load(TREE, TRY, 6)
    assert (data.trait, by_name(data)) == ("height", HEIGHTS)
    assert note(data, "long-table").endswith('"StdValue" where "TraitName" is "height", in m.')


@pytest.mark.parametrize("trait", [None, "StdValue"])
def test_rows_without_a_trait_are_not_replicates(trait):
    lines = [line for line in TRY.splitlines() if "\tmass\t" not in line]
    assert by_name(ts.load(TREE, "\n".join(lines), trait)) == HEIGHTS


def test_standard_errors_come_from_a_column_or_from_the_rows_of_another_trait():
    beside = table("species,trait,value,se", "{name},{trait},{x},{id}")
    assert ts.load(TREE, beside, "mass", se="se").se.tolist() == [4, 4, 4]
    assert ts.load(TREE, beside, "mass", se="height").se.tolist() == [2, 4, 8]


def test_a_minimum_among_means_is_used_aloud():
    text = AUSTRAITS.replace("m,mean", "m,minimum", 1)
    assert note(ts.load(TREE, text, "height"), "mixed-statistics").names == ("minimum", "mean")


@pytest.mark.parametrize(
    ("text", "trait", "cause"),
    [
        (TRY, None, 'several traits: "height", "mass"'),
        (TRY, "width", 'no trait "width"'),
        (TRY, "StdValue", "cannot be averaged"),
        (AUSTRAITS, "habit", 'habit is "tree"'),
        (AUSTRAITS.replace(",8,m,", ",800,cm,"), "height", 'Row 7 (Dus eus): height is in "cm"'),
    ],
    ids=range(5),
)
def test_what_would_mix_traits_or_units_is_refused(text, trait, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        ts.load(TREE, text, trait)
