import dataclasses

import numpy as np
import pytest
from gaussian_reference import model_covariance, rounded, uneven_data

import traitscope as ts
from traitscope.calibration.bootstrap import describe_p, is_borderline, p_value
from traitscope.calibration.nulls import null_from
from traitscope.engine.ties import rounding_variance, tie_groups
from traitscope.engine.tip_errors import TipErrors
from traitscope.gaussian.fit import fit_gaussian


@pytest.mark.parametrize("model", ["bm", "ou"])
def test_replicates_have_the_nulls_covariance_with_known_and_fitted_errors(model):
    tree = uneven_data(2, 30).tree
    data = ts.simulate(tree, "ou", alpha=0.2, noise=0.5, seed=3)
    own = np.where(np.arange(30) < 5, 1.0, 0.0)
    fit = fit_gaussian(data, model, TipErrors("auto", own**2, own == 0))
    draws = np.array([drawn.values for drawn in null_from(fit).replicates(0, range(4000))])
    expected = model_covariance(tree, fit.sigma2, fit.alpha, se=np.where(own, own, fit.fitted_se))
    white = np.linalg.solve(np.linalg.cholesky(expected), (draws - fit.root).T)
    assert fit.fitted_se > 0
    assert white @ white.T / 4000 == pytest.approx(np.eye(30), abs=0.08)


def test_replicates_have_the_datas_ties():
    data = ts.example("liolaemids")
    groups = tie_groups(np.sort(data.values))
    (replicate,) = null_from(ts.fit_bm(data)).replicates(0, range(1))
    assert groups[-1] < 256
    assert tie_groups(np.sort(replicate.values)).tolist() == groups.tolist()


def test_taking_rounding_out_of_the_noise_leaves_the_difference_of_their_variances():
    def error_variance(fit):
        """Of replicates with no evolution and, since these data have none, no ties."""
        null = null_from(fit).less_rounding()
        still = dataclasses.replace(null, data=data, change_sd=0 * null.change_sd)
        return np.mean([np.var(drawn.values) for drawn in still.replicates(0, range(200))])

    data = ts.simulate(ts.simulate_tree(400), noise=0.4)
    fit, tied = ts.fit_bm(rounded(data, 0.6)), rounding_variance(rounded(data, 0.6).values) > 0
    assert error_variance(fit) == pytest.approx(fit.fitted_se**2 - tied.mean() * 0.03, rel=0.02)
    reported = ts.fit_bm(dataclasses.replace(rounded(data, 0.6), se=np.full(400, 0.4)))
    assert error_variance(reported) == pytest.approx(0.16, rel=0.02)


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


@pytest.mark.parametrize(("beyond", "expected"), [(1, False), (5, True), (13, True), (30, False)])
def test_a_p_within_its_own_error_of_five_percent_is_borderline(beyond, expected):
    assert is_borderline(199.5 - beyond, np.arange(199.0) + 1) == expected


def test_few_replicates_do_not_make_an_overwhelming_gain_borderline():
    null = np.linspace(0, 2, 19)
    assert (is_borderline(2.5, null), is_borderline(30, null)) == (True, False)
