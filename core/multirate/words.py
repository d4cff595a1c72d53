"""λ in words."""

import math
from typing import Any

from traitscope.wording import format_number


def describe_lambda(lam: float, height: float) -> str:
    """What λ means on a tree of this height, such as "rates drift about ×3 from root to tip".

    The factor is e to the standard deviation √(H/λ) that the penalty allows the log rate.
    """
    if math.isinf(lam):
        return "one constant rate"
    spread = math.sqrt(height / lam)
    if spread > math.log(1e4):
        return "rates may drift more than ×10,000 from root to tip"
    if spread < 0.01:
        return "rates drift less than 1% from root to tip"
    if spread < math.log(1.5):
        return f"rates drift about {math.expm1(spread):.0%} from root to tip"
    return f"rates drift about ×{format_number(math.exp(spread), 2)} from root to tip"


def describe_fit(fit: Any) -> str:
    """A variable-rate fit, as a caption names it."""
    inside = " inside its bounds" * fit.bounded
    how = ", chosen from the data" * fit.lam_chosen
    if math.isinf(fit.lam):
        return f"Brownian motion at one rate{inside} (λ = ∞{how})"
    return f"variable-rate Brownian motion{inside} (λ = {format_number(fit.lam)}{how})"
