"""What stands beside a tree's tips: its groups, its trait, its names and its named clades.

Here x is pixels outward from the tips and y is rows, so a straight tree and a fan can both use it.
"""

from collections.abc import Collection
from itertools import cycle, groupby

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Layer, spans, xy
from traitscope.app.figures.tree_layout import clade_rows, species_names
from traitscope.data.dataset import Dataset
from traitscope.data.groups import Groups
from traitscope.errors import InputError
from traitscope.wording import clipped

STRIPS = ("groups", "trait")
_GAP, _GROUPS, _TRAIT, _BAR = 3.0, 9.0, 24.0, 1.5
_CLADE_TEXT = 10.0
_SPARSE_TEXT = 8.5


class Margin:
    """Grows outward as parts are added.

    Parameters
    ----------
    row
        The height of a row in pixels; None on a screen, which can zoom until names fit.
    room
        The pixels that names may take.
    """

    def __init__(self, data: Dataset, row: float | None, room: float) -> None:
        self.data, self._row, self._room = data, row, room
        self.layers: dict[str, Layer] = {}
        self.sentences: list[str] = []
        self.width = 0.0
        self._rows = np.arange(data.tree.n_tips)[::-1].astype(float)

    def add_strips(self, strips: Collection[str], colours: dict[str, str]) -> None:
        """`colours` are the groups', which stay the same for a part of the tree."""
        strips = [strips] if isinstance(strips, str) else strips
        for name in set(strips) - set(STRIPS):
            raise InputError(f'There is no strip "{name}". Choose from {", ".join(STRIPS)}.')
        if "groups" in strips and self.data.groups and self.data.groups.kind != "clades":
            self._add_groups(self.data.groups, colours)
        if "trait" in strips:
            self._add_trait()

    def _take(self, width: float) -> float:
        start, self.width = self.width + _GAP, self.width + _GAP + width
        return start

    def _add_groups(self, groups: Groups, colours: dict[str, str]) -> None:
        start = self._take(_GROUPS)
        for at, name in enumerate(groups.names):
            inside = np.concatenate([[0], groups.possible[::-1, at] & groups.known[::-1], [0]])
            first, last = np.flatnonzero(np.diff(inside)).reshape(-1, 2).T - 0.5
            boxes = spans(start, first, start + _GROUPS, last)
            self.layers[f"group {at}"] = Layer("boxes", boxes, colours[name], meaning=name)
        blank = ", and is blank where that is uncertain" * (not groups.known.all())
        self.sentences.append(
            f"The coloured strip beside the tips gives each one's {groups.label}{blank}."
        )

    def _add_trait(self) -> None:
        start, values = self._take(_TRAIT), self.data.values
        reach = start + 1 + (_TRAIT - 1) * (values - values.min()) / (np.ptp(values) or 1.0)
        edges = np.column_stack([self._rows + 0.5, self._rows - 0.5]).ravel()
        outline = xy(
            [start, *np.repeat(reach, 2), start, start], [edges[0], *edges, edges[-1], edges[0]]
        )
        span = f"{values.min():.3g} (shortest) to {values.max():.3g}"
        meaning = f"{clipped(self.data.trait, 30)}, {span}"
        self.layers["trait"] = Layer("area", outline, style.MUTED, meaning=meaning)
        self.sentences.append(f"Grey bars give {self.data.trait} at each tip, from {span}.")

    @property
    def names_fit(self) -> bool:
        return self._row is None or self._row >= style.SMALLEST_TEXT - 0.4

    def add_names(self) -> None:
        names = species_names(self.data.tree)
        if not self.names_fit:
            if not self.data.tree.clade_names:
                self._add_genera(names.tolist())
            return
        size = min(self._row + 0.6, 11) if self._row else 12 if len(names) < 60 else 10
        width = min(style.LETTER * size * max(map(len, names)), self._room)
        if self._row:
            names = np.array(
                [clipped(n, int(width / style.LETTER / size + 0.5)) for n in names], object
            )
        columns = xy(self._take(width), self._rows, text=names, node=self.data.tree.tips)
        self.layers["names"] = Layer(
            "labels", columns, size=size if self._row else 12, rows=True, italic=True
        )

    def _add_genera(self, names: list[str]) -> None:
        """The longest runs of one genus, as many as fit; and single species where room is left."""
        runs, at = [], 0
        for genus, run in groupby(names, key=lambda name: name.partition(" ")[0]):
            size = len(list(run))
            runs.append((size, self._rows[at] - (size - 1) / 2, genus if size > 1 else names[at]))
            at += size
        apart, chosen = 1.3 * _SPARSE_TEXT / (self._row or 1.0), []
        longest = max(size for size, _, _ in runs)
        taken = np.zeros(2 * len(names) + 1, bool)  # by half rows
        for size, row, text in sorted(runs, key=lambda run: -run[0]):
            if not taken[round(2 * row)] and size >= min(apart / 6, longest / 4):
                chosen.append(
                    (size, row, clipped(text, int(self._room / style.LETTER / _SPARSE_TEXT)))
                )
                taken[max(round(2 * (row - apart)) + 1, 0) : round(2 * (row + apart))] = True
        if not chosen:
            return
        sizes, rows, texts = (np.array(column) for column in zip(*chosen, strict=True))
        start, reach = self._take(_BAR), np.maximum(sizes / 2 - 0.3, 0.4 / (self._row or 1.0))
        self.layers["genus bars"] = Layer(
            "boxes", spans(start, rows - reach, start + _BAR, rows + reach)
        )
        start = self._take(style.LETTER * _SPARSE_TEXT * max(map(len, texts)))
        self.layers["genera"] = Layer(
            "labels", xy(start, rows, text=texts), size=_SPARSE_TEXT, italic=True
        )
        what = "the larger genera" if sizes.max() > 1 else "some of the species"
        self.sentences.append(f"Only {what} are named, for want of room.")

    def add_clades(self) -> None:
        """A bar for each named clade, nested ones further in. A name lies along it if it fits."""
        tree, levels = self.data.tree, dict[int, int]()
        for node, _ in reversed(tree.clade_names):
            inner = (level for other, level in levels.items() if other < tree.clade_end[node])
            levels[node] = max(inner, default=-1) + 1
        bars, along, across = [], [], []
        for level in sorted(set(levels.values())):
            start, widest = self._take(_BAR), _CLADE_TEXT + 2
            for node in (node for node, own in levels.items() if own == level):
                name, (low, high) = clipped(tree.node_names[node], 28), clade_rows(tree, node)
                length = style.LETTER * _CLADE_TEXT * len(name)
                bars.append((start, low - 0.35, start + _BAR, high + 0.35))
                if self._row and length < self._row * (high - low + 1):
                    along.append((start + _BAR + 2 + _CLADE_TEXT / 2, (low + high) / 2, name))
                else:
                    across.append((start + _BAR + _GAP, (low + high) / 2, name))
                    widest = max(widest, length)
            self._take(widest)
        if bars:
            self.layers["clade bars"] = Layer("boxes", spans(*np.array(bars).T))
        for name, found in (("clades along", along), ("clades across", across)):
            if found:
                x, y, text = zip(*found, strict=True)
                columns = xy(x, y, text=np.array(text, object), angle=90.0 * (found is along))
                align = "center" if found is along else "left"
                self.layers[name] = Layer("labels", columns, size=_CLADE_TEXT, align=align)  # type: ignore[arg-type]


def group_colours(groups: Groups | None) -> dict[str, str]:
    return dict(zip(groups.names, cycle(style.GROUP_COLOURS))) if groups else {}
