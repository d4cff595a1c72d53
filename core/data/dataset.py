"""A tree with one trait value a tip: what every model is fitted to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from traitscope.arrays import Flags, Floats, frozen
from traitscope.data.group_cells import describe_uncertain, read_groups
from traitscope.data.groups import CLADES, Groups, from_clades
from traitscope.data.names import TipIndex
from traitscope.data.pruning import Pruned, describe_root_move, prune
from traitscope.data.scales import Scale, allows, slope, transformed, whole_of
from traitscope.data.tree import Clade, Tree
from traitscope.errors import InputError
from traitscope.notes import Note, as_notes, change
from traitscope.wording import printable, quote

_ON_GROUPS = ("respelt-groups", "uncertain-groups", "many-maps")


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
    groups
        The groups that the species fall into, if any were given.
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
    groups: Groups | None = None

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
        if self.groups and not self.groups.fits(self.tree):
            raise InputError(
                "The groups belong to a tree with other tips or branch lengths. With another "
                "tree, give other groups or groups=None."
            )

    def __reduce__(self) -> tuple:
        # Through the constructor, so that a worker's copy is read-only too.
        return partial(Dataset, **{f.name: getattr(self, f.name) for f in fields(self)}), ()

    def __repr__(self) -> str:
        head = f"{self.trait} at {self.tree.n_tips:,} tips; tree height {self.tree.height:.4g}"
        lines = [f"{head} {self.time_unit}".strip(), *[repr(self.groups)] * bool(self.groups)]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])

    def __str__(self) -> str:
        return printable(repr(self))

    @property
    def has_fossils(self) -> bool:
        return self.tree.has_fossils

    def name_clades(self, clades: Mapping[str, Clade]) -> "Dataset":
        """The same data with names for clades, which every figure, table and sentence then uses.

        Parameters
        ----------
        clades
            Each name with two or more tips, whose most recent common ancestor starts the clade.
        """
        tree, by_clade = self.tree.named(clades), self.groups and self.groups.kind == "clades"
        return replace(self, tree=tree, groups=from_clades(tree) if by_clade else self.groups)

    def group_by(self, groups: Any) -> "Dataset":
        """The same data with the species in groups.

        Parameters
        ----------
        groups
            A Series or dict with each species' group; a dict of clades as for `name_clades`; or
            "clades" for those that have been named. A clade inside another is a group of its own.
        """
        notes = [note for note in self.notes if note.code not in _ON_GROUPS]
        if isinstance(groups, str) and groups == CLADES:
            if (found := from_clades(self.tree)) is None:
                raise InputError("To compare clades, first name at least one.")
            return replace(self, groups=found, notes=tuple(notes))
        if not hasattr(groups, "items"):
            raise InputError(
                f'Groups are a Series or dict by species, a dict of clades, or "{CLADES}". To take '
                "them from a column of a file, give its name to load()."
            )
        given = list(groups.items())
        if given and all(isinstance(tips, list | tuple | set) for _, tips in given):
            return self.name_clades(dict(given)).group_by(CLADES)
        names, label = self.tree.tip_names, str(getattr(groups, "name", None) or "group")
        tips = TipIndex(names).find_all([str(name) for name, _ in given]).tolist()
        texts = ("" if group is None else str(group) for _, group in given)
        cells = [(tip, text) for tip, text in zip(tips, texts, strict=True) if tip >= 0]
        found, remarks = read_groups(label, names, cells)
        return replace(
            self, groups=found, notes=(*notes, *remarks, *describe_uncertain(found, names))
        )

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
            groups=self.groups and self.groups.subset(pruned, keep),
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
