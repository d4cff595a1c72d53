"""Figures of the hunt for a pattern: the mystery data, a false discovery, and a fair test."""

from typing import Any

import numpy as np

from traitscope.app.figures import style
from traitscope.app.figures.spec import Axis, Figure, Layer, padded, spans, xy
from traitscope.app.learn.lesson import PROCESS_NAMES
from traitscope.app.learn.path_figures import LABEL_SIZE, history
from traitscope.app.learn.rate_figures import tree_with_traits
from traitscope.data.dataset import Dataset


def mystery_tree(data: Dataset, stage: str, evidence: Any) -> Figure:
    """Grey to look at, then painted with the fitted rates, and at last with the true ones."""
    if stage == "reveal":
        return tree_with_traits(
            data, data.truth.node_log_rates, "True rates (blue slow, yellow fast)"
        )
    if evidence and evidence.rates.data is data:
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
    return _against_luck(test, "Does the rate vary?", "Gain in fit from varying rates")


def bounds_against_luck(test: Any) -> Figure:
    return _against_luck(test, "Are there bounds?", "Gain in fit from bounds")


def _against_luck(test: Any, title: str, statistic: str) -> Figure:
    """A test's simulated statistics as a histogram, with the data's own marked; or a prompt."""
    if test:
        limits = padded([*test.null_statistics, test.statistic], 0.06)
        counts, edges = np.histogram(test.null_statistics, 20, padded(limits, -0.05))
        observed = np.array([test.statistic])
    else:
        limits, counts, edges, observed = (0, 10), np.zeros(0), np.zeros(1), np.zeros(0)
    top, gap = 1.25 * counts.max(initial=10), 0.003 * np.ptp(limits)
    bars = spans(edges[:-1] + gap, 0, edges[1:] - gap, counts)
    inset = np.clip(observed, *padded(limits, -0.1))
    prompt = xy(np.mean(limits), 0.5 * top, text="" if test else "The simulations will appear here")
    layers = {
        "luck": Layer("boxes", bars, style.MUTED, alpha=0.7),
        "observed": Layer("segments", spans(observed, 0, observed, 0.89 * top), style.ORANGE, 4),
        "yours": Layer(
            "labels", xy(inset, 0.94 * top, text="Your data"), size=LABEL_SIZE + 1, align="center"
        ),
        "prompt": Layer("labels", prompt, style.MUTED, LABEL_SIZE + 2, align="center"),
    }
    return Figure(layers, Axis(statistic, limits), Axis("Simulated data sets", (0, top)), title)
