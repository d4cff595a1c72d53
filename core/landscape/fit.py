"""Fit a landscape between the bounds."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from traitscope.bounded.fit import UNCONVERGED, fit_bounded
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.settings import BoundSetting
from traitscope.bounded.windows import Interval
from traitscope.checks import positive
from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import ErrorRule
from traitscope.errors import InputError, TooFewTips
from traitscope.gaussian.fit import fit_gaussian
from traitscope.landscape.likelihood import Detail, Evaluation, Landscape, LandscapeLikelihood
from traitscope.landscape.result import LandscapeFit
from traitscope.landscape.search import COARSE, Family, Optimum, Point
from traitscope.landscape.shapes import FLAT, Shape, open_end, potential_of, read_shape
from traitscope.notes import Note
from traitscope.result import Score

ACCURACY = 0.005
"""What is promised of the log-likelihood."""
STAND_IN = 0.5
"""A quartic without a bound is closed off so many ranges of the data beyond them."""

_FAR = 4.0  # The same for any other landscape.
_MOST_PARAMETERS = 8
_GENTLE_RISE = 15.0
_RESOLUTIONS = 1.0, 1.5, 2.2, 3.2, 4.7, 7.0
_RISES = 12.0, 50.0, 200.0, 800.0
_HARMLESS = 0.2  # An error in the log-likelihood that is too small to move its maximum.
_SLOPES = -6.0, 6.0, -20.0, 20.0
_FAR_BETTER = 30.0  # With so much gained over flat bounds, other walls start from that shape.

AT_LIMIT = Note(
    "steepest-landscape",
    "The landscape is as steep as the search allows, so the data do not say how steep it is.",
)
AT_EXTREMES = Note(
    "bounds-at-extremes",
    "The landscape fits best with its bounds at the data's extremes, so they differ from those of "
    "the flat bounded model.",
)


class Settled(NamedTuple):
    """An evaluation, the detail that it took, and how far it is from the one before."""

    evaluation: Evaluation
    detail: Detail
    error: float


def fit_landscape(
    data: Dataset,
    lower: BoundSetting = "min",
    upper: BoundSetting = "max",
    shape: Any = "auto",
    sigma2: float | None = None,
    se: ErrorRule = "auto",
) -> LandscapeFit:
    """Fit a trait that drifts down a potential V between reflecting bounds, by maximum likelihood.

    The trait moves by dx = −(σ²/2)·V′(x) dt + σ dW, so that in the long run its density is in
    proportion to exp(−V). A fitted landscape always has some shape: ask `landscape_test` whether
    a pull, or a second peak, is real.

    Parameters
    ----------
    data, se
        As for `fit_bounded`.
    lower, upper
        As for `fit_bounded`, with None for no hard bound. A bound from the data is their extreme.
        Where tips have errors it is the one that `fit_bounded` finds, if that fits better.
    shape
        "auto" fits V = a·u⁴ + b·u² + c·u, where u runs from −1.5 at the lower bound to 1.5 at the
        upper. For this, a missing bound stands half the data's range beyond them, and a is at
        least 0. Three numbers (a, b, c) are held fixed, and so is a function V(x) of an array.
    sigma2
        The rate, if it is to be held fixed.
    """
    given = None if isinstance(shape, str) and shape == "auto" else _read_given(shape)
    sigma2 = None if sigma2 is None else positive("sigma2", sigma2)
    flat = fit_bounded(data, lower, upper, se=se)
    if given is None:
        require_tips(data)
    likelihood = LandscapeLikelihood(data, flat.errors)
    # Without a wall to stop them, lineages would run off down a quartic that falls.
    least = 0.0 if None in (flat.lower, flat.upper) else -math.inf, -math.inf
    units, found = likelihood.units, list[tuple[Optimum, Family, Interval]]()
    for walls in _candidate_walls(flat, given):
        potential = potential_of(given or FLAT, walls, units.centre, units.spread)
        fixed = potential if given else None
        family = Family(likelihood, potential.bounds, fixed, sigma2 is None, least)
        if not likelihood.scheme(potential, COARSE).sound:
            raise InputError(
                "This landscape is too steep to follow across so wide a range. Make it gentler, "
                "or bring the bounds closer to the data."
            )
        best = max((one[0].log_likelihood for one in found), default=-math.inf)
        starts = list(_starts(family, flat, thorough=not found))
        if best > flat.log_likelihood + _FAR_BETTER:
            starts = [found[0][0].point]
        if sigma2 is not None:
            starts = [start._replace(sigma2=sigma2 / units.rate) for start in starts]
        found.append((family.best_of(dict.fromkeys(starts), to_beat=best), family, walls))
    optimum, family, walls = max(found, key=lambda one: one[0].log_likelihood)
    optimum = family.maximise(optimum.point)
    settled = settle(likelihood, family.landscape(optimum.point))
    if abs(settled.evaluation.log_likelihood - optimum.log_likelihood) > _HARMLESS:
        optimum = family.maximise(optimum.point, settled.detail._replace(resolution=1.5))
        settled = settle(likelihood, family.landscape(optimum.point))
    return _report(flat, family, walls, given, sigma2, optimum, settled)


def require_tips(data: Dataset) -> None:
    if data.tree.n_tips <= _MOST_PARAMETERS:
        raise TooFewTips(f"A landscape's shape takes more than {_MOST_PARAMETERS} tips to fit.")


def _read_given(shape: Any) -> Shape:
    if isinstance(shape, str):
        raise InputError(f'The shape is {shape!r}. Use "auto", (a, b, c) or a function V(x).')
    return read_shape(shape)


def _candidate_walls(flat: BoundedFit, given: Shape | None) -> list[Interval]:
    """Errors carry tips past the bounds, but a peak thins the tails as errors do."""
    low, high = seen = float(flat.data.values.min()), float(flat.data.values.max())
    margin = (_FAR if callable(given) or given == FLAT else STAND_IN) * (high - low)

    def wall(bound: float | None, far: float) -> float:
        if bound is not None or not callable(given):
            return far if bound is None else bound
        further = far + 4 * (far - np.clip(far, low, high))  # for a pull that is only gentle
        gentle = open_end(given, seen, further, _GENTLE_RISE)
        return (
            gentle
            if gentle != further and abs(gentle - low) > abs(far - low)
            else open_end(given, seen, far)
        )

    lower, upper = fitted = wall(flat.lower, low - margin), wall(flat.upper, high + margin)
    extremes = (
        low if flat.lower_rule == "fit" else lower,
        high if flat.upper_rule == "fit" else upper,
    )
    return list(dict.fromkeys([extremes, fitted]))


def _starts(family: Family, flat: BoundedFit, thorough: bool) -> Iterator[Point]:
    """The flat fit and OU's. A root near either wall, with a slope away from it, is a maximum of
    its own."""
    level = Point(flat.parameters.sigma2, se=flat.parameters.se)
    yield level
    if not thorough:
        return
    pulled = family.like(fit_gaussian(flat.data, "ou", flat.errors, 0.01))
    if family.given:
        yield pulled._replace(shape=FLAT)
        return
    yield pulled
    for slope in _SLOPES:
        yield family.with_terms(
            level._replace(sigma2=min(level.sigma2, pulled.sigma2)), (0, 0, slope)
        )


def settle(likelihood: LandscapeLikelihood, landscape: Landscape) -> Settled:
    """Widen the range for as long as the root gains by it, and then shorten the steps."""
    potential, detail = landscape.potential, COARSE
    last = likelihood.evaluate(landscape, detail)
    for before, rise in pairwise(_RISES):
        whole = likelihood.scheme(potential, Detail(1.0, before)).bounds == potential.bounds
        if whole or not likelihood.scheme(potential, Detail(_RESOLUTIONS[2], rise)).sound:
            break
        wider = likelihood.evaluate(landscape, Detail(1.0, rise))
        if abs(wider.root - last.root) < 0.01:
            break
        last, detail = wider, Detail(1.0, rise)
    error = math.inf
    for resolution in _RESOLUTIONS[1:]:
        finer = detail._replace(resolution=resolution)
        if error < ACCURACY / 2 or (
            error < math.inf and not likelihood.scheme(potential, finer).sound
        ):
            break
        found = likelihood.evaluate(landscape, finer)
        last, detail, error = found, finer, abs(found.log_likelihood - last.log_likelihood)
    return Settled(last, detail, error)


def _report(
    flat: BoundedFit,
    family: Family,
    walls: Interval,
    given: Shape | None,
    sigma2: float | None,
    optimum: Optimum,
    settled: Settled,
) -> LandscapeFit:
    likelihood, point, noisy = family.likelihood, optimum.point, flat.errors.fitted
    notes = [note for note in flat.notes if note.code == "beyond-bound"]
    if not np.allclose(walls, _candidate_walls(flat, given)[-1], 0, 1e-4 * np.ptp(walls)):
        notes.append(AT_EXTREMES)
    if not given and family.is_at_limit(point):
        notes.append(AT_LIMIT)
    if not settled.error <= ACCURACY:
        text = f"Shorter steps change the landscape's log-likelihood by about {settled.error:.2g}."
        notes.append(Note("coarse-steps", text))
    if not optimum.converged:
        notes.append(UNCONVERGED)
    return LandscapeFit(
        data=flat.data,
        errors=flat.errors,
        notes=tuple(notes),
        sigma2=sigma2 or point.sigma2 * likelihood.units.rate,
        shape=given or point.shape,
        root=min(max(likelihood.unscale(settled.evaluation.root), walls[0]), walls[1]),
        lower=None if flat.lower is None else walls[0],
        upper=None if flat.upper is None else walls[1],
        lower_rule=flat.lower_rule,
        upper_rule=flat.upper_rule,
        span=walls,
        log_likelihood=settled.evaluation.log_likelihood,
        k=flat.k + 3 * (given is None) - (sigma2 is not None),
        numerical_error=settled.error,
        converged=optimum.converged,
        fitted_se=point.se * likelihood.units.spread if noisy else None,
        family=family,
        point=point,
        detail=settled.detail,
    )


def score(data: Dataset, chosen: Mapping[str, Any]) -> Score:
    return Score.of(fit_landscape(data, chosen["lower"], chosen["upper"], se=chosen["se"]))
