"""Small versions of the papers' studies. benchmarks/papers_*.py run them in full."""

import numpy as np
import pytest

import traitscope as ts
from traitscope.inference import studies_bounds, studies_rates
from traitscope.parallel import INLINE


@pytest.fixture(scope="module")
def branches():
    return studies_rates.rate_study(9)


@pytest.fixture(scope="module")
def fits():
    return studies_bounds.bounds_study(2)


def test_drifting_rates_are_found_best_at_a_middling_lambda_and_shuffled_ones_poorly(branches):
    correlation = studies_rates.rate_correlations(branches)
    assert correlation.loc["drifting"].idxmax() in (0.1, 1)
    assert correlation.loc["drifting"].max() > 0.7 and correlation.loc["shuffled"].max() < 0.5


def test_regime_means_are_closest_at_low_lambda(branches):
    means = studies_rates.regime_means(branches)
    error = np.log(means.div([0.1, 1, 10], axis=0)).abs().max()
    assert error.is_monotonic_increasing and error.iloc[0] < np.log(2)


def test_a_constant_rate_loses_its_spread_as_lambda_grows(branches):
    mean, spread = studies_rates.constant_rate_spread(branches).to_numpy()
    assert (np.diff(spread) < 0).all() and spread[-1] < 2
    assert ((mean > 0.65) & (mean < 1.1)).all()


def test_artiodactyls_hold_the_fastest_mammal_and_perissodactyls_are_slowest():
    rates = studies_rates.mammal_rates()
    orders = studies_rates.mammal_orders(rates)
    assert rates.groupby("order").size().tolist()[-1] == 10  # Six species of Perissodactyla.
    assert set(orders.loc["fastest"].idxmax()) == {"Artiodactyla"}
    assert set(orders.loc["mean"].idxmin()) == {"Perissodactyla"}
    assert orders.loc["mean"].idxmax()[1.0] == "Artiodactyla"


def test_the_bounds_study_has_the_paper_s_design(fits):
    assert (fits.truth.value_counts() * 50).to_dict() == {"bounded": 3600, "ou": 2000}
    bounded = fits[fits.truth == "bounded"]
    np.testing.assert_allclose(bounded.true_sigma2 * 100 / 10**2, bounded.level)
    assert fits.seed.is_unique and fits.converged.all()


def test_the_root_is_found_early_and_the_bounds_late(fits):
    errors = studies_bounds.estimation_errors(fits).groupby("H/τ").median()
    assert errors["σ² / true σ²"].loc[:0.1].between(2 / 3, 1.5).all()
    assert errors["error in root"][1e-4] < 0.1 < 1 < errors["error in root"][100]
    assert errors["error in worse bound"][10] < 0.5 < 4 < errors["error in worse bound"][1e-4]


def test_aic_prefers_bounds_even_where_they_were_never_met(fits):
    wins = studies_bounds.aic_wins(fits, "bounded").bounded
    assert wins.loc[1:].mean() > 0.85 and wins.loc[:1e-4].mean() > 0.5


def test_a_study_gives_the_same_numbers_on_any_workers_and_at_any_length(fits):
    alone = studies_bounds.bounds_study(1, executor=INLINE)
    assert alone.equals(fits.iloc[: len(alone)])


@pytest.mark.parametrize("study", [studies_rates.rate_study, studies_bounds.bounds_study])
def test_a_study_needs_a_replicate(study):
    with pytest.raises(ts.InputError, match="replicates"):
        study(0)
