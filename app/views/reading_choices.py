"""The controls for how a user's files are read."""

from collections.abc import Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui

from traitscope.app.models.upload import Reading, Upload
from traitscope.app.views.layout import CONTROL, line, stack
from traitscope.app.views.text import Text
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import DECIMAL_MARKS

_ERRORS = {None: "(none)", REPLICATES: "(from replicate rows)"}
_TRANSFORMS = {"As it is": "none", "Natural log": "log", "Logit of a proportion or %": "logit"}
_MARKS = {name: mark for mark, name in DECIMAL_MARKS.items()}
_SHARE = {"flex": "1 1 190px", "min-width": "0"}


class ReadingChoices(pn.viewable.Viewer):
    """Shows what the reader chose, and passes the user's own choices to `upload`."""

    def __init__(self, upload: Upload) -> None:
        super().__init__()
        self._upload, self._showing = upload, False
        self._sheet = self._control(pmui.Select, "Sheet", "sheet")
        self._species = self._control(pmui.Select, "Species column", "species-column")
        self._decimal = self._control(pmui.Select, "Decimal mark", "decimal-mark")
        self._trait = self._control(pmui.Select, "Trait column", "trait-column")
        self._transform = self._control(pmui.Select, "Transform", "transform", options=_TRANSFORMS)
        self._se = self._control(pmui.Select, "Standard errors", "errors")
        self._number = self._control(pmui.IntInput, "Tree number", "number", value=1, start=1)
        self._unit = self._control(pmui.TextInput, "Unit of time, such as Myr", "time-unit")
        self._table = _group(
            "How the table is read. “Automatic” shows what was chosen for you.",
            self._sheet,
            self._species,
            self._decimal,
        )
        self._fit = _group("What is fitted", self._trait, self._transform, self._se)
        self._tree = _group(
            "How the tree is read. The unit of its branch lengths only labels rates and axes.",
            self._number,
            self._unit,
        )

    def __panel__(self) -> pn.Column:
        return stack(self._tree, self._table, self._fit, gap=12)

    def _control(self, kind: Any, label: str, css_class: str, **params: Any) -> Any:
        widget = kind(label=label, css_classes=[css_class], styles=_SHARE, **CONTROL, **params)
        widget.param.watch(self._on_choice, "value")
        return widget

    def show(self, reading: Reading) -> None:
        upload, chosen, trees = self._upload, reading.chosen, len(reading.tree_names)
        self._showing = True
        self._tree.visible, self._fit.visible = trees > 0, bool(reading.columns)
        self._sheet.visible = len(reading.sheets) > 1
        self._species.visible = self._decimal.visible = bool(chosen.species)
        self._table.visible = self._sheet.visible or self._species.visible
        _offer(self._sheet, reading.sheets, reading.sheet, chosen.sheet)
        _offer(self._species, chosen.species_columns, reading.species, chosen.species)
        mark = reading.decimal and DECIMAL_MARKS[reading.decimal]
        _offer(self._decimal, list(_MARKS), mark, DECIMAL_MARKS.get(chosen.decimal, ""))
        self._trait.options = [""] * (reading.trait is None) + list(reading.columns)
        self._trait.value = reading.trait or ""
        self._transform.value = reading.transform
        others = [column for column in chosen.error_columns if column != reading.trait]
        self._se.options = [*_ERRORS.values(), *others]
        self._se.value = _ERRORS.get(reading.se, reading.se)
        self._number.param.update(value=upload.tree_index + 1, end=max(trees, 1), visible=trees > 1)
        self._number.label = f"Which tree (1 to {trees:,})"
        self._unit.value = upload.time_unit
        self._showing = False

    def _on_choice(self, event: Any) -> None:
        if self._showing:
            return
        se = {label: se for se, label in _ERRORS.items()}.get(self._se.value, self._se.value)
        if event.obj is self._trait and se != REPLICATES:
            se = None  # That column held another trait's errors.
        self._upload.param.update(
            tree_index=(self._number.value or 1) - 1,
            time_unit=self._unit.value or "",
            sheet=_picked(self._sheet),
            species=None if event.obj is self._sheet else _picked(self._species),
            decimal=_MARKS.get(self._decimal.value),
            trait=self._trait.value or None,
            transform=self._transform.value,
            se=se,
        )


def _group(caption: str, *controls: Any) -> pn.Column:
    row = line(*controls, gap=12, styles={"flex-wrap": "wrap"})
    return stack(Text(caption, "caption"), row, gap=10)


def _offer(select: pmui.Select, names: Sequence[str], picked: str | None, used: str) -> None:
    automatic = f"Automatic: {used}" if used and not picked else "Automatic"
    select.param.update(options=[automatic, *names], value=picked if picked in names else automatic)


def _picked(select: pmui.Select) -> str | None:
    return None if select.value in select.options[:1] else select.value
