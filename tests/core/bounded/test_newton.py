import numpy as np
import pytest

from traitscope.bounded.newton import climb

LOW, HIGH = np.array([-5.0, -5.0]), np.array([5.0, 5.0])


def ridge(z):
    return -50 * (z[0] - z[1]) ** 2 - (z[0] + z[1] - 2) ** 2


def test_it_follows_a_narrow_ridge_to_the_top():
    point, value, converged = climb(ridge, np.array([-4.0, -3.0]), LOW, HIGH)
    assert converged
    assert (*point, value) == pytest.approx((1, 1, 0), abs=1e-6)


def test_it_stops_at_a_wall_and_never_looks_past_it():
    def inside(z):
        assert z[0] <= 0
        return ridge(z)

    point, _, _ = climb(inside, np.array([-4.0, -3.0]), LOW, np.array([0.0, 5.0]))
    assert point == pytest.approx([0, 2 / 51], abs=1e-6)


def test_a_climb_that_does_not_end_says_so():
    assert not climb(lambda z: z.sum(), np.zeros(2), LOW, np.full(2, np.inf))[2]
