"""The one rule for measurement error at the tips, which every model and test follows."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.engine.constant_rate import TOLERANCE, Estimate, maximise
from traitscope.engine.sample import standardise
from traitscope.errors import InputError
from traitscope.notes import Note, listed
from traitscope.wording import format_number, some

ErrorRule = Literal["auto", "fit"] | None

NOISE_GAIN = 1.0
"""Under "auto", noise is fitted if it raises plain BM's log-likelihood by more than this."""
_FAR = 20  # standard deviations of change at the tree's usual rate


@dataclass(frozen=True, eq=False)
class TipErrors:
    """What is assumed about the errors of one data set's tips.

    Attributes
    ----------
    rule
        The `se` that was asked for.
    known, noisy : (n_tips,)
        Each tip's known error variance, and whether it takes the common, fitted one as well.
    fixes_root
        Whether an exact tip lies at the root, and so has no density.
    noise, inherited
        Under plain BM: the common standard error, and the share of a tip's variance that evolved.
    """

    rule: ErrorRule
    known: Floats = field(repr=False)
    noisy: Flags = field(repr=False)
    fixes_root: bool = False
    noise: float = 0.0
    inherited: float = 1.0
    notes: tuple[Note, ...] = ()

    @property
    def exact(self) -> Flags:
        return (self.known == 0) & ~self.noisy

    @property
    def fitted(self) -> bool:
        """Whether the models fit a common error."""
        return bool(self.noisy.any())

    def assumed(self) -> str:
        """What was assumed, as a sentence without its full stop."""
        if self.exact.all():
            why = "as asked" if self.rule is None else "since they show no measurement noise"
            return f"Tip values are taken as exact, {why}"
        if not self.fitted:
            return "Tip values have the standard errors that were given"
        if self.rule == "fit":
            return "Every model fits one standard error for all tips, as asked"
        which = "Tips without a standard error" if self.known.any() else "Tip values"
        return f"{which} show measurement noise, so every model fits a standard error"

    def describe(self) -> str:
        """The same in a line, with the share of the variance that is not error."""
        if self.exact.all():
            return f"{self.assumed()}."
        share = format_number(round(100 * self.inherited, 1), 3 if self.inherited > 0.99 else 2)
        return f"{self.assumed()}; {share}% of their variance is inherited (Pagel's signal)."


_DECIDED: WeakKeyDictionary[Dataset, dict[ErrorRule, TipErrors]] = WeakKeyDictionary()


def tip_errors(data: Dataset, se: ErrorRule) -> TipErrors:
    """Apply a rule to a data set.

    "auto" uses the standard errors that were given, and fits one for the other tips if they show
    noise. None takes those tips as exact. "fit" sets given errors aside, and fits one for all.
    """
    if not isinstance(data, Dataset):
        raise InputError(
            f"Models take a Dataset, not a {type(data).__name__}. Make one with load(tree, traits)."
        )
    check_rule(se)
    decided = _DECIDED.setdefault(data, {})
    if se not in decided:
        decided[se] = _decide(data, se)
    return decided[se]


def check_rule(se: object) -> None:
    if not (se is None or (isinstance(se, str) and se in ("auto", "fit"))):
        raise InputError(
            f'se is {se!r}. Use "auto" to let the data decide, None for only the standard errors '
            'given to load(), or "fit" to estimate one common value.'
        )


def tips_at_root(data: Dataset) -> NDArray[np.intp]:
    """The tips at distance zero from the root, as positions in `data.values`."""
    return np.flatnonzero(data.tree.depth[data.tree.tips] == 0)


def _decide(data: Dataset, rule: ErrorRule) -> TipErrors:
    known = np.zeros(len(data.values)) if rule == "fit" or data.se is None else data.se**2
    exact, noisy, at_root = np.zeros(len(known), bool), known == 0, tips_at_root(data)
    # Fitted noise on a lone tip at the root would shrink to nothing, at infinite likelihood.
    if len(at_root) == 1:
        noisy[at_root] = False
    groups = (group[known[group] == 0] for group in data.tree.coincident_tips)
    clashes = [group for group in groups if len(group) > 1 and _clash(data, group)]
    if rule is None or not noisy.any():
        _refuse_impossible(data, clashes)
        errors = TipErrors(rule, known, exact)
        errors = _measured(data, errors)[0] if known.any() else errors
    else:
        errors, with_noise = _measured(data, TipErrors(rule, known, noisy))
        if rule == "auto" and not clashes:
            plain, without = _measured(data, TipErrors(rule, known, exact))
            if with_noise.log_likelihood <= without.log_likelihood + NOISE_GAIN:
                errors = plain
    roots = [data.tree.tip_names[tip] for tip in at_root if errors.exact[tip]]
    notes = [*map(_root_note, roots), *_clash_notes(data, clashes, errors.fitted)]
    return replace(errors, fixes_root=bool(roots), notes=tuple(notes))


def _clash(data: Dataset, group: NDArray[np.int64]) -> bool:
    """Whether tips that lie very close differ by more than a high rate could explain."""
    tree = data.tree
    nodes = tree.tips[group]
    apart = tree.depth[nodes].max() - tree.depth[tree.ancestor(nodes.tolist())]
    return bool(
        np.ptp(data.values[group]) > _FAR * data.values.std() * np.sqrt(apart / tree.height)
    )


def _measured(data: Dataset, errors: TipErrors) -> tuple[TipErrors, Estimate]:
    """The errors with what plain BM makes of them, and that fit."""
    sample, units = standardise(data, errors.known, errors.noisy)
    brownian, tips = maximise(sample, 0.0, TOLERANCE), data.tree.tips
    evolved = brownian.sigma2 * sample.depth[tips].sum()
    total = evolved + sample.error[tips].sum() + brownian.noise * sample.noisy.sum()
    noise = math.sqrt(brownian.noise) * units.spread
    return replace(errors, noise=noise, inherited=float(evolved / total)), brownian


def _refuse_impossible(data: Dataset, clashes: list[NDArray[np.int64]]) -> None:
    tree = data.tree
    for group in clashes:
        flush = group[tree.branch_length[tree.tips[group]] == 0]
        if len(set(tree.parent[tree.tips[flush]])) < len(flush):
            raise InputError(
                f"The tips {some(tree.tip_names[tip] for tip in flush)} are at distance zero from "
                f"each other but differ in {data.trait}, which no rate can explain. Allow "
                "measurement error (the default), give their branches a length, or keep one of "
                "them."
            )


def _root_note(name: str) -> Note:
    text = (
        f"{name} is at distance zero from the root, so the root is fixed at its value and its "
        "density is left out of the likelihood."
    )
    return Note("fixed-root", text, names=[name], method=f"fixed the root at the value of {name}")


def _clash_notes(data: Dataset, clashes: list[NDArray[np.int64]], fitted: bool) -> list[Note]:
    groups = (" and ".join(sorted(data.tree.tip_names[tip] for tip in g)) for g in clashes)
    meaning = "is put down to measurement error" if fitted else "inflates the rates"
    what = f"Tips at distance zero, or nearly, differ in value, which {meaning}"
    return listed("coincident-tips", what, groups)
