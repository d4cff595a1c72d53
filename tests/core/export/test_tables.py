import pandas as pd
from sample_files import AWKWARD_TREE, AWKWARD_VALUES, csv_rows

import traitscope as ts
from traitscope.export.tables import csv_bytes, data_table
from traitscope.readers.tables.table_file import read_table


def test_no_text_can_run_as_a_formula_and_numbers_stay_numbers():
    names = ["=1+1", "+a", "-b", "@c", "\t=d", "e\r=f", "plain"]
    frame = pd.DataFrame({"=x": -1.5}, index=pd.Index(names, name="tip"))
    header, *rows = csv_rows(csv_bytes(frame))
    assert header == ["tip", "'=x"]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-b", "'@c", "'\t=d", "e\r=f", "plain"]
    assert {row[1] for row in rows} == {"-1.5"}


def test_the_data_read_back_exactly():
    data = ts.load(AWKWARD_TREE, AWKWARD_VALUES, se={"=1+1": 1 / 3})
    again = ts.load(AWKWARD_TREE, read_table(csv_bytes(data_table(data))), se="se")
    assert (again.tree.tip_names, again.notes) == (data.tree.tip_names, ())
    assert (again.values.tolist(), again.se.tolist()) == (data.values.tolist(), data.se.tolist())


def test_only_a_table_beyond_ascii_has_a_byte_order_mark():
    assert csv_bytes(pd.Series(["a"], name="tip")) == b"tip\r\na\r\n"
    assert csv_bytes(pd.Series(["ü"], name="tip")).startswith(b"\xef\xbb\xbf")
