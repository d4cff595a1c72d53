from decimal import Decimal

import numpy as np
import pytest
from gaussian_reference import random_data
from hypothesis import given, settings
from hypothesis import strategies as st

from traitscope.multirate.objective import evaluate, logarithmic_mean, new_workspace
from traitscope.multirate.settings import rate_problem


@pytest.mark.parametrize("rise", [1e-9, -1e-4, 0.0199, -0.0201, 0.5, -20.0, 20.0])
def test_the_logarithmic_mean_matches_28_digit_arithmetic(rise):
    exact = Decimal(rise)
    mean, share = logarithmic_mean(rise, 1.0, float(exact.exp()))
    assert mean == pytest.approx(float((exact.exp() - 1) / exact), rel=1e-13)
    assert share == pytest.approx(float(exact.exp() / (exact.exp() - 1) - 1 / exact), rel=1e-9)


def test_a_level_branch_has_the_rate_of_its_ends():
    assert logarithmic_mean(0.0, 3.0, 3.0) == (3.0, 0.5)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(random_data, st.booleans(), st.sampled_from([None, "fit"]))
def test_the_gradient_matches_finite_differences(data, restricted, se):
    sample, tree = rate_problem(data, "exact", se).sample, data.tree
    timed, size = sample.length > 0, tree.n_nodes + 1
    stiffness = np.divide(0.3, sample.length, out=np.zeros(tree.n_nodes), where=timed)
    # A tip without a branch moves with its parent.
    moves_with = np.r_[np.where(timed, np.arange(tree.n_nodes), sample.parent), tree.n_nodes]
    point, gradient = np.random.default_rng(size).normal(size=size), np.zeros(size)

    def value(at):
        work = new_workspace(sample)
        return evaluate(sample, None, stiffness, restricted, at[moves_with], work, gradient)

    slopes = [(value(point + step) - value(point - step)) / 2e-5 for step in 1e-5 * np.eye(size)]
    value(point)
    assert gradient == pytest.approx(slopes, rel=1e-5, abs=1e-6)
