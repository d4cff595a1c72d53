"""What every result can do: print, show in a notebook, plot and turn into JSON."""

import dataclasses
import html
import math
from importlib.metadata import entry_points
from typing import Any

from traitscope.data.dataset import Dataset
from traitscope.notes import as_notes


@dataclasses.dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """Something computed from one data set.

    Attributes
    ----------
    data
        The data that it was computed from.
    notes
        What the computation had to assume or could not do, beyond `data.notes`.
    """

    data: Dataset
    notes: tuple[str, ...] = ()

    def summary(self) -> str:
        """A few lines for a biologist, without the notes."""
        raise NotImplementedError

    def scalars(self) -> dict[str, Any]:
        """The fields that are one number, word or flag, by name."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {k: v for k, v in values.items() if v is None or isinstance(v, int | float | str)}

    def to_dict(self) -> dict[str, Any]:
        """`tips`, `notes` and the scalar fields as valid JSON values; infinity is "inf"."""
        return {
            "tips": self.data.tree.n_tips,
            "trait": self.data.trait,
            **{name: json_value(value) for name, value in self.scalars().items()},
            "notes": [note.full for note in as_notes((*self.data.notes, *self.notes))],
        }

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """Draw the result as a HoloViews figure. `kind` picks among its figures."""
        (plotter,) = set(entry_points(group="traitscope.plotting", name="plot"))
        return plotter.load()(self, kind, **options)

    def __repr__(self) -> str:
        notes = [f"Note: {note}" for note in (*self.data.notes, *self.notes)]
        return "\n".join([self.summary(), *notes])

    def _repr_html_(self) -> str:
        text = html.escape(repr(self))
        # The classes keep Jupyter from reading a name with two dollar signs as mathematics.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<pre class="{classes}" style="white-space: pre-wrap">{text}</pre>'


def json_value(value: Any) -> Any:
    """JSON has no infinity or NaN: write "inf" or "-inf", and null."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(float(value))
    return value
