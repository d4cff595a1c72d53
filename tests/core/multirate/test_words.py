import math

import pytest

from traitscope.multirate.words import describe_lambda
from traitscope.wording import format_number


@pytest.mark.parametrize(
    ("lam", "words"),
    [
        (math.inf, "one constant rate"),
        (70 / math.log(3) ** 2, "about ×3 from"),
        (70 / math.log(1.2) ** 2, "about 20% from"),
        (1e9, "less than 1%"),
        (1e-300, "more than ×10,000"),
    ],
)
def test_lambda_is_described_by_the_drift_it_allows(lam, words):
    assert words in describe_lambda(lam, 70)


def test_numbers_are_short():
    numbers = [0.012345, 12345.6, 999.9, 2e9, math.inf]
    assert [*map(format_number, numbers)] == ["0.0123", "12,300", "1,000", "2e+09", "∞"]
