"""The controls for how a user's files are read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from traitscope.app.models.upload import Upload
from traitscope.app.views.widgets.elements import Element, caption, line, stack
from traitscope.app.views.widgets.inputs import Binding, Select, TextBox, whole_number
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import DECIMAL_MARKS

_TRANSFORMS = {
    "As it is": "none",
    "Natural log": "log",
    "Logit of a proportion or %": "logit",
    "It is logged already": "logged",
}


def reading_choices(upload: Upload) -> Element:
    """Shows what the reader chose, and passes the user's own choices to `upload`."""

    def n_trees() -> int:
        return len(upload.reading.tree_names)

    def has_names() -> bool:
        return bool(upload.reading.chosen.species)

    def has_sheets() -> bool:
        return len(upload.reading.sheets) > 1

    menu = partial(_menu, upload)

    def sheets() -> dict:
        return _offer(upload, "sheet", upload.reading.sheets)

    def species() -> dict:
        return _offer(upload, "species", upload.reading.chosen.species_columns)

    def marks() -> dict:
        return _offer(upload, "decimal", list(DECIMAL_MARKS), DECIMAL_MARKS.get)

    def traits() -> dict:
        unchosen = {"(choose one)": None} if upload.reading.trait is None else {}
        return unchosen | {column: column for column in upload.reading.columns}

    def errors() -> dict:
        reading = upload.reading
        columns = {name: name for name in reading.chosen.error_columns if name != reading.trait}
        return {"(none)": None, "(from replicate rows)": REPLICATES} | columns

    number = Binding(lambda: upload.tree_index + 1, lambda n: upload.choose("tree_index", n - 1))
    return stack(
        _group(
            "How the tree is read. The unit of its branch lengths only labels rates and axes.",
            lambda: n_trees() > 0,
            whole_number(
                lambda: f"Which tree (1 to {n_trees():,})",
                number,
                lambda: (1, n_trees()),
                visible=lambda: n_trees() > 1,
            ),
            TextBox("Unit of time, such as Myr", upload.param.time_unit),
        ),
        _group(
            "How the table is read. “Automatic” shows what was chosen for you.",
            lambda: has_sheets() or has_names(),
            menu("Sheet", "sheet", sheets, visible=has_sheets),
            menu("Species column", "species", species, visible=has_names),
            menu("Decimal mark", "decimal", marks, visible=has_names),
        ),
        _group(
            "What is fitted",
            lambda: bool(upload.reading.columns),
            menu("Trait column", "trait", traits),
            menu("Transform", "transform", lambda: _TRANSFORMS),
            menu("Standard errors", "se", errors),
            groups_menu(upload),
        ),
        css="loose",
    )


def groups_menu(upload: Upload, shown: Callable[[], bool] = lambda: True) -> Select:
    """It is hidden if no column could hold groups."""

    def columns() -> dict:
        reading = upload.reading
        return {name: name for name in reading.chosen.group_columns if name != reading.trait}

    options = {"visible": lambda: shown() and bool(columns())}
    return _menu(upload, "Groups column", "groups", lambda: {"(none)": None} | columns(), **options)


def _menu(
    upload: Upload, label: str, name: str, options: Callable[[], dict], **more: Any
) -> Select:
    choice = Binding(lambda: getattr(upload.reading, name), lambda v: upload.choose(name, v))
    return Select(label, choice, options, css=f"{name}-choice", **more)


def _group(words: str, visible: Callable[[], bool], *controls: Element) -> Element:
    return stack(caption(words), line(*controls, css="form"), visible=visible)


def _offer(upload: Upload, name: str, values: Sequence[str], label: Callable = str) -> dict:
    used = None if getattr(upload.reading, name) else getattr(upload.reading.chosen, name)
    automatic = f"Automatic: {label(used)}" if used else "Automatic"
    return {automatic: None} | {label(value): value for value in values}
