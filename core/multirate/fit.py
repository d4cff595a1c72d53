"""Fit variable-rate Brownian motion."""

import math

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.data.dataset import Dataset
from traitscope.engine.pruning import LOG_2PI
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.multirate.choice import Lambda, choice_notes, resolve_lambda
from traitscope.multirate.fragile import close_notes, close_tips
from traitscope.multirate.objective import LIMIT, noise_at
from traitscope.multirate.problem import RateProblem, TieRule, rate_problem
from traitscope.multirate.result import MultirateFit
from traitscope.notes import Note


def fit_multirate(
    data: Dataset, lam: Lambda = "auto", ties: TieRule = "rounded", se: ErrorRule = "auto"
) -> MultirateFit:
    """Fit Brownian motion whose log rate itself drifts along the branches (Revell 2021).

    The fit maximises ln L − (λ/2)·Σ [(Δ log rate)²/t + ln 2πt] over a log rate at every node. It
    depends on its arguments alone, never on earlier calls.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    lam
        The smoothing parameter λ, in the tree's unit of time: log rate drifts with variance H/λ
        from root to tip. Infinity gives one constant rate. "auto" takes the λ of highest evidence.
    ties
        "rounded" treats a value that occurs more than once as known only to the gap between it
        and the nearest other value. "exact" takes it as it stands, as phytools does.
    se
        As for `fit_bm`.

    Examples
    --------
    >>> fit = fit_multirate(example("mammals"), lam=1, ties="exact")
    >>> round(fit.penalized_log_likelihood, 3)
    -230.967
    """
    problem = rate_problem(data, ties, se)
    lam, chosen = resolve_lambda(problem, lam), isinstance(lam, str)
    units, drift = problem.units, problem.units.height / lam
    optimum = problem.fit(drift)
    work, log_rates = problem.smooth(optimum.point), optimum.point[:-1]
    roughness = _roughness(problem, drift, log_rates)
    n_densities = data.tree.n_tips - bool(work.variance[0] == 0)
    constant = (data.tree.n_tips - 1) * LOG_2PI / 2 + n_densities * math.log(units.spread)
    log_likelihood = float(optimum.value + roughness - constant)
    at_limit = int(np.count_nonzero(np.abs(log_rates) >= LIMIT))
    noise, _ = noise_at(optimum.point[-1], problem.noise_floor)
    close = close_tips(problem, optimum.point)
    notes = problem.notes + (choice_notes(problem, lam) if chosen else ())
    return MultirateFit(
        data=data,
        errors=tip_errors(data, se),
        notes=(*notes, *_warnings(optimum.converged, at_limit), *close_notes(data, close)),
        _close_tips=close,
        lam=lam,
        lam_chosen=chosen,
        log_likelihood=log_likelihood,
        penalized_log_likelihood=log_likelihood - roughness - _penalty_constant(data, lam),
        root=units.centre + units.spread * float(work.mean[0]),
        converged=optimum.converged,
        nodes_at_limit=at_limit,
        fitted_se=math.sqrt(noise) * units.spread if problem.noise_floor else None,
        ties=ties,
        node_log_rates=frozen(log_rates + math.log(units.rate)),
        branch_rates=frozen(units.rate * work.mean_rate),
        node_values=frozen(units.centre + units.spread * work.mean),
        node_sd=frozen(units.spread * np.sqrt(work.variance)),
    )


def _roughness(problem: RateProblem, drift: float, log_rates: Floats) -> float:
    """(λ/2)·Σ (Δs)²/t."""
    compliance = problem.compliance(drift)
    rise = log_rates - log_rates[problem.sample.parent]
    return float((rise * rise / np.where(compliance > 0, compliance, 1.0)).sum() / 2)


def _penalty_constant(data: Dataset, lam: float) -> float:
    """(λ/2)·Σ ln 2πt over the branches that have a length; taken as 0 at λ = ∞."""
    if math.isinf(lam):
        return 0.0
    length = data.tree.branch_length
    return lam / 2 * float(np.log(2 * math.pi * length[length > 0]).sum())


def _warnings(converged: bool, at_limit: int) -> list[Note]:
    notes = []
    if not converged:
        text = "The fit did not converge, so these rates may not be the best. Raise λ."
        notes.append(Note("unconverged", text))
    if at_limit:
        nodes = "1 node has" if at_limit == 1 else f"{at_limit:,} nodes have"
        text = f"{nodes} a rate at the limit of the search, 22,000 times below or above the usual."
        notes.append(Note("at-limit", text))
    return notes
