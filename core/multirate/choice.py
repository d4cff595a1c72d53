"""λ as the user gives it, or as the evidence chooses it."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Literal, NamedTuple

import numpy as np

from traitscope.errors import InputError
from traitscope.multirate.problem import RUNGS, RateProblem, drift_at
from traitscope.notes import Note

Lambda = float | Literal["auto"]

_HOPELESS = 3.0
"""The scan toward small λ stops once the evidence has fallen this far below its best."""

_NO_GAIN = 1e-6
"""Evidence within the optimiser's error of a single rate's counts as the same."""

_FAINTEST = 1.0
"""Less drift than this, over the number of nodes, cannot gain enough to matter to a test."""

_NEGLIGIBLE = 1e-4
"""A rung with less than this share of the largest weight is left out of an average."""


class BestDrift(NamedTuple):
    """The best drift H/λ, and by how much its log evidence exceeds a single rate's."""

    drift: float
    gain: float


def choose_drift(problem: RateProblem, *, thorough: bool = True) -> BestDrift:
    """Maximise the evidence: by decades, then by rungs, then by a parabola through three rungs.

    Unless `thorough`, a low second peak between two decades can be missed. That does no harm to a
    test, which treats its replicates alike.
    """
    evidence, scanned = problem.rung_evidence, []
    faintest = 0.0 if thorough else _FAINTEST / len(problem.sample.parent)
    for rung in (rung for rung in RUNGS[::4] if drift_at(rung) >= faintest):
        scanned.append(rung)
        best = max(scanned, key=evidence)
        if evidence(rung) < evidence(best) - _HOPELESS:
            break
    if thorough:
        rivals = [rung for rung in scanned if evidence(rung) > evidence(best) - 1]
        best = _best_near(problem, rivals, range(-3, 4) if len(rivals) > 1 else (-2, 0, 2))
    elif evidence(best) > _NO_GAIN:
        best = _best_near(problem, [best], (-2, 0, 2))
    else:
        return BestDrift(0.0, 0.0)
    best = _best_near(problem, [best], (-1, 0, 1))
    if not evidence(best) > _NO_GAIN:
        return BestDrift(0.0, 0.0)
    if best in (RUNGS[0], RUNGS[-1]):
        return BestDrift(drift_at(best), evidence(best))
    before, peak, after = evidence(best - 1), evidence(best), evidence(best + 1)
    bend = 2 * peak - before - after
    shift = (after - before) / (2 * bend) if bend > 0 else 0.0
    return BestDrift(drift_at(best + shift), peak + shift * (after - before) / 4)


def _best_near(problem: RateProblem, rungs: list[int], offsets: Iterable[int]) -> int:
    near = (rung + offset for rung in rungs for offset in offsets)
    return max((rung for rung in near if rung in RUNGS), key=problem.rung_evidence)


def rung_weights(problem: RateProblem) -> dict[int | None, float]:
    """The posterior probability of each rung that matters; None stands for one constant rate.

    The prior is flat in √drift, and each rung takes it halfway to its neighbours.
    """
    drift = choose_drift(problem).drift
    spread = np.sqrt([0.0, *map(drift_at, RUNGS)])
    prior = dict(zip([None, *RUNGS], np.gradient(spread), strict=True))
    start = round(4 * math.log10(drift)) if drift else RUNGS[0]
    top = max(problem.rung_evidence(start), 0.0)
    weights: dict[int | None, float] = {None: prior[None] / 2 * math.exp(-top)}
    for rungs in (range(start, RUNGS.stop), range(start - 1, RUNGS.start - 1, -1)):
        for rung in rungs:
            weights[rung] = prior[rung] * math.exp(problem.rung_evidence(rung) - top)
            if weights[rung] < _NEGLIGIBLE * max(weights.values()):
                break
    least = _NEGLIGIBLE * max(weights.values())
    total = sum(weight for weight in weights.values() if weight >= least)
    return {rung: float(weight / total) for rung, weight in weights.items() if weight >= least}


def drift_weights(problem: RateProblem, lam: Lambda) -> dict[float, float]:
    """The drifts to average over, with their weights: just one, unless λ is "auto"."""
    if lam != "auto":
        return {problem.units.height / float(lam): 1.0}
    return {0.0 if k is None else drift_at(k): w for k, w in rung_weights(problem).items()}


def resolve_lambda(problem: RateProblem, lam: Lambda) -> float:
    """The λ that a setting stands for, in the tree's unit of time."""
    check_lambda(lam)
    return lambda_at(problem, choose_drift(problem).drift) if lam == "auto" else float(lam)


def check_lambda(lam: object) -> None:
    automatic = isinstance(lam, str) and lam == "auto"
    if not automatic and (isinstance(lam, bool) or not isinstance(lam, Real) or not float(lam) > 0):
        raise InputError(
            f'λ is {lam!r}. Use a number above 0, infinity for one constant rate, or "auto".'
        )


def choice_notes(problem: RateProblem, lam: float) -> tuple[Note, ...]:
    """Say so if the chosen λ is too small to be believed."""
    if lam >= problem.units.height / 1000:
        return ()
    text = (
        "The chosen λ is so small that rates change almost freely. Look for outliers and for runs "
        "of equal values before trusting them."
    )
    return (Note("tiny-lambda", text),)


def lambda_at(problem: RateProblem, drift: float) -> float:
    return float(problem.units.height / drift) if drift else math.inf
