"""How well the data fix each parameter of a bounded fit, and how well the grid fixes the fit."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from traitscope.arrays import Floats, Ints, frozen
from traitscope.bounded.grids import GRIDS
from traitscope.bounded.result import BoundedFit
from traitscope.bounded.search import Effort
from traitscope.bounded.settings import largest_grid, read_bounds
from traitscope.bounded.starts import Candidate, find_optima
from traitscope.bounded.tracing import Trace, trace
from traitscope.errors import InputError
from traitscope.notes import Note
from traitscope.parallel import Progress, run_jobs
from traitscope.result import Fact, Result, json_value

if TYPE_CHECKING:
    import pandas as pd

LABELS = {"sigma2": "rate σ²", "root": "root", "lower": "lower bound", "upper": "upper bound"}

# Twice the fall in log-likelihood is χ² with one degree of freedom, but with two for a bound
# that exact tips hold from one side, as for the end of a uniform distribution.
_CUT = 1.9207
_ONE_SIDED_CUT = -math.log(0.05)
# A local maximum further than this below the best has no part in any interval.
_RIVAL = 6.0
_BOUNDS_ASSUMED = Note(
    "bounds-assumed",
    "The bounds' intervals take it as given that there are bounds: test that first.",
)


class Profile(NamedTuple):
    """The best log-likelihood at each value of one parameter, and the 95% interval that it gives.

    The interval holds the values whose log-likelihood is above `threshold`. An end is infinite
    (0 for σ²) where the profile levels out above it.
    """

    values: Floats
    log_likelihood: Floats
    estimate: float
    low: float
    high: float
    threshold: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoundedProfiles(Result):
    """Profile likelihoods of a bounded fit.

    Attributes
    ----------
    profiles
        By name: "sigma2", "root" unless a tip fixes it, and "lower" and "upper" if they were
        taken from the data.
    """

    fit: BoundedFit
    profiles: Mapping[str, Profile]

    @property
    def table(self) -> "pd.DataFrame":
        """A row a parameter: estimate, and the 95% interval from low to high."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._intervals(), orient="index").rename_axis("parameter")

    TABLES = ("table",)

    def methods(self) -> list[str]:
        return ["The 95% intervals of that fit come from profile likelihoods."]

    def heading(self) -> str:
        return f"95% profile-likelihood intervals: {self.data.trait} under bounded BM"

    def facts(self) -> list[Fact]:
        rows: list[Fact] = []
        for name, (_, _, estimate, low, high, _) in self.profiles.items():
            is_open = math.isinf(high - low) or (name == "sigma2" and low == 0)
            interval = f"({low:.5g} to {high:.5g}{', open-ended' if is_open else ''})"
            rows.append((LABELS[name], f"{estimate:.5g}", interval))
        return rows

    def to_dict(self) -> dict[str, Any]:
        """`tips`, `notes`, and under `intervals` each parameter's estimate, low and high."""
        intervals = {
            name: {key: json_value(value) for key, value in row.items()}
            for name, row in self._intervals().items()
        }
        return super().to_dict() | {"intervals": intervals}

    def _intervals(self) -> dict[str, dict[str, float]]:
        return {
            name: {"estimate": profile.estimate, "low": profile.low, "high": profile.high}
            for name, profile in self.profiles.items()
        }


def profile_bounded(
    fit: BoundedFit,
    parameters: tuple[str, ...] | None = None,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> BoundedProfiles:
    """Profile-likelihood intervals for σ², the root, and each bound taken from the data.

    At each value of a parameter the others are fitted again, by the rules of the fit.

    Parameters
    ----------
    fit
        From `fit_bounded`.
    parameters
        Some of "sigma2", "root", "lower" and "upper". By default, all that were estimated.
    executor, progress
        Where the work runs (threads by default), and a function called with (done, in all).
    """
    names = _estimated(fit, parameters)
    # A fit is reported on the grid after the one that had settled.
    grid = max((g for g in GRIDS if g < min(fit.grid, 64)), default=GRIDS[0])
    sides = [(name, side) for name in names for side in (-1, 1)]
    job = partial(_trace_side, fit, _candidates(fit), grid)
    traces = run_jobs(job, sides, executor=executor, progress=progress)
    profiles = {name: _join(fit, name, *traces[2 * i : 2 * i + 2]) for i, name in enumerate(names)}
    notes = fit.notes
    if "lower" in profiles or "upper" in profiles:
        notes += (_BOUNDS_ASSUMED,)
    return BoundedProfiles(
        data=fit.data, errors=fit.errors, notes=notes, fit=fit, profiles=profiles
    )


def _estimated(fit: BoundedFit, wanted: tuple[str, ...] | None) -> list[str]:
    if not isinstance(fit, BoundedFit):
        raise InputError(f"A {type(fit).__name__} has no profiles. Pass the result of fit_bounded.")
    names = ["sigma2"] if fit.errors.fixes_root else ["sigma2", "root"]
    rules = {"lower": fit.lower_rule, "upper": fit.upper_rule}
    names += [name for name, rule in rules.items() if rule in ("extreme", "fit")]
    wanted = (wanted,) if isinstance(wanted, str) else wanted
    for name in wanted or ():
        if name not in names:
            raise InputError(f"This fit did not estimate {name!r}. Choose from {', '.join(names)}.")
    return [name for name in names if wanted is None or name in wanted]


def _candidates(fit: BoundedFit) -> list[Candidate]:
    """The fit's own maximum, then any others that are nearly as high."""
    bounds = read_bounds(fit.likelihood, *fit.bound_settings)
    found = find_optima(fit.likelihood, bounds, Effort(GRIDS[0]), _RIVAL)
    best, free = found[0]
    candidates = [Candidate(best._replace(parameters=fit.parameters), free)]
    for optimum, others in found[1:]:
        fall = best.log_likelihood - optimum.log_likelihood
        if fall < _RIVAL and (fall > 1e-3 or others != free):
            candidates.append(Candidate(optimum, others))
    return candidates


def _cut(fit: BoundedFit, name: str) -> float:
    exact = not fit.fitted_se and not fit.errors.known.any()
    return _ONE_SIDED_CUT if exact and name in ("lower", "upper") else _CUT


def _trace_side(
    fit: BoundedFit, candidates: list[Candidate], grid: int, job: tuple[str, int]
) -> Trace:
    name, side = job
    return trace(fit.likelihood, candidates, name, side, _cut(fit, name), grid)


def _join(fit: BoundedFit, name: str, below: Trace, above: Trace) -> Profile:
    """Both sides as one curve, in the data's units."""
    likelihood, estimate = fit.likelihood, getattr(fit, name)
    # The numbers that the user already has are handed back exactly.
    known = {likelihood.scale(x): x for x in (fit.lower, fit.upper) if x is not None}

    def in_units(value: float) -> float:
        if name == "sigma2":
            return value * likelihood.units.rate
        return known.get(value, likelihood.unscale(value))

    values, heights = zip(*sorted((below.heights | above.heights).items()), strict=True)
    return Profile(
        frozen([in_units(value) for value in values]),
        frozen(heights),
        estimate,
        min(in_units(below.end), estimate),
        max(in_units(above.end), estimate),
        fit.log_likelihood - _cut(fit, name),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GridConvergence(Result):
    """The log-likelihood at a fit's estimates on several grids, its own among them."""

    fit: BoundedFit
    grids: Ints
    log_likelihood: Floats

    def heading(self) -> str:
        return "Log-likelihood by grid size"

    def facts(self) -> list[Fact]:
        rows = zip(self.grids, self.log_likelihood, strict=True)
        return [(f"{grid} points", f"{value:.8f}") for grid, value in rows]

    def to_dict(self) -> dict[str, Any]:
        """`tips`, `notes`, and the lists `grids` and `log_likelihood`."""
        curve = {"grids": self.grids.tolist(), "log_likelihood": self.log_likelihood.tolist()}
        return super().to_dict() | curve


def grid_convergence(fit: BoundedFit) -> GridConvergence:
    """Evaluate a fit's likelihood on grids from the coarsest to well past its own."""
    finest = min(max(2 * fit.grid, 64), largest_grid(fit.data.tree.n_tips))
    grids = sorted({fit.grid, *(grid for grid in GRIDS if grid <= finest)})
    values = [fit.likelihood(fit.parameters, grid) for grid in grids]
    return GridConvergence(
        data=fit.data,
        errors=fit.errors,
        fit=fit,
        grids=frozen(grids, int),
        log_likelihood=frozen(values),
    )
