"""A finding counts only if it survives each other explanation that the data point to."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from traitscope.arrays import Floats
from traitscope.calibration.bootstrap import LEVEL, Bootstrap, Trial, far_beyond, p_value
from traitscope.calibration.causes import better_scale, outlying_tip
from traitscope.data.dataset import Dataset
from traitscope.data.scales import Scale
from traitscope.engine.tip_errors import ErrorRule, tip_errors
from traitscope.parallel import Progress
from traitscope.wording import format_number


class Question(Protocol):
    """What a test asks, of any data set."""

    def trial(self, data: Dataset, se: ErrorRule, scale: Scale) -> Trial:
        """The test's statistic and its null, which evolves on `scale` if that is given."""

    @property
    def has_one_scale(self) -> bool:
        """Whether the alternative stays on the data's own scale when the null leaves it."""


class Rival(NamedTuple):
    """A way in which nothing might be going on.

    Attributes
    ----------
    cause
        "noise", "scale", "outlier" or another model's name for itself; None for chance alone.
    label
        How the test was repeated, such as "on the log scale".
    reason
        The clause that a verdict gives if this explains the data.
    scale, tip
        The scale that was tried, and the tip that was left out.
    mild
        Whether the statistic is spread under it much as under chance alone. Then the first test's
        replicates can serve again, if the two nulls are alike or the data are far beyond them.
    """

    cause: str | None
    label: str
    reason: str = ""
    scale: Scale = None
    tip: str | None = None
    mild: bool = False


CHANCE = Rival(None, "as given")


@dataclass(frozen=True, eq=False)
class Check:
    """The data's statistic among those simulated under one rival."""

    rival: Rival
    statistic: float
    null_statistics: Floats
    p_value: float


Challenge = Callable[[Trial], tuple[Rival, Trial] | None]
"""Another model, which turns the test's trial into one against itself, if it could be the cause."""


def run_checks(
    question: Question,
    data: Dataset,
    se: ErrorRule,
    bootstrap: Bootstrap,
    progress: Progress | None = None,
    challenges: Iterable[Challenge] = (),
    spared: float = math.inf,
) -> tuple[Check, ...]:
    """Test the data as given, then against each rival in turn until one explains them.

    A finding that keeps the share `spared` of its statistic without an outlier does not rest on it.
    """
    plain = question.trial(data, se, None)
    first = _check(CHANCE, plain, bootstrap, _slowing(progress, 0))
    checks, drawn = [first], first.null_statistics
    rivals = chain(
        _mundane(question, data, se), filter(None, (offer(plain) for offer in challenges))
    )
    for rival, trial in rivals if first.p_value <= LEVEL else ():
        if rival.tip and not rival.scale and trial.observed > spared * plain.observed:
            continue
        if rival.mild and (trial.null.resembles(plain.null) or far_beyond(trial.observed, drawn)):
            checks.append(Check(rival, trial.observed, drawn, p_value(trial.observed, drawn)))
        elif trial.observed <= 0 < plain.observed:  # The rival fits better outright.
            checks.append(Check(rival, trial.observed, np.empty(0), 1.0))
        else:
            checks.append(_check(rival, trial, bootstrap, _slowing(progress, len(checks))))
        if checks[-1].p_value > LEVEL:
            break
    if progress:
        progress(_STEPS, _STEPS)
    return tuple(checks)


def _check(rival: Rival, trial: Trial, bootstrap: Bootstrap, progress: Progress | None) -> Check:
    simulated = bootstrap.simulate(trial, progress)
    return Check(rival, trial.observed, simulated, p_value(trial.observed, simulated))


_STEPS = 1000


def _slowing(progress: Progress | None, number: int) -> Progress | None:
    """How many checks will be needed is not known, so each takes most of what is left."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(int(_STEPS * (1 - 0.3**number * (1 - 0.7 * done / total))), _STEPS)

    return report


def _mundane(question: Question, data: Dataset, se: ErrorRule) -> Iterator[tuple[Rival, Trial]]:
    """Each mundane cause that the data point to."""
    if se is None:
        se = "auto"
        if (errors := tip_errors(data, se)).fitted:
            yield noise_rival(errors.noise), question.trial(data, se, None)
    mild = not question.has_one_scale
    if scale := better_scale(data, se).scale:
        reason = f"plain Brownian motion on the {scale} scale explains these data"
        rival = Rival("scale", f"on the {scale} scale", f"{reason}. {advise(data, scale)}", scale)
        yield rival._replace(mild=mild), question.trial(data, se, scale)
    if tip := outlying_tip(data.transformed(scale) if scale else data, se):
        rest, reason = (
            data.without(tip),
            f"the pattern rests on one species, {tip}. Check its value",
        )
        rival = Rival("outlier", f"without {tip}", reason, None, tip, mild=True)
        yield rival, question.trial(rest, se, None)
        if scale and (scale := better_scale(rest, se).scale):
            label = f"without {tip}, on the {scale} scale"
            yield (
                rival._replace(label=label, scale=scale, mild=mild),
                question.trial(rest, se, scale),
            )


def noise_rival(noise: float) -> Rival:
    size = f"a standard error of about {format_number(noise, 2)}"
    return Rival(
        "noise",
        "allowing for noise",
        f"measurement noise ({size}) explains the data as well",
        mild=True,
    )


def advise(data: Dataset, scale: Scale) -> str:
    """A column may have been transformed before we saw it, and then it is merely skewed."""
    trait = data.trait
    if scale == "logit":
        return f"If {trait} is a proportion or a percentage, analyse logit({trait})"
    return f"Analyse log({trait}), unless {trait} is a logarithm already: then load it as logged"
