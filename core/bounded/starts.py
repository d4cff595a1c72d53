"""Where searches begin. With errors at the tips the likelihood has several maxima."""

import math
from typing import NamedTuple

import numpy as np

from traitscope.bounded.likelihood import Likelihood, Parameters
from traitscope.bounded.search import Optimum, maximise
from traitscope.bounded.settings import MIN_GRID, Bound
from traitscope.engine import constant_rate as gaussian
from traitscope.gaussian.fit import require_finite

# The range in which a search for the common standard error begins, in the trait's own SDs.
_SE_STARTS = 0.05, 0.5


class Summit(NamedTuple):
    """A local maximum, and the parameters that are free to move around it."""

    optimum: Optimum
    free: list[str]


def find_summits(likelihood: Likelihood, bounds: tuple[Bound, Bound]) -> list[Summit]:
    """On the coarsest grid, the maximum near plain BM's and any others; the best comes first."""
    brownian = gaussian.maximise(likelihood.sample, 0.0, gaussian.TOLERANCE)
    require_finite(brownian.log_likelihood)
    lower, upper = (likelihood.scale(bound.value) for bound in bounds)
    start = Parameters(brownian.sigma2, lower, upper, math.sqrt(brownian.noise))
    free = ["sigma2"]
    free += [name for name, b in zip(("lower", "upper"), bounds, strict=True) if b.rule == "fit"]
    if all(bound.rule == "none" for bound in bounds):
        optimum = Optimum(brownian.log_likelihood + likelihood.jacobian, start)
        return [Summit(optimum, [*free, "se"] if likelihood.errors.noisy.any() else free)]
    if not likelihood.errors.noisy.any():
        summits = [_rate_first(likelihood, start, free)]
    else:
        summits = _without_noise(likelihood, start, free)
        se = float(np.clip(start.se, *_SE_STARTS))
        start, free = start._replace(sigma2=max(start.sigma2, 0.1), se=se), [*free, "se"]
        summits.append(Summit(maximise(likelihood, start, free, MIN_GRID), free))
    if not likelihood.exact.all() and _little_history(likelihood, summits):
        summits.append(_fast_and_narrow(likelihood, start, free))
    return sorted(summits, key=lambda summit: -summit.optimum.log_likelihood)


def _rate_first(likelihood: Likelihood, start: Parameters, free: list[str]) -> Summit:
    """The search over the rate is the cheapest, and the only one that looks far."""
    optimum = maximise(likelihood, start, ["sigma2"], MIN_GRID)
    if len(free) > 1:
        optimum = maximise(likelihood, optimum.parameters, free, MIN_GRID)
    return Summit(optimum, free)


def _without_noise(likelihood: Likelihood, start: Parameters, free: list[str]) -> list[Summit]:
    """No noise is a maximum of its own: with any, a tip on a bound loses half its density."""
    sample = likelihood.sample
    brownian = gaussian.maximise(sample._replace(noisy=0 * sample.noisy), 0.0, gaussian.TOLERANCE)
    values = sample.value[likelihood.data.tree.tips]
    inside = start.lower <= values.min() and values.max() <= start.upper
    if not (inside and math.isfinite(brownian.log_likelihood)):
        return []
    return [_rate_first(likelihood, start._replace(sigma2=brownian.sigma2, se=0.0), free)]


def _little_history(likelihood: Likelihood, summits: list[Summit]) -> bool:
    """Whether independent tips might do as well. Uniform ones gain 0.18 each over normal ones."""
    normal = likelihood.jacobian - likelihood.n_densities * math.log(2 * math.pi * math.e) / 2
    best = max(summit.optimum.log_likelihood for summit in summits)
    return best < normal + 0.2 * likelihood.n_densities + 8


def _fast_and_narrow(likelihood: Likelihood, start: Parameters, free: list[str]) -> Summit:
    """Tips spread evenly between bounds well inside the data, with errors making up the rest."""
    narrow = {"sigma2": 100.0, "lower": -1.4, "upper": 1.4, "se": _SE_STARTS[1]}
    start = start._replace(**{name: narrow[name] for name in free})
    return Summit(maximise(likelihood, start, free, MIN_GRID), free)
