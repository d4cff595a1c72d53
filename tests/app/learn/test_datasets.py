from collections import Counter

import numpy as np
import pytest

import traitscope as ts
from traitscope.app.learn import simulated
from traitscope.app.learn.settings import MYSTERY_PROCESSES


def test_the_three_processes_share_a_tree_and_their_draws():
    free, bounded, pulled = (simulated(f"paths_{p}_0.001_3") for p in ("bm", "bounded", "ou"))
    np.testing.assert_array_equal(free.tree.branch_length, pulled.tree.branch_length)
    np.testing.assert_array_equal(bounded.values, free.values)
    np.testing.assert_allclose(pulled.values, free.values, atol=0.005)
    assert bounded.truth.h_over_tau == pytest.approx(0.001)


def test_the_pull_gives_the_long_run_variance_of_the_bounds():
    truth = simulated("paths_ou_2.5_1").truth
    assert truth.sigma2 / (2 * truth.alpha) == pytest.approx(10**2 / 12)


def test_seeds_deal_every_mystery_about_equally_and_the_name_tells_nothing():
    sets = [simulated(f"mystery_{seed}") for seed in range(120)]
    dealt = Counter(data.truth.model for data in sets)
    assert set(dealt) == set(MYSTERY_PROCESSES) and min(dealt.values()) >= 18
    assert {(data.trait, data.notes) for data in sets} == {("simulated trait", ())}


@pytest.mark.parametrize(
    "spec",
    [
        "",
        "mystery",
        "mystery_1_2",
        "mystery_-1",
        "mystery_1.5",
        "nothing_" + "9" * 5000,
        "paths_levy_1_1",
        "paths_bm_nan_1",
        "paths_bm_1e9_1",
        "spread_star_1_6_1",
        "tree.nwk",
    ],
    ids=lambda spec: spec[:20],
)
def test_text_that_names_no_simulation_is_refused(spec):
    with pytest.raises(ts.InputError, match="names no simulation"):
        simulated(spec)
