"""What a tip with measurement error says about the top of its branch."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import erfcx, exp, log
from traitscope.bounded.sources import COSINES_FROM, add_points, image, image_matters
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel

_EXACT_RULE = np.array(np.polynomial.legendre.leggauss(24))
QUICK_RULE = np.array(np.polynomial.legendre.leggauss(16))
"""Enough for a slope, if not for the likelihood itself."""


@kernel
def add_observation(
    value: float, error: float, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """Add ln ∫ p(z | x, variance)·φ(value − z; error) dz, over z within the bounds, to `out`."""
    if variance == 0:
        for i in range(len(x)):
            out[i] -= 0.5 * ((value - x[i]) ** 2 / error + log(2 * math.pi * error))
    elif variance < COSINES_FROM * (bounds[1] - bounds[0]) ** 2:
        _observe_by_images(value, error, variance, bounds, x, out)
    else:
        # The density is so smooth in z that a few points can stand for the observation.
        reach = math.sqrt(max(bounds[0] - value, value - bounds[1], 0.0) ** 2 + 32 * error)
        window = max(bounds[0], value - reach), min(bounds[1], value + reach)
        z, log_weight = observed_points(value, error, window, _EXACT_RULE)
        add_points(z, log_weight, variance, bounds, x, out, np.empty(len(x)))


@kernel
def observed_points(
    value: float, error: float, window: Interval, rule: Floats
) -> tuple[Floats, Floats]:
    """Gauss–Legendre points z for a tip's true value, and the log of weight × φ(value − z)."""
    z, log_weight = np.empty(rule.shape[1]), np.empty(rule.shape[1])
    half = 0.5 * (window[1] - window[0])
    scale = half / math.sqrt(2 * math.pi * error)
    for j in range(len(z)):
        z[j] = window[0] + half * (1 + rule[0, j])
        log_weight[j] = log(scale * rule[1, j]) - 0.5 * (value - z[j]) ** 2 / error
    return z, log_weight


@kernel
def _observe_by_images(
    value: float, error: float, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """For each image of x: φ(value − image; variance + error) times the chance that z is inside.

    Given an image, z is normal, and that chance is (erfc(near) − erfc(far))/2, where `near` and
    `far` say how far its mean lies beyond either bound. Each x is scaled by its direct term.
    """
    lower, upper = bounds
    rate, share = 0.5 / (variance + error), variance / (variance + error)
    sharpness = 1 / math.sqrt(2 * share * error)
    work = np.empty((2, len(x)))
    peak, total = work[0], work[1]
    for i in range(len(x)):
        mean = x[i] + share * (value - x[i])
        near = sharpness * max(lower - mean, mean - upper, 0.0)
        peak[i], total[i] = -rate * (value - x[i]) ** 2 - near * near, 0.0
    low, high = x[0] + share * (value - x[0]), x[-1] + share * (value - x[-1])
    z = min(max(low - 4 / sharpness, lower), upper), max(min(high + 4 / sharpness, upper), lower)
    for number in range(-2, 3):
        if not image_matters(number, (x[0], x[-1]), z, variance, bounds):
            continue
        sign, offset = -1.0 if number % 2 else 1.0, image(x[0], number, bounds)
        for i in range(len(x)):
            start = offset + sign * (x[i] - x[0])
            mean = start + share * (value - start)
            below, above = sharpness * (lower - mean), sharpness * (mean - upper)
            near, far = max(below, above), -min(below, above)
            height = -rate * (value - start) ** 2 - peak[i]
            tail = 0.5 * erfcx(abs(near)) * exp(min(height - near * near, 1.0))
            inside = tail if near > 0 else exp(min(height, 1.0)) - tail
            total[i] += inside - 0.5 * erfcx(far) * exp(min(height - far * far, 1.0))
    scale = math.sqrt(rate / math.pi)
    for i in range(len(x)):
        out[i] += peak[i] + log(scale * max(total[i], 1e-300))
