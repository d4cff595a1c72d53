import re

import pytest
from sample_files import by_name, note, rewritten, workbook

import traitscope as ts
from traitscope.readers.loading import trait_columns
from traitscope.readers.tables.table_file import read_table

TREE = "((A:1,B:1):1,(C:1,D:1):1);"
ROWS = [["A", 1], ["B", 2], ["C", 4], ["D", 8]]
SHEET = "xl/worksheets/sheet1.xml"
TAXONOMIES = workbook(
    Metadata=[["Variable", "Description"], ["Mass", "in g"]],
    BirdLife=[["Species1", "Mass"], ["A", 10], ["B", 20], ["C", 40], ["Other", 80]],
    BirdTree=[["Species3", "Mass"], *ROWS],
    Crosswalk=[["Species1", "Species3"], *zip("BACD", "ABCD", strict=True)],
)


def load(raw, *args, **options):
    return ts.load(TREE, read_table(raw), *args, **options)


def merging(*areas):
    return lambda sheet: [sheet.merge_cells(area) for area in areas]


@pytest.mark.parametrize("trait", [None, "mass"])
def test_the_sheet_that_names_most_tips_is_read_and_the_other_is_named(trait):
    data = load(TAXONOMIES, trait)
    assert by_name(data) == dict(ROWS)
    assert note(data, "sheet").names == ('"BirdLife" (3 tips)',)


def test_the_user_can_name_the_sheet_or_its_column_of_species():
    for choice in ({"sheet": "birdlife"}, {"species": "Species1"}):
        assert by_name(load(TAXONOMIES, **choice)) == {"A": 10, "B": 20, "C": 40}
    with pytest.raises(ts.InputError, match='sheets: "Metadata", "BirdLife"'):
        load(TAXONOMIES, sheet="eBird")
    with pytest.raises(ts.InputError, match="No name in it matches"):
        load(TAXONOMIES, sheet="Metadata")


def test_a_later_sheet_does_not_bring_another_trait_unasked():
    raw = workbook(data=[["who", "mass"], *ROWS[:3]], checklist=[["who", "sequence"], *ROWS])
    with pytest.raises(ts.InputError, match="Choose the trait or the sheet"):
        load(raw)
    assert load(raw, "mass").tree.n_tips == 3
    assert trait_columns(TREE, read_table(raw), sheet="data") == ["mass"]


def test_a_merged_name_belongs_to_each_of_its_rows():
    rows = [["Masses"], [], ["who", "mass"], ["A", 0], [None, 1], [None, 2], *ROWS[1:], [None, 99]]
    data = load(workbook(merging("A1:B1", "A4:A6"), a=rows))
    assert by_name(data) == dict(ROWS)
    assert (note(data, "averaged").names, note(data, "no-name").names) == (("A (3)",), ("row 10",))


def test_a_merged_value_counts_once_for_each_species():
    rows = [["who", "mass"], ["A", 1], ["A", None], ["A", 4], ["B", 7], ["C", None], ["D", 8]]
    data = load(workbook(merging("B2:B3", "B5:B6"), a=rows))
    assert by_name(data) == {"A": 2.5, "B": 7, "C": 7, "D": 8}


def test_a_merged_genus_and_a_header_of_two_rows_are_read():
    rows = [["genus", "species", "Beak"], [None, None, "depth"], ["Aus", "bus", 1]]
    raw = workbook(
        merging("A1:A2", "B1:B2", "A3:A5"), a=[*rows, [None, "cus", 2], [None, "dus", 4]]
    )
    data = ts.load("((Aus_bus:1,Aus_cus:1):1,Aus_dus:2);", read_table(raw))
    assert (data.trait, data.values.tolist()) == ("depth", [1, 2, 4])


def test_merged_names_that_were_saved_as_text_are_refused():
    with pytest.raises(ts.InputError, match="fill it down"):
        load(b"who,mass\nA,1\n,2\nB,3\n,4\nC,5\n,6\nD,7\n")


def test_hidden_rows_are_used_aloud():
    def hide(sheet):
        sheet.row_dimensions[4].hidden = sheet.row_dimensions[7].hidden = True

    data = load(workbook(hide, a=[["who", "mass"], [], *ROWS, ["Other", 5]]))
    assert by_name(data) == dict(ROWS)
    assert note(data, "hidden-rows").names == ("row 4 (B)",)


def with_formula(stored, calculated):
    """A workbook in which B's mass is a formula that is stored like this."""
    raw = workbook(a=[["who", "mass"], ROWS[0], ["B", "=1+1"], *ROWS[2:]])
    cell = b'<c r="B3"' + stored + b"</c>"
    raw = rewritten(raw, SHEET, lambda xml: re.sub(rb'<c r="B3".*?</c>', cell, xml))
    flag = b'fullCalcOnLoad="1"'
    return rewritten(raw, "xl/workbook.xml", lambda x: x.replace(flag, b"") if calculated else x)


@pytest.mark.parametrize("stored", [b"><f>1+1</f><v/>", b"><f>1+1</f>", b"><f>1+1</f><v>0</v>"])
def test_a_formula_that_was_never_calculated_is_refused(stored):
    with pytest.raises(ts.InputError, match=r"Row 3 \(B\): mass is a formula that was never"):
        load(with_formula(stored, calculated=False))


@pytest.mark.parametrize(
    ("stored", "value"),
    [(b"><f>1+1</f><v>2</v>", 2), (b"><f>1-1</f><v>0</v>", 0), (b' t="str"><f>""</f><v/>', None)],
)
def test_a_calculated_formula_gives_its_value(stored, value):
    assert by_name(load(with_formula(stored, calculated=True))).get("B") == value


def test_uncalculated_names_are_blamed_for_a_failure_to_match():
    with pytest.raises(ts.InputError, match="formulas were never calculated"):
        load(workbook(a=[["who", "mass"], *([f'="{name}"', x] for name, x in ROWS)]))


def test_a_decimal_comma_applies_to_text_and_leaves_stored_numbers_alone():
    raw = workbook(a=[["who", "mass"], ["A", 1.234], ["B", "2,345"], ["C", 4.5], ["D", 8]])
    assert load(raw, decimal=",").values.tolist() == [1.234, 2.345, 4.5, 8]
