"""Which clades stand out, once it is allowed that all of them were looked at?"""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

from traitscope.arrays import Flags
from traitscope.bounded.settings import BoundSetting
from traitscope.calibration.bootstrap import LEVEL, Trial, p_value
from traitscope.calibration.result import Wording
from traitscope.calibration.tested import Testing, WordedTest
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.data.tree import Tree
from traitscope.effects.result import background_fields, by_chance
from traitscope.effects.testing import on_scale
from traitscope.engine.tip_errors import ErrorRule, TipErrors, tip_errors
from traitscope.multirate.choice import Lambda, check_lambda, resolve_lambda
from traitscope.multirate.fit import fit_rates
from traitscope.multirate.jumps import Jumps, in_clade
from traitscope.multirate.problem import RateProblem, TieRule, new_problem
from traitscope.multirate.scenarios import drifting_null
from traitscope.multirate.settings import RateSettings
from traitscope.notes import Note, listed
from traitscope.parallel import Progress
from traitscope.shifts.result import Shift, Shifts
from traitscope.shifts.search import (
    MOST_SHIFTS,
    Candidates,
    best_jump,
    candidates,
    eligible,
    without_one_tip,
)

_COLLAPSE = 0.35
"""A gain that falls below this share of itself without one tip, and out of reach, rests on it."""

_ONLY_STRONGEST = Note(
    "most-shifts",
    f"The search stops at {MOST_SHIFTS} clades, so others may stand out too.",
)


def find_shifts(
    data: Dataset,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    se: ErrorRule = "auto",
    *,
    lower: BoundSetting = None,
    upper: BoundSetting = None,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Shifts:
    """List the clades whose rate jumps away from the drifting background.

    Each is compared with the best clade of each simulated data set, which corrects its p for the
    search. Without the test (0 replicates) no clade is listed.

    Parameters
    ----------
    data, lam, ties, se, lower, upper, replicates, seed, executor, progress
        As for `group_rates`.
    """
    settings, testing = RateSettings(ties, se, lower, upper), Testing(replicates, seed, executor)
    return ask_shifts(data, lam, settings, testing, progress)


def ask_shifts(
    data: Dataset,
    lam: Lambda,
    settings: RateSettings,
    testing: Testing,
    progress: Progress | None = None,
) -> Shifts:
    check_lambda(lam)
    tree, plain = data.tree, settings.solve(data).problem
    test = testing.run(_Question(lam, settings), data, settings.se, _wording(lam), progress)
    p_values, notes = (
        _standing_out(data, lam, settings, test) if test and test.supported else ({}, [])
    )
    problem = Jumps(plain, p_values) if p_values else plain
    shifts = _sized(problem, tree, lam, p_values) if isinstance(problem, Jumps) else ()
    return Shifts(
        data=data,
        errors=tip_errors(data, settings.se),
        notes=tuple(notes),
        test=test,
        **background_fields(lam, resolve_lambda(problem, lam), settings),
        shifts=shifts,
        n_clades=int(eligible(tree).sum()),
    )


def _candidates(
    data: Dataset, lam: Lambda, settings: RateSettings
) -> tuple[RateProblem, Candidates]:
    """The search ignores any bounds, which keeps it quick. The replicates do not."""
    plain = settings.free.solve(data).problem
    return plain, plain.variant("shifts", lam, partial(candidates, plain, data.tree, lam))


def _standing_out(
    data: Dataset, lam: Lambda, settings: RateSettings, test: WordedTest
) -> tuple[dict[int, float], list[Note]]:
    """The p of each clade that passes, strongest first."""
    plain, found = _candidates(data, lam, settings)
    p_values, lone = {}, []
    for gain, node in sorted(zip(found.gains, found.nodes, strict=True), reverse=True):
        if (p := max(p_value(gain, test.null_statistics), test.p_value)) > LEVEL:
            continue
        tip, rest = without_one_tip(plain, data.tree, found, node)
        if rest < _COLLAPSE * gain and p_value(rest, test.null_statistics) > LEVEL:
            lone.append(tip)
        else:
            p_values[node] = p
    what = "Left out clades that stand out through one species alone. Check the values of"
    full = [_ONLY_STRONGEST] * (len(found.nodes) == MOST_SHIFTS)
    return p_values, [*listed("lone-species", what, lone), *full]


def _sized(
    problem: Jumps, tree: Tree, lam: Lambda, p_values: dict[int, float]
) -> tuple[Shift, ...]:
    nodes = list(p_values)
    around = [_surroundings(tree, node, nodes) for node in nodes]
    region = {node: _region(tree, node, nodes) for node in (0, *nodes)}
    contrasts = [problem.contrast(region[a], region[b]) for a, b in zip(nodes, around, strict=True)]
    shifts = []
    for node, outer, (ratio, low, high) in zip(
        nodes, around, problem.ratios(lam, contrasts).T.tolist(), strict=True
    ):
        name, within = tree.node_names[node], tree.node_names[outer] if outer else "the tree"
        shifts.append(
            Shift(name, node, int(tree.clade_tips[node]), ratio, low, high, p_values[node], within)
        )
    return tuple(shifts)


def _surroundings(tree: Tree, node: int, nodes: list[int]) -> int:
    """The nearest listed clade that holds this one, or else the root."""
    return max((other for other in nodes if other < node < tree.clade_end[other]), default=0)


def _region(tree: Tree, node: int, nodes: list[int]) -> Flags:
    """A clade's branches, less those of the listed clades inside it."""
    branches = in_clade(tree, node)
    for other in (other for other in nodes if other > node):
        branches[other : tree.clade_end[other]] = False
    return branches


@dataclass(frozen=True)
class _Question:
    lam: Lambda
    settings: RateSettings
    has_one_scale = False

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        """The null drifts as much as the data do with their jumps in the model."""
        data, settings = on_scale(data, replace(self.settings, se=se), scale)
        found = _candidates(data, self.lam, settings)[1]
        lam = resolve_lambda(Jumps(settings.solve(data).problem, found.nodes), self.lam)
        null = drifting_null(fit_rates(data, lam, settings))
        best = partial(_best_gain, eligible(data.tree), self.lam, settings.ties, null.errors)
        return Trial(max(found.gains, default=0.0), null, best)


def _best_gain(
    allowed: Flags, lam: Lambda, ties: TieRule, errors: TipErrors, data: Dataset
) -> float:
    return best_jump(new_problem(data, ties, errors), [], allowed, lam).gain


def _wording(lam: Lambda) -> Wording:
    return Wording(
        "that any clade stands out",
        "At least one clade stands out ({p}).",
        f"among so many clades, {by_chance(lam, 'one as unusual as the most unusual here')}",
        "support for a shift in the best clade",
        "the most unusual clade against the most unusual of each simulated data set",
    )
