import numpy as np
import pytest

from traitscope.engine.ties import impose_ties, rounding_variance, tie_groups


def test_only_repeated_values_get_the_variance_of_their_gap():
    variance = rounding_variance(np.array([3.0, 1.0, 3.0, 3.5, 5.0, 0.0]))
    assert variance == pytest.approx([0.25 / 12, 0, 0.25 / 12, 0, 0, 0])


def test_values_without_ties_are_exact():
    assert not rounding_variance(np.random.default_rng(0).normal(size=100)).any()


def test_a_tied_pair_of_outliers_takes_the_gaps_nearby():
    assert rounding_variance(np.r_[np.arange(10.0), 500, 500])[-1] == pytest.approx(1 / 12)


def test_the_rule_follows_a_log_transform():
    variance = rounding_variance(np.log(np.repeat(np.arange(1.0, 101), 2)))
    assert np.sqrt(12 * variance[[38, 178]]) == pytest.approx([1 / 20, 1 / 90], rel=0.05)


def test_values_that_differ_by_floating_point_dust_are_tied():
    assert rounding_variance(np.array([0.1 + 0.2, 0.3, 1.3])) == pytest.approx([1 / 12, 1 / 12, 0])


def test_ties_are_imposed_rank_for_rank():
    groups = tie_groups(np.array([1.0, 1, 2, 7, 7]))
    assert impose_ties(np.array([50.0, 10, 30, 40, 20]), groups).tolist() == [45, 15, 30, 45, 15]
