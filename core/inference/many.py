"""One analysis over every tree of a posterior sample, and over many trait columns."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from traitscope.bounded.settings import BoundSetting, read_grid
from traitscope.calibration.bootstrap import check_settings
from traitscope.checks import whole_number
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade
from traitscope.engine.tip_errors import tip_errors
from traitscope.errors import InputError
from traitscope.inference.many_jobs import Batch, Task, TaskOutcome, run_plan
from traitscope.inference.many_result import ManyFits
from traitscope.models import MODELS, batch_of, settings_of
from traitscope.multirate.choice import Lambda, check_lambda
from traitscope.multirate.problem import TieRule
from traitscope.multirate.settings import check_ties
from traitscope.notes import Note
from traitscope.parallel import Progress
from traitscope.readers.loading import trait_columns
from traitscope.readers.sources import as_trees, table_for
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import Table
from traitscope.readers.trees.tree_file import TreeFile
from traitscope.wording import count

USUAL_MODELS = ("multirate", "bounded")
_Numbered = tuple[int, str, Any]


def analyse_many(
    trees: Any,
    traits: Any = None,
    trait: str | Sequence[str] | None = None,
    log: bool = False,
    se: Any = "auto",
    *,
    logit: bool = False,
    logged: bool = False,
    rooted: bool = False,
    species: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    time_unit: str = "",
    groups: Any = None,
    clades: Mapping[str, Clade] | None = None,
    burnin: int = 0,
    max_trees: int | None = None,
    models: str | Sequence[str] | None = None,
    lam: Lambda = "auto",
    ties: TieRule = "rounded",
    lower: BoundSetting | Mapping[str, BoundSetting] = "min",
    upper: BoundSetting | Mapping[str, BoundSetting] = "max",
    grid: int | str = "auto",
    inside: bool = False,
    replicates: int = 199,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ManyFits:
    """Fit and test each trait on each tree. A tree that fails is reported, and the rest are kept.

    Parameters
    ----------
    trees
        A file of trees, a toytree MultiTree, or a list of anything that `load` takes as a tree.
        Or a list of data sets, which need no `traits`.
    traits, log, logit, logged, rooted, species, sheet, decimal, time_unit, groups, clades
        As in `load`.
    trait
        A column or a list of columns; by default every column of numbers.
    se
        "auto", None or "fit" as in the fits; or standard errors as in `load`, with a list of
        columns for several traits.
    burnin, max_trees
        Skip the first `burnin` trees, then use at most `max_trees`, evenly spaced.
    models
        Any of the models that `traitscope fit --model` takes: by default "multirate" and
        "bounded", and "groups" if `groups` is given. Any other setting of theirs is given by name.
    lam, ties, lower, upper, grid
        As in `fit_multirate` and `fit_bounded`. A bound may also be a dict by column, and the
        columns that it leaves out get their extreme.
    inside
        Rates stay inside the bounds that are numbers. With this, they stay inside the others too.
    replicates, seed
        For each model's test; 0 replicates skip the tests. Every tree and trait uses this seed,
        so a row equals the analysis of that tree alone, on any number of workers.
    executor, progress
        Where the jobs run (by default in threads), and a function of (work done, in all).
    """
    if models is None:
        models = USUAL_MODELS if groups is None else (*USUAL_MODELS, "groups")
    models = (models,) if isinstance(models, str) else tuple(models)
    if not models or set(models) - set(MODELS):
        raise InputError(f"models is {models!r}. Choose from {', '.join(MODELS)}.")
    for name in settings.keys() - settings_of(*(a for m in models for a in batch_of(m))).keys():
        raise InputError(f"None of these models has the setting {name}.")
    check_settings(replicates, seed, optional=True)
    check_lambda(lam)
    check_ties(ties)
    read_grid(grid, n_tips=3)  # Each tree then has a limit of its own.
    notes: list[Note] = []
    is_rule = se is None or (isinstance(se, str) and se in ("auto", "fit"))
    if isinstance(trees, list | tuple) and trees and all(isinstance(t, Dataset) for t in trees):
        table, tasks = None, _tasks_of(trees)
    else:
        trees = trees if traits is not None else as_trees(trees)  # Its file holds the traits too.
        chosen = _thinned(list(_each_tree(trees, notes)), burnin, max_trees, notes)
        table = table_for(trees, traits, species=species, sheet=sheet, decimal=decimal)
        errors_by_column = _columns(chosen, table, trait, None if is_rule else se, groups)
        tasks = [Task(*tree, *column) for tree in chosen for column in errors_by_column]
    columns = {task.column for task in tasks}
    loading: dict[str, Any] = {"log": log, "logit": logit, "rooted": rooted, "time_unit": time_unit}
    loading |= {"logged": logged, "groups": groups, "clades": clades}
    bounds = {"lower": lower, "upper": upper}
    for bound in bounds.values():
        for name in set(bound) - columns if isinstance(bound, Mapping) else ():
            raise InputError(f"There is a bound for {name!r}, which is not one of the traits.")
    settings |= {"lam": lam, "ties": ties, **bounds, "grid": grid, "replicates": replicates}
    settings |= {"se": se if is_rule else "auto", "seed": seed}
    plan = Batch(table, loading, models, settings, inside)
    done = list(zip(tasks, run_plan(plan, tasks, executor, progress), strict=True))
    first = next((task for task, outcome in done if outcome.row), None)
    if first is None:
        raise InputError(f"Nothing could be fitted. {done[0][1].failures[0][1]}")
    n_trees = len({task.number for task in tasks})
    sizes = {"n_trees": n_trees, "n_traits": len(columns), "replicates": replicates}
    scale = "log" if log else "logit" if logit else None
    data, tables = plan.load(first), _tables(done)
    notes += _usual_notes(done, data.notes)
    errors = tip_errors(data, settings["se"])
    about: dict[str, Any] = {
        "data": data,
        "errors": replace(errors, notes=()),
        "notes": tuple(notes),
        **sizes,
    }
    return ManyFits(scale=scale, seed=seed, _tables=tables, **about)


def _tasks_of(sets: Sequence[Dataset]) -> list[Task]:
    """A trait's first data set counts as its tree 1, and so on."""
    seen: Counter[str] = Counter()
    tasks = []
    for data in sets:
        seen[data.trait] += 1
        tasks.append(Task(seen[data.trait], "", data, data.trait, None))
    return tasks


def _each_tree(trees: Any, notes: list[Note]) -> Iterator[tuple[str, Any]]:
    """Each tree with its name. Files are read here, since workers may not see them."""
    alone = isinstance(trees, str | os.PathLike | TreeFile) or hasattr(trees, "treenode")
    for source in [trees] if alone or not isinstance(trees, Iterable) else trees:
        try:
            found = as_trees(source)
        except InputError as error:
            yield "", error
            continue
        if isinstance(found, TreeFile):
            notes += found.notes
            yield from ((name, found.only(at)) for at, name in enumerate(found.names))
        else:
            yield "", found[0]


def _thinned(
    trees: list[tuple[str, Any]], burnin: int, most: int | None, notes: list[Note]
) -> list[_Numbered]:
    if not trees:
        raise InputError("There are no trees. Give at least one.")
    if all(isinstance(tree, InputError) for _, tree in trees):
        raise trees[0][1]
    whole_number("burnin", burnin, 0, len(trees) - 1)
    size = len(trees) - burnin
    if most is not None:
        whole_number("max_trees", most, 1, 10**9)
        size = min(size, most)
    if size < len(trees):
        text = (
            f"Used {size:,} of {count(len(trees), 'tree')}, evenly spaced from tree {burnin + 1:,}."
        )
        notes.append(Note("thinned", text))
    places = np.linspace(burnin, len(trees) - 1, size).round().astype(int).tolist()
    return [(at + 1, *trees[at]) for at in places]


def _columns(
    trees: list[_Numbered], table: Table, trait: Any, se: Any, groups: Any
) -> list[tuple[str, Any]]:
    """Each trait's column with its standard errors."""
    errors = list(se) if isinstance(se, list | tuple) else [se]
    if trait is None:
        taken = {name.casefold() for name in (*errors, groups) if isinstance(name, str)}
        trait = [name for name in _numeric(trees, table) if name.casefold() not in taken]
    names = list(dict.fromkeys(map(str, [trait] if np.ndim(trait) == 0 else trait)))
    if se is None or (isinstance(se, str) and se == REPLICATES):
        errors *= len(names)
    if not names or len(errors) != len(names):
        raise InputError(
            f"There {'is' if len(names) == 1 else 'are'} {count(len(names), 'trait')}. Name at "
            "least one, and if there are standard errors, give one column of them for each."
        )
    return list(zip(names, errors, strict=True))


def _numeric(trees: list[_Numbered], table: Table) -> list[str]:
    """The columns of numbers, as the first usable tree finds them."""
    errors = []
    for _, _, tree in trees:
        try:
            if isinstance(tree, InputError):
                raise tree
            return trait_columns(tree, table)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _usual_notes(done: list[tuple[Task, TaskOutcome]], said: tuple[Note, ...]) -> list[Note]:
    """The notes that hold on every tree, and a pointer to the others."""
    made: dict[str, list[list[Note]]] = {}
    for task, outcome in done:
        if outcome.row:
            made.setdefault(task.column, []).append(outcome.notes)
    usual = {
        trait: [note for note in first if note not in said and all(note in n for n in others)]
        for trait, (first, *others) in made.items()
    }
    notes = [
        note
        if all(note in own for own in usual.values())
        else Note(note.code, f"{trait}: {note}", full=f"{trait}: {note.full}")
        for trait in usual
        for note in usual[trait]
    ]
    every = {note for _, outcome in done for note in outcome.notes}
    if rest := every.difference(said, *usual.values()):
        text = f"The table of changes has {count(len(rest), 'more note')}, on some trees."
        notes.append(Note("more-notes", text))
    return list(dict.fromkeys(notes))


def _tables(done: list[tuple[Task, TaskOutcome]]) -> dict[str, Any]:
    import pandas as pd

    fits = [
        {"tree": task.number, "tree_name": task.name, "trait": task.column, **outcome.row}
        for task, outcome in done
        if outcome.row
    ]
    sizes = [len(outcome.tip_names) for _, outcome in done]
    tip_rates = {
        "tree": np.repeat([task.number for task, _ in done], sizes),
        "trait": np.repeat(np.array([task.column for task, _ in done], dtype=object), sizes),
        "tip": [name for _, outcome in done for name in outcome.tip_names],
        "rate": np.concatenate([outcome.tip_rates for _, outcome in done]),
        "fragile": np.concatenate([outcome.fragile for _, outcome in done]),
    }
    failures = [
        (task.number, task.name, task.column, *failure)
        for task, outcome in done
        for failure in outcome.failures
    ]
    notes = Counter(
        (task.column, note.full) for task, outcome in done for note in dict.fromkeys(outcome.notes)
    )
    return {
        "fits": pd.DataFrame(fits),
        "tip_rates": pd.DataFrame(tip_rates),
        "failures": pd.DataFrame(
            failures, columns=["tree", "tree_name", "trait", "step", "message"]
        ),
        "changes": pd.DataFrame(
            [(*key, n) for key, n in notes.items()], columns=["trait", "note", "trees"]
        ),
    }
