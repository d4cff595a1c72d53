"""The controls for a figure that is to be printed."""

import param

from traitscope.app.figures.periods import in_millions
from traitscope.app.figures.style import PALETTES
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.printing import Printing
from traitscope.app.views.widgets.elements import Element, line, stack
from traitscope.app.views.widgets.inputs import Binding, Select, Switch, TextBox, bound
from traitscope.errors import InputError
from traitscope.typed import read_typed, write_typed
from traitscope.wording import quote

_SIZES = {
    "To suit the figure": "",
    "One column (85 mm)": "one-column",
    "Two columns (175 mm)": "two-columns",
    "A slide": "slide",
}
_TREES = ("tree", "fan")
_PAINTED = (*_TREES, "traitgram")


def printing_choices(printing: Printing, analysis: Analysis) -> Element:
    """Each shows only for the figures and the data that have a use for it."""
    chosen, focus = printing.param, analysis.focus

    def painted() -> bool:
        return printing.figure in _PAINTED

    def timed() -> bool:
        return painted() or printing.figure in ("density", "trend", "direction")

    def has_clade() -> bool:
        return painted() and bool(focus.selected and analysis.data.tree.n_children[focus.selected])

    return stack(
        line(
            Select("Size", chosen.size, _SIZES),
            _number("Width (mm)", chosen.width),
            _number("Height (mm)", chosen.height),
            Select("Colours", chosen.palette, {name: name for name in PALETTES}, visible=painted),
            _number(
                "Age of the youngest tip",
                chosen.youngest,
                visible=lambda: timed() and analysis.data.has_fossils,
            ),
            css="form compact",
        ),
        line(
            Switch(
                "Trait and groups beside the tips",
                chosen.strips,
                visible=lambda: printing.figure in _TREES,
            ),
            Switch(
                "Geological periods",
                chosen.periods,
                visible=lambda: timed() and in_millions(analysis.data),
            ),
            Switch("Only the chosen clade", chosen.alone, visible=has_clade),
            css="spaced",
        ),
    )


def _number(label: str, setting: param.Parameter, **options: object) -> TextBox:
    get, assign = bound(setting)

    def read(text: str) -> None:
        number = read_typed(text) if text else None
        if not isinstance(number, int | float | None):
            raise InputError(f"{quote(text)} is not a number.")
        assign(number)

    shown = Binding(lambda: "" if get() is None else write_typed(get()), read)
    return TextBox(label, shown, hint="auto", **options)  # type: ignore[arg-type]
