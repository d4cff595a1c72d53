"""Fit variable-rate Brownian motion."""

import math

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.bounded.likelihood import log_likelihood_and_root
from traitscope.bounded.settings import BoundSetting
from traitscope.data.dataset import Dataset
from traitscope.engine.pruning import LOG_2PI
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.multirate.choice import Lambda, choice_notes, resolve_lambda
from traitscope.multirate.fragile import close_notes, close_tips
from traitscope.multirate.objective import LIMIT, noise_at, walled_layout
from traitscope.multirate.problem import RateProblem, TieRule
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.settings import RateSettings
from traitscope.notes import Note


def fit_multirate(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    grid: int | str = "auto",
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
    lower, upper, grid
        Reflecting bounds as for `fit_bounded`, within which the rates drift. By default none.

    Examples
    --------
    >>> fit = fit_multirate(example("mammals"), lam=1, ties="exact")
    >>> round(fit.penalized_log_likelihood, 3)
    -230.967
    """
    return fit_rates(data, lam, RateSettings(ties, se, lower, upper, grid))


def fit_rates(data: Dataset, lam: Lambda, settings: RateSettings) -> MultirateFit:
    problem, limits = settings.solve(data)
    lam, chosen = resolve_lambda(problem, lam), isinstance(lam, str)
    errors, units, drift = tip_errors(data, settings.se), problem.units, problem.units.height / lam
    optimum = problem.fit(drift)
    work, log_rates = problem.smooth(optimum.point), optimum.point[:-1]
    penalty = roughness(problem, drift, log_rates)
    jacobian = (data.tree.n_tips - errors.fixes_root) * math.log(units.spread)
    if problem.walls:
        layout = walled_layout(problem.sample, problem.walls, optimum.point, work)
        value, root = log_likelihood_and_root(layout, limits.grid)
    else:
        value, root = optimum.value + penalty - (data.tree.n_tips - 1) * LOG_2PI / 2, work.mean[0]
    log_likelihood = float(value - jacobian)
    at_limit = int(np.count_nonzero(np.abs(log_rates) >= LIMIT))
    noise, _ = noise_at(optimum.point[-1], problem.noise_floor)
    close = close_tips(problem, optimum.point)
    notes = problem.notes + (choice_notes(problem, lam) if chosen else ())
    return MultirateFit(
        data=data,
        errors=errors,
        settings=settings,
        **limits._asdict(),
        _point=optimum.point,
        notes=(*notes, *convergence_notes(optimum.converged, at_limit), *close_notes(data, close)),
        _close_tips=close,
        lam=lam,
        lam_chosen=chosen,
        log_likelihood=log_likelihood,
        penalized_log_likelihood=log_likelihood - penalty - _penalty_constant(data, lam),
        root=units.centre + units.spread * float(root),
        converged=optimum.converged,
        nodes_at_limit=at_limit,
        fitted_se=math.sqrt(noise) * units.spread if errors.fitted else None,
        ties=settings.ties,
        node_log_rates=frozen(log_rates + math.log(units.rate)),
        branch_rates=frozen(units.rate * work.mean_rate),
        _free_moments=(work.mean, work.variance),
    )


def roughness(problem: RateProblem, drift: float, log_rates: Floats) -> float:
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


def convergence_notes(converged: bool, at_limit: int = 0) -> list[Note]:
    notes = []
    if not converged:
        text = "The fit did not converge, so these rates may not be the best. Raise λ."
        notes.append(Note("unconverged", text))
    if at_limit:
        nodes = "1 node has" if at_limit == 1 else f"{at_limit:,} nodes have"
        text = f"{nodes} a rate at the limit of the search, 22,000 times below or above the usual."
        notes.append(Note("at-limit", text))
    return notes
