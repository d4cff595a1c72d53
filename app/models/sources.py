"""Where a dashboard's data can come from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.examples import EXAMPLES, example
from traitscope.inference.many import analyse_many
from traitscope.inference.many_result import ManyFits

MOST_FITS = 500


@dataclass(frozen=True, eq=False)
class Source:
    """A tree with one or more traits.

    Attributes
    ----------
    load
        Gives the data set for one of `traits`.
    link
        The key and value that name it in a link. A user's own data have none.
    bounds
        The trait's `lower` and `upper`, where they are known.
    trees, analyse_files
        For a user's files: how many trees they hold, and `analyse_many` on them.
    original, scale, left_out
        For data amended on a verdict's advice: their source and trait, and what was done.
    """

    title: str
    traits: tuple[str, ...]
    load: Callable[[str], Dataset]
    link: tuple[str, str] | None = None
    bounds: Mapping[str, float] = field(default_factory=dict)
    trees: int = 1
    analyse_files: Callable[..., ManyFits] | None = None
    original: "tuple[Source, str] | None" = None
    scale: str | None = None
    left_out: tuple[str, ...] = ()

    @property
    def is_example(self) -> bool:
        return self.link is not None and self.link[0] == "example"

    def amended(
        self, trait: str, data: Dataset, scale: str | None, without: str | None
    ) -> "Source":
        """A source for this one's `trait`, which is `data`, transformed or less a species."""
        data = data.without(without) if without else data
        data = data.transformed(scale) if scale else data
        original = self.original or (self, trait)
        left_out = (*self.left_out, without) if without else self.left_out
        changes = {"original": original, "scale": scale or self.scale, "left_out": left_out}
        return replace(given(data, f"{original[0].title}, amended"), **changes)  # type: ignore[arg-type]

    def analyse_many(self, traits: tuple[str, ...], trees: int, **options: Any) -> ManyFits:
        """Fit these traits on at most so many trees."""
        if (fits := len(traits) * min(trees, self.trees)) > MOST_FITS:
            raise InputError(
                f"That is {fits:,} fits. The dashboard runs up to {MOST_FITS:,} at a time; "
                "`traitscope many` has no limit."
            )
        if self.analyse_files:
            return self.analyse_files(list(traits), max_trees=trees, **options)
        sets = {trait: self.load(trait) for trait in traits}
        for side in ("lower", "upper"):
            if isinstance(bound := options.get(side), dict):
                options[side] = {sets[trait].trait: value for trait, value in bound.items()}
        return analyse_many(list(sets.values()), **options)


def given(data: Dataset, title: str = "Your data", link: tuple[str, str] | None = None) -> Source:
    """A source that holds just this data set."""
    return Source(title, (data.trait,), lambda trait: data, link)


EXAMPLE_SOURCES = {
    name: Source(about.title, about.traits, partial(example, name), ("example", name), about.bounds)
    for name, about in EXAMPLES.items()
}
