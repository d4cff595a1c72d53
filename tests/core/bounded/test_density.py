import numpy as np
import pytest
from bounded_reference import reflected
from scipy.stats import norm

from traitscope.bounded.density import transition_density

X = np.linspace(2.0, 5.0, 601)


@pytest.mark.parametrize("variance", [0.01, 0.5, 1.79, 1.81, 30.0])
def test_both_series_equal_the_long_sum_of_images(variance):
    expected = reflected(X, 2.4, variance, 2.0, 5.0)
    assert transition_density(X, 2.4, variance, 2.0, 5.0) == pytest.approx(expected, rel=1e-10)


def test_two_steps_make_one():
    first, second = (transition_density(X, x, v, 2.0, 5.0) for x, v in ((2.4, 0.7), (4.9, 2.1)))
    whole = transition_density(4.9, 2.4, 2.8, 2.0, 5.0)
    assert np.trapezoid(first * second, X) == pytest.approx(whole, rel=1e-10)


def test_one_bound_folds_a_normal_density_and_none_leaves_it():
    assert transition_density(X, 2.0, 4.0, lower=2.0) == pytest.approx(2 * norm.pdf(X, 2, 2))
    assert transition_density(X, 5.0, 4.0, upper=5.0) == pytest.approx(2 * norm.pdf(X, 5, 2))
    assert transition_density(X, 3.0, 4.0) == pytest.approx(norm.pdf(X, 3, 2))


def test_there_is_no_density_outside_the_bounds_or_away_from_a_fresh_start():
    assert transition_density([1.9, 5.1], 3.0, 1.0, 2.0, 5.0).tolist() == [0, 0]
    assert transition_density([2.5, 3.0], 3.0, 0.0, 2.0, 5.0).tolist() == [0, np.inf]
