"""How a set of figures is to be saved."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from traitscope.app.figures import catalogue
from traitscope.app.figures.finish import FINISHES, check_finishes
from traitscope.app.figures.sizes import Size, check_formats, size_of
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

_SOME_FIGURES = ("clade", "strips", "names")


@dataclass(frozen=True)
class Look:
    """Each figure takes those of the `options` that it has."""

    formats: tuple[str, ...] = ("svg",)
    size: Size = Size()  # noqa: RUF009
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, formats: Any = "svg", **options: Any) -> "Look":
        """From the options of `render`, which are checked now and not after the slow work."""
        size = size_of(*(options.pop(name, None) for name in ("size", "width", "height")))
        for name in options.keys() - (known := {*FINISHES, *_SOME_FIGURES}):
            raise InputError(
                f'Figures have no option "{name}". They take {", ".join(sorted(known))}.'
            )
        check_finishes(data, **{name: options[name] for name in options.keys() & FINISHES})
        if options.get("clade") is not None:
            data.tree.find(options["clade"])
        return cls(check_formats([formats] if isinstance(formats, str) else formats), size, options)

    def options_for(self, result: Any, kind: str) -> dict[str, Any]:
        taken = catalogue.options_of(result, kind)
        return {name: value for name, value in self.options.items() if name in taken}
