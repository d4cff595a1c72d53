"""A fitted constant-rate model."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from traitscope.caching import cached_property
from traitscope.engine.constant_rate import TOLERANCE, at_growth
from traitscope.engine.intervals import profile_ends
from traitscope.engine.sample import standardise
from traitscope.gaussian.model import NAMES
from traitscope.result import Fact, Result, json_value, noise_fact
from traitscope.wording import format_interval

Baseline = Literal["bm", "ou", "eb"]

GROWTH_LIMITS = {"bm": 0.0, "ou": 300.0, "eb": -50.0}
"""2αH and rH. Stronger OU would underflow, and is white noise on all but the shortest branches."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GaussianFit(Result):
    """Brownian motion, Ornstein–Uhlenbeck or early burst, fitted by maximum likelihood.

    Attributes
    ----------
    model
        "bm", "ou" or "eb".
    sigma2
        The rate, in squared trait units per unit of time; for early burst, at the root.
    root
        The trait at the root; for OU also the optimum.
    k
        The number of fitted parameters, counting `fitted_se`.
    alpha
        OU's pull toward the optimum, per unit of time; None for the other models.
    r
        Early burst's change in log rate per unit of time, at most 0; None for the other models.
    fitted_se
        The common standard error of the tips, if it was fitted.
    """

    model: Baseline
    sigma2: float
    root: float
    log_likelihood: float
    k: int
    alpha: float | None = None
    r: float | None = None
    fitted_se: float | None = None

    @property
    def alpha_interval(self) -> tuple[float, float] | None:
        """The 95% profile interval of `alpha`. An end that the data do not set is 0 or infinite."""
        return None if self.alpha is None else (self._speeds[0] / 2, self._speeds[1] / 2)

    @property
    def r_interval(self) -> tuple[float, float] | None:
        """The same for `r`."""
        return None if self.r is None else (0.0 - self._speeds[1], 0.0 - self._speeds[0])

    @cached_property
    def _speeds(self) -> tuple[float, float]:
        sample, units = standardise(self.data, self.errors.known, self.errors.noisy)
        limit, best = GROWTH_LIMITS[self.model], abs(self.r or 2 * (self.alpha or 0.0))

        def profile(x: float) -> float:
            growth = math.copysign(math.expm1(x), limit)
            return at_growth(sample, growth, TOLERANCE, None).log_likelihood

        last = math.log1p(abs(limit))
        low, high = profile_ends(profile, math.log1p(best * units.height), (0.0, last))
        return math.expm1(low) / units.height, math.expm1(
            high
        ) / units.height if high < last else math.inf

    def to_dict(self) -> dict[str, Any]:
        """The scalar fields, and the ends of the interval of `alpha` or `r`."""
        ends = {"alpha": self.alpha_interval, "r": self.r_interval}
        return super().to_dict() | {
            f"{name}_{side}": json_value(end)
            for name, interval in ends.items()
            for side, end in zip(("lower", "upper"), interval or (), strict=False)
        }

    def estimates(self) -> dict[str, Any]:
        found = {"sigma2": self.sigma2, "alpha": self.alpha, "r": self.r}
        found["log_likelihood"] = self.log_likelihood
        return {f"{self.model}_{name}": x for name, x in found.items() if x is not None}

    def heading(self) -> str:
        return f"{NAMES[self.model]}: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        speeds = (
            ("pull α", self.alpha, self.alpha_interval),
            ("rate change r", self.r, self.r_interval),
        )
        return [
            ("rate σ²", f"{self.sigma2:.6g}" + (" at the root" if self.r else "")),
            ("root", f"{self.root:.6g}"),
            *(
                (name, describe_speed(speed, interval, self.data.time_unit))
                for name, speed, interval in speeds
                if speed is not None and interval
            ),
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
        ]


def describe_speed(speed: float, interval: tuple[float, float], time_unit: str) -> str:
    """A pull, or a rate's decay, with its interval and its half-life."""
    if speed == 0:
        return f"0, the same as Brownian motion ({format_interval(*interval)})"
    half_life = f"{math.log(2) / abs(speed):.3g} {time_unit}".strip()
    return f"{speed:.6g} ({format_interval(*interval)}; half-life {half_life})"
