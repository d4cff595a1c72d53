"""Figures of the bounded density: how it folds and flattens, and the tips that follow it."""

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer, band, spans, xy
from traitscope.app.learn.datasets import BOUND
from traitscope.app.learn.path_figures import LABEL_SIZE
from traitscope.arrays import Floats
from traitscope.bounded.density import transition_density
from traitscope.data.dataset import Dataset

_INSIDE = np.linspace(-BOUND, BOUND, 401)
_BINS = 25
_TICKS = tuple((x, f"{x:g}".replace("-", "−")) for x in (-15.0, -10.0, -5.0, 0.0, 5.0, 10.0, 15.0))
_PERIODS = np.arange(-5, 6)  # Enough images to fill the interval at H/τ = 10.


def folding(data: Dataset, mirrors: bool) -> Figure:
    """Today's density and the free bell curve; with `mirrors`, the images that add up to it."""
    root, variance = data.truth.root, data.truth.sigma2 * data.tree.height
    reach = (3.2 if mirrors else 1.9) * BOUND
    x, top = np.linspace(-reach, reach, 641), _ceiling(data)
    shifts = 4 * BOUND * _PERIODS
    centres = np.r_[root + shifts[shifts != 0], 2 * BOUND - root + shifts][: None if mirrors else 0]
    gapped = np.r_[x, np.nan]
    images = xy(
        np.tile(gapped, len(centres)),
        transition_density(gapped, centres[:, None], variance).ravel(),
    )
    images["y"] = np.where(images["y"] > 1e-4 * top, images["y"], np.nan)
    layers = {
        **_walls(reach, top),
        "shade": Layer("area", band(_INSIDE, 0, _density(data)), style.TEAL, alpha=0.25),
        "images": Layer("line", images, style.ORANGE, 2.5),
        "free": Layer(
            "line", xy(x, transition_density(x, root, variance)), style.BLUE, 2.5, dashed=True
        ),
        "density": Layer("line", xy(_INSIDE, _density(data)), style.TEAL, 4),
        "image starts": Layer("points", xy(centres, 0), style.ORANGE, 12),
        "start": Layer("points", xy(root, 0), style.BLUE, 12),
        "start label": Layer(
            "labels", xy(root, 0.045 * top, text="start"), size=LABEL_SIZE, align="center"
        ),
    }
    key = {
        "━ With bounds": style.TEAL,
        "╍ Without bounds": style.BLUE,
        "━ Its mirror images" * mirrors: style.ORANGE,
    }
    for row, (text, colour) in enumerate(key.items()):
        words = xy(-0.96 * reach, top * (0.96 - 0.065 * row), text=text)
        layers[f"key {row}"] = Layer("labels", words, colour, LABEL_SIZE + 1)
    return Figure(layers, *_axes(reach, top), "Where a lineage may be today")


def tip_histogram(data: Dataset) -> Figure:
    """The simulated tips as bars, under the exact density."""
    heights, edges = np.histogram(data.values, _BINS, (-BOUND, BOUND), density=True)
    top, reach = max(_ceiling(data), 1.05 * heights.max()), 1.2 * BOUND
    bars = spans(edges[:-1] + 0.02, 0, edges[1:] - 0.02, heights)
    layers = {
        **_walls(reach, top),
        "histogram": Layer("boxes", bars, style.MUTED, alpha=0.7),
        "density": Layer("line", xy(_INSIDE, _density(data)), style.TEAL, 4),
    }
    return Figure(layers, *_axes(reach, top), f"Where {data.tree.n_tips:,} species ended up")


def _density(data: Dataset) -> Floats:
    variance = data.truth.sigma2 * data.tree.height
    return transition_density(_INSIDE, data.truth.root, variance, -BOUND, BOUND)


def _ceiling(data: Dataset) -> float:
    """The axis stays put once the peak fits, so that the curve is seen to sink."""
    return max(0.4, 1.3 * float(_density(data).max()))


def _walls(reach: float, top: float) -> dict[str, Layer]:
    walls = np.array([-BOUND, BOUND])
    beyond = spans(walls, 0, [-reach, reach], 0.79 * top)
    return {
        "beyond": Layer("boxes", beyond, style.MUTED, alpha=0.16),
        "bounds": Layer("segments", spans(walls, 0, walls, 0.79 * top), style.MUTED, 2),
    }


def _axes(reach: float, top: float) -> tuple[Axis, Axis]:
    return Axis("Trait", (-reach, reach), _TICKS), Axis("Probability density", (-0.02 * top, top))
