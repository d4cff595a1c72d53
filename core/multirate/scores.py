"""Variable rates in the table of models, through their marginal likelihood.

The rates are integrated out, which leaves λ as the one parameter beyond a single rate's. So the
score is that of the same process with one rate, plus the evidence that drift gains over it.
"""

from collections.abc import Mapping
from typing import Any

from traitscope.bounded.fit import score as score_bounded
from traitscope.data.dataset import Dataset
from traitscope.gaussian.fit import score_bm
from traitscope.multirate.choice import choose_drift
from traitscope.multirate.fit import fit_rates
from traitscope.multirate.settings import RateSettings
from traitscope.result import Score


def free(data: Dataset, chosen: Mapping[str, Any]) -> Score:
    return _with_drift(score_bm(data, chosen), RateSettings(chosen["ties"], chosen["se"]))


def bounded(data: Dataset, chosen: Mapping[str, Any]) -> Score:
    settings = RateSettings(*(chosen[name] for name in ("ties", "se", "lower", "upper")))
    return _with_drift(score_bounded(data, chosen), settings)


def _with_drift(one_rate: Score, settings: RateSettings) -> Score:
    data = one_rate.fit.data
    fit = fit_rates(data, "auto", settings)
    gain = choose_drift(fit.problem).gain
    return Score(fit, one_rate.log_likelihood + gain, one_rate.k + 1, fit.background, fit.root)
