"""A tree with one trait value a tip: what every model is fitted to."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Any

from traitscope.arrays import Floats, frozen
from traitscope.data.tree import Tree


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
    """

    tree: Tree
    values: Floats
    se: Floats | None = None
    trait: str = "trait"
    notes: tuple[str, ...] = ()
    time_unit: str = ""
    credit: str = ""
    truth: Any = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", frozen(self.values))
        if self.se is not None:
            object.__setattr__(self, "se", frozen(self.se))

    def __reduce__(self) -> tuple:
        # Through the constructor, so that a worker's copy is read-only too.
        return partial(Dataset, **{f.name: getattr(self, f.name) for f in fields(self)}), ()

    def __repr__(self) -> str:
        head = f"{self.trait} at {self.tree.n_tips:,} tips; tree height {self.tree.height:.4g}"
        return "\n".join([f"{head} {self.time_unit}".strip(), *(f"Note: {n}" for n in self.notes)])
