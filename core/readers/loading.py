"""From a tree and a table to a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from traitscope.data.dataset import Dataset
from traitscope.data.group_cells import describe_uncertain
from traitscope.data.groups import CLADES, from_maps
from traitscope.data.pruning import prune
from traitscope.data.scales import Scale, transformed
from traitscope.data.tree import Clade, Tree
from traitscope.errors import InputError
from traitscope.notes import Note, listed
from traitscope.readers.error_sources import error_column, tip_errors
from traitscope.readers.files import reading
from traitscope.readers.fitted_part import fitted_part
from traitscope.readers.sources import as_trees, table_for
from traitscope.readers.tables.choice import check_unnamed_trait, choose_sheet, describe_choice
from traitscope.readers.tables.group_column import column_groups, group_column
from traitscope.readers.tables.numbers import read_numbers
from traitscope.readers.tables.records import Column, Records
from traitscope.readers.tables.tip_values import tip_means
from traitscope.readers.trees.ancestors import ancestors_as_tips
from traitscope.readers.trees.checks import describe_pruning
from traitscope.readers.trees.chosen import chosen_tree
from traitscope.readers.trees.maps import maps_of
from traitscope.readers.trees.newick import WrittenTree
from traitscope.wording import count, quote

_LONGEST_UNIT = 40


def load(
    tree: Any,
    traits: Any = None,
    trait: str | None = None,
    log: bool = False,
    se: Any = None,
    *,
    logit: bool = False,
    logged: bool = False,
    tree_index: int = 0,
    rooted: bool = False,
    species: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    time_unit: str = "",
    groups: Any = None,
    clades: Mapping[str, Clade] | None = None,
) -> Dataset:
    """Match a tree to a trait, ready to fit.

    Parameters
    ----------
    tree
        The path of a Newick or NEXUS file, the text of one, a ToyTree or a `Tree`.
    traits
        The path of a CSV, TSV, space-separated, xlsx or NEXUS file, a DataFrame, a Series or a
        dict. The species are found by their names, and rows of one species are averaged. It may be
        left out if the tree's own file has a continuous matrix.
    trait
        The trait's column, or its name in a table with a row for each species and trait. It may be
        left out if there is only one.
    log, logit
        Fit the natural log of the trait, or the logit of a proportion or a percentage.
    logged
        The column holds logarithms already, so the tests need not try its log.
    se
        Standard errors, on the scale of the table: a column's name, "replicates" to take them
        from the spread of each species' rows, or a Series or dict by species.
    tree_index
        Which tree to use from a file of several, counting from 0.
    rooted
        Take the base of the tree as its root, even if the tree looks unrooted.
    species
        The heading of the species, or "genus + epithet" for two. By default it is the column that
        names most tips.
    sheet
        The name of a workbook's sheet, or the title of a NEXUS matrix. By default it is the one
        with the trait that names most tips.
    decimal
        "." or ",", for a table that leaves in doubt what "1,234" means.
    time_unit
        The unit of the branch lengths, such as "Myr". It labels results and changes no number.
    groups
        The column with each species' group, or anything that `Dataset.group_by` takes. Without
        it, a SIMMAP tree's states are the groups.
    clades
        Names for clades, as for `Dataset.name_clades`.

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
    if logged and (log or logit):
        raise InputError("A trait that is logged already takes no log or logit.")
    scale: Scale = "log" if log else "logit" if logit else None
    notes: list[Note] = []
    trees, unit = as_trees(tree), _time_unit(time_unit)
    written = chosen_tree(trees, tree_index, rooted, notes)
    table = table_for(trees, traits, species=species, sheet=sheet, decimal=decimal)
    with reading("table", table.name):
        choice = choose_sheet(table, written.names, trait)
        records = choice.records.checked()
        notes += describe_choice(table, choice)
        se_name = error_column(records, se)
        grouping = _group_column(records, groups)
        others = se_name, grouping.name if grouping else None
        column = records.only_trait(*others) if trait is None else records.column(trait)
        if trait is None:
            check_unnamed_trait(choice, column.name)
        for other, role in zip(others, ("standard error", "groups"), strict=True):
            if column.name == other:
                raise InputError(f"{quote(column.name)} cannot be both the trait and its {role}.")
        numbers = read_numbers(records, column, table.decimal)
        ancestors = _measured_ancestors(written, records, notes)
        maps = maps_of(trees, written, notes) if groups is None else []
        whole, maps = ancestors_as_tips(written.tree, maps, ancestors)
        means = tip_means(records, numbers, whole.tip_names, scale, notes)
        errors = tip_errors(se_name or se, table, records, means, scale, notes)
        found, remarks = column_groups(grouping, whole.tip_names) if grouping else (None, [])
    name = f"{scale}({column.name})" if scale else column.name
    values = transformed(means.mean, scale)
    about: dict[str, Any] = {"groups": found or from_maps(whole, maps)}
    about["scale"] = "log" if logged else scale
    data = Dataset(whole, values, errors, name, (*notes, *remarks), unit, **about)
    return _grouped(data, groups if grouping is None else None, clades, grouping)


def _group_column(records: Records, groups: Any) -> Column | None:
    if not isinstance(groups, str) or (groups == CLADES and records.name_of(groups) is None):
        return None
    return group_column(records, groups)


def _grouped(whole: Dataset, groups: Any, clades: Any, column: Column | None) -> Dataset:
    """Clades are found on the whole tree, so a tip without a value can still span one."""
    whole = whole.name_clades(clades) if clades else whole
    whole = whole if groups is None else whole.group_by(groups)
    data = fitted_part(whole)
    if (column or groups is not None) and data.groups is None:
        raise InputError(f"The tips that have a value of {data.trait} are all in one group.")
    lost = {name for _, name in whole.tree.clade_names} - {n for _, n in data.tree.clade_names}
    notes = [note for note in data.notes if note.code != "uncertain-groups"]
    notes += listed("lost-clades", "Too few tips have a value to keep these clades", sorted(lost))
    notes += describe_uncertain(data.groups, data.tree.tip_names) if data.groups else []
    return replace(data, notes=tuple(notes))


def load_tree(
    tree: Any, tree_index: int = 0, rooted: bool = False, notes: list[Note] | None = None
) -> Tree:
    """A tree without traits, checked and tidied as `load` does. Changes are added to `notes`."""
    notes = [] if notes is None else notes
    whole = chosen_tree(as_trees(tree), tree_index, rooted, notes).tree
    pruned = prune(whole, np.ones(whole.n_tips, bool))
    notes += describe_pruning(whole, pruned)
    return pruned.tree


def trait_columns(
    tree: Any,
    table: Any = None,
    tree_index: int = 0,
    *,
    species: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
) -> list[str]:
    """The traits of a table that have numbers for the tree's tips; at least one.

    The arguments are as in `load`.
    """
    trees = as_trees(tree)
    names = chosen_tree(trees, tree_index, True, []).names
    table = table_for(trees, table, species=species, sheet=sheet, decimal=decimal)
    with reading("table", table.name):
        return choose_sheet(table, names).records.checked().trait_choices()


def _time_unit(unit: Any) -> str:
    text = " ".join(unit.split()) if isinstance(unit, str) else unit or ""
    if not isinstance(text, str) or len(text) > _LONGEST_UNIT or not text.isprintable():
        raise InputError(
            f'The time unit is a name of up to {_LONGEST_UNIT} characters, such as "Myr", not '
            f"{quote(str(unit))}."
        )
    return text


def _measured_ancestors(
    written: WrittenTree, records: Records, notes: list[Note]
) -> dict[int, str]:
    """The named nodes with one child that have a row in the table. The others only name clades."""
    reached, places = records.unmatched.reached, records.layout.index.exact
    found = {node: name for node, name in written.ancestors.items() if reached[places[name]]}
    what = f"Gave a tip to {count(len(found), 'named node')} with one child and a row in the table"
    notes += listed("named-ancestors", what, found.values())
    return found
