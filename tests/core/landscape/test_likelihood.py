from dataclasses import replace

import numpy as np
import pytest
from landscape_reference import Spectral, normal_log_likelihood, quartic, small

import traitscope as ts
from traitscope.landscape.likelihood import Detail

# Cell-centred finite volumes on 400, 800 and 1,600 cells, extrapolated and settled to 1e-4, with
# exact tips, bounds at the extremes and the best root.
FINITE_VOLUMES = [
    ("mammals", 0.0958, (1, -2, 0.5), -73.2044),
    ("mammals", 0.0958, (0, 0, 2), -71.8556),
    ("anoles", 0.0214, (1, -2, 0.5), 11.6168),
    ("anoles", 0.0214, (0, 0, 2), 12.2028),
    ("liolaemids", 4.85, (1, -2, 0.5), -737.1404),
    ("liolaemids", 4.85, (0, 0, 2), -717.8914),
]


@pytest.mark.parametrize(("name", "sigma2", "shape", "expected"), FINITE_VOLUMES)
def test_it_agrees_with_finite_volumes(name, sigma2, shape, expected):
    fit = ts.fit_landscape(ts.example(name), shape=shape, sigma2=sigma2, se=None)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.002)


POTENTIALS = {
    "two peaks": quartic((1, -2, 0.5), 0, 3),
    "piled at the walls": quartic((-1, 0.5, 1), 0, 3),
    "waves": lambda x: np.sin(4 * x) + x / 2,
}


@pytest.mark.parametrize("name", POTENTIALS)
@pytest.mark.parametrize(("sigma2", "se"), [(1.5, None), (2.0, 0.3), (400.0, None)])
def test_it_agrees_with_the_generators_eigenfunctions(name, sigma2, se):
    fit = ts.fit_landscape(small(se), 0, 3, POTENTIALS[name], sigma2, se=None)
    expected = Spectral(POTENTIALS[name], sigma2, 0, 3).log_likelihood(fit.data)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.002)


def test_a_kink_in_the_potential_is_followed():
    def tent(x):
        return 2 * np.abs(x - 1.3)

    fit = ts.fit_landscape(small(), 0, 3, tent, 2.0, se=None)
    expected = Spectral(tent, 2.0, 0, 3, modes=150, points=700).log_likelihood(fit.data)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("name", "bounds"),
    [
        *((name, ("min", "max")) for name in ("anoles", "turtles", "primates")),
        *(("mammals", bounds) for bounds in [(0, None), (None, "max"), (None, None)]),
    ],
)
def test_a_flat_landscape_is_the_bounded_model(name, bounds):
    data = ts.example(name)
    fit, flat = ts.fit_landscape(data, *bounds, shape=(0, 0, 0)), ts.fit_bounded(data, *bounds)
    assert fit.log_likelihood == pytest.approx(flat.log_likelihood, abs=0.002)
    assert (fit.sigma2, fit.k) == (pytest.approx(flat.sigma2, rel=0.01), flat.k)


@pytest.fixture(scope="module")
def fossils():
    """Branches over four orders of magnitude, tips of every age, and errors on half of them."""
    random, tree = np.random.default_rng(3), ts.simulate_tree(40, seed=3)
    tree = replace(tree, branch_length=tree.branch_length * 10 ** random.uniform(-3, 0.3, 79))
    return replace(ts.simulate(tree, seed=3), se=0.1 * (np.arange(40) % 2))


@pytest.mark.parametrize("bounds", [(-30, 30), (None, None)])
@pytest.mark.parametrize("alpha", [0.5, 6.0])
def test_a_parabola_between_far_bounds_is_ou_with_a_free_root(fossils, bounds, alpha):
    fit = ts.fit_landscape(fossils, *bounds, lambda x: alpha / 2 * (x - 0.2) ** 2, 2.0, se=None)
    expected = normal_log_likelihood(fossils, 2.0, alpha, 0.2)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.003)
    assert fit.time_to_equilibrium == pytest.approx(1 / alpha, rel=1e-3)
    assert fit.peaks == pytest.approx([0.2], abs=1e-6)


@pytest.mark.parametrize("trend", [-4.0, 1.0])
def test_a_straight_slope_between_far_bounds_is_a_trend(fossils, trend):
    fit = ts.fit_landscape(fossils, -20, 20, lambda x: -2 * trend / 1.5 * x, 1.5, se=None)
    expected = normal_log_likelihood(fossils, 1.5, trend=trend)
    assert fit.log_likelihood == pytest.approx(expected, abs=0.003)


def test_sisters_forty_standard_deviations_apart_keep_their_likelihood():
    tree = "((A:0.0001,B:0.0001):0.9999,(C:0.5,D:0.5):0.5);"
    data = ts.load(tree, {"A": 0, "B": 0.57, "C": 1, "D": -0.4}, rooted=True)
    fit = ts.fit_landscape(data, -15, 15, lambda x: x**2, 1.0, se=None)
    expected = normal_log_likelihood(replace(data, se=np.zeros(4)), 1.0, 1.0)
    assert expected < -800
    assert fit.log_likelihood == pytest.approx(expected, abs=0.003)


def test_its_slopes_are_those_of_its_values():
    fit = ts.fit_landscape(ts.example("mammals"), se="fit")
    family, detail = fit.family, Detail(2.2)
    point = fit.point._replace(shape=(0.8, -1.5, 1.0), se=0.2)

    def value(**changes):
        return family.likelihood.evaluate(family.landscape(point)._replace(**changes), detail)[0]

    found = family.likelihood.evaluate(family.landscape(point), detail, slopes=True)
    slower, faster = (value(sigma2=point.sigma2 * np.exp(step)) for step in (-0.02, 0.02))
    assert found.by_rate == pytest.approx((faster - slower) / 0.04, abs=0.01)
    quieter, noisier = (value(se=(0.04 + step) ** 0.5) for step in (-0.002, 0.002))
    assert found.by_noise == pytest.approx((noisier - quieter) / 0.004, abs=0.1)
    potential = family.landscape(point).potential
    for power in (1, 2, 4):
        moved = (potential.coefficients + step * np.eye(6)[power] for step in (-0.01, 0.01))
        less, more = (value(potential=potential._replace(coefficients=c)) for c in moved)
        assert found.by_coefficient[power] == pytest.approx((more - less) / 0.02, 0.003, 0.01)
