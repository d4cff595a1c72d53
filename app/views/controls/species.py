"""Finding a species or a clade, and what the fit says about it."""

from collections.abc import Callable
from itertools import islice

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.plots.scenes import model_name
from traitscope.app.views.plots.trait_views import zoom_to_selected
from traitscope.app.views.widgets.elements import Element, about, caption, line, stack, text
from traitscope.app.views.widgets.inputs import Binding, Button, Search
from traitscope.errors import InputError
from traitscope.multirate.result import MultirateFit

_MOST_OFFERED = 30


def species_control(analysis: Analysis, show_tree: Callable[[], None]) -> Element:
    """A box that chooses a species, or the clade of several, and buttons to widen and to zoom."""
    focus = analysis.focus

    def name() -> str:
        return "" if focus.selected is None else str(analysis.data.tree.node_names[focus.selected])

    def matches(typed: str) -> list[str]:
        *before, last = typed.split(" + ")
        wanted = _plain(last)
        found = (tip for tip in analysis.data.tree.tip_names if wanted and wanted in _plain(tip))
        return [" + ".join([*before, tip]) for tip in islice(found, _MOST_OFFERED)]

    def find(typed: str) -> int:
        tree = analysis.data.tree
        try:
            return int(tree.find(typed))
        except InputError:
            offered = matches(typed)
            return int(tree.find(offered[0] if len(offered) == 1 else typed))

    def choose(typed: str) -> None:
        focus.selected = find(typed) if typed else None
        if analysis.data.tree.n_tips > 100:  # Otherwise its name is on show already.
            zoom_to_selected(analysis.data.tree, focus)

    def zoom() -> None:
        zoom_to_selected(analysis.data.tree, focus)
        show_tree()

    def widen() -> None:
        focus.selected = max(int(analysis.data.tree.parent[focus.selected]), 0)

    def chosen() -> bool:
        return focus.selected is not None

    buttons = line(
        Button("Wider clade", widen, enabled=lambda: bool(focus.selected)),
        Button("Zoom to it", zoom),
        Button("Let go", lambda: focus.param.update(selected=None, tree_zoom=None), css="quiet"),
        visible=chosen,
    )
    hint = "Or click a branch. For a clade, type two species with + between them."
    return stack(
        Search("Find a species", Binding(name, choose), matches),
        buttons,
        caption(hint, "two-lines", visible=lambda: not chosen()),
        css="tight",
    )


def clade_card(analysis: Analysis) -> Element:
    """The chosen node's ancestor, and its clade's rate against the rest of the tree."""
    inputs = {"fit": analysis.multirate.param.result, "node": analysis.focus.param.selected}
    ancestor = analysis.live(_ancestor, inputs, active=False)
    rate = about(analysis.clade, lambda clade: clade.heading())

    def words() -> str:
        node, clade = analysis.focus.selected, analysis.clade.result
        parts = [
            rate() if clade and clade.node == node else "",
            ancestor.result[1] if ancestor.result and ancestor.result[0] == node else "",
        ]
        return " ".join(filter(None, parts)) or "Estimating…"

    return text(
        words,
        "card clade follows",
        visible=lambda: analysis.focus.selected is not None,
        subjects=[analysis.clade],
        work=[ancestor],
    )


def _ancestor(fit: MultirateFit | None, node: int | None) -> tuple[int, str] | None:
    if fit is None or node is None:
        return None
    tree, trait, (low, high) = fit.data.tree, fit.data.trait, fit.node_interval
    estimate = f"{fit.node_values[node]:.4g} (95%: {low[node]:.4g} to {high[node]:.4g})"
    model = f"Model: {model_name(fit)}."
    if tree.n_children[node]:
        return node, f"At {'its ancestor' if node else 'the root'}, {trait} was {estimate}. {model}"
    tip = int(tree.tips.searchsorted(node))
    measured = f"Its {trait} is {fit.data.values[tip]:.4g}"
    if fit.errors.exact[tip]:
        return node, f"{measured}."
    return node, f"{measured}, or allowing for error, {estimate}. {model}"


def _plain(name: str) -> str:
    return name.casefold().replace("_", " ").strip()
