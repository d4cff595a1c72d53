"""From values on the whole tree to the tips that a model is fitted to."""

from dataclasses import replace

import numpy as np

from traitscope.arrays import Flags
from traitscope.data.dataset import Dataset
from traitscope.data.pruning import prune
from traitscope.errors import InputError
from traitscope.notes import Note, change
from traitscope.readers.tables.standard_errors import fill_errors
from traitscope.readers.trees.checks import describe_pruning, describe_shape
from traitscope.wording import count, some


def fitted_part(data: Dataset) -> Dataset:
    """Drop tips without a value, merge those at distance zero, and see that enough are left."""
    keep = ~np.isnan(data.values)
    _check_enough(data, keep)
    pruned = prune(data.tree, keep)
    data = fill_errors(data.subset(pruned, keep, describe_pruning(data.tree, pruned)))
    keep, notes = _merge_coincident(data)
    if notes:
        _check_enough(data, keep)
        data = data.subset(prune(data.tree, keep), keep, notes)
    return replace(data, notes=(*data.notes, *describe_shape(data.tree)))


def _check_enough(data: Dataset, keep: Flags) -> None:
    values = data.values[keep]
    if len(values) < 3:
        names = some(data.tree.tip_names[tip] for tip in np.flatnonzero(keep))
        raise InputError(
            f"A fit needs at least three tips, but {data.trait} has a value for {len(values)} of "
            f"the tree's {len(keep):,}{f' ({names})' if names else ''}. Check that the names match "
            "and that the column is filled."
        )
    if np.ptp(values) <= max(1e-13 * np.abs(values).max(), 1e-50):
        raise InputError(
            f"{data.trait} is constant: it is {values[0]:.6g} at every tip, so there is no change "
            "to fit. Choose a trait that varies."
        )


def _merge_coincident(data: Dataset) -> tuple[Flags, list[Note]]:
    """Of exactly known tips at distance zero, keep one of each value."""
    names = data.tree.tip_names
    keep, merged = np.ones(len(names), bool), []
    for group in data.tree.coincident_tips:
        exact = group if data.se is None else group[data.se[group] == 0]
        first: dict[float, int] = {}
        for tip in sorted(exact, key=names.__getitem__):
            if (kept := first.setdefault(data.values[tip], tip)) != tip:
                keep[tip] = False
                merged.append(f"{names[tip]} into {names[kept]}")
    what = f"Merged {count(len(merged), 'tip')} into another of equal value at distance zero"
    return keep, change("merged-tips", what, merged)
