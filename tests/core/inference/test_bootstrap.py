import dataclasses

import numpy as np
import pytest
from gaussian_reference import model_covariance, rounded, uneven_data

import traitscope as ts
from traitscope.engine.ties import rounding_variance, tie_groups
from traitscope.inference.bootstrap import describe_p, fit_null, p_value


@pytest.mark.parametrize("model", ["bm", "ou"])
def test_replicates_have_the_nulls_covariance_with_known_and_fitted_errors(model):
    tree = uneven_data(2, 30).tree
    data = ts.simulate(tree, "ou", alpha=0.2, noise=0.5, seed=3)
    own = np.where(np.arange(30) < 5, 1.0, 0.0)
    null = fit_null(dataclasses.replace(data, se=own), model)
    fit, draws = null.fit, np.array([null.replicate(0, index).values for index in range(4000)])
    expected = model_covariance(tree, fit.sigma2, fit.alpha, se=np.where(own, own, fit.fitted_se))
    white = np.linalg.solve(np.linalg.cholesky(expected), (draws - fit.root).T)
    assert fit.fitted_se > 0
    assert white @ white.T / 4000 == pytest.approx(np.eye(30), abs=0.08)


def test_replicates_have_the_datas_ties():
    data = ts.example("liolaemids")
    groups, replicate = tie_groups(np.sort(data.values)), fit_null(data).replicate(0, 0)
    assert groups[-1] < 256
    assert tie_groups(np.sort(replicate.values)).tolist() == groups.tolist()


def test_taking_rounding_out_of_the_noise_leaves_the_difference_of_their_variances():
    data = ts.simulate(ts.simulate_tree(400), noise=0.4)
    null = fit_null(rounded(data, 0.6))
    tied = rounding_variance(null.fit.data.values) > 0
    left = null.less_rounding()._error_sd ** 2
    assert left == pytest.approx(null.fit.fitted_se**2 - tied * 0.6**2 / 12)
    reported = fit_null(dataclasses.replace(rounded(data, 0.6), se=np.full(400, 0.4)))
    assert reported.less_rounding()._error_sd == pytest.approx(0.4)


def test_p_counts_the_data_equal_statistics_and_failures():
    assert p_value(2.0, np.array([0.0, 1.0, 1.5])) == 1 / 4
    assert p_value(2.0, np.array([0.0, 2.0, np.nan])) == 3 / 4


@pytest.mark.parametrize(
    ("p", "replicates", "text"),
    [
        (0.005, 199, "p ≤ 0.005"),
        (1e-5, 99_999, "p ≤ 0.00001"),
        (0.243, 999, "p = 0.24"),
        (0.0504, 9999, "p = 0.0504"),
        (1.0, 199, "p = 1"),
    ],
)
def test_p_is_never_shown_as_zero_or_on_the_wrong_side_of_five_percent(p, replicates, text):
    assert describe_p(p, replicates) == text


def test_only_bm_and_ou_are_nulls():
    with pytest.raises(ts.InputError, match='"bm" or "ou"'):
        fit_null(ts.example("mammals"), "eb")
