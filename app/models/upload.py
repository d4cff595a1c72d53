"""A user's two files, on their way to a data set. Only their contents come here, never a path."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import param

from traitscope.app.models.capacity import BYTES_A_TIP, CAPACITY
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

TRANSFORMS = ("none", "log", "logit", "logged")
CHOICES = (
    *("tree_index", "rooted", "time_unit"),
    *("sheet", "species", "decimal", "trait", "transform", "se", "groups"),
)
# What each file's choices go back to when a file of another name takes its place.
_FRESH: dict[str, dict[str, Any]] = {
    "tree": {"time_unit": ""},
    "table": {"sheet": None, "species": None, "decimal": None},
}


@dataclass(frozen=True, eq=False)
class File:
    name: str
    contents: bytes


@dataclass(frozen=True)
class Reading:
    """How far the files got. `data` is None until both are read and a trait is settled.

    Attributes
    ----------
    sheet, species, decimal, trait, transform, se, groups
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
    groups: str | None = None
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
    groups = param.String(None, allow_None=True, doc="A column.")
    refusals = param.Dict({}, doc='Why the last "tree" or "table" was not taken.')

    def __init__(self, **params: Any) -> None:
        self._parsed: dict[Any, tuple[File, Any]] = {}
        self._source: tuple[tuple, Source] | None = None
        super().__init__(self._read, ("tree", "table", *CHOICES), **params)

    @property
    def reading(self) -> Reading:
        return self.result or Reading()

    @property
    def problem(self) -> str:
        return "\n".join(self.refusals.values()) or self.error or self.reading.problem

    def take(self, which: str, file: File) -> None:
        """Use this "tree" or "table". One of another name is read afresh."""
        last = getattr(self, which)
        fresh = {} if last and last.name == file.name else _FRESH[which]
        own = {"tree_index": 0, "rooted": False} if which == "tree" else {}
        others = {name: why for name, why in self.refusals.items() if name != which}
        self.param.update({which: file, "refusals": others, **fresh, **own})

    def refuse(self, which: str, why: str) -> None:
        refusals = self.refusals | {which: f"Cannot use that {which}. {why}"}
        self.param.update({which: None, "refusals": refusals})

    def choose(self, name: str, value: Any) -> None:
        """Change one choice among those that the reading kept."""
        names = ("sheet", "species", "decimal", "trait", "transform", "se", "groups")
        choices = {name: getattr(self if self.busy else self.reading, name) for name in names}
        if name == "trait" and choices["se"] != REPLICATES:
            choices["se"] = None  # That column held another trait's errors.
        if name == "trait" and value == choices["groups"]:
            choices["groups"] = None
        if name == "sheet":
            choices["species"] = None
        self.param.update(choices | {name: value})

    def follow(self, trait: str, data: Dataset) -> None:
        """Take note of a trait that was chosen elsewhere, and is loaded already."""
        with param.discard_events(self):
            self.param.update(trait=trait, result=replace(self.reading, trait=trait, data=data))

    def close(self) -> None:
        super().close()
        self._parsed, self._source = {}, None
        self.param.update(tree=None, table=None)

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
            CAPACITY.require(BYTES_A_TIP * load_tree(trees, tree_index, rooted).n_tips)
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
        how = {name: reading.transform == name for name in TRANSFORMS[1:]}
        shared: dict[str, Any] = {"se": reading.se, "rooted": rooted, "time_unit": time_unit, **how}
        one = partial(load, trees, rows, tree_index=tree_index, groups=reading.groups, **shared)
        many = partial(analyse_many, trees, rows, **shared)
        # A column of errors belongs to this trait alone.
        traits = reading.columns if reading.se in (None, REPLICATES) else (reading.trait,)
        traits = tuple(trait for trait in traits if trait != reading.groups)
        # Another trait of the same files, read the same way, is still the same source.
        key = (
            tree,
            table,
            tree_index,
            reading.sheet,
            reading.species,
            reading.decimal,
            reading.groups,
            traits,
            shared,
        )
        if self._source is None or self._source[0] != key:
            self._source = (
                key,
                Source("Your data", traits, one, trees=len(trees), analyse_files=many),
            )
        source = self._source[1]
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
    if reading.groups not in reading.chosen.group_columns:
        reading = replace(reading, groups=None)
    traits = [column for column in columns if column not in (reading.se, reading.groups)]
    trait = traits[0] if len(traits) == 1 else reading.trait if reading.trait in traits else None
    return replace(reading, columns=tuple(columns), trait=trait)
