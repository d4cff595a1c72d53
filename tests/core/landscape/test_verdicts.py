import json

import numpy as np
import pytest
from bounds_study import reordered
from landscape_study import simulated

import traitscope as ts
from traitscope.calibration.bootstrap import Bootstrap
from traitscope.engine.tip_errors import tip_errors
from traitscope.export.newick import newick
from traitscope.inference.questions import Questions
from traitscope.landscape.fit import STAND_IN
from traitscope.landscape.search import Optimum, Point
from traitscope.landscape.walls import SmoothFit


def test_a_pull_is_found_and_is_not_two_peaks():
    data = simulated("OU, αH = 4", 80, 1)
    found = ts.landscape_test(data, 39)
    assert found.supported and found.verdict.startswith(
        ("Evidence of a pull", "Borderline evidence")
    )
    gain = ts.fit_ou(data).log_likelihood - ts.fit_bm(data).log_likelihood
    assert found.pull.statistic == pytest.approx(gain, abs=0.01)
    assert found.peaks is None and not found.two_peaks


def test_brownian_motion_seldom_has_a_pull_though_aic_often_says_so():
    runs = [simulated("BM", 15, seed) for seed in range(60)]
    by_aic = [ts.fit_ou(d).log_likelihood > ts.fit_bm(d).log_likelihood + 1 for d in runs]
    tested = [
        ts.landscape_test(d, 19).supported for d, aic in zip(runs, by_aic, strict=True) if aic
    ]
    assert sum(tested) <= 5 < sum(by_aic)


@pytest.fixture(scope="module")
def two_peaks():
    return ts.landscape_test(simulated("two peaks", 40, 5), 19)


def test_two_peaks_are_found(two_peaks):
    assert two_peaks.two_peaks and "of two peaks" in two_peaks.peaks_verdict
    assert two_peaks.peaks.statistic > two_peaks.peaks.null_statistics.max()
    assert set(json.loads(json.dumps(two_peaks.to_dict()))["tests"]) == {"pull", "peaks"}


def test_the_order_of_the_tips_does_not_change_the_replicates(two_peaks):
    other = ts.landscape_test(reordered(two_peaks.data), 19)
    np.testing.assert_allclose(
        other.peaks.null_statistics, two_peaks.peaks.null_statistics, atol=0.1
    )


def test_no_replicates_skip_the_tests():
    found = ts.landscape_test(ts.example("mammals"), 0)
    assert found.p_value is None and not found.tests and "not tested" in found.verdict


def test_two_peaks_without_walls_are_not_taken_for_bounds():
    found = Questions().bounds(simulated("two peaks, no walls", 60, 1), Bootstrap(19))
    assert [check.p_value <= 0.05 for check in found.tests["ou"].checks][-2:] == [True, False]
    assert (found.supported, found.cause) == (False, "landscape")
    assert "a smooth landscape without walls" in found.verdict


def test_real_walls_beat_a_smooth_landscape_and_the_verdict_names_it():
    found = Questions().bounds(simulated("bounded, H/τ = 0.5", 100, 0), Bootstrap(19))
    assert found.supported and "and against a smooth landscape without walls (p" in found.verdict


def test_many_fits_give_the_landscape_and_both_findings():
    data = ts.example("mammals")
    table = dict(zip(data.tree.tip_names, data.values, strict=True))
    many = ts.analyse_many([newick(data.tree)], table, models="landscape", replicates=19)
    assert many.fits["landscape_a"][0] == pytest.approx(ts.fit_landscape(data).shape[0], abs=0.01)
    assert many.verdicts["test"].tolist() == ["pull", "two_peaks"]


@pytest.mark.parametrize(
    ("lam", "seed", "fitted"),
    [
        (0.3, 4060650970, Point(0.84, (67, -122.3, 120))),
        (0.1, 1935045683, Point(4e8, (147.3, -160, -31.2))),
    ],
)
def test_a_null_is_simulated_however_steep_its_fitted_landscape(lam, seed, fitted):
    data = ts.simulate(ts.simulate_tree(100, seed=seed), "drifting", lam=lam, seed=seed)
    fits = SmoothFit(data, tip_errors(data, "auto"), STAND_IN)
    (replicate,) = fits.null(fits.smooth, Optimum(0.0, fitted)).replicates(0, range(1))
    low, high = np.quantile(replicate.values, (0.1, 0.9))
    assert (
        data.values.min() - data.values.std() < low < high < data.values.max() + data.values.std()
    )
