"""Is the trait pulled toward a different value in each group?"""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import Floats, frozen
from traitscope.calibration.bootstrap import Trial
from traitscope.calibration.nulls import null_from
from traitscope.calibration.result import Wording
from traitscope.calibration.tested import Testing, WordedTest
from traitscope.data.dataset import Dataset
from traitscope.data.groups import Groups
from traitscope.data.scales import Scale
from traitscope.engine import constant_rate
from traitscope.engine.constant_rate import TOLERANCE, Estimate
from traitscope.engine.intervals import DROP, profile_ends
from traitscope.engine.sample import UNOBSERVED, Sample, standardise
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.errors import TooFewTips
from traitscope.gaussian.fit import fit_gaussian, require_finite
from traitscope.gaussian.result import GROWTH_LIMITS, Baseline
from traitscope.groups import pull
from traitscope.groups.markov import Transitions
from traitscope.groups.occupancy import Stretches, occupancy_of, require_groups
from traitscope.groups.optima_result import GroupOptima
from traitscope.groups.words import among, origin_notes
from traitscope.multirate.scenarios import as_rival
from traitscope.notes import Note
from traitscope.parallel import Progress, part_of
from traitscope.result import Score

_ROUGH = 1e-2  # The tolerance of a test's fits, whose log-likelihoods it changes by about 1e-4.
_RIVALS: dict[Baseline, str] = {"ou": "one optimum", "bm": "Brownian motion"}
_WEAK = Note(
    "weak-pull",
    "The data do not rule out that there is no pull at all, and without one the optima could be "
    "anywhere.",
)


def group_optima(
    data: Dataset,
    se: ErrorRule = "auto",
    *,
    transitions: Transitions = "auto",
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> GroupOptima:
    """Fit Ornstein–Uhlenbeck with one optimum a group, and test it against one optimum and BM.

    Parameters
    ----------
    data, se, transitions, replicates, seed, executor, progress
        As for `group_rates`.
    """
    return ask_optima(data, se, Testing(replicates, seed, executor), transitions, progress)


def ask_optima(
    data: Dataset,
    se: ErrorRule,
    testing: Testing,
    transitions: Transitions = "auto",
    progress: Progress | None = None,
) -> GroupOptima:
    groups, occupancy = require_groups(data), occupancy_of(data, transitions)
    errors, stretches = tip_errors(data, se), occupancy.stretches
    if (k := len(groups.names) + 2 + errors.fitted) >= data.tree.n_tips:
        raise TooFewTips(f"An optimum for each of these groups takes more than {k} tips to fit.")
    sample, units = standardise(data, errors.known, errors.noisy)
    best = pull.maximise(sample, stretches, TOLERANCE)
    require_finite(best.log_likelihood)
    (slow, fast), optima = _intervals(sample, stretches, best, groups.kind == "states")
    tests: dict[str, WordedTest] = {}
    for stage, null in enumerate(_RIVALS):
        question, words = _Question(null, transitions), _wording(groups, _RIVALS[null])
        if test := testing.run(question, data, se, words, part_of(progress, stage, 2)):
            tests[null] = test
    jacobian = (data.tree.n_tips - errors.fixes_root) * math.log(units.spread)
    return GroupOptima(
        data=data,
        errors=errors,
        notes=(*origin_notes(groups, occupancy), *[_WEAK] * (slow == 0)),
        test=max(tests.values(), key=lambda test: test.p_value, default=None),
        tests=tests,
        groups=groups,
        optima=frozen(units.centre + units.spread * optima),
        alpha=best.growth / 2 / units.height,
        alpha_interval=(slow / 2 / units.height, fast / 2 / units.height),
        sigma2=best.sigma2 * units.rate,
        root=units.centre + units.spread * float(stretches.root @ optima[0]),
        log_likelihood=best.log_likelihood - jacobian,
        k=k,
        fitted_se=math.sqrt(best.noise) * units.spread if errors.fitted else None,
        _occupancy=occupancy,
    )


def score(data: Dataset, chosen: Mapping[str, Any]) -> Score:
    return Score.of(group_optima(data, chosen["se"], replicates=0))


def _intervals(
    sample: Sample, stretches: Stretches, best: Estimate, guessed: bool
) -> tuple[tuple, Floats]:
    """The profile interval of 2αH, and (3, n_groups) the optima with the ends of theirs.

    At each pull the likelihood of an optimum is Student's, so its profile is their envelope.
    If the groups' history is `guessed`, its errors make the pull look weaker and the optima further
    apart. Each pull in its interval then gives the optima their full width.
    """

    def fit(x: float) -> Estimate:
        return pull.at_pull(sample, stretches, math.expm1(x), TOLERANCE)

    first, last = map(math.log1p, pull.GROWTHS)
    low, high = profile_ends(
        lambda x: fit(x).log_likelihood, math.log1p(best.growth), (first, last)
    )
    n_tips, ends = np.count_nonzero(sample.error < UNOBSERVED), []
    for estimate in (best, *map(fit, np.geomspace(low, high, 25))):
        spent = 0.0 if guessed else best.log_likelihood - estimate.log_likelihood
        spare = max(DROP - spent, 0.0)
        optima, se = pull.optima_at(sample, stretches, estimate)
        reach = se * math.sqrt(n_tips * math.expm1(2 * spare / (n_tips - len(optima) - 1)))
        ends.append((optima, optima - reach, optima + reach))
    found = np.array(ends)
    growths = math.expm1(low) if low > first else 0.0, math.expm1(high) if high < last else math.inf
    return growths, np.array([found[0, 0], found[:, 1].min(axis=0), found[:, 2].max(axis=0)])


@dataclass(frozen=True)
class _Question:
    null: Baseline
    transitions: Transitions
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        data = data.transformed(scale) if scale else data
        errors = tip_errors(data, se)
        stretches = occupancy_of(data, self.transitions).stretches if data.groups else None
        gain = partial(_gain, self.null, stretches, errors)
        trial = Trial(gain(data), null_from(fit_gaussian(data, self.null, errors)), gain)
        # A fast clade can pass for an optimum, so Brownian rates drift if the data's do.
        drifting = self.null == "bm" and as_rival(trial, data, {"ties": "rounded", "se": se})
        return drifting[1] if drifting else trial


def _gain(null: Baseline, stretches: Stretches | None, errors: TipErrors, data: Dataset) -> float:
    if stretches is None:
        return 0.0
    sample = standardise(data, errors.known, errors.noisy)[0]
    plain = constant_rate.maximise(sample, GROWTH_LIMITS[null], _ROUGH)
    return max(pull.maximise(sample, stretches, _ROUGH).log_likelihood - plain.log_likelihood, 0.0)


def _wording(groups: Groups, rival: str) -> Wording:
    return Wording(
        f"that the optimum differs {among(groups)}",
        f"An optimum for each group fits better than {rival} ({{p}}).",
        f"{rival} can give differences this large between the groups",
        f"log-likelihood gained over {rival}",
        f"the groups' optima against {rival}",
    )
