"""The log density that weighted points, or one noisy observation, spread along a branch."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import exp, log
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel

# Up to this variance / L², two mirror images a side are enough. Past it the density is nowhere
# below 1e-5 of its peak, so cosines lose nothing to cancellation.
_COSINES_FROM = 0.04
# A term below e to the minus this, relative to the largest, is left out.
_NEGLIGIBLE = 20.0
_ABSCISSAE, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@kernel
def add_points(
    source: Floats, log_weight: Floats, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """Add ln Σⱼ weightⱼ·p(x | sourceⱼ, variance) to `out`. `x` is ascending."""
    if variance < _COSINES_FROM * (bounds[1] - bounds[0]) ** 2:
        _add_by_images(source, log_weight, variance, bounds, x, out)
    else:
        _add_by_cosines(source, log_weight, variance, bounds, x, out)


@kernel
def _image(point: float, number: int, bounds: Interval) -> float:
    """The mirror image of a point `number` intervals away; infinite if a bound is missing."""
    lower, upper = bounds
    if number == 0:
        return point
    if abs(number) == 1:
        return 2 * (upper if number > 0 else lower) - point
    return (lower + upper - point if number % 2 else point) + number * (upper - lower)


@kernel
def _add_by_images(
    source: Floats, log_weight: Floats, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """Each x has its own scale, that of its largest term, so no tail underflows."""
    rate = 0.5 / variance
    work = np.empty((2, len(x)))
    peak, total = work[0], work[1]
    for i in range(len(x)):
        peak[i], total[i] = -math.inf, 0.0
    for j in range(len(source)):
        y, weight = source[j], log_weight[j]
        for i in range(len(x)):
            term = weight - rate * (x[i] - y) ** 2
            peak[i] = term if term > peak[i] else peak[i]
    for number in range(-2, 3):
        nearest = x[0] if number < 0 else x[-1]
        for j in range(len(source)):
            y, weight = _image(source[j], number, bounds), log_weight[j]
            if rate * ((nearest - y) ** 2 - (nearest - source[j]) ** 2) < _NEGLIGIBLE:
                for i in range(len(x)):
                    total[i] += exp(min(weight - rate * (x[i] - y) ** 2 - peak[i], 0.0))
    scale = math.sqrt(rate / math.pi)
    for i in range(len(x)):
        out[i] += peak[i] + log(scale * total[i])


@kernel
def _add_by_cosines(
    source: Floats, log_weight: Floats, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """cos kθ follows from cos(k + 1)θ = 2 cos θ cos kθ − cos(k − 1)θ."""
    lower, width = bounds[0], bounds[1] - bounds[0]
    m, n = len(source), len(source) + len(x)
    peak = -math.inf
    for j in range(m):
        peak = max(peak, log_weight[j])
    # The sources come first, and carry their weights through the recurrence.
    work = np.empty((4, n))
    first, wave, previous, total = work[0], work[1], work[2], work[3]
    mass = 0.0
    for i in range(n):
        first[i] = math.cos(math.pi * ((source[i] if i < m else x[i - m]) - lower) / width)
        previous[i] = exp(log_weight[i] - peak) if i < m else 1.0
        wave[i], total[i] = previous[i] * first[i], 0.0
        mass += previous[i] if i < m else 0.0
    decay = 0.5 * variance * (math.pi / width) ** 2
    for k in range(1, int(math.sqrt(1.6 * _NEGLIGIBLE / decay)) + 1):
        amplitude = 0.0
        for j in range(m):
            amplitude += wave[j]
        amplitude *= 2 * exp(-decay * k * k)
        for i in range(n):
            total[i] += amplitude * wave[i]
            wave[i], previous[i] = 2 * first[i] * wave[i] - previous[i], wave[i]
    for i in range(len(x)):
        out[i] += peak + log((mass + total[m + i]) / width)


@kernel
def add_observation(
    value: float, error: float, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """Add ln ∫ p(z | x, variance)·φ(value − z; error) dz, over z within the bounds, to `out`."""
    if variance < _COSINES_FROM * (bounds[1] - bounds[0]) ** 2:
        _observe_by_images(value, error, variance, bounds, x, out)
        return
    # The density is so smooth in z that Gauss–Legendre points can stand for the observation.
    reach = math.sqrt(max(bounds[0] - value, value - bounds[1], 0.0) ** 2 + 32 * error)
    low, high = max(bounds[0], value - reach), min(bounds[1], value + reach)
    z, log_weight = np.empty(len(_WEIGHTS)), np.empty(len(_WEIGHTS))
    scale = 0.5 * (high - low) / math.sqrt(2 * math.pi * error)
    for j in range(len(z)):
        z[j] = low + 0.5 * (high - low) * (1 + _ABSCISSAE[j])
        log_weight[j] = log(scale * _WEIGHTS[j]) - 0.5 * (value - z[j]) ** 2 / error
    _add_by_cosines(z, log_weight, variance, bounds, x, out)


@kernel
def _observe_by_images(
    value: float, error: float, variance: float, bounds: Interval, x: Floats, out: Floats
) -> None:
    """For each image of x: φ(value − image; variance + error) times the chance that z is inside."""
    images = 2 if variance > 0 else 0
    rate = 0.5 / (variance + error)
    share = variance / (variance + error)
    sd = math.sqrt(share * error)
    scale = math.sqrt(rate / math.pi)
    for i in range(len(x)):
        direct = -rate * (value - x[i]) ** 2
        direct += _log_inside(x[i] + share * (value - x[i]), sd, bounds)
        total = 1.0
        for number in range(-images, images + 1):
            start = _image(x[i], number, bounds)
            term = -rate * (value - start) ** 2 - direct
            if number != 0 and term > -_NEGLIGIBLE:
                term += _log_inside(start + share * (value - start), sd, bounds)
                total += exp(min(term, 0.0))
        out[i] += direct + log(scale * total)


@kernel
def _log_inside(mean: float, sd: float, bounds: Interval) -> float:
    """ln of a normal distribution's mass between the bounds."""
    if sd == 0:
        return 0.0
    below, above = (
        (bounds[0] - mean) / (math.sqrt(2) * sd),
        (mean - bounds[1]) / (math.sqrt(2) * sd),
    )
    near, far = max(below, above), -min(below, above)
    if near < -4.5:
        return 0.0
    if near > 25:  # erfc underflows: use its asymptotic series
        return -near * near - 0.5 / (near * near) - log(2 * math.sqrt(math.pi) * near)
    beyond = math.erfc(far) if far < max(near, 0.0) + 4.5 else 0.0
    return log(0.5 * (math.erfc(near) - beyond))
