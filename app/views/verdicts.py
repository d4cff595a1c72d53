"""What the calibrated tests conclude, in plain words."""

from typing import Any

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.jobs import JobView


def rate_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.rate_test, "Test of rate variation", _conclusion)


def bounds_verdict(analysis: Analysis) -> JobView:
    return JobView(analysis.comparison, "Test of the bounds", _conclusion)


def _conclusion(test: Any) -> tuple[str, str]:
    return test.verdict, "finding" if test.supported else "verdict"
