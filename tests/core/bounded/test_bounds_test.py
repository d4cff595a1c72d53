from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from bounded_reference import bounded_data, dataset
from studies import finds_bounds

import traitscope as ts
from traitscope.bounded.bounds_test import BoundsQuestion


def test_the_mammals_give_no_support_for_bounds():
    data = ts.example("mammals")
    test = ts.bounds_test(data)
    assert test.statistic == pytest.approx(-70.4277 + 75.0785, abs=1e-3)
    assert test.fitted_se is None
    assert 0.15 < test.p_value < 0.45
    assert not test.supported
    assert test.verdict.startswith("No evidence of bounds (p = 0.")
    assert len(test.null_statistics) == test.replicates == 199


@pytest.mark.parametrize("null", ["bm", "ou"])
def test_strong_bounds_are_found_and_p_is_never_zero(null):
    test = ts.bounds_test(bounded_data(150, 1.0), 39, null=null)
    assert (test.p_value, test.supported, test.null) == (1 / 40, True, null)
    assert "p ≤ 0.025" in test.summary()


@pytest.mark.parametrize("spoil", ["exact", "rounded", "noisy"])
def test_unbounded_data_are_seldom_called_bounded(spoil):
    alarms = 0
    for seed in range(50):
        data = ts.simulate(
            ts.simulate_tree(30, seed=seed), noise=0.2 * (spoil == "noisy"), seed=seed
        )
        if spoil == "rounded":
            data = replace(data, values=np.round(data.values / 0.6))
        alarms += finds_bounds(data, seed, 39)
    assert alarms <= 6  # at a true 5%, more would come once in 85 studies


@pytest.mark.parametrize("h_over_tau", [0.5, 5])
def test_bounds_are_mostly_found_on_fifty_tips_even_when_history_is_lost(h_over_tau):
    sets = (bounded_data(50, h_over_tau, seed, lower=-0.5, upper=0.5) for seed in range(15))
    assert sum(finds_bounds(data, 0, 19) for data in sets) >= 12


def test_rounded_data_on_a_large_tree_rank_fairly_among_their_replicates():
    highest = 0
    for seed in range(80):
        data = ts.simulate(ts.simulate_tree(200, seed=seed), seed=seed)
        data = replace(data, values=np.round(data.values / 0.6))
        trial = BoundsQuestion().trial(data, "auto", None)
        gains = map(trial.statistic, trial.null.replicates(seed, range(3)))
        highest += max(gains) < trial.observed
    # A quarter is fair, give or take 4 runs. With the rounding counted twice it is over a half.
    assert highest <= 30


def test_bounds_typed_in_at_the_extremes_are_no_discovery():
    data = ts.example("mammals")
    test = ts.bounds_test(data, 99, lower=data.values.min(), upper=data.values.max())
    assert not test.supported
    assert np.isfinite(test.null_statistics).all()


def test_the_seed_and_nothing_else_sets_the_replicates():
    data = bounded_data(20)
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        runs = [(1, one), (1, three), (2, three)]
        a, b, c = (ts.bounds_test(data, 25, s, executor=e).null_statistics for s, e in runs)
    assert a.tolist() == b.tolist() != c.tolist()


def test_units_and_the_order_of_tips_change_nothing():
    values = np.array([0.0, 0.15, 0.3, 1.0, 0.8])
    plain = dataset("(((a:1,b:1):1,c:2):1,(d:2,e:2):1);", values)
    other = dataset("((e:20,d:20):10,(c:20,(b:10,a:10):10):10);", 1000 * values - 7)
    first, second = (ts.bounds_test(data, 19) for data in (plain, other))
    assert second.null_statistics == pytest.approx(first.null_statistics, abs=1e-3)
    assert second.p_value == first.p_value


@pytest.mark.parametrize(
    "options", [{"se": "fit"}, {"upper": None}, {"lower": 0.3, "upper": 0.7}, {}]
)
def test_the_statistic_follows_the_rules_of_the_fit(options):
    data = replace(bounded_data(12, noise=0.05), se=np.full(12, 0.05))
    gain = ts.fit_bounded(data, **options).log_likelihood
    gain -= ts.fit_bm(data, options.get("se", "auto")).log_likelihood
    assert ts.bounds_test(data, 3, **options).statistic == pytest.approx(gain)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lower": None, "upper": None}, "no bound to test"),
        ({"lower": 0.5, "se": None}, "inside the data"),
        ({"null": "eb"}, "null model"),
        ({"replicates": 0}, "replicates"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.bounds_test(bounded_data(), **options)


@pytest.mark.parametrize("name", ["turtles", "primates", "anoles"])
def test_a_replicates_quick_search_comes_close_to_the_full_fit(name):
    trial = BoundsQuestion().trial(ts.example(name), "auto", None)
    se, replicates = (
        "fit" if trial.null.errors.fitted else None,
        trial.null.replicates(0, range(12)),
    )
    full = [
        ts.fit_bounded(d, se=se).log_likelihood - ts.fit_bm(d, se).log_likelihood
        for d in replicates
    ]
    assert np.median(np.abs([trial.statistic(d) for d in replicates] - np.array(full))) < 0.01
