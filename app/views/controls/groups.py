"""Choosing the groups, and naming clades."""

from param.parameterized import batch_call_watchers

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.upload import Upload
from traitscope.app.views.controls.reading import groups_menu
from traitscope.app.views.widgets.elements import Element, caption, line, stack
from traitscope.app.views.widgets.inputs import Binding, Select, TextBox
from traitscope.data.tree import LONGEST_NAME
from traitscope.errors import InputError


def groups_control(analysis: Analysis, upload: Upload) -> Element:
    def kinds() -> dict[str, bool]:
        own = analysis.loaded.groups
        found = {own.label if own else "(none)": False}
        return found | ({"The named clades": True} if analysis.data.tree.clade_names else {})

    def names() -> dict[str, str]:
        return {name: name for name in analysis.data.groups.names} if analysis.data.groups else {}

    def by_clades() -> bool:
        return bool(analysis.data.groups and analysis.data.groups.kind == "clades")

    def reference() -> str | None:
        return analysis.reference or next(iter(names()), None)

    return line(
        groups_menu(upload, lambda: analysis.source is upload.reading.source),
        Select(
            "Groups",
            Binding(by_clades, lambda on: analysis.param.update(by_clades=on)),
            kinds,
            visible=lambda: len(kinds()) > 1,
        ),
        Select(
            "Compare with",
            Binding(reference, lambda name: analysis.param.update(reference=name)),
            names,
            visible=lambda: bool(names()),
        ),
        css="form",
    )


def naming_control(analysis: Analysis) -> Element:
    """A box for the chosen clade's name. In data without groups, the named clades become them."""
    focus = analysis.focus

    def is_clade() -> bool:
        return focus.selected is not None and bool(analysis.data.tree.n_children[focus.selected])

    def name() -> str:
        return dict(analysis.data.tree.clade_names).get(focus.selected, "")

    def rename(text: str) -> None:
        if not is_clade():
            raise InputError("Choose a clade first.")
        with batch_call_watchers(analysis):
            analysis.name_clade(focus.selected, text)
            analysis.by_clades |= analysis.loaded.groups is None

    hint = "To name a clade, click a branch that leads to it, or find it in the sidebar."
    return stack(
        TextBox("Name for the chosen clade", Binding(name, rename), LONGEST_NAME, visible=is_clade),
        caption(hint, visible=lambda: not is_clade()),
        css="tight",
    )
