"""A message's logarithm between its grid points. A normal density comes out exactly."""

import numpy as np

from traitscope.arrays import Floats
from traitscope.bounded.windows import Interval
from traitscope.jit import kernel

GHOSTS = 7
"""Cells added at each end of a table: three to evaluate in, and four more for the stencil."""


@kernel
def difference_table(values: Floats, window: Interval, bounds: Interval) -> Floats:
    """The values and their second, fourth and sixth central differences, a row each.

    Past a bound the values are mirrored, and past an open end they go on as a parabola.
    """
    cells = len(values)
    table = np.empty((4, cells + 2 * GHOSTS))
    for i in range(cells):
        table[0, GHOSTS + i] = values[i]
    for end, outward, mirrored in (
        (GHOSTS, -1, window[0] <= bounds[0]),
        (GHOSTS + cells - 1, 1, window[1] >= bounds[1]),
    ):
        for k in range(1, GHOSTS + 1):
            i = end + k * outward
            if mirrored:
                table[0, i] = table[0, end - (k - 1) * outward]
            else:
                rise = table[0, i - outward] - table[0, i - 2 * outward]
                table[0, i] = 3 * rise + table[0, i - 3 * outward]
    for row in range(1, 4):
        for i in range(row, cells + 2 * GHOSTS - row):
            table[row, i] = table[row - 1, i - 1] - 2 * table[row - 1, i] + table[row - 1, i + 1]
    return table


@kernel
def interpolate(table: Floats, position: float) -> float:
    """Everett's formula on eight points. Cell i has its centre at `position` i."""
    position = min(max(position + GHOSTS, 3.0), table.shape[1] - 4.001)
    left = int(position)
    total = 0.0
    for i, u in ((left, left + 1 - position), (left + 1, position - left)):
        higher = table[2, i] + (u * u - 9) * (1 / 42) * table[3, i]
        curved = table[1, i] + (u * u - 4) * (1 / 20) * higher
        total += u * (table[0, i] + (u * u - 1) * (1 / 6) * curved)
    return total


@kernel
def resample(values: Floats, window: Interval, bounds: Interval, points: Floats) -> Floats:
    """The values at other points of the window."""
    table = difference_table(values, window, bounds)
    per_unit = len(values) / (window[1] - window[0])
    result = np.empty(len(points))
    for i in range(len(points)):
        result[i] = interpolate(table, (points[i] - window[0]) * per_unit - 0.5)
    return result
