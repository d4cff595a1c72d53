"""Quick, seeded versions of benchmarks/messy_study.py, and what the verdicts say."""

from dataclasses import replace

import messy_study as study
import numpy as np
import pytest
from studies import Study

import traitscope as ts
from traitscope.calibration.causes import better_scale, outlying_tip

TESTS = ts.rate_variation_test, ts.bounds_test, ts.compare_models


@pytest.mark.parametrize("test", TESTS)
@pytest.mark.parametrize(
    ("flaw", "size", "scale"),
    [("unlogged", 1, "log"), ("proportion", 3, "logit"), ("percentage", 3, "logit")],
)
def test_the_wrong_scale_is_named_and_is_no_finding(test, flaw, size, scale):
    data = replace(study.flawed(flaw, size, 100, 3), trait="mass")
    result = test(data, replicates=39)
    assert (result.supported, result.better_scale) == (False, scale)
    if scale == "log" or test is not ts.rate_variation_test:  # These rates never seemed to vary.
        assert f"plain Brownian motion on the {scale} scale explains these data" in result.verdict
    assert f"{scale}(mass)" in result.verdict
    assert not test(data.transformed(scale), replicates=39).supported


def test_one_wrong_value_is_named_and_is_no_finding():
    data = ts.example("mammals")
    values = data.values.copy()
    values[data.tree.tip_names.index("P._leo")] *= 10
    test = ts.rate_variation_test(replace(data, values=values), 39)
    assert (test.supported, test.cause, test.suspect) == (False, "outlier", "P._leo")
    assert "rests on one species, P._leo. Check its value." in test.verdict
    assert test.checks[0].p_value <= 0.05 < test.p_value == max(c.p_value for c in test.checks)


def test_with_tips_taken_as_exact_a_finding_must_still_survive_noise():
    data = ts.simulate(ts.simulate_tree(200, seed=2), noise=0.3, seed=2)
    test = ts.rate_variation_test(data, 39, se=None)
    assert test.statistic == ts.lambda_path(data, se=None).gain > 10
    assert (test.supported, test.cause) == (False, "noise")


def test_real_variation_on_the_wrong_scale_is_found_and_the_scale_advised():
    data = ts.simulate(ts.simulate_tree(150), "drifting", lam=0.3)
    test = ts.rate_variation_test(replace(data, values=np.exp(data.values)), 39)
    assert (test.supported, test.cause, test.better_scale) == (True, None, "log")
    assert "The log scale fits much better" in test.verdict


@pytest.mark.parametrize("trait", ["log_mass", "logMass", "ln.SVL", "log10(x)", "massLog", "x_log"])
def test_a_trait_named_as_a_logarithm_is_not_logged_again(trait):
    data = study.flawed("unlogged", 1, 50, 0)
    assert better_scale(replace(data, trait=trait), "auto").scale is None
    assert better_scale(replace(data, scale="log"), "auto").scale is None
    for other in ("longevity", "morphology", "ulna"):
        assert better_scale(replace(data, trait=other), "auto").scale == "log"


def test_clean_data_seldom_have_an_outlying_tip():
    assert sum(bool(outlying_tip(study.brownian(40, seed), "auto")) for seed in range(200)) <= 18


def test_unreported_noise_makes_no_distinct_branches_and_no_pull():
    distinct, pull = Study().outcomes(study.noise_run, (150, 0.2), 60).mean(axis=0)
    assert distinct <= 0.06
    assert pull <= 0.15  # At a true 7%, more would come once in 100 studies.


@pytest.mark.parametrize(
    ("flaw", "size"), [("unlogged", 1), ("proportion", 2), ("mistyped", 4), ("mistyped", 40)]
)
def test_flawed_data_seldom_give_a_finding(flaw, size):
    found = [study.flaw_run(flaw, size, 50, seed, 19) for seed in range(30)]
    assert np.sum(found, axis=0).max() <= 5  # At a true 5%, more would come once in 300 studies.


def test_bounds_typed_just_outside_the_data_are_seldom_a_finding():
    assert sum(study.typed_run(50, 0.02, seed, 19) for seed in range(60)) <= 7


@pytest.mark.parametrize("lam", [np.inf, 0.3])
def test_a_clades_interval_covers_a_true_shift(lam):
    assert np.mean([study.clade_run(12, 0.2, lam, seed)[0] for seed in range(40)]) >= 0.85


def test_real_effects_are_still_found():
    assert all(study.drifting_run(20, seed, 19) for seed in range(8))
    assert sum(study.bounded_run(0.0, False, seed, 19) for seed in range(20)) >= 15


def test_a_column_that_is_loaded_as_logged_is_not_told_to_take_the_log():
    anoles = ts.example("anoles")
    table = dict(zip(anoles.tree.tip_names, anoles.values, strict=True))
    plain, logged = (ts.load(anoles.tree, table, logged=known) for known in (False, True))
    tried = [[check.rival.scale for check in ts.bounds_test(d, 19).checks] for d in (plain, logged)]
    assert ("log" in tried[0], "log" in tried[1]) == (True, False)
    assert (logged.trait, logged.values.tolist()) == (plain.trait, plain.values.tolist())
    with pytest.raises(ts.InputError, match="logged already"):
        ts.load(anoles.tree, table, log=True, logged=True)
