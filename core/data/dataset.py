"""A tree with one trait value a tip: what every model is fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.data.history import History
from traitscope.data.pruning import Pruned, describe_root_move, prune
from traitscope.data.scales import Scale, allows, slope, transformed, whole_of
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.notes import Note, as_notes, change
from traitscope.wording import printable, quote


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A tree and a trait, matched and ready to fit. Make one with `load`, `example` or `simulate`.

    Every internal node has at least two children and every internal branch has a length. A tip's
    branch may have none (a sampled ancestor).

    Attributes
    ----------
    values : (n_tips,)
        The trait after any transform, in the order of `tree.tip_names`.
    se : (n_tips,) or None
        Standard errors on the scale of `values`; 0 for an exact value.
    trait
        The trait's name as an axis shows it, such as "log(body_mass)".
    notes
        Every change that was made to the user's data, in words.
    time_unit
        The unit of the branch lengths, where it is known.
    credit
        The source of published data.
    truth
        For simulated data, what generated them.
    scale
        "log" or "logit" if the values are known to be transformed already.
    history
        For a SIMMAP tree, the states along each branch of `tree`.
    """

    tree: Tree
    values: Floats
    se: Floats | None = None
    trait: str = "trait"
    notes: tuple[Note, ...] = ()
    time_unit: str = ""
    credit: str = ""
    truth: Any = None
    scale: Scale = None
    history: History | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", as_notes(self.notes))
        for name in ("values", "se")[: 1 + (self.se is not None)]:
            array = frozen(getattr(self, name))
            if array.shape != (self.tree.n_tips,):
                raise InputError(
                    f"{name} has the shape {array.shape}, but the tree has {self.tree.n_tips:,} "
                    "tips. Give one number a tip, or use load() to match them by name."
                )
            object.__setattr__(self, name, array)
        if self.history and not self.history.fits(self.tree):
            raise InputError(
                "The times of the mapped history do not add up to the tree's branch lengths. "
                "With another tree, give another history or history=None."
            )

    def __reduce__(self) -> tuple:
        # Through the constructor, so that a worker's copy is read-only too.
        return partial(Dataset, **{f.name: getattr(self, f.name) for f in fields(self)}), ()

    def __repr__(self) -> str:
        head = f"{self.trait} at {self.tree.n_tips:,} tips; tree height {self.tree.height:.4g}"
        return "\n".join([f"{head} {self.time_unit}".strip(), *(f"Note: {n}" for n in self.notes)])

    def __str__(self) -> str:
        return printable(repr(self))

    def without(self, tips: str | Iterable[str]) -> "Dataset":
        """The same data less one species, or several."""
        tree, keep = self.tree, np.ones(self.tree.n_tips, bool)
        for name in [tips] if isinstance(tips, str) else tips:
            if tree.n_children[node := tree.find(name)]:
                raise InputError(f"{quote(name)} is a clade. Name each species to leave out.")
            keep[np.searchsorted(tree.tips, node)] = False
        if keep.sum() < 3 or not np.ptp(self.values[keep]):
            raise InputError("That leaves too little: a fit needs three tips, not all equal.")
        pruned, names = prune(tree, keep), [tree.tip_names[tip] for tip in np.flatnonzero(~keep)]
        notes = change("left-out", f"Left out {len(names):,} species by choice", names)
        return self.subset(pruned, keep, [*notes, *describe_root_move(tree, pruned)])

    def subset(self, pruned: Pruned, keep: Flags, notes: Iterable[Note]) -> "Dataset":
        """The flagged tips, on the tree that pruning to them gave."""
        return replace(
            self,
            tree=pruned.tree,
            values=self.values[keep],
            se=None if self.se is None else self.se[keep],
            notes=(*self.notes, *notes),
            truth=None,
            history=self.history and self.history.moved(pruned.onto),
        )

    def transformed(self, scale: str) -> "Dataset":
        """The same data on the "log" or "logit" scale. The logit takes percentages too."""
        if scale != "log" and scale != "logit":
            raise InputError(f'The scale is {scale!r}. Use "log" or "logit".')
        to: Scale = "log" if scale == "log" else "logit"
        if not allows(self.values, to):
            needs = "above 0" if to == "log" else "between 0 and 1, or 0 and 100, both excluded"
            raise InputError(
                f"{self.trait} runs from {self.values.min():g} to {self.values.max():g}, but the "
                f"{to} needs values {needs}."
            )
        whole = whole_of(self.values) if to == "logit" else 1.0
        values = self.values / whole
        return replace(
            self,
            values=transformed(values, to),
            se=None if self.se is None else self.se / whole * slope(values, to),
            trait=f"{to}({self.trait})",
            scale=to,
            truth=None,
        )
