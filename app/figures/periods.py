"""Geological periods along an axis of time."""

from dataclasses import replace

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer, spans, xy
from traitscope.arrays import Floats
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError

# Each one's name, symbol and start in Ma, by the International Chronostratigraphic Chart of 2023.
_PERIODS = (
    ("Precambrian", "PC", 4567.0),
    ("Cambrian", "Cm", 538.8),
    ("Ordovician", "O", 485.4),
    ("Silurian", "S", 443.8),
    ("Devonian", "D", 419.2),
    ("Carboniferous", "C", 358.9),
    ("Permian", "P", 298.9),
    ("Triassic", "Tr", 251.902),
    ("Jurassic", "J", 201.4),
    ("Cretaceous", "K", 145.0),
    ("Paleogene", "Pg", 66.0),
    ("Neogene", "Ng", 23.03),
    ("Quaternary", "Q", 2.58),
)
_MILLIONS = {"ma", "my", "myr", "myrs", "mya", "million years"}
_BAND = 13  # pixels


def in_millions(data: Dataset) -> bool:
    return data.time_unit.casefold().replace(".", "") in _MILLIONS


def periods_on(
    time: Axis, data: Dataset, youngest: float | None
) -> tuple[list[str], Floats, Floats]:
    """The periods that the tree lived through, with where each starts and ends on the axis."""
    if not in_millions(data):
        raise InputError('Periods need a tree in millions of years. Give its unit of time as "Ma".')
    if data.has_fossils and youngest is None:
        raise InputError(
            "With fossils, periods need the age of the youngest tip: 0 if it is alive."
        )
    assert time.ruler is not None
    ages = [*(start for _, _, start in _PERIODS), 0.0]
    edges = np.clip([time.ruler.position(age) for age in ages], 0, time.ruler.height)
    seen = np.flatnonzero(np.diff(edges) > 0)
    return [_PERIODS[at][0] for at in seen], edges[seen], edges[seen + 1]


def with_periods(figure: Figure, data: Dataset, youngest: float | None) -> Figure:
    """Every other period shaded, and each named in a band at the foot if its name fits there."""
    names, starts, ends = periods_on(figure.x, data, youngest)
    starts, ends = np.clip([starts, ends], *figure.x.limits)
    (bottom, top), (width, height) = figure.y.limits, figure.frame
    foot = bottom - _BAND * (top - bottom) / (height - _BAND)
    letters = (
        (ends - starts) / np.ptp(figure.x.limits) * width / (style.LETTER * style.SMALLEST_TEXT)
    )
    symbols = {name: symbol for name, symbol, _ in _PERIODS}
    texts = [
        next((text for text in (name, symbols[name]) if len(text) < room), "")
        for name, room in zip(names, letters, strict=True)
    ]
    words = xy((starts + ends) / 2, (foot + bottom) / 2, text=np.array(texts, object))
    layers = {
        "periods": Layer(
            "boxes", spans(starts[::2], foot, ends[::2], top), style.MUTED, alpha=0.13
        ),
        "period band": Layer("boxes", spans(starts, foot, ends, bottom), style.MUTED, alpha=0.16),
        "period names": Layer("labels", words, size=style.SMALLEST_TEXT, align="center"),
    }
    short = [
        f"{text}, {name}" for text, name in zip(texts, names, strict=True) if text not in ("", name)
    ]
    spelt = f" ({'; '.join(short)})" if short else ""
    caption = f"{figure.caption} Bands are geological periods{spelt}."
    return replace(
        figure,
        layers=layers | figure.layers,
        y=replace(figure.y, limits=(foot, top)),
        caption=caption,
    )
