"""Figures of the hunt for a pattern: the mystery data, a false discovery, and a fair test."""

from typing import Any

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer, padded, spans, xy
from traitscope.app.learn.lesson import PROCESS_NAMES
from traitscope.app.learn.path_figures import LABEL_SIZE, history
from traitscope.app.learn.rate_figures import tree_with_traits
from traitscope.app.learn.readings import matched
from traitscope.data.dataset import Dataset


def mystery_tree(data: Dataset, stage: str, evidence: Any) -> Figure:
    """Grey to look at, then painted with the fitted rates, and at last with the true ones."""
    if stage == "reveal":
        return tree_with_traits(
            data, data.truth.node_log_rates, "True rates (blue slow, yellow fast)"
        )
    if stage == "fit" and evidence and evidence.rates.data is data:
        title = "Fitted rates (blue slow, yellow fast)"
        return tree_with_traits(data, evidence.rates.node_log_rates, title)
    return tree_with_traits(data, None, "The tree, and each species' trait")


def mystery_history(data: Dataset, stage: str) -> Figure:
    if stage == "reveal":
        return history(data, f"The truth: {PROCESS_NAMES[data.truth.model]}")
    return history(data, "Histogram of today's species", revealed=False)


def false_bounds(data: Dataset) -> Figure:
    """The unbounded paths, under bounds at the extreme tips."""
    extremes = float(data.values.min()), float(data.values.max())
    return history(data, "True paths, and the fitted “bounds” (dashed)", fitted=extremes)


def rates_against_luck(test: Any) -> Figure:
    return _against_luck(test, "Does the rate vary?", "How much better varying rates fit")


def bounds_against_luck(test: Any) -> Figure:
    return _against_luck(test, "Are there bounds?", "How much better bounds fit")


def _against_luck(test: Any, title: str, statistic: str) -> Figure:
    """The simulations as a histogram that is split at the data, so no bar lies on both sides."""
    simulated, observed = np.sort(test.null_statistics), test.statistic
    width = np.ptp(padded([*simulated, observed])) / 20
    place = np.floor((simulated - observed) / width)
    striking = np.arange(len(simulated)) >= len(simulated) - matched(test)
    bins, counts = np.unique(
        np.where(striking, np.maximum(place, 0), np.minimum(place, -1)), return_counts=True
    )
    left, top = observed + width * bins, 1.3 * max(counts.max(), 10)
    limits = padded([left[0], left[-1] + width, observed], 0.04)

    def bars(side: Any) -> dict:
        return spans(left[side] + 0.05 * width, 0, left[side] + 0.95 * width, counts[side])

    label = xy(np.clip(observed, *padded(limits, -0.12)), 0.94 * top, text="Your data")
    key = xy(limits[1], 0.8 * top, text=f"Blue: {matched(test)} did as well")
    layers = {
        "luck": Layer("boxes", bars(bins < 0), style.MUTED, alpha=0.7),
        "as good": Layer("boxes", bars(bins >= 0), style.BLUE, alpha=0.8),
        "observed": Layer("segments", spans(observed, 0, observed, 0.89 * top), style.ORANGE, 3),
        "yours": Layer("labels", label, size=LABEL_SIZE + 1, align="center"),
        "key": Layer("labels", key, style.BLUE, LABEL_SIZE, align="right"),
    }
    return Figure(layers, Axis(statistic, limits), Axis("Simulated data sets", (0, top)), title)
