"""Where searches begin. With errors at the tips the likelihood has several maxima."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.bounded.coordinates import SIDES
from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.search import SETTLED, Effort, Optimum, maximise
from traitscope.bounded.settings import Bound
from traitscope.engine import constant_rate
from traitscope.gaussian.fit import require_finite

# The range in which a search for the common standard error begins, in the trait's own SDs.
_SE_STARTS = 0.05, 0.5
_MARGIN = 0.5  # of the sd of a true value
_CLEAR_LEAD = 6.0  # in log-likelihood
# Tips spread evenly between bounds well inside the data, with errors making up the rest.
_FAST_AND_NARROW = {"sigma2": 100.0, "lower": -1.4, "upper": 1.4, "se": _SE_STARTS[1]}


class Candidate(NamedTuple):
    """A local maximum, and the parameters that are free to move around it."""

    optimum: Optimum
    free: list[str]


def find_optima(
    likelihood: Likelihood, bounds: tuple[Bound, Bound], effort: Effort, within: float = 0.0
) -> list[Candidate]:
    """The maximum near plain BM's, and any others `within` so much of the best, which is first."""
    brownian = constant_rate.maximise(likelihood.sample, 0.0, constant_rate.TOLERANCE)
    require_finite(brownian.log_likelihood)
    lower, upper = (likelihood.scale(bound.value) for bound in bounds)
    start = Parameters(brownian.sigma2, lower, upper, math.sqrt(brownian.noise))
    quiet = ["sigma2"]
    quiet += [name for name, b in zip(("lower", "upper"), bounds, strict=True) if b.rule == "fit"]
    free = [*quiet, "se"] if likelihood.errors.fitted else quiet
    if all(bound.rule == "none" for bound in bounds):
        return [Candidate(Optimum(brownian.log_likelihood + likelihood.jacobian, start), free)]

    found: list[Candidate] = []

    def best() -> float:
        return max((c.optimum.log_likelihood for c in found), default=-math.inf)

    def search(start: Parameters, free: list[str]) -> None:
        # Exact tips hold a fitted bound at their extreme, where it starts.
        moving = free if start.se or likelihood.errors.known.any() else ["sigma2"]
        found.append(Candidate(maximise(likelihood, start, moving, effort, best() - within), free))

    noiseless, lead = _without_noise(likelihood, start, brownian.log_likelihood)
    if likelihood.errors.fitted:
        se = float(np.clip(start.se, *_SE_STARTS))
        start = start._replace(sigma2=max(start.sigma2, 0.1), se=se)
    starts = [(_drawn_in(likelihood, start, free), free)]
    # Data simulated with plenty of noise, which get the rough searches, never do best without.
    if noiseless and (effort.tolerance <= SETTLED or lead < 2 * _CLEAR_LEAD):
        # The likelier one goes first, so that the other can be given up early.
        starts.insert(lead > _CLEAR_LEAD, (noiseless, quiet))
    for pair in starts:
        search(*pair)
    if not likelihood.exact.all() and _little_history(likelihood, best()):
        search(start._replace(**{name: _FAST_AND_NARROW[name] for name in free}), free)
    return sorted(found, key=lambda candidate: -candidate.optimum.log_likelihood)


def _drawn_in(likelihood: Likelihood, start: Parameters, free: list[str]) -> Parameters:
    """Errors carry the outermost tips past the bounds, which lie near their likely true values."""
    sides = [side for side in SIDES if side in free]
    if not sides or likelihood.exact.all():
        return start
    sample, tips = likelihood.sample, likelihood.data.tree.tips
    z, precision = (
        a[tips] for a in constant_rate.left_out_residuals(sample, start.sigma2, start.se**2)
    )
    error = sample.error[tips] + start.se**2 * sample.noisy[tips]
    true = sample.value[tips] - error * z * np.sqrt(precision)
    margin = _MARGIN * np.sqrt(np.maximum(error * (1 - error * precision), 0.0))
    ends = {"lower": float((true - margin).min()), "upper": float((true + margin).max())}
    return start._replace(**{side: ends[side] for side in sides})


def _without_noise(
    likelihood: Likelihood, start: Parameters, with_noise: float
) -> tuple[Parameters | None, float]:
    """No noise is a maximum of its own: with any, a tip on a bound loses half its density.

    Gives its start, if it is possible, and by how much plain BM does better with noise.
    """
    sample = likelihood.sample
    values = sample.value[likelihood.data.tree.tips]
    inside = start.lower <= values.min() and values.max() <= start.upper
    if not (inside and likelihood.errors.fitted):
        return None, math.inf
    plain = constant_rate.maximise(
        sample._replace(noisy=0 * sample.noisy), 0.0, constant_rate.TOLERANCE
    )
    lead = with_noise - plain.log_likelihood
    return start._replace(sigma2=plain.sigma2, se=0.0) if math.isfinite(lead) else None, lead


def _little_history(likelihood: Likelihood, best: float) -> bool:
    """Whether independent tips might do as well. Uniform ones gain 0.18 each over normal ones."""
    normal = likelihood.jacobian - likelihood.n_densities * math.log(2 * math.pi * math.e) / 2
    return best < normal + 0.2 * likelihood.n_densities + 8
