import numpy as np
import pytest
from gaussian_reference import (
    gls_root,
    mirrored,
    rescaled,
    tip_covariance,
    uneven_data,
    with_tip_at_root,
)
from scipy.stats import norm

import traitscope as ts
from traitscope.parallel import INLINE


def test_leaving_one_out_at_one_rate_matches_dense_kriging():
    data = uneven_data(3, 40)
    covariance, scores = tip_covariance(data.tree, data.tree.branch_length), []
    at, weights = np.polynomial.legendre.leggauss(60)
    for held in range(40):
        kept = np.arange(40) != held
        inverse, across = np.linalg.inv(covariance[np.ix_(kept, kept)]), covariance[held, kept]
        root = gls_root(data.values[kept], covariance[np.ix_(kept, kept)])
        deviation = data.values[kept] - root
        variance = covariance[held, held] - across @ inverse @ across
        variance += (1 - across @ inverse.sum(axis=0)) ** 2 / inverse.sum()
        # The log rate is normal about its estimate, with variance 2/n.
        rates = deviation @ inverse @ deviation / 39 * np.exp(8 * at * np.sqrt(2 / 39))
        mean = root + across @ inverse @ deviation
        densities = norm.pdf(data.values[held], mean, np.sqrt(rates * variance))
        scores.append(np.log(8 * weights @ (norm.pdf(8 * at) * densities)))
    result = ts.cross_validate(data, folds=1000)
    assert result.folds == 40
    assert result.score[-1] == pytest.approx(np.mean(scores), abs=1e-6)


def test_it_prefers_about_the_true_lambda():
    tree = ts.simulate_tree(400)
    varying = ts.cross_validate(ts.simulate(tree, "drifting", lam=0.3))
    constant = ts.cross_validate(ts.simulate(tree))
    assert 0.05 < varying.best < 2 < constant.best
    assert varying.score.max() - varying.score[-1] > 2 * varying.score_se[-1]
    assert "10-fold" in repr(varying)


def test_the_seed_alone_decides_the_folds():
    data = ts.example("anoles")
    first = ts.cross_validate(data, seed=4)
    other = ts.cross_validate(mirrored(rescaled(data, 10, 3))[0], seed=4, executor=INLINE)
    assert other.score[2:] == pytest.approx(first.score[2:] - np.log(10), abs=1e-4)
    assert ts.cross_validate(data, seed=5).score[-1] != first.score[-1]


def test_awkward_tips_are_scored():
    for data in (with_tip_at_root(uneven_data(1, ancestor=True), 4.0), uneven_data(0, 3)):
        assert np.isfinite(ts.cross_validate(data, se="fit").table.score).all()


@pytest.mark.parametrize("options", [{"folds": 1}, {"folds": 4.5}, {"seed": -1}])
def test_bad_settings_are_refused(options):
    with pytest.raises(ts.InputError, match="whole number"):
        ts.cross_validate(ts.example("mammals"), **options)


def test_a_single_tip_that_can_be_held_out_is_enough():
    data = ts.load("(a:0,b:0,c:1);", "sp,x,se\na,2,.1\nb,0,.1\nc,0,3", se="se", rooted=True)
    assert "1-fold" in ts.cross_validate(data).summary()
