import dataclasses
import json

import numpy as np
import pytest
from gaussian_reference import (
    contrast_projector,
    mean_rates,
    mirrored,
    rate_precision,
    rescaled,
    rounded,
    tip_covariance,
    uneven_data,
)
from scipy.optimize import minimize

import traitscope as ts


def dense_evidence(data, lam):
    """Laplace's method from dense matrices, for one shared log rate if λ is infinite."""
    tree, length = data.tree, data.tree.branch_length
    size = 1 if np.isinf(lam) else tree.n_nodes

    def loss(free):
        log_rates = np.resize(free, tree.n_nodes)
        covariance = tip_covariance(tree, length * mean_rates(tree, log_rates), data.se)
        log_det = np.linalg.slogdet(covariance)[1] + np.log(np.linalg.inv(covariance).sum())
        rise = (log_rates - log_rates[tree.parent])[1:]
        penalty = 0 if size == 1 else lam * np.sum(rise**2 / length[1:])
        return (log_det + data.values @ contrast_projector(covariance) @ data.values + penalty) / 2

    best = minimize(loss, np.zeros(size), tol=1e-7)
    laplacian, information = rate_precision(data, np.resize(best.x, tree.n_nodes), min(lam, 1e99))
    if size == 1:
        return -best.fun - np.log(information.sum()) / 2
    log_det = np.linalg.slogdet(laplacian + information)[1]
    return -best.fun + (np.log(lam / length[1:]).sum() - log_det) / 2


@pytest.mark.parametrize(("shape", "errors"), [("birth", False), ("ladder", True), ("star", False)])
def test_the_evidence_matches_dense_matrices(shape, errors):
    data = uneven_data(7, 7, shape, errors)
    path = ts.lambda_path(data)
    for index in (12, 18):
        expected = dense_evidence(data, path.lams[index]) - dense_evidence(data, np.inf)
        assert path.evidence[index] == pytest.approx(expected, abs=2e-4)


def test_the_path_holds_the_fits_and_the_choice_of_fit_multirate():
    data = ts.example("anoles")
    path = ts.lambda_path(data)
    assert path.lams[[0, -2, -1]] / data.tree.height == pytest.approx([1e-4, 1e3, np.inf])
    assert path.best == ts.fit_multirate(data).lam
    assert path.evidence.max() <= path.gain < path.evidence.max() + 0.2
    for lam, log_rates in zip(path.lams, path.node_log_rates, strict=True):
        assert log_rates == pytest.approx(ts.fit_multirate(data, lam).node_log_rates, abs=1e-6)


def test_the_plausible_range_ends_where_the_evidence_has_fallen_by_1_92():
    path = ts.lambda_path(ts.example("anoles"))
    at_ends = np.interp(np.log(path.plausible), np.log(path.lams[:-1]), path.evidence[:-1])
    assert at_ends == pytest.approx(path.gain - 1.92, abs=0.15)
    assert path.table.plausible.tolist() == (path.evidence > path.gain - 1.92).tolist()


def test_a_peak_narrower_than_the_steps_of_the_path_has_a_width():
    path = ts.lambda_path(ts.simulate(ts.simulate_tree(1500), "drifting", lam=0.3))
    assert path.best / 1.5 < path.plausible[0] < path.best / 1.05
    assert path.best * 1.05 < path.plausible[1] < path.best * 1.5


def test_a_constant_rate_is_best_for_the_mammals():
    path = ts.lambda_path(ts.example("mammals"))
    assert (path.best, path.plausible[1], path.gain) == (np.inf, np.inf, 0)
    assert json.loads(json.dumps(path.to_dict(), allow_nan=False))["plausible"][1] == "inf"
    assert "does not show that rates vary" in repr(path)


def test_agreement_and_clade_rates_come_from_the_paths_rates():
    path = ts.lambda_path(ts.example("mammals"))
    assert path.agreement[:-1, :-1] == pytest.approx(np.corrcoef(path.node_log_rates[:-1]))
    assert np.isnan(path.agreement[-1]).all()
    fastest = path.clade_rates(["L._guanicoe", "O._hemionus"])
    assert (fastest > path.clade_rates(["T._bairdii", "E._burchelli"]))[:-1].all()
    assert fastest[-1] == pytest.approx(path.tip_rates.loc[np.inf, "M._kirki"])


def test_units_and_the_order_of_tips_do_not_matter():
    data = ts.example("primates")
    path, other = ts.lambda_path(data), ts.lambda_path(mirrored(rescaled(data, 1e-4, 50))[0])
    assert other.evidence[8:] == pytest.approx(path.evidence[8:], abs=1e-4)
    assert np.divide(other.plausible, 50) == pytest.approx(path.plausible)


def test_a_choice_driven_by_equal_values_is_flagged():
    data = rounded(ts.simulate(ts.simulate_tree(60)), 1.5)
    assert "rates change almost freely" in repr(ts.lambda_path(data, ties="exact"))
    assert "rates change almost freely" in repr(ts.fit_multirate(data, ties="exact"))


def test_progress_can_cancel():
    seen = []

    def progress(done, total):
        seen.append((done, total))
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ts.lambda_path(dataclasses.replace(ts.example("mammals")), progress=progress)
    assert seen == [(0, 29), (1, 29), (2, 29)]
