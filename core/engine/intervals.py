"""A 95% interval from a profile likelihood."""

from collections.abc import Callable

DROP = 1.920729410347062
"""Half the 95% point of χ² with one degree of freedom."""


def profile_ends(
    profile: Callable[[float], float], best: float, limits: tuple[float, float]
) -> tuple[float, float]:
    """Where the profile has fallen by DROP on each side of `best`, or the limit if it never has."""
    from scipy.optimize import brentq

    level = profile(best) - DROP

    def end(limit: float) -> float:
        if profile(limit) >= level:
            return limit
        return float(brentq(lambda x: profile(x) - level, best, limit, xtol=1e-5))

    return end(limits[0]), end(limits[1])
