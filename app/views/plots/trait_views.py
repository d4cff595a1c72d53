"""The three views of the first screen, whose nodes can be pointed at and chosen."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from traitscope.app.figures.tree import clade_window
from traitscope.app.models.fits import BoundedModel, FitModel, MultirateModel
from traitscope.app.models.focus import Focus
from traitscope.app.models.live import Live
from traitscope.app.views.plots.plot import Plot
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.plots.scenes import density_scene, traitgram_scene, tree_scene
from traitscope.app.views.widgets.elements import caption, line, stack
from traitscope.app.views.widgets.inputs import Slider
from traitscope.app.views.widgets.sheet import View
from traitscope.data.tree import Tree

_ARROWS = ("ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown")


class RateTreeView(View):
    """The tree painted by rate. The arrow keys walk through its clades."""

    def __init__(
        self,
        model: MultirateModel,
        focus: Focus | None = None,
        intervals: Live | None = None,
        height: int | None = 600,
    ) -> None:
        super().__init__()
        focus = focus or Focus()

        def walk(key: str) -> None:
            focus.selected = neighbour(model.data.tree, focus.selected, key)

        keys: dict[str, Any] = {key: partial(walk, key) for key in _ARROWS}
        keys["Enter"] = lambda: zoom_to_selected(model.data.tree, focus)
        keys["Escape"] = lambda: focus.param.update(selected=None, tree_zoom=None)
        name = "The tree. Arrow keys choose a clade, Enter zooms to it, and Escape lets go."
        scene = tree_scene(model, focus, intervals)
        self.element = _plot(scene, model, focus, height, wheel="height", keys=keys, name=name)


class TraitgramView(View):
    """Ancestors under the variable-rate fit, with the bounds of `bounded` if it is given."""

    def __init__(
        self,
        model: MultirateModel,
        bounded: BoundedModel | None = None,
        focus: Focus | None = None,
        intervals: Live | None = None,
        test: Live | None = None,
        height: int | None = 300,
    ) -> None:
        super().__init__()
        focus = focus or Focus()
        scene = traitgram_scene(model, bounded, focus, intervals, test)
        self.element = _plot(scene if height else _compact(scene), model, focus, height)


class DensityView(View):
    """The process through time, with a slider for the slice."""

    def __init__(
        self,
        model: BoundedModel | MultirateModel,
        focus: Focus | None = None,
        rates: MultirateModel | None = None,
        test: Live | None = None,
        height: int | None = 300,
    ) -> None:
        super().__init__()
        focus = focus or Focus()
        self.plot = _plot(_compact(density_scene(model, focus, rates, test)), model, focus, height)
        self.slider = line(
            caption("Greener is likelier; bars count species. Time of the slice:"),
            Slider("Time of the slice", focus.param.time, (0, 1, 0.005), css="time-slider"),
        )
        self.element = stack(self.plot, self.slider, css="tight")


def zoom_to_selected(tree: Tree, focus: Focus) -> None:
    """Show the chosen clade or tip, or with nothing chosen, the whole tree."""
    focus.tree_zoom = clade_window(tree, focus.selected) if focus.selected else None


def neighbour(tree: Tree, node: int | None, key: str) -> int:
    """Left is toward the root and right toward the tips. Up and down go to the next clade."""
    if node is None:
        return 0
    if key == "ArrowLeft":
        return max(int(tree.parent[node]), 0)
    if key == "ArrowRight":
        return node + bool(tree.n_children[node])
    if key == "ArrowDown":
        return int(tree.clade_end[node]) if tree.clade_end[node] < tree.n_nodes else node
    above = np.flatnonzero(tree.clade_end[:node] <= node)
    return int(np.argmax(tree.clade_end == above[-1] + 1)) if len(above) else node


def _compact(scene: Scene) -> Scene:
    return replace(scene, on_screen=scene.on_screen | {"compact": True})


def _plot(scene: Scene, model: FitModel, focus: Focus, height: int | None, **options: Any) -> Plot:
    """Without a height, it takes the room that the page has."""
    return Plot(
        scene,
        focus,
        background=model.background,
        pointing=True,
        click=lambda _, node: focus.param.update(selected=node),
        height=height,
        css="" if height else "fill",
        **options,
    )
