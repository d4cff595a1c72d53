"""A user's two files, on their way to a data set. Only their contents come here, never a path."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import param

from traitscope.app.models.live import Live
from traitscope.app.models.sources import Source
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError, UnrootedTreeError
from traitscope.inference.many import analyse_many
from traitscope.readers.loading import load, load_tree, trait_columns
from traitscope.readers.overview import TableChoices, table_choices
from traitscope.readers.sources import as_table
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import Table, read_table
from traitscope.readers.trees.tree_file import TreeFile, read_trees

TRANSFORMS = ("none", "log", "logit")


@dataclass(frozen=True, eq=False)
class File:
    name: str
    contents: bytes


@dataclass(frozen=True)
class Reading:
    """How far the files got. `data` is None until both are read and a trait is settled.

    Attributes
    ----------
    sheet, species, decimal, trait, transform, se
        The user's choices, less any that do not apply to these files.
    chosen
        What the reader made of the table, and the alternatives.
    own_matrix
        Whether the traits come from the tree's file.
    unrooted
        Whether the problem is that the tree seems to have no root.
    """

    tree_names: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    sheet: str | None = None
    species: str | None = None
    decimal: str | None = None
    trait: str | None = None
    transform: str = "none"
    se: str | None = None
    chosen: TableChoices = field(default_factory=TableChoices)
    own_matrix: bool = False
    source: Source | None = None
    data: Dataset | None = None
    problem: str = ""
    unrooted: bool = False


class Upload(Live):
    """Reads and matches the files whenever one of them, or a choice, changes."""

    tree = param.ClassSelector(class_=File)
    table = param.ClassSelector(class_=File)
    tree_index = param.Integer(0, bounds=(0, None))
    rooted = param.Boolean(doc="Take the base of a tree that looks unrooted as its root.")
    time_unit = param.String()
    sheet = param.String(None, allow_None=True)
    species = param.String(None, allow_None=True)
    decimal = param.Selector(objects=[None, ".", ","])
    trait = param.String(None, allow_None=True)
    transform = param.Selector(objects=list(TRANSFORMS))
    se = param.String(None, allow_None=True, doc='A column, or "replicates".')
    settings = (
        *("tree", "table", "tree_index", "rooted", "time_unit"),
        *("sheet", "species", "decimal", "trait", "transform", "se"),
    )

    def __init__(self, **params: Any) -> None:
        self._parsed: dict[Any, tuple[File, Any]] = {}
        super().__init__(self._read, {}, **params)

    def _parse(self, reader: Any, file: File | None) -> Any:
        """Each file is parsed once, however many choices are tried on it."""
        if file is not None and self._parsed.get(reader, (None,))[0] is not file:
            self._parsed[reader] = file, reader(file.contents, file.name)
        return file and self._parsed[reader][1]

    def _read(self, **settings: Any) -> Reading:
        reading = Reading()
        try:
            for further in self._steps(**settings):
                reading = further
        except InputError as error:
            unrooted = isinstance(error, UnrootedTreeError)
            return replace(reading, problem=str(error), unrooted=unrooted)
        return reading

    def _steps(
        self,
        tree: File | None,
        table: File | None,
        tree_index: int,
        rooted: bool,
        time_unit: str,
        **choices: Any,
    ) -> Iterator[Reading]:
        """What is known after each step, so that the controls can mend the step that fails."""
        yield (reading := Reading(**choices))
        trees = self._parse(read_trees, tree)
        if trees:
            yield (reading := replace(reading, tree_names=trees.names))
            load_tree(trees, tree_index, rooted)
        own_matrix = bool(table is None and trees and trees.matrices)
        rows = as_table(trees) if own_matrix else self._parse(read_table, table)
        if not (trees and rows):
            return
        sheet = reading.sheet if reading.sheet in rows.sheet_names else None
        reading = replace(reading, sheets=rows.sheet_names, sheet=sheet, own_matrix=own_matrix)
        yield reading
        yield (reading := _with_species(reading, trees, rows, tree_index))
        rows = rows.choose(reading.species, reading.sheet, reading.decimal)
        reading = _with_trait(reading, trait_columns(trees, rows, tree_index))
        reading = replace(reading, chosen=table_choices(trees, rows, reading.trait, tree_index))
        yield reading
        if reading.trait is None:
            return
        how = {"log": reading.transform == "log", "logit": reading.transform == "logit"}
        shared: dict[str, Any] = {"se": reading.se, "rooted": rooted, "time_unit": time_unit, **how}
        one = partial(load, trees, rows, tree_index=tree_index, **shared)
        many = partial(analyse_many, trees, rows, **shared)
        # A column of errors belongs to this trait alone.
        traits = reading.columns if reading.se in (None, REPLICATES) else (reading.trait,)
        source = Source("Your data", traits, one, trees=len(trees), analyse_files=many)
        yield replace(reading, source=source, data=source.load(reading.trait))


def _with_species(reading: Reading, trees: TreeFile, table: Table, tree_index: int) -> Reading:
    """The column that the user chose for the species is kept if this table has it too."""
    table = table.choose(sheet=reading.sheet)
    with suppress(InputError):
        chosen = table_choices(trees, table.choose(reading.species), tree_index=tree_index)
        return replace(reading, chosen=chosen)
    return replace(reading, species=None, chosen=table_choices(trees, table, tree_index=tree_index))


def _with_trait(reading: Reading, columns: list[str]) -> Reading:
    """A corrected table keeps the choices that were made, and another one does not."""
    if reading.trait not in (None, *columns):
        reading = replace(reading, transform="none", se=None)
    elif reading.se not in (REPLICATES, *reading.chosen.error_columns):
        reading = replace(reading, se=None)
    traits = [column for column in columns if column != reading.se]
    trait = traits[0] if len(traits) == 1 else reading.trait if reading.trait in traits else None
    return replace(reading, columns=tuple(columns), trait=trait)
