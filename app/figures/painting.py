"""What every figure that paints branches by rate starts from, for the whole tree or one clade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.scales import rate_colours, time_axis
from traitscope.app.figures.spec import Axis, Colours, Layer, xy
from traitscope.app.figures.tip_margin import group_colours
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.data.pruning import prune
from traitscope.errors import InputError


@dataclass(frozen=True)
class Painting:
    """The part of a tree that is drawn. Nodes are numbered within that part.

    Attributes
    ----------
    nodes
        Its nodes among the whole tree's.
    flagged
        Nodes that are numbered on the figure, by that number.
    time
        Its axis of time.
    """

    data: Dataset
    nodes: slice
    log_rates: Floats
    colours: Colours
    group_colours: dict[str, str]
    distinct: Flags | None
    marked: int | None
    flagged: dict[int, int]
    time: Axis
    subject: str

    @property
    def greyed(self) -> Layer:
        """Unseen, but for its place in the key."""
        meaning = "not clearly faster or slower" * (self.distinct is not None)
        nowhere = xy([np.nan] * bool(meaning), np.nan)
        return Layer("line", nowhere, style.FADED_ON_PAPER, 3, meaning=meaning)

    def sentences(self) -> list[str]:
        tree, said = self.data.tree, []
        if any(self.colours.beyond):
            said.append("Rates beyond a pointed end of the colour scale take its colour.")
        if self.distinct is not None:
            said.append("Grey branches have a 95% interval that holds the tree's typical rate.")
        if self.marked is not None:
            said.append(f"The lineage that leads to {tree.node_names[self.marked]} is marked.")
        if self.flagged:
            names = "; ".join(f"{n}, {tree.node_names[node]}" for n, node in self.flagged.items())
            said.append(f"Numbers mark the clades that stand out: {names}.")
        return said


def painting(
    data: Dataset,
    log_rates: Floats,
    colours: Colours | None,
    distinct: Flags | None,
    marked: int | None,
    clade: int | None,
    youngest: float | None,
    flagged: Sequence[int] = (),
) -> Painting:
    """A clade keeps the whole tree's colours and ages."""
    tree, first, label = data.tree, clade or 0, time_axis(data, youngest=youngest).label
    nodes, part = slice(first, int(tree.clade_end[first])), data
    if first:
        if not tree.n_children[first]:
            raise InputError(f"{tree.node_names[first]} is one species. Choose a clade to draw.")
        keep = (tree.tips >= first) & (tree.tips < nodes.stop)
        part = data.subset(prune(tree, keep), keep, ())
        if data.has_fossils:
            youngest = (youngest or 0.0) + float(tree.height - tree.depth[nodes].max())
    # The clade that is drawn alone needs no mark.
    shown = marked is not None and first + bool(first) <= marked < nodes.stop
    return Painting(
        part,
        nodes,
        log_rates[nodes],
        colours or rate_colours(data, log_rates, widen=True),
        group_colours(data.groups),
        None if distinct is None else distinct[nodes],
        marked - first if marked is not None and shown else None,
        {n: node - first for n, node in enumerate(flagged, 1) if first <= node < nodes.stop},
        replace(time_axis(part, youngest=youngest), label=label),
        f"the clade {tree.node_names[first]}" if first else "the tree",
    )
