"""Decimal marks, codes for no data, and percentages."""

import re

import numpy as np
import pytest
from sample_files import by_name, note

import traitscope as ts

TREE = "((A:1,B:1):1,(C:1,D:1):1);"


def table(*cells, heading="x", separator="\t"):
    rows = [("species", heading), *zip("ABCD", cells, strict=True)]
    return "\n".join(f"{name}{separator}{cell}" for name, cell in rows)


@pytest.mark.parametrize(("decimal", "first"), [(".", 1234), (",", 1.234)])
def test_the_user_can_name_the_decimal_mark(decimal, first):
    assert ts.load(TREE, table("1,234", 850, 2, 3), decimal=decimal).values[0] == first


def test_a_number_with_the_other_mark_is_refused_once_the_user_has_named_one():
    with pytest.raises(ts.InputError, match=r'"2\.5", which is not a number with a decimal comma'):
        ts.load(TREE, table("1,5", "2.5", 3, 4), decimal=",")


@pytest.mark.parametrize(
    ("separator", "cell", "other"), [("\t", "1,234", "2.5"), (";", "1.234", "2,5")]
)
def test_other_columns_and_the_separator_together_show_grouped_thousands(separator, cell, other):
    cells = [f"{x}{separator}{other}" for x in (cell, 850, 2, 3)]
    data = ts.load(TREE, table(*cells, heading=f"x{separator}y", separator=separator), "x")
    assert data.values[0] == 1234
    assert cell in note(data, "thousands")


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (-9999, (-312, 85, -187)),
        (-9999, (-1500, 8000, 20_000)),
        (-9999, (-4100, -3000, -20)),
        (-999, (-312, 85, -187)),
        (-32768, (-312, 85, -187)),
    ],
)
def test_a_code_far_below_the_values_is_no_value(code, others):
    data = ts.load(TREE, table(code, *others))
    assert tuple(data.values) == others
    assert str(code) in note(data, "no-data-code")


@pytest.mark.parametrize("others", [(-1200, -800, -50), (-950, -400, 10)])
def test_a_code_among_the_values_is_kept_aloud(others):
    data = ts.load(TREE, table(-999, *others))
    assert by_name(data)["A"] == -999
    assert "write NA" in note(data, "kept-code")


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        (table(50, 20, 0.5, 90), [0.5, 0.2, 0.005, 0.9]),
        (table("50%", "20 %", "0,5\u00a0%", "90"), [0.5, 0.2, 0.005, 0.9]),
        (table("0.5%", "0.2%", "0.1%", "0.9%"), [0.005, 0.002, 0.001, 0.009]),
        (table(0.5, 0.2, 0.1, 2, heading="N (%)"), [0.005, 0.002, 0.001, 0.02]),
    ],
)
def test_the_logit_divides_percentages_by_100(text, shares):
    data = ts.load(TREE, text, logit=True)
    np.testing.assert_allclose(1 / (1 + np.exp(-data.values)), shares, rtol=1e-14)
    assert note(data, "percentages").method


@pytest.mark.parametrize("se", ["se", dict.fromkeys("ABCD", 4)])
def test_the_errors_of_percentages_are_divided_too(se):
    text = table("50\t4%", "20\t4%", "80\t4%", "50\t4%", heading="x\tse")
    data = ts.load(TREE, text, "x", logit=True, se=se)
    np.testing.assert_allclose(data.se, [0.16, 0.25, 0.25, 0.16])


def test_without_the_logit_a_percentage_keeps_its_size():
    assert ts.load(TREE, table("0%", "20%", "100%", "5.5%")).values.tolist() == [0, 20, 100, 5.5]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (table(0.5, 0.2, 0.1, 1.2), {"logit": True}, '(D): x is "1.2", but most rows are prop'),
        (table("50%", 0.2, "10%", "5%"), {}, "proportion or a percentage"),
        (table(50, 20, 100, 5), {"logit": True}, "between 0 and 100"),
        (table(*["7\t5%"] * 3, "8\t5%", heading="x\tse"), {"se": "se"}, "own unit"),
        (table(1, 2, 3, "%"), {}, "not a number"),
    ],
)
def test_a_doubtful_percentage_is_refused(text, options, cause):
    with pytest.raises(ts.InputError, match=re.escape(cause)):
        ts.load(TREE, text, **options)
