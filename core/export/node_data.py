"""What a fit says about each node, under the names that exported trees use."""

from typing import Any

import numpy as np

from traitscope.arrays import Floats
from traitscope.errors import InputError

RATE_COLOURS = ("#1f5ad6", "#7560d6", "#c4549b", "#ee7455", "#f5b316")
"""From slow to fast. Lightness rises all the way, along the blue-yellow axis that red-green colour
blindness spares, and it stays clear of both black and white."""


def node_data(fit: Any) -> dict[str, Floats]:
    """Arrays by node. The root has no branch, so its `rate` is the rate at the root."""
    if not hasattr(fit, "node_values"):
        raise InputError(
            f"A {type(fit).__name__} has nothing to put on a tree. "
            "Give the result of fit_multirate or fit_bounded."
        )
    columns = {"value": fit.node_values, "value_sd": fit.node_sd}
    if not hasattr(fit, "branch_rates"):
        return columns
    node_rate = np.exp(fit.node_log_rates)
    rate = np.concatenate([node_rate[:1], fit.branch_rates[1:]])
    return {"rate": rate, "log10_rate": np.log10(rate), "node_rate": node_rate, **columns}
