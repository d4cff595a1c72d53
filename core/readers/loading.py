"""From a tree and a table to a `Dataset`."""

from dataclasses import replace
from typing import Any

import numpy as np

from traitscope.arrays import Flags, Floats
from traitscope.data.dataset import Dataset
from traitscope.data.names import TipIndex
from traitscope.data.pruning import prune
from traitscope.data.scales import Scale, slope, transformed
from traitscope.data.tree import Tree
from traitscope.errors import InputError
from traitscope.notes import Note, change
from traitscope.readers.sources import as_table, as_trees
from traitscope.readers.tables import standard_errors, tip_values
from traitscope.readers.tables.columns import find_column, only_trait, trait_choices
from traitscope.readers.tables.layout import Records, find_records
from traitscope.readers.tables.mixed_tables import check_one_table
from traitscope.readers.tables.standard_errors import REPLICATES, fill_errors
from traitscope.readers.trees.checks import checked_tree, describe_pruning, describe_shape
from traitscope.readers.trees.tree_file import TreeFile
from traitscope.wording import count, quote, reading, some


def load(
    tree: Any,
    traits: Any,
    trait: str | None = None,
    log: bool = False,
    se: Any = None,
    *,
    logit: bool = False,
    tree_index: int = 0,
    rooted: bool = False,
) -> Dataset:
    """Match a tree to a trait, ready to fit.

    Parameters
    ----------
    tree
        The path of a Newick or NEXUS file, the text of one, a ToyTree or a `Tree`.
    traits
        The path of a CSV, TSV, space-separated or xlsx file, a DataFrame, a Series or a dict.
        The species are found by their names, and rows of one species are averaged.
    trait
        The trait's column. It may be left out if only one column holds numbers.
    log, logit
        Fit the natural log of the trait, or the logit of a proportion.
    se
        Standard errors, on the scale of the table: a column's name, "replicates" to take them
        from the spread of each species' rows, or a Series or dict by species.
    tree_index
        Which tree to use from a file of several, counting from 0.
    rooted
        Take the base of the tree as its root, even if the tree looks unrooted.

    Returns
    -------
    Dataset
        Its `notes` name everything that was dropped, averaged, merged or ignored.

    Raises
    ------
    InputError
        If the input cannot be used. The message says what is wrong, where, and what to do.
    """
    if log and logit:
        raise InputError("Choose the log or the logit, not both.")
    scale: Scale = "log" if log else "logit" if logit else None
    notes: list[Note] = []
    whole = _chosen_tree(tree, tree_index, rooted, notes)
    table, index = as_table(traits), TipIndex(whole.tip_names)
    with reading("table", table.name):
        records = find_records(table, index, "" if trait is None else str(trait))
        notes += records.notes
        se_column = _error_column(records, se)
        trait = only_trait(records, se_column) if trait is None else find_column(records, trait)
        if trait == se_column:
            raise InputError(f"{quote(trait)} cannot be both the trait and its standard error.")
        check_one_table(records, index, trait)
        means = tip_values.tip_means(records, index, trait, scale, notes)
        errors = _errors(se_column or se, records, index, means, scale, notes)
    values = transformed(means.mean, scale)
    name = f"{scale}({trait})" if scale else trait
    return _fitted_part(Dataset(whole, values, errors, name, tuple(notes), scale=scale))


def load_tree(
    tree: Any, tree_index: int = 0, rooted: bool = False, notes: list[Note] | None = None
) -> Tree:
    """A tree without traits, checked and tidied as `load` does. Changes are added to `notes`."""
    notes = [] if notes is None else notes
    whole = _chosen_tree(tree, tree_index, rooted, notes)
    pruned = prune(whole, np.ones(whole.n_tips, bool))
    notes += describe_pruning(whole, pruned)
    return pruned.tree


def trait_columns(tree: Any, table: Any, tree_index: int = 0) -> list[str]:
    """The columns of a table that hold numbers for the tree's tips; at least one."""
    index = TipIndex(_chosen_tree(tree, tree_index, True, []).tip_names)
    table = as_table(table)
    with reading("table", table.name):
        return trait_choices(find_records(table, index))


def _chosen_tree(source: Any, index: int, rooted: bool, notes: list[Note]) -> Tree:
    trees, name = as_trees(source), ""
    if not isinstance(index, int | np.integer) or not 0 <= index < len(trees):
        raise InputError(
            f"There is no tree at index {index!r}: there {'is' if len(trees) == 1 else 'are'} "
            f"{count(len(trees), 'tree')}, and the first has index 0."
        )
    if isinstance(trees, TreeFile):
        name = trees.name
        notes += trees.notes
        if len(trees) > 1:
            used = f"tree {index + 1:,} ({quote(trees.names[index])})"
            text = f"The file holds {len(trees):,} trees; {used} was used."
            notes.append(Note("one-tree", text, method=f"used {used} of {len(trees):,}"))
    written = replace(trees[index], rooted=True) if rooted else trees[index]
    with reading("tree", name):
        return checked_tree(written, notes)


def _error_column(records: Records, se: Any) -> str | None:
    if not isinstance(se, str) or (se == REPLICATES and se not in records.numeric):
        return None
    if se == "fit" and se not in records.columns:
        raise InputError('To fit one common standard error, give se="fit" to the fit function.')
    return find_column(records, se)


def _errors(
    se: Any,
    records: Records,
    index: TipIndex,
    means: tip_values.TipMeans,
    scale: Scale,
    notes: list[Note],
) -> Floats | None:
    """Each tip's standard error on the fitted scale."""
    if se is None:
        return None
    if hasattr(se, "items"):
        errors = standard_errors.named_errors(find_records(as_table(se), index), index, means)
    elif not isinstance(se, str):
        raise InputError(f'se is the name of a column, "{REPLICATES}", a Series or a dict.')
    elif se in records.numeric or se != REPLICATES:
        errors = standard_errors.column_errors(records, se, means, notes)
    else:
        return standard_errors.replicate_errors(means, index, scale, notes)
    if scale:
        how = f"to the {scale} scale by the delta method"
        text = f"Standard errors were carried {how}."
        notes.append(Note("delta-method", text, method=f"carried standard errors {how}"))
    return errors * slope(means.mean, scale)


def _fitted_part(data: Dataset) -> Dataset:
    """Drop tips without a value, merge those at distance zero, and see that enough are left."""
    keep = ~np.isnan(data.values)
    _check_enough(data, keep)
    pruned = prune(data.tree, keep)
    data = fill_errors(data.subset(pruned.tree, keep, describe_pruning(data.tree, pruned)))
    keep, notes = _merge_coincident(data)
    if notes:
        _check_enough(data, keep)
        data = data.subset(prune(data.tree, keep).tree, keep, notes)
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
