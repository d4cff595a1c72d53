"""What the fits and the calibrated tests say, in plain words."""

from typing import Any

import numpy as np
import panel as pn

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import stack
from traitscope.app.views.text import Text
from traitscope.bounded.result import BoundedFit
from traitscope.multirate.result import MultirateFit
from traitscope.wording import count, format_number


def rate_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.rate_test, "Test of rate variation", _conclusion)


def bounds_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.comparison, "Test of the bounds", _conclusion)


def estimates(analysis: Analysis) -> pn.Column:
    """A line on each fit, with anything that it could not do."""
    rates, bounded = Text(tone="caption"), Text(tone="caption")
    analysis.multirate.watch_result(lambda fit: rates.param.update(value=_rates(fit)))
    analysis.bounded.watch_result(lambda fit: bounded.param.update(value=_bounded(fit)))
    return stack(rates, bounded, gap=0, css_classes=["estimates"])


def _rates(fit: MultirateFit | None) -> str:
    if fit is None:
        return ""
    ends = np.exp([fit.node_log_rates.min(), fit.node_log_rates.max()])
    low, high = (format_number(end, 2) for end in ends)
    rates = f"σ² {low} throughout" if low == high else f"σ² from {low} to {high}"
    limit = f", {count(fit.nodes_at_limit, 'node')} at the limit" * (fit.nodes_at_limit > 0)
    return _line("Variable rates", rates + limit, fit)


def _bounded(fit: BoundedFit | None) -> str:
    return _line("Bounded", f"σ² {fit.sigma2:.3g}, root {fit.root:.4g}", fit) if fit else ""


def _line(model: str, estimates: str, fit: MultirateFit | BoundedFit) -> str:
    error = "" if fit.fitted_se is None else f", tip error {fit.fitted_se:.2g}"
    doubt = "" if fit.converged else " This fit did not converge."
    return f"{model}: {estimates}{error}; log-likelihood {fit.log_likelihood:,.2f}.{doubt}"


def _conclusion(test: Any) -> tuple[str, str]:
    return test.verdict, "finding" if test.supported else "verdict"
