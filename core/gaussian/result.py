"""A fitted constant-rate model."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from traitscope.gaussian.model import NAMES
from traitscope.result import Fact, Result, noise_fact

Baseline = Literal["bm", "ou", "eb"]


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

    def estimates(self) -> dict[str, Any]:
        found = {"sigma2": self.sigma2, "alpha": self.alpha, "r": self.r}
        found["log_likelihood"] = self.log_likelihood
        return {f"{self.model}_{name}": x for name, x in found.items() if x is not None}

    def heading(self) -> str:
        return f"{NAMES[self.model]}: {self.data.trait} at {self.data.tree.n_tips:,} tips"

    def facts(self) -> list[Fact]:
        speeds = ("pull α", self.alpha), ("rate change r", self.r)
        return [
            ("rate σ²", f"{self.sigma2:.6g}" + (" at the root" if self.r else "")),
            ("root", f"{self.root:.6g}"),
            *((name, self._with_half_life(speed)) for name, speed in speeds if speed is not None),
            *noise_fact(self.fitted_se),
            ("log-likelihood", f"{self.log_likelihood:.4f} (k = {self.k})"),
        ]

    def _with_half_life(self, speed: float) -> str:
        if speed == 0:
            return "0 (the same as Brownian motion)"
        half_life = f"{math.log(2) / abs(speed):.3g} {self.data.time_unit}".strip()
        return f"{speed:.6g} (half-life {half_life})"
