import contextlib
import datetime
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import CLEAN, rewritten, workbook

import traitscope as ts
from traitscope.readers.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS
from traitscope.readers.loading import trait_columns
from traitscope.readers.tables.table_file import read_table

TREE = "((Aus_bus:1,Aus_cus:1):1,Dus_eus:2);"
VALUES = [1.5, 20.25, -3]
ROWS = [("Aus bus", 1.5), ("Aus cus", 20.25), ("Dus eus", -3)]


def lines(header, row, comma=False):
    """A table with this header, and each row made from a template."""
    numbers = [str(v).replace(".", "," if comma else ".") for v in VALUES]
    names = [name for name, _ in ROWS]
    made = [
        row.format(n=i + 1, name=name, tip=name.replace(" ", "_"), words=name.split(), x=x)
        for i, (name, x) in enumerate(zip(names, numbers, strict=True))
    ]
    return "\n".join([header, *made]) + "\n"


def load(table, *args, **options):
    raw = table if isinstance(table, bytes) else table.encode()
    return ts.load(TREE, read_table(raw), *args, **options)


def column(*cells, separator=";"):
    rows = [("species", "mass"), *zip((name for name, _ in ROWS), cells, strict=True)]
    return "\n".join(separator.join(row) for row in rows)


LAYOUTS = {
    "tabs": lines("species\tmass", "{name}\t{x}"),
    "tabs and decimal commas": lines("species\tmass", "{name}\t{x}", comma=True),
    "quoted decimal commas": lines("species,mass", '{name},"{x}"', comma=True),
    "spaces": lines("species mass", "{tip}   {x} "),
    "spaces and decimal commas": lines("species mass", "{tip} {x}", comma=True),
    "spaces and bare names": lines("species mass", "{name} {x}"),
    "aligned": lines("Latin name   site     mass", "{name}      far off  {x}"),
    "write.table": lines('"mass"', '"{name}" {x}'),
    "write.table with row numbers": lines('"species" "mass"', '"{n}" "{name}" {x}'),
    "write.table with the names twice": lines('"species"\t"mass"', '"{tip}"\t"{name}"\t{x}'),
    "write.table with a genus": lines('"genus"\t"mass"', '"{tip}"\t"{words[0]}"\t{x}'),
    "write.table with commas": lines("diet,mass", "{tip},leaves,{x}"),
    "write.csv with row numbers": lines('"","taxon","mass"', '"{n}","{name}",{x}'),
    "write.csv2": lines('"";"mass"', '"{name}";{x}', comma=True),
    "species last": lines("mass,family,who", "{x},Aidae,{name}"),
    "full-width letters": lines("species,mass", "{name},{x}").replace("Aus", "Ａｕｓ"),
    "capitals": lines("species,mass", "{name},{x}").upper().replace("MASS", "mass"),
    "genus and epithet": lines("genus,epithet,mass", "{words[0]},{words[1]},{x}"),
    "title": lines("Table 1. Masses, in kg\nSource: ours\n\nwho,mass", "{name},{x}"),
    "padded title": lines("Masses,\n,\nwho,mass", "{name},{x}\n,"),
    "title above spaces": lines("Masses of three species\nwho mass", "{tip} {x}"),
    "Excel's separator line": lines("sep=;\nwho;mass", "{name};{x}"),
    "units below the header": lines("who,mass\n,kg", "{name},{x}"),
    "a labelled row of units": lines("who,mass\nunit,kg", "{name},{x}"),
    "units in brackets": lines(",mass\n,(stone)", "{name},{x}"),
    "strangers first": lines("who,mass\nXus yus,4\nXus zus,NA", "{name},{x}"),
    "empty first column": lines(",who,mass", ",{name},{x}"),
    "padded cells": lines("who , mass ", ' "{name}", {x}\u00a0'),
    "semicolons in a cell": lines("who,lineage,mass", "{name},a;b;c,{x}"),
    "two lines in a cell": lines("who,remark,mass", '{name},"one,\ntwo",{x}'),
    "a remark without a heading": lines("species,mass", "{name},{x},checked"),
    "old Mac line ends": lines("who,mass", "{name},{x}").replace("\n", "\r"),
    "Markdown": lines("| who | mass |\n|---|---|", "| {name} | {x} |"),
    "true minus": lines("who,mass", "{name},{x}").replace("-", "−"),
    "second sheet": workbook(about=[["Ours"]], data=[["Masses"], [], ["who", "mass"], *ROWS]),
    "list of species first": workbook(a=[[n] for n, _ in ROWS], b=[["who", "mass"], *ROWS]),
}


@pytest.mark.parametrize("table", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_values(table):
    data = load(table)
    assert (data.trait, data.values.tolist()) == ("mass", VALUES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["Rüppell", "Espèce_à", "Peña’s", "Šmíd"])
def test_names_survive_each_encoding(name, encoding):
    raw = f"species,größe\n{name},1\nB,2\nC,4\n".encode(encoding)
    data = ts.load(f"(({name}:1,B:1):1,C:2);", read_table(raw))
    assert (data.trait, data.tree.n_tips) == ("größe", 3)


@pytest.mark.parametrize(("encoding", "heading"), [("mac_roman", "espèce"), ("shift_jis", "種名")])
def test_another_encoding_does_not_keep_plain_names_from_matching(encoding, heading):
    assert load(lines(f"{heading},mass", "{name},{x}").encode(encoding)).values.tolist() == VALUES


def test_a_table_without_a_header_loses_no_row():
    data = load(lines("", "{name},{x}"))
    assert (data.trait, data.values.tolist()) == ("column 2", VALUES)


def test_of_equal_sheets_the_first_is_read_unless_the_trait_is_on_another():
    lengths = [[name, 2 * value] for name, value in ROWS]
    raw = workbook(a=[["who", "mass"], *ROWS], b=[["who", "length"], *lengths])
    assert load(raw).trait == "mass"
    assert load(raw, "length").notes == ('Read the sheet "b".',)


def test_numbers_can_be_headings():
    assert load(lines("species,2019,2020", "{name},0,{x}"), 2020).values.tolist() == VALUES


def test_columns_with_one_heading_stay_apart():
    table = read_table(lines("species,mass,mass,diet", "{name},{n},{x},leaves").encode())
    assert trait_columns(TREE, table) == ["mass (column 2)", "mass (column 3)"]


@pytest.mark.parametrize(
    ("table", "values"),
    [
        (column("1.234,5", "2,5", "1.000"), [1234.5, 2.5, 1000]),
        (column("1,234.5", "2.5", "1,000"), [1234.5, 2.5, 1000]),
        (column("1 234,5", "1\u202f000", "1'000.5"), [1234.5, 1000, 1000.5]),
        (column("1,234", "0,125", "3"), [1.234, 0.125, 3]),
        (column("1,234", "2,345", "3,456"), [1.234, 2.345, 3.456]),
        (column("1,5E-03", ",5", "+2"), [0.0015, 0.5, 2]),
        (column("1.234", "850", "2", separator=","), [1.234, 850, 2]),
        (column('"1,234,567"', '"1,850"', "2", separator=","), [1234567, 1850, 2]),
    ],
)
def test_the_column_settles_what_its_marks_mean(table, values):
    assert load(table).values.tolist() == values


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    ("cells", "others", "decimal", "values"),
    [
        (("150", "1.050", "10.050"), ('"1,5"', '"10,5"', "100"), ",", [150, 1050, 10050]),
        (("1.512", "3.105", "1.350"), ("1", '"1,2"', "3"), ".", [1.512, 3.105, 1.35]),
    ],
)
def test_where_other_columns_and_the_separator_disagree_the_user_names_the_decimal_mark(
    separator, cells, others, decimal, values
):
    rows = zip(["who", *(name for name, _ in ROWS)], ["x", *cells], ["y", *others], strict=True)
    table = "\n".join(map(separator.join, rows))
    with pytest.raises(ts.InputError, match="keyword for this is decimal="):
        load(table, "x")
    assert load(table, "x", decimal=decimal).values.tolist() == values


@pytest.mark.parametrize("mark", ["NA", "n/a", "#N/A", "NaN", "-", ".", "?", "", "-999.00"])
def test_each_mark_for_no_value_drops_the_tip_by_name(mark):
    data = ts.load("((A:1,B:1):1,(C:1,D:1):1);", f"species,mass\nA,1\nB,{mark}\nC,2\nD,5")
    assert data.tree.tip_names == ("A", "C", "D")
    assert "Dropped 1 tip with no value of mass: B." in data.notes


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("", "empty"),
        (",,\n,,\n", "No name"),
        (workbook(data=[]), "empty"),
        ("species,mass\n", "No name"),
        (CLEAN[0].read_text(), "swapped"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as xlsx"),
        (workbook(data=ROWS)[:900], "not an xlsx workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        ("Aus bus,Aus cus,Dus eus\n1,2,3", "Transpose"),
        (lines("species,diet", "{name},leaves"), "No column holds numbers"),
        (lines("species,mass,length", "{name},{x},{n}"), '"mass", "length"'),
        (lines("species,mass", "{name},{x} kg"), 'Row 2 (Aus bus): mass is "1.5 kg"'),
        (lines("species,mass", "{name},{x}", comma=True), "Row 2 (Aus bus) has 3 cells"),
        (lines("who,mass", "{name},{n},5"), "Row 2 (Aus bus) has 3 cells"),
        (lines("who,mass,", "{name},{x},", comma=True), "Row 2 (Aus bus) has 3 cells"),
        ("who a b\nAus_bus 1 2\nAus_cus   3\nDus_eus 4 5", "Row 3 (Aus_cus) has 2 cells"),
        ('who,mass\n"Aus bus,1\nAus cus,2\nDus eus,3\n', "line 2"),
        (lines("who,mass,gene", "{name},{x}," + "A" * 140_000), "line 2 has more than 131,072"),
        (lines("who,mass,note", '{name},{x},"' + "a, b\n" * 30_000 + '"'), "more than 131,072"),
        ('who,mass\n"Aus bus,1\n' + "Xus yus,2\n" * 20_000, "quotation mark"),
        ('{"Aus bus": 1.5, "Aus cus": 2}', "JSON"),
        (column('"1,234"', "850", "2", separator=","), "could mean 1234 or 1.234"),
        (column("1.234", "850", "2"), "could mean 1.234 or 1234"),
        (column("1", "Inf", "2"), 'Row 3 (Aus cus): mass is "Inf", which is infinite'),
        (column("1", "1e999", "2"), "infinite"),
        (column("1", "<0.1", "2"), '"<0.1"'),
        (column("1", "#DIV/0!", "2"), '"#DIV/0!"'),
        (column("1", "1_0", "2"), '"1_0"'),
        (workbook(a=[["who", "x"], *ROWS[:2], ["Dus eus", datetime.date(2024, 5, 6)]]), "2024-05"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_faulty_table_is_refused_with_its_cause(table, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        load(table)


def test_a_small_workbook_that_unpacks_past_the_limit_is_refused():
    raw = rewritten(
        workbook(a=ROWS), "xl/worksheets/sheet1.xml", lambda xml: xml + b" " * MAX_BYTES
    )
    assert len(raw) < MAX_BYTES / 100
    with pytest.raises(ts.InputError, match="unpacks to over 100 MB"):
        read_table(raw)


def test_a_small_workbook_with_one_endless_row_is_refused():
    def lengthen(xml):
        return xml.replace(b"</row>", b"<c/>" * 2_000_000 + b"</row>", 1)

    with pytest.raises(ts.InputError, match="in one row"):
        read_table(rewritten(workbook(a=ROWS), "xl/worksheets/sheet1.xml", lengthen))


def test_the_size_that_a_sheet_claims_is_not_believed():
    raw = workbook(a=[["who", "mass"], *ROWS])
    for claim in (b"A1:A1", b"A1:XFD1048576"):
        sized = rewritten(
            raw, "xl/worksheets/sheet1.xml", lambda x, c=claim: x.replace(b"A1:B4", c)
        )
        assert load(sized).values.tolist() == VALUES


def test_a_table_past_the_limits_is_refused():
    with pytest.raises(ts.InputError, match="2,000,000 rows"):
        read_table(b"a,1\n" * (MAX_ROWS + 2))
    with pytest.raises(ts.InputError, match="20,000 columns"):
        read_table(b"a," * MAX_COLUMNS)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.sampled_from([table for table in LAYOUTS.values() if isinstance(table, str)]),
    st.integers(0, 200),
    st.integers(0, 30),
    st.text(',;\t "\n.1x', max_size=4),
)
def test_damage_gives_sound_data_or_a_message(table, at, cut, inserted):
    at %= len(table)
    with contextlib.suppress(ts.InputError):
        assert load(table[:at] + inserted + table[at + cut :]).values.std() > 0
