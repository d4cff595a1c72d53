import math

import pytest

from traitscope.engine.search import record, searching, start_search, trial


def maximum(function, low, high):
    search, trials = start_search(low, high, 10.0, 1e-6), 0
    while searching(search):
        last, trials = trial(search), trials + 1
        record(search, function(last))
    assert trial(search) == last
    return last, trials


@pytest.mark.parametrize(
    ("function", "expected", "most_trials"),
    [
        (lambda x: 3 * x - math.exp(x), math.log(3), 25),
        (lambda x: -x, 0.0, 12),
        (lambda x: x, 9.0, 12),
        (lambda x: -((x - 0.01) ** 2), 0.01, 20),
        (lambda x: -abs(x - 2.345), 2.345, 60),
        (lambda x: max(-((x - 1) ** 2), 1 - (x - 7.3) ** 2), 7.3, 25),
        (lambda x: math.nan if x < 3.5 else -((x - 4.2) ** 2), 4.2, 25),
    ],
)
def test_the_search_ends_on_the_maximum(function, expected, most_trials):
    found, trials = maximum(function, 0.0, 9.0)
    assert found == pytest.approx(expected, abs=3e-6)
    assert trials <= most_trials


def test_a_range_of_one_point_takes_one_trial():
    assert maximum(math.sin, 2.0, 2.0) == (2.0, 1)
