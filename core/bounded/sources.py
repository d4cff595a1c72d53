"""The log density that weighted points spread along a branch, and its slope in ln σ²t."""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.elementary import exp, fused, log
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel

# Up to this variance / L², two mirror images a side are enough. Past it the density is nowhere
# below 1e-5 of its peak, so cosines lose nothing to cancellation.
COSINES_FROM = 0.04
# A term below e to the minus this, relative to the largest, is left out.
NEGLIGIBLE = 20.0
# The widest range of exponents that a polynomial's terms may span.
_WIDEST = 450.0


@kernel
def add_points(
    source: Floats,
    log_weight: Floats,
    variance: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """Add ln Σⱼ weightⱼ·p(x | sourceⱼ, variance) to `out`. `x` is ascending.

    `slope` is set to the derivative of that in ln variance.
    """
    if variance < COSINES_FROM * (bounds[1] - bounds[0]) ** 2:
        _add_by_images(source, log_weight, variance, bounds, x, out, slope)
    else:
        _add_by_cosines(source, log_weight, variance, bounds, x, out, slope)


@kernel
def image(point: float, number: int, bounds: Interval) -> float:
    """The mirror image of a point `number` intervals away; infinite if a bound is missing."""
    lower, upper = bounds
    if number == 0:
        return point
    if abs(number) == 1:
        return 2 * (upper if number > 0 else lower) - point
    return (lower + upper - point if number % 2 else point) + number * (upper - lower)


@kernel
def image_matters(number: int, x: Interval, y: Interval, variance: float, bounds: Interval) -> bool:
    """Whether an image of any x adds to the density at any y. The worst case is at a corner."""
    for start in x:
        for end in y:
            farther = (image(start, number, bounds) - end) ** 2 - (start - end) ** 2
            if farther < 2 * NEGLIGIBLE * variance:
                return True
    return False


@kernel
def add_grid(
    source: Floats,
    log_weight: Floats,
    variance: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """`add_points` for evenly spaced sources, which need far fewer exponentials."""
    ends, reach = (source[0], source[-1]), 0.0
    middle, width = 0.5 * (ends[0] + ends[1]), ends[1] - ends[0]
    images = 0
    for number in range(-2, 3):
        if image_matters(number, (x[0], x[-1]), ends, variance, bounds):
            images |= 1 << (number + 2)
            for end in (x[0], x[-1]):
                reach = max(reach, abs(image(end, number, bounds) - middle))
    if (
        variance < COSINES_FROM * (bounds[1] - bounds[0]) ** 2
        and reach * width < _WIDEST * variance
    ):
        _add_by_polynomials(source, log_weight, variance, bounds, images, x, out, slope)
    else:
        add_points(source, log_weight, variance, bounds, x, out, slope)


@kernel
def _add_by_polynomials(
    source: Floats,
    log_weight: Floats,
    variance: float,
    bounds: Interval,
    images: int,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """Measured from the middle source, exp(−r(u − y)²) = exp(−ru²)·exp(−ry²)·exp(2ruy).

    With y in steps of h, the sum over sources is a polynomial in q = exp(2ruh), for each image u
    of x. Its moments in y give the slope. `images` has a bit for each image that matters.
    """
    m, n, rate = len(source), len(x), 0.5 / variance
    middle, half = 0.5 * (source[0] + source[-1]), 0.5 * (source[-1] - source[0])
    step, top = 2 * half / (m - 1), -math.inf
    work = np.empty((8, max(m + 3, n)))
    weight, u, q, direct, total = work[0], work[1], work[2], work[3], work[4]
    mass, first, second = work[5], work[6], work[7]
    for j in range(m):
        weight[j] = log_weight[j] - rate * (source[j] - middle) ** 2
    for j in range(m):
        top = weight[j] if weight[j] > top else top
    for j in range(m):
        weight[j] = exp(weight[j] - top)
    weight[m] = weight[m + 1] = weight[m + 2] = 0.0
    for number in (0, -1, 1, -2, 2):
        if not images & (1 << (number + 2)):
            continue
        sign = -1.0 if number % 2 else 1.0
        offset = image(x[0], number, bounds) - middle
        for i in range(n):
            u[i] = offset + sign * (x[i] - x[0])
            q[i], mass[i], first[i], second[i] = exp(2 * rate * step * u[i]), 0.0, 0.0, 0.0
        for j in range((m - 1) // 4 * 4, -1, -4):  # Horner's rule, four powers at a time
            y = step * j - half
            c = weight[j], weight[j + 1], weight[j + 2], weight[j + 3]
            cy = c[0] * y, c[1] * (y + step), c[2] * (y + 2 * step), c[3] * (y + 3 * step)
            cyy = cy[0] * y, cy[1] * (y + step), cy[2] * (y + 2 * step), cy[3] * (y + 3 * step)
            for i in range(n):
                power = q[i]
                mass[i], first[i], second[i] = (
                    _horner(mass[i], power, c),
                    _horner(first[i], power, cy),
                    _horner(second[i], power, cyy),
                )
        for i in range(n):
            q[i] = log(mass[i]) - rate * u[i] * (u[i] + 2 * half)
            first[i] = rate * (u[i] * u[i] + (second[i] - 2 * u[i] * first[i]) / mass[i])
        if number == 0:
            for i in range(n):
                direct[i], total[i], slope[i] = q[i], 1.0, first[i]
        else:
            for i in range(n):
                term = exp(min(q[i] - direct[i], 0.0))
                total[i], slope[i] = total[i] + term, slope[i] + term * first[i]
    scale = math.sqrt(rate / math.pi)
    for i in range(n):
        out[i] += top + direct[i] + log(scale * total[i])
        slope[i] = slope[i] / total[i] - 0.5


@kernel
def _horner(total: float, q: float, c: tuple[float, float, float, float]) -> float:
    return fused(fused(fused(fused(total, q, c[3]), q, c[2]), q, c[1]), q, c[0])


@kernel
def _add_by_images(
    source: Floats,
    log_weight: Floats,
    variance: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """Each x has its own scale, that of its largest term, so no tail underflows."""
    rate = 0.5 / variance
    work = np.empty((2, len(x)))
    peak, total = work[0], work[1]
    for i in range(len(x)):
        peak[i], total[i], slope[i] = -math.inf, 0.0, 0.0
    for j in range(len(source)):
        y, weight = source[j], log_weight[j]
        for i in range(len(x)):
            term = weight - rate * (x[i] - y) ** 2
            peak[i] = term if term > peak[i] else peak[i]
    for number in range(-2, 3):
        nearest = x[0] if number < 0 else x[-1]
        for j in range(len(source)):
            y, weight = image(source[j], number, bounds), log_weight[j]
            if rate * ((nearest - y) ** 2 - (nearest - source[j]) ** 2) < NEGLIGIBLE:
                for i in range(len(x)):
                    fall = rate * (x[i] - y) ** 2
                    term = exp(min(weight - fall - peak[i], 0.0))
                    total[i] += term
                    slope[i] += term * fall
    scale = math.sqrt(rate / math.pi)
    for i in range(len(x)):
        out[i] += peak[i] + log(scale * total[i])
        slope[i] = slope[i] / total[i] - 0.5


@kernel
def _add_by_cosines(
    source: Floats,
    log_weight: Floats,
    variance: float,
    bounds: Interval,
    x: Floats,
    out: Floats,
    slope: Floats,
) -> None:
    """cos kθ follows from cos(k + 1)θ = 2 cos θ cos kθ − cos(k − 1)θ."""
    lower, width = bounds[0], bounds[1] - bounds[0]
    m, n = len(source), len(source) + len(x)
    peak = -math.inf
    for j in range(m):
        peak = max(peak, log_weight[j])
    # The sources come first, and carry their weights through the recurrence.
    work = np.empty((5, n))
    first, wave, previous, total, fall = work[0], work[1], work[2], work[3], work[4]
    mass = 0.0
    for i in range(n):
        first[i] = math.cos(math.pi * ((source[i] if i < m else x[i - m]) - lower) / width)
        previous[i] = exp(log_weight[i] - peak) if i < m else 1.0
        wave[i], total[i], fall[i] = previous[i] * first[i], 0.0, 0.0
        mass += previous[i] if i < m else 0.0
    decay = 0.5 * variance * (math.pi / width) ** 2
    for k in range(1, int(math.sqrt(1.6 * NEGLIGIBLE / decay)) + 1):
        amplitude = 0.0
        for j in range(m):
            amplitude += wave[j]
        amplitude *= 2 * exp(-decay * k * k)
        for i in range(n):
            total[i] += amplitude * wave[i]
            fall[i] += decay * k * k * amplitude * wave[i]
            wave[i], previous[i] = 2 * first[i] * wave[i] - previous[i], wave[i]
    for i in range(len(x)):
        out[i] += peak + log((mass + total[m + i]) / width)
        slope[i] = -fall[m + i] / (mass + total[m + i])
