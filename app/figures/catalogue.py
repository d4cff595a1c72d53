"""Which figures each kind of result has."""

from collections.abc import Callable
from typing import Any, NamedTuple

from traitscope.app.figures.density import density_through_time
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.spread import expected_spread
from traitscope.app.figures.traitgram import traitgram
from traitscope.app.figures.tree import rate_fan, rate_tree
from traitscope.bounded.result import BoundedFit
from traitscope.errors import InputError
from traitscope.gaussian.result import GaussianFit
from traitscope.multirate.result import MultirateFit


class _Entry(NamedTuple):
    caption: str
    draw: Callable[..., Figure]


def _tree(fit: MultirateFit, **options: Any) -> Figure:
    return rate_tree(fit.data, fit.node_log_rates, **options)


def _fan(fit: MultirateFit, **options: Any) -> Figure:
    return rate_fan(fit.data, fit.node_log_rates, **options)


def _traitgram(fit: MultirateFit, **options: Any) -> Figure:
    return traitgram(fit.data, fit.node_values, fit.node_log_rates, **options)


_FIGURES: dict[type, dict[str, _Entry]] = {
    MultirateFit: {
        "tree": _Entry("The tree, painted by the rate of evolution", _tree),
        "fan": _Entry("The painted tree as a fan", _fan),
        "traitgram": _Entry("Ancestral values through time, painted by rate", _traitgram),
    },
    BoundedFit: {
        "density": _Entry("The bounded process spreading from the root", density_through_time),
    },
    GaussianFit: {"spread": _Entry("The expected spread, with the tips", expected_spread)},
}


def kinds(result: object) -> dict[str, str]:
    """The names of a result's figures, each with a caption. The first is its default."""
    return {kind: entry.caption for kind, entry in _entries(result).items()}


def draw(result: object, kind: str | None = None, **options: Any) -> Figure:
    """One of a result's figures."""
    entries = _entries(result)
    if kind is not None and kind not in entries:
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(entries)}.')
    return entries[kind or next(iter(entries))].draw(result, **options)


def _entries(result: object) -> dict[str, _Entry]:
    for kind, entries in _FIGURES.items():
        if isinstance(result, kind):
            return entries
    raise InputError(f"A {type(result).__name__} has no figure.")
