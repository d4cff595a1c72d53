import numpy as np
import pytest
from scipy import special

from traitscope.bounded.elementary import erfcx, exp, log


def test_exp_agrees_with_numpy_over_its_whole_range():
    x = np.concatenate((np.linspace(-500, 700, 5001), np.linspace(-1, 1, 1001)))
    assert [exp(value) for value in x] == pytest.approx(np.exp(x), rel=2e-11, abs=0)
    assert 0 < exp(-np.inf) < 1e-200


def test_log_agrees_with_numpy_over_its_whole_range():
    x = np.concatenate((np.geomspace(1e-300, 1e300, 5001), np.linspace(0.5, 2, 1001)))
    assert [log(value) for value in x] == pytest.approx(np.log(x), rel=0, abs=2e-12)


def test_erfcx_agrees_with_scipy_over_its_whole_range():
    x = np.concatenate((np.linspace(0, 30, 3001), np.geomspace(30, 1e150, 300)))
    assert [erfcx(value) for value in x] == pytest.approx(special.erfcx(x), rel=1e-9, abs=0)
