import math

import pytest

from traitscope.typed import read_typed, write_typed
from traitscope.wording import format_number, format_ratio


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(("1,200", 1200), ("1,2", 1.2), ("0,125", 0.125), ("1.200", 1.2), ("12 000", 12000)),
        *(("−3.5", -3.5), ("1e-3", 0.001), ("∞", math.inf), (" None", None), ("MIN", "min")),
    ],
)
def test_a_typed_setting_is_read_as_people_mean_it(text, value):
    assert read_typed(text) == value == read_typed(write_typed(value))


@pytest.mark.parametrize("value", [0.00123, 1.5, 1200, 345_000, 2e7, math.inf])
def test_a_number_as_the_page_prints_it_reads_back(value):
    assert read_typed(format_number(value)) == value


def test_a_ratio_shows_its_side_of_one():
    assert list(map(format_ratio, (1.02, 0.9991, 0.5, 12.3))) == ["1.02", "0.999", "0.5", "12"]
