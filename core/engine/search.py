"""The maximum of a function of one variable, for compiled code, which cannot call SciPy.

The caller keeps the loop, so that searches nest and stay in numba's cache:

    search = start_search(low, high, points, tolerance)
    while searching(search):
        record(search, function(trial(search)))

An even scan guards against lesser maxima; parabolas and golden sections then close in on the best
point. Once `searching` is false, `trial` is that point, and it was the last one recorded.
"""

import math

import numpy as np

from traitscope.arrays import Floats
from traitscope.jit import kernel

# A search is one array: these fields, then each trial and its value.
_LOW, _HIGH, _POINTS, _TOLERANCE, _COUNT, _TRIAL, _LEFT, _HISTORY = range(8)
_MOST_TRIALS = 80
_GOLDEN = (3 - math.sqrt(5)) / 2


@kernel
def start_search(low: float, high: float, points: float, tolerance: float) -> Floats:
    """Search [low, high] from a scan of `points` values. If low = high there is one trial."""
    search = np.empty(_HISTORY + 2 * _MOST_TRIALS)
    search[_LOW], search[_HIGH], search[_POINTS], search[_TOLERANCE] = low, high, points, tolerance
    search[_COUNT], search[_TRIAL] = 0.0, low
    search[_LEFT] = math.inf if high > low else 1.0
    return search


@kernel
def searching(search: Floats) -> bool:
    return search[_LEFT] > 0


@kernel
def trial(search: Floats) -> float:
    return search[_TRIAL]


@kernel
def record(search: Floats, value: float) -> None:
    """Note the value of the current trial and choose the next."""
    count = int(search[_COUNT]) + 1
    at, values = search[_HISTORY:][:count], search[_HISTORY + _MOST_TRIALS :][:count]
    at[count - 1], values[count - 1] = search[_TRIAL], -math.inf if math.isnan(value) else value
    search[_COUNT] = count
    search[_LEFT] -= 1
    if search[_LEFT] == 0:
        return
    if count < search[_POINTS]:
        share = count / (search[_POINTS] - 1)
        search[_TRIAL] = (1 - share) * search[_LOW] + share * search[_HIGH]
        return
    best, second, third = _best_three(values)
    step = _next_step(at, values, best, second, third, search[_TOLERANCE])
    if step == 0.0 or count == _MOST_TRIALS - 1:
        step, search[_LEFT] = 0.0, 1.0
    search[_TRIAL] = at[best] + step


@kernel
def _best_three(values: Floats) -> tuple[int, int, int]:
    best = second = third = -1
    for index in range(len(values)):
        if best < 0 or values[index] > values[best]:
            best, second, third = index, best, second
        elif second < 0 or values[index] > values[second]:
            second, third = index, second
        elif third < 0 or values[index] > values[third]:
            third = index
    return best, second, third


@kernel
def _next_step(
    at: Floats, values: Floats, best: int, second: int, third: int, tolerance: float
) -> float:
    """Brent's step from the best point, or 0 once its neighbours are within the tolerance."""
    below, above = math.inf, math.inf
    for point in at:
        if point < at[best]:
            below = min(below, at[best] - point)
        elif point > at[best]:
            above = min(above, point - at[best])
    at_end = math.isinf(below + above)
    below, above = 0.0 if math.isinf(below) else below, 0.0 if math.isinf(above) else above
    wider = above if above > below else -below
    if abs(wider) <= 2 * tolerance:
        return 0.0
    near, far = at[second] - at[best], at[third] - at[best]
    near_slope = (values[second] - values[best]) / near
    curvature = ((values[third] - values[best]) / far - near_slope) / (far - near)
    step = (near - near_slope / curvature) / 2
    if at_end or abs(step) < tolerance:
        return math.copysign(tolerance, wider)
    # Parabolas can creep along one side, so every third step must show real progress.
    shrinking = abs(step) < abs(at[len(at) - 3] - at[best]) / 2 or len(at) % 3 != 0
    inside = -below + tolerance < step < above - tolerance
    return step if curvature < 0 and inside and shrinking else _GOLDEN * wider
