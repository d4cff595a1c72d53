"""The painted tree around a circle, which holds more names on a page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.detail import cut
from traitscope.app.figures.painting import Painting, painting
from traitscope.app.figures.periods import periods_on
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, spans, xy
from traitscope.app.figures.tip_margin import Margin
from traitscope.app.figures.tree import flag_layers, tree_caption
from traitscope.app.figures.tree_layout import elbows, line_width, painted_branches, rows_of
from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset

_SWEEP, _START = 338.0, 7.0  # in degrees; the gap holds the ages
_STEP = 1.0  # The longest piece of an arc, in degrees.


def rate_fan(
    data: Dataset,
    log_rates: Floats,
    *,
    colours: Colours | None = None,
    distinct: Flags | None = None,
    marked: int | None = None,
    clade: int | None = None,
    flagged: Sequence[int] = (),
    strips: Collection[str] = (),
    names: bool = True,
    youngest: float | None = None,
    periods: bool = False,
    title: str = "",
    model: str = "",
    frame: tuple[int, int] = (640, 640),
) -> Figure:
    """Arguments are as for `rate_tree`. With `periods`, every other geological period is shaded."""
    part = painting(data, log_rates, colours, distinct, marked, clade, youngest, flagged)
    tree, reach = part.data.tree, min(frame) / 2
    margin, radius = _margin(part, strips, names, reach)
    per_pixel, polar = tree.height / radius, _Polar(_SWEEP / tree.n_tips)
    thickness = min(line_width(tree), max(3 * radius / tree.n_tips, 0.5))
    straight = Layer(
        "painted", painted_branches(tree, part.log_rates, part.distinct), size=thickness
    )
    rows = rows_of(tree).own[tree.tips]
    leaders = spans(*polar.place(tree.depth[tree.tips], rows), *polar.place(tree.height, rows))
    layers = {
        **(_period_rings(part, data, youngest, polar) if periods else {}),
        "lineage": polar.bent(Layer("line", elbows(tree, part.marked), size=8, alpha=0.28)),
        "leaders": Layer("segments", leaders, style.MUTED, 0.3, alpha=0.6 * data.has_fossils),
        "greyed": part.greyed,
        "branches": polar.arcs(straight, tree.height),
        **_ages(part, per_pixel),
    }
    for name, layer in margin.layers.items():
        outline = _outlines(layer) if layer.kind == "boxes" else layer
        moved = replace(
            outline, columns=outline.columns | {"x": tree.height + per_pixel * outline.columns["x"]}
        )
        layers |= polar.turned(name, moved) if layer.kind == "labels" else {name: polar.bent(moved)}
    for name, layer in flag_layers(part).items():
        layers[name] = replace(
            layer, columns=layer.columns | xy(*polar.place(layer.columns["x"], layer.columns["y"]))
        )
    axis = Axis("", (-reach * per_pixel, reach * per_pixel), visible=False)
    ruler = f"The ruler gives {part.time.label[0].lower()}{part.time.label[1:]}."
    caption = f"{tree_caption(part, margin, model)} {ruler}"
    side = round(2 * reach)
    return Figure(
        layers, axis, axis, title, part.colours, frame=(side, side), square=True, caption=caption
    )


def _margin(
    part: Painting, strips: Collection[str], names: bool, reach: float
) -> tuple[Margin, float]:
    """The margin and the radius that it leaves, each of which depends on the other."""
    radius = 0.62 * reach
    for _ in range(3):
        margin = Margin(part.data, np.radians(_SWEEP) * radius / part.data.tree.n_tips, 0.4 * reach)
        margin.add_strips(strips, part.group_colours)
        inner = margin.width
        if names:
            margin.add_names()
        margin.add_clades()
        left = max(reach - margin.width - 1, 0.3 * reach)
        if left + inner >= radius:  # The rows are at least as high as the names were sized for.
            break
        radius = left + inner
    return margin, left


@dataclass(frozen=True)
class _Polar:
    """From time and rows to the page."""

    degrees_a_row: float

    def angle(self, row: Floats) -> Floats:
        return _START + self.degrees_a_row * (row + 0.5)

    def place(self, depth: Floats | float, row: Floats) -> tuple[Floats, Floats]:
        angle = np.radians(self.angle(row))
        return depth * np.cos(angle), depth * np.sin(angle)

    def arcs(self, straight: Layer, height: float) -> Layer:
        c = straight.columns
        pieces = (
            24 * (c["x1"] - c["x0"]) / height
            + self.degrees_a_row * np.abs(c["y1"] - c["y0"]) / _STEP
        )
        c = (short := cut(straight, pieces)).columns
        ends = *self.place(c["x0"], c["y0"]), *self.place(c["x1"], c["y1"])
        return replace(short, columns=spans(*ends, color=c["color"]))

    def bent(self, layer: Layer) -> Layer:
        """A line or an outline, with points added wherever it turns about the centre."""
        x, y = (layer.columns[name].astype(float) for name in "xy")
        if len(x) < 2:
            return layer
        pieces = (
            np.ceil(np.nan_to_num(np.abs(np.diff(y))) * self.degrees_a_row / _STEP)
            .clip(1)
            .astype(int)
        )
        start = np.repeat(np.arange(len(pieces)), pieces)
        share = (np.arange(len(start)) - (np.cumsum(pieces) - pieces)[start]) / pieces[start]
        dense = (
            np.append(c[start] + share * np.nan_to_num(np.diff(c))[start], c[-1]) for c in (x, y)
        )
        return replace(layer, columns=xy(*self.place(*dense)))

    def turned(self, name: str, labels: Layer) -> dict[str, Layer]:
        """Words that point outward, or lie along the rim, and are never upside down."""
        c = labels.columns
        angle = self.angle(c["y"]) + c.get("angle", 0.0)
        flipped, halves = np.cos(np.radians(angle)) < 0, {}
        for side, align in ((~flipped, "left"), (flipped, "right")):
            turns = (angle + 180 * flipped)[side] % 360
            columns = xy(*self.place(c["x"][side], c["y"][side]), text=c["text"][side], angle=turns)
            own = "center" if labels.align == "center" else align
            halves[f"{align} {name}"] = replace(labels, columns=columns, rows=False, align=own)  # type: ignore[arg-type]
        return halves


def _outlines(boxes: Layer) -> Layer:
    x0, y0, x1, y1 = (boxes.columns[name] for name in ("x0", "y0", "x1", "y1"))
    gap = np.full(len(x0), np.nan)
    x, y = np.column_stack([x0, x1, x1, x0, x0, gap]), np.column_stack([y0, y0, y1, y1, y0, gap])
    return replace(boxes, kind="area", columns=xy(x.ravel()[:-1], y.ravel()[:-1]))


def _ages(part: Painting, per_pixel: float) -> dict[str, Layer]:
    """A ruler in the gap, with as many ages as it has room for."""
    ticks, height = part.time.ticks or (), part.data.tree.height
    need = (
        style.LETTER * style.SMALLEST_TEXT * max(len(text) for _, text in ticks) + 6
    ) * per_pixel
    ticks = ticks[:: -int(np.ceil(need * len(ticks) / height))]
    at, texts = (np.array(column) for column in zip(*ticks, strict=True))
    unit = part.data.time_unit
    words = xy(
        [*at, 0.8 * height][: len(at) + bool(unit)],
        np.array([-7] * len(at) + [-17] * bool(unit)) * per_pixel,
    )
    words["text"] = np.array([*texts, *[unit] * bool(unit)], object)
    return {
        "ruler": Layer(
            "segments",
            spans([0, *at], 0, [height, *at], [0, *[-2 * per_pixel] * len(at)]),
            size=0.6,
        ),
        "ages": Layer("labels", words, size=style.SMALLEST_TEXT, align="center"),
    }


def _period_rings(
    part: Painting, whole: Dataset, youngest: float | None, polar: _Polar
) -> dict[str, Layer]:
    names, starts, ends = periods_on(part.time, whole, youngest)
    rows = np.array([-0.5, part.data.tree.n_tips - 0.5])
    rings = _outlines(
        Layer("boxes", spans(starts[::2], rows[0], ends[::2], rows[1]), style.MUTED, alpha=0.13)
    )
    meaning = f"shaded, from the centre: {', '.join(names[::2])}"
    return {"periods": replace(polar.bent(rings), meaning=meaning)}
