import dataclasses
import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import rate_study
from gaussian_reference import mirrored, rescaled
from studies import Study

import traitscope as ts


def test_the_mammals_give_no_evidence_which_is_not_evidence_of_none():
    test = ts.rate_variation_test(ts.example("mammals"))
    assert not test.supported
    assert test.verdict.startswith("No evidence that rates vary")
    assert "not ruled out" in repr(test)
    assert json.loads(json.dumps(test.to_dict(), allow_nan=False))["replicates"] == 199


def test_the_primates_rates_vary():
    test = ts.rate_variation_test(ts.example("primates"), 39)
    assert (test.p_value, test.verdict) == (
        1 / 40,
        "Rates vary across the tree, beyond what measurement noise explains (p ≤ 0.025).",
    )


def test_the_turtles_gain_is_the_paths_and_far_less_than_with_exact_tips():
    test = ts.rate_variation_test(ts.example("turtles"), 39)
    assert test.statistic < 5 < 50 < test.gain_without_noise
    assert test.statistic == ts.lambda_path(test.data).gain
    assert "most of the signal" not in test.verdict


def test_unreported_noise_is_named_and_reported_noise_is_used():
    data = ts.simulate(ts.simulate_tree(200, seed=2), noise=0.3, seed=2)
    test = ts.rate_variation_test(data, 39)
    assert test.noise_explains
    assert "explains the data as well" in test.verdict
    reported = ts.rate_variation_test(dataclasses.replace(data, se=np.full(200, 0.3)), 39)
    assert reported.fitted_se is None
    assert not reported.supported


def test_the_seed_gives_the_same_numbers_on_any_workers_units_and_order_of_tips():
    data, seen = ts.example("anoles"), []
    test = ts.rate_variation_test(data, 25, seed=3, progress=lambda *counts: seen.append(counts))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        elsewhere = ts.rate_variation_test(data, 25, seed=3, executor=pool)
    moved = ts.rate_variation_test(mirrored(rescaled(data, 1e3, 1e-3))[0], 25, seed=3)
    assert elsewhere.null_statistics == pytest.approx(test.null_statistics, abs=1e-9)
    assert moved.null_statistics == pytest.approx(test.null_statistics, abs=1e-3)
    assert seen == sorted(seen)
    assert (seen[0][0], seen[-1][0]) == (0, seen[-1][1])
    reseeded = ts.rate_variation_test(data, 25, seed=4)
    assert reseeded.null_statistics.tolist() != test.null_statistics.tolist()


def test_too_few_replicates_are_pointed_out():
    assert "p cannot fall to 0.05" in repr(ts.rate_variation_test(ts.example("primates"), 5))


@pytest.mark.parametrize(
    "options", [{"replicates": 0}, {"replicates": 10**9}, {"seed": 0.5}, {"ties": 1}, {"se": "x"}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ts.InputError):
        ts.rate_variation_test(ts.example("mammals"), **options)


def test_stopping_early_gives_the_full_tests_verdict():
    sets = [rate_study.simulated(30, 0.5, seed) for seed in range(8)]
    verdicts = [ts.rate_variation_test(data, seed=s).supported for s, data in enumerate(sets)]
    assert verdicts == [rate_study.is_rejected(30, 0.5, seed) for seed in range(8)]
    assert set(verdicts) == {True, False}


def test_a_quick_study_finds_few_false_positives_and_high_power():
    cases = ("exact", "rounded", "noisy")
    false = [Study().outcomes(rate_study.is_rejected, (50, case), 40) for case in cases]
    # A test of size 5% passes 10% in 120 runs less than once in a hundred.
    assert np.mean(false) <= 0.1
    assert Study().outcomes(rate_study.is_rejected, (150, 0.3), 5).all()


def test_a_quick_study_recovers_lambda_and_covers_the_true_rates():
    chosen, error, least, nodes, branches, _ = (
        Study().outcomes(rate_study.recover, (150, 0.5), 50).T
    )
    assert 0.5 / 1.5 < np.median(chosen) < 0.5 * 1.5
    assert error.mean() / least.mean() < 1.1
    assert 0.9 < nodes.mean() < 0.98
    assert 0.9 < branches.mean() < 0.98
