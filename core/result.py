"""What every result can do: print, show in a notebook, plot and turn into JSON."""

import dataclasses
import html
import math
from importlib.metadata import entry_points
from itertools import zip_longest
from typing import Any, ClassVar, NamedTuple

from traitscope.data.dataset import Dataset
from traitscope.engine.tip_errors import TipErrors
from traitscope.notes import Note, as_notes
from traitscope.wording import printable

Fact = tuple[str, ...]


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Something computed from one data set.

    Attributes
    ----------
    data
        The data that it was computed from.
    errors
        What was assumed about measurement error at the tips.
    notes
        What the computation had to assume or could not do, beyond `data.notes`.
    """

    data: Dataset
    errors: TipErrors
    notes: tuple[Note, ...] = ()

    TABLES: ClassVar[tuple[str, ...]] = ()
    """The attributes that are DataFrames."""
    JSON_TABLES: ClassVar[tuple[str, ...]] = ()
    """Those of them that a command's JSON holds."""
    DERIVED: ClassVar[tuple[str, ...]] = ()
    """The properties that count among the `scalars`."""
    REFERENCES: ClassVar[tuple[str, ...]] = ()
    """The works that its `methods` cite."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", as_notes((*self.errors.notes, *self.notes)))

    @property
    def inherited_share(self) -> float:
        """The share of a tip's variance that evolved under plain BM, and is not measurement error.

        On an ultrametric tree this is Pagel's λ, which has nothing to do with the smoothing λ.
        """
        return self.errors.inherited

    def heading(self) -> str:
        """What this is, or what was found, in a line."""
        raise NotImplementedError

    def facts(self) -> list[Fact]:
        """The estimates in words, as the rows of a table. Each starts with its label."""
        return []

    def remarks(self) -> list[str]:
        """Sentences that follow the facts."""
        return []

    def estimates(self) -> dict[str, Any]:
        """Its columns in a table of many fits."""
        return {}

    def methods(self) -> list[str]:
        """Its sentences in a methods paragraph."""
        return []

    def assumption(self) -> str:
        """What was assumed about measurement error, in a line."""
        return self.errors.describe()

    def summary(self) -> str:
        """A few lines for a biologist, without the notes."""
        rows = self.facts()
        widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
        facts = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.heading(), *facts, *self.remarks(), self.assumption()])

    def scalars(self) -> dict[str, Any]:
        """The fields that are one number, word or flag, by name."""
        names = [*(field.name for field in dataclasses.fields(self)), *self.DERIVED]
        values = {name: getattr(self, name) for name in names}
        return {k: v for k, v in values.items() if v is None or isinstance(v, int | float | str)}

    def to_dict(self) -> dict[str, Any]:
        """`tips`, `notes`, `tip_errors` and the scalars as valid JSON; infinity is "inf"."""
        return {
            "tips": self.data.tree.n_tips,
            "trait": self.data.trait,
            **{name: json_value(value) for name, value in self.scalars().items()},
            "tip_errors": self.assumption(),
            "inherited_share": self.inherited_share,
            "notes": [note.full for note in as_notes((*self.data.notes, *self.notes))],
        }

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """Draw the result as a HoloViews figure. `kind` picks among its figures."""
        (plotter,) = set(entry_points(group="traitscope.plotting", name="plot"))
        return plotter.load()(self, kind, **options)

    def __repr__(self) -> str:
        notes = [f"Note: {note}" for note in (*self.data.notes, *self.notes)]
        return "\n".join([self.summary(), *notes])

    def __str__(self) -> str:
        return printable(repr(self))

    def _repr_html_(self) -> str:
        text = html.escape(repr(self))
        # The classes keep Jupyter from reading a name with two dollar signs as mathematics.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<pre class="{classes}" style="white-space: pre-wrap">{text}</pre>'


class Score(NamedTuple):
    """A row of the table of models. `fit` is the result that it comes from."""

    fit: Result
    log_likelihood: float
    k: int
    sigma2: float
    root: float

    @classmethod
    def of(cls, fit: Any) -> "Score":
        return cls(fit, fit.log_likelihood, fit.k, fit.sigma2, fit.root)


def noise_fact(fitted_se: float | None) -> list[Fact]:
    """The row for a fitted standard error, if there is one."""
    return [] if fitted_se is None else [("tip error (SE)", f"{fitted_se:.4g}, fitted")]


def json_value(value: Any) -> Any:
    """JSON has no infinity or NaN: write "inf" or "-inf", and null."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    return value
