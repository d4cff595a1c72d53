import numpy as np
import pytest

from traitscope.engine.quasi_newton import maximise

LOW, HIGH = np.array([-5.0, -5.0]), np.array([5.0, 5.0])


def ridge(z):
    across, along = z[0] - z[1], z[0] + z[1] - 2
    return -50 * across**2 - along**2, -100 * across * np.array([1, -1]) - 2 * along


def test_it_follows_a_narrow_ridge_to_the_top():
    point, value, converged = maximise(ridge, np.array([-4.0, -3.0]), (LOW, HIGH), np.eye(2), 1e-12)
    assert converged
    assert (*point, value) == pytest.approx((1, 1, 0), abs=1e-6)


def test_it_stops_at_a_wall_and_never_looks_past_it():
    def inside(z):
        assert z[0] <= 0
        return ridge(z)

    box = LOW, np.array([0.0, 5.0])
    point, _, _ = maximise(inside, np.array([-4.0, -3.0]), box, np.eye(2), 1e-12)
    assert point == pytest.approx([0, 2 / 51], abs=1e-6)


def test_a_search_that_does_not_end_says_so():
    box = LOW, np.full(2, np.inf)
    assert not maximise(
        lambda z: (z.sum(), np.ones(2)), np.zeros(2), box, np.eye(2), 1e-6
    ).converged


def test_a_value_out_of_reach_is_given_up_at_once():
    calls = []
    maximise(lambda z: calls.append(z) or ridge(z), np.zeros(2), (LOW, HIGH), np.eye(2), 1e-9, 1e3)
    assert len(calls) == 1
