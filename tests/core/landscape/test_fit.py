import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from landscape_reference import Spectral, quartic, small

import traitscope as ts
from traitscope.landscape.equilibrium import find_peaks, relaxation_variance

MAMMALS = ts.example("mammals")


@pytest.fixture(scope="module")
def mammals():
    return ts.fit_landscape(MAMMALS)


# The highest that a search on finite volumes reached, with exact tips and bounds at the extremes.
@pytest.mark.parametrize(
    ("name", "best"), [("mammals", -69.834), ("anoles", 20.0108), ("liolaemids", -687.5942)]
)
def test_the_search_reaches_the_best_known_maximum(name, best):
    fit = ts.fit_landscape(ts.example(name), se=None)
    assert best - 0.005 < fit.log_likelihood < best + 0.05
    assert fit.converged and fit.k == 7


def test_a_higher_maximum_on_a_steep_slope_is_found():
    """Searches from random shapes reach -1318.16, and one from the flat fit stops at -1322.88."""
    assert ts.fit_landscape(ts.example("fruit")).log_likelihood > -1318.2


def test_its_estimates_give_its_likelihood_again(mammals):
    again = ts.fit_landscape(MAMMALS, shape=mammals.shape, sigma2=mammals.sigma2)
    assert again.log_likelihood == pytest.approx(mammals.log_likelihood, abs=1e-6)
    assert (again.k, again.shape_covariance) == (3, None)


def test_units_do_not_matter(mammals):
    tree = replace(MAMMALS.tree, branch_length=MAMMALS.tree.branch_length / 1000)
    other = ts.fit_landscape(replace(MAMMALS, tree=tree, values=1e4 * MAMMALS.values - 3e6))
    assert other.shape == pytest.approx(mammals.shape, abs=0.01)
    assert other.log_likelihood + 49 * math.log(1e4) == pytest.approx(
        mammals.log_likelihood, abs=1e-3
    )
    assert 1000 * other.time_to_equilibrium == pytest.approx(mammals.time_to_equilibrium, rel=0.01)


def test_with_noise_it_fits_at_least_as_well_as_flat_bounds():
    data = ts.simulate(ts.simulate_tree(150, seed=2), "ou", alpha=1, noise=0.25, seed=2)
    fit, flat = ts.fit_landscape(data, se="fit"), ts.fit_bounded(data, se="fit")
    assert fit.log_likelihood >= flat.log_likelihood and fit.k == flat.k + 3
    assert fit.fitted_se == pytest.approx(0.25, abs=0.1)


def test_bounds_that_differ_from_the_flat_models_are_noted(mammals):
    turtles = ts.fit_landscape(ts.example("turtles"))
    assert turtles.lower == turtles.data.values.min() < ts.fit_bounded(turtles.data).lower
    assert "bounds-at-extremes" in [note.code for note in turtles.notes]
    assert not mammals.notes


@pytest.mark.parametrize("bounds", [(None, None), (0, None)])
def test_without_a_bound_it_fits_at_least_as_well_as_ou(bounds):
    fit = ts.fit_landscape(MAMMALS, *bounds)
    assert (fit.lower, fit.upper) == bounds and fit.shape[0] >= 0
    assert fit.span[1] == pytest.approx(MAMMALS.values.max() + np.ptp(MAMMALS.values) / 2)
    assert fit.log_likelihood > ts.fit_ou(MAMMALS).log_likelihood


def test_two_peaks_are_recovered_inside_their_band():
    shape, tree = (2, -4, 0.3), ts.simulate_tree(300, seed=1)
    data = ts.simulate(tree, "landscape", shape=shape, lower=0, upper=3, sigma2=6, seed=1)
    fit = ts.fit_landscape(data, 0, 3)
    assert fit.peaks == pytest.approx([0.48, 2.48], abs=0.1)
    assert fit.describe_shape(1) == "two peaks, at 0.5 and 2"
    curves = fit.landscape
    true = np.exp(-quartic(shape, 0, 3)(curves.index.to_numpy()))
    true /= np.trapezoid(true, curves.index)
    assert ((curves["lower"] <= true) & (true <= curves["upper"])).mean() > 0.9
    assert np.trapezoid(curves["upper"] - curves["lower"], curves.index) < 1


@pytest.mark.parametrize("se", [None, 0.3])
def test_ancestors_and_densities_agree_with_the_eigenfunctions(se):
    data, shape = small(se), (1, -2, 0.5)
    fit, dense = (
        ts.fit_landscape(data, 0, 3, shape, 2.0, None),
        Spectral(quartic(shape, 0, 3), 2.0, 0, 3),
    )
    for node in (0, 1, 2, *([3] if se else [])):
        mean = dense.expect(data, node, lambda x: x)
        sd = dense.expect(data, node, lambda x, mean=mean: (x - mean) ** 2) ** 0.5
        assert (fit.node_values[node], fit.node_sd[node]) == pytest.approx((mean, sd), abs=0.002)
    x, times = np.linspace(0, 3, 31), [0.005, 0.2, 30.0]
    expected = [dense.density(fit.root, x, time)[0] for time in times]
    np.testing.assert_allclose(fit.density(times, x), expected, atol=0.003)
    root = dense.weights * dense.message(data, 0, dense.x)
    expected = [root @ dense.density(dense.x, x, time) / root.sum() for time in times]
    np.testing.assert_allclose(fit.density(times, x, "uncertain"), expected, atol=0.003)
    assert fit.time_to_equilibrium == pytest.approx(1 / dense.rates[1] / 2.0, rel=1e-4)


def test_a_flat_landscape_has_the_bounded_models_lineages():
    fit, flat = ts.fit_landscape(MAMMALS, shape=(0, 0, 0)), ts.fit_bounded(MAMMALS)
    x, times = np.linspace(0, 8, 50), [0, 5, 30, 60]
    for ask in (
        lambda f: f.lineage_density(9, times, x),
        lambda f: f.density(times, x, "uncertain"),
    ):
        np.testing.assert_allclose(ask(fit), ask(flat), atol=0.003)
    assert fit.peaks == () and fit.describe_shape() == "flat"


def test_a_high_ridge_takes_as_long_to_cross_as_kramers_says():
    variance = relaxation_variance(lambda x: 40 * (x**2 - 1) ** 2, (-2, 2))
    escape = math.sqrt(320 * 160) / (4 * math.pi) * math.exp(-40)
    assert variance == pytest.approx(1 / (2 * escape), rel=0.02)


@pytest.mark.parametrize("side", [1, -1])
def test_a_peak_that_is_empty_in_the_long_run_still_traps_lineages(side):
    """The mean time to leave it, as a double integral, is the time to equilibrium."""

    def height(u):
        return 6 * u**4 - 31 * u**2 - 22 * side * u

    u = side * np.linspace(-1.5, 0.5, 4001)
    inner = np.cumsum(np.exp(-height(u)))
    leaving = 2 * (np.exp(height(u)) * inner).sum() * (u[1] - u[0]) ** 2
    assert relaxation_variance(height, (-1.5, 1.5)) == pytest.approx(leaving, rel=0.01)


def test_a_slope_has_a_peak_only_if_walls_count():
    assert not len(find_peaks(lambda x: x, (0, 1)))
    assert find_peaks(lambda x: -((x - 0.4) ** 2), (0, 1), at_walls=True).tolist() == [0, 1]
    assert (
        ts.fit_landscape(MAMMALS, shape=(0, 0, -1)).describe_shape()
        == "a slope up to the upper bound"
    )


def test_a_fit_becomes_json_and_survives_pickling(mammals):
    saved = json.loads(json.dumps(mammals.to_dict(), allow_nan=False))
    assert (saved["a"], saved["peaks"]) == (mammals.shape[0], list(mammals.peaks))
    assert pickle.loads(pickle.dumps(mammals)).summary() == mammals.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "flat"}, 'Use "auto"'),
        ({"shape": (1, 2)}, "three finite numbers"),
        ({"shape": (1, math.nan, 0)}, "three finite numbers"),
        ({"shape": None}, "three finite numbers"),
        ({"shape": (1e7, 0, 0)}, "too steep"),
        ({"shape": math.sin}, "must take an array"),
        ({"shape": lambda x: x if x > 3 else 0}, "must take an array"),
        ({"shape": np.sum}, "one number for each"),
        ({"shape": lambda x: x[:3]}, "one number for each"),
        ({"shape": lambda x: None}, "one number for each"),
        ({"shape": lambda x: np.sqrt(x - 3)}, "is nan at x = 0.916"),
        ({"shape": lambda x: np.where(x > 5, np.inf, 0)}, "is inf at x = 5.0"),
        ({"shape": np.log, "lower": None}, "give bounds"),
        ({"shape": lambda x: 3.0 * (x > 4)}, "jumps or changes too sharply near x = (3.99|4.0)"),
        ({"sigma2": 0}, "above 0"),
        ({"lower": 3}, "inside the data"),
    ],
)
def test_bad_input_is_refused_in_words(options, message):
    with pytest.raises(ts.InputError, match=message):
        ts.fit_landscape(MAMMALS, **options)


def test_a_constant_function_is_flat():
    fit = ts.fit_landscape(MAMMALS, shape=lambda x: 7)
    assert fit.log_likelihood == pytest.approx(ts.fit_bounded(MAMMALS).log_likelihood, abs=1e-3)
