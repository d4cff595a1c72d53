"""Does the rate depend on the group, beyond the background's drift?"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.bounded.settings import BoundSetting
from traitscope.caching import cached_property
from traitscope.calibration.result import Wording
from traitscope.calibration.tested import Testing
from traitscope.data.dataset import Dataset
from traitscope.data.groups import Groups
from traitscope.effects.estimates import estimate, log_likelihood, naive_p_value
from traitscope.effects.problem import EffectProblem
from traitscope.effects.result import background_fields, beyond, by_chance
from traitscope.effects.testing import EffectQuestion
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.groups.markov import Transitions
from traitscope.groups.occupancy import occupancy_of, require_groups
from traitscope.groups.result import GroupRates, as_ratios
from traitscope.groups.words import among, find_group, origin_notes
from traitscope.multirate.choice import Lambda
from traitscope.multirate.fit import convergence_notes
from traitscope.multirate.jumps import in_clade, mean_weights
from traitscope.multirate.problem import TieRule
from traitscope.multirate.settings import RateSettings
from traitscope.parallel import Progress


@dataclass(frozen=True, eq=False)
class GroupEffect:
    """β holds each group's log rate over that of the group with the most time, which has none."""

    times: Floats
    limit = 12.0

    @property
    def size(self) -> int:
        return len(self.times) - 1

    @cached_property
    def design(self) -> Floats:
        """(n_groups, size) Each group's log factor is its row times β."""
        return np.delete(np.eye(len(self.times)), self.times.sum(axis=1).argmax(), axis=1)

    def stretch(self, beta: Floats) -> tuple[Floats, Floats]:
        parts = np.exp(self.design @ beta)[:, None] * self.times
        length = parts.sum(axis=0)
        return length, self.design.T @ parts / np.maximum(length, 1e-300)


def group_rates(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    reference: str | None = None,
    transitions: Transitions = "auto",
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> GroupRates:
    """Give each group its own rate, on top of rates that drift, and test whether they differ.

    Parameters
    ----------
    data
        With groups: see `load` and `Dataset.group_by`.
    lam, ties, se, lower, upper
        As for `fit_multirate`. An infinite λ is one rate a group, with no background variation.
    reference
        The group to compare the others with; by default the first by name.
    transitions
        Where only the tips' groups are known: whether moves between groups have one rate
        ("equal") or one for each ordered pair ("unequal"). "auto" goes by AIC, up to four groups.
    replicates
        How many data sets to simulate for the test; 0 skips it.
    seed, executor, progress
        As for `rate_variation_test`.
    """
    settings, testing = RateSettings(ties, se, lower, upper), Testing(replicates, seed, executor)
    return ask_groups(data, lam, settings, testing, reference, transitions, progress)


def ask_groups(
    data: Dataset,
    lam: Lambda,
    settings: RateSettings,
    testing: Testing,
    reference: str | None = None,
    transitions: Transitions = "auto",
    progress: Progress | None = None,
) -> GroupRates:
    groups, occupancy = require_groups(data), occupancy_of(data, transitions)
    at, plain = find_group(groups, reference), settings.solve(data).problem
    effect = GroupEffect(occupancy.times)
    problem = plain.variant("groups", transitions, partial(EffectProblem, plain, effect))
    contrasts = np.delete(effect.design - effect.design[at], at, axis=0)
    found = estimate(problem, contrasts, lam)
    naive = problem.variant("naive", at, partial(estimate, problem, contrasts, math.inf))
    point, errors = found.optimum.point, tip_errors(data, settings.se)
    level = mean_weights(data.tree, in_clade(data.tree, 0)) @ problem.log_rates(point)
    question = EffectQuestion(partial(_effect_of, transitions), lam, settings)
    return GroupRates(
        data=data,
        errors=errors,
        notes=(*origin_notes(groups, occupancy), *convergence_notes(found.optimum.converged)),
        test=testing.run(question, data, settings.se, _wording(groups, lam), progress),
        **background_fields(lam, found.lam, settings),
        groups=groups,
        reference=groups.names[at],
        rates=frozen(plain.units.rate * np.exp(level + effect.design @ problem.beta(point))),
        ratios=frozen(as_ratios(found, at)),
        naive_ratios=frozen(as_ratios(naive, at)),
        naive_p_value=naive_p_value(problem),
        log_likelihood=log_likelihood(problem, found, errors.fixes_root),
        markov_log_likelihood=occupancy.markov and occupancy.markov.log_likelihood,
        fitted_se=math.sqrt(problem.noise(point)) * plain.units.spread if errors.fitted else None,
        converged=found.optimum.converged,
        _occupancy=occupancy,
        _problem=problem,
        _contrasts=contrasts,
    )


def _effect_of(transitions: Transitions, data: Dataset) -> GroupEffect | None:
    return GroupEffect(occupancy_of(data, transitions).times) if data.groups else None


def _wording(groups: Groups, lam: Lambda) -> Wording:
    differ = f"differ {among(groups)}".replace("{", "{{").replace("}", "}}")
    return Wording(
        f"that rates differ {among(groups)}",
        f"Rates {differ}, {beyond(lam)} ({{p}}).",
        by_chance(lam, "a difference this large"),
        "support for a rate for each group",
        "the groups' rates against the background alone",
    )
