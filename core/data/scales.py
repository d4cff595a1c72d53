"""The scales on which a trait can be fitted."""

from typing import Literal

import numpy as np

from traitscope.arrays import Floats

Scale = Literal["log", "logit"] | None


def whole_of(values: Floats) -> float:
    """What proportions are shares of: 1, or 100 if they are percentages."""
    return 100.0 if np.nanmax(values) > 1 else 1.0


def allows(values: Floats, scale: Scale) -> bool:
    """Whether every value lies where the transform is defined."""
    if scale is None:
        return True
    return bool(values.min() > 0 and (scale == "log" or values.max() < whole_of(values)))


def transformed(values: Floats, scale: Scale) -> Floats:
    """The values on the scale that is fitted. The logit takes proportions."""
    if scale == "logit":
        return np.log(values) - np.log1p(-values)
    return np.log(values) if scale else values


def untransformed(values: Floats, scale: Scale) -> Floats:
    """The inverse of `transformed`."""
    if scale == "logit":
        return (1 + np.tanh(values / 2)) / 2
    return np.exp(values) if scale else values


def slope(values: Floats, scale: Scale) -> Floats:
    """The transform's derivative, which carries a standard error to the fitted scale."""
    if scale == "logit":
        return 1 / (values * (1 - values))
    return 1 / values if scale else np.ones_like(values)
