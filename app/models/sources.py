"""Where a dashboard's data can come from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from traitscope.data.dataset import Dataset
from traitscope.data.examples import EXAMPLES, example


@dataclass(frozen=True, eq=False)
class Source:
    """A tree with one or more traits.

    Attributes
    ----------
    load
        Gives the data set for one of `traits`.
    link
        The key and value that name it in a link. A user's own data have none.
    """

    title: str
    traits: tuple[str, ...]
    load: Callable[[str], Dataset]
    link: tuple[str, str] | None = None

    @property
    def is_example(self) -> bool:
        return self.link is not None and self.link[0] == "example"


def given(data: Dataset, title: str = "Your data", link: tuple[str, str] | None = None) -> Source:
    """A source that holds just this data set."""
    return Source(title, (data.trait,), lambda trait: data, link)


EXAMPLE_SOURCES = {
    name: Source(about.title, about.traits, partial(example, name), ("example", name))
    for name, about in EXAMPLES.items()
}
