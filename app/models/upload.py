"""A user's two files, on their way to a data set. Only their contents come here, never a path."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import param

from traitscope.app.models.live import Live
from traitscope.app.models.sources import Source
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.inference.many import analyse_many
from traitscope.readers.loading import load, load_tree, trait_columns
from traitscope.readers.tables.standard_errors import REPLICATES
from traitscope.readers.tables.table_file import read_table
from traitscope.readers.trees.tree_file import read_trees

TRANSFORMS = ("none", "log", "logit")


@dataclass(frozen=True, eq=False)
class File:
    name: str
    contents: bytes


@dataclass(frozen=True)
class Reading:
    """How far the files got. `data` is None until both are read and a trait is settled."""

    tree_names: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    trait: str | None = None
    transform: str = "none"
    se: str | None = None
    source: Source | None = None
    data: Dataset | None = None
    problem: str = ""


class Upload(Live):
    """Reads and matches the files whenever one of them, or a choice, changes."""

    tree = param.ClassSelector(class_=File)
    table = param.ClassSelector(class_=File)
    tree_index = param.Integer(0, bounds=(0, None))
    rooted = param.Boolean(doc="Take the base of a tree that looks unrooted as its root.")
    trait = param.String(None, allow_None=True)
    transform = param.Selector(objects=list(TRANSFORMS))
    se = param.String(None, allow_None=True, doc='A column, or "replicates".')
    settings = ("tree", "table", "tree_index", "rooted", "trait", "transform", "se")

    def __init__(self, **params: Any) -> None:
        self._parsed: dict[Any, tuple[File, Any]] = {}
        super().__init__(self._read, {}, **params)

    def _parse(self, reader: Any, file: File | None) -> Any:
        """Each file is parsed once, however many choices are tried on it."""
        if file is not None and self._parsed.get(reader, (None,))[0] is not file:
            self._parsed[reader] = file, reader(file.contents, file.name)
        return file and self._parsed[reader][1]

    def _read(
        self,
        tree: File | None,
        table: File | None,
        trait: str | None,
        transform: str,
        **choices: Any,
    ) -> Reading:
        reading = Reading(transform=transform, se=choices["se"])
        try:
            trees = self._parse(read_trees, tree)
            reading = replace(reading, tree_names=tuple(trees.names) if trees else ())
            rows = self._parse(read_table, table)
            if tree is None or table is None:
                if tree:  # Its faults are told at once.
                    load_tree(trees, choices["tree_index"], choices["rooted"])
                return reading
            columns = tuple(trait_columns(trees, rows, choices["tree_index"]))
            # A corrected table keeps the choices that were made, and another one does not.
            if trait not in (None, *columns):
                transform, choices["se"] = "none", None
            elif choices["se"] not in (REPLICATES, *columns):
                choices["se"] = None
            reading = replace(reading, transform=transform, se=choices["se"])
            traits = tuple(column for column in columns if column != choices["se"])
            trait = traits[0] if len(traits) == 1 else trait if trait in traits else None
            reading = replace(reading, columns=columns, trait=trait)
            if trait is None:
                return reading
            choices |= {"log": transform == "log", "logit": transform == "logit"}
            one = partial(load, trees, rows, **choices)
            del choices["tree_index"]
            many = partial(analyse_many, trees, rows, **choices)
            if choices["se"] in columns:  # Those errors belong to this trait alone.
                traits = (trait,)
            source = Source("Your data", traits, one, trees=len(trees), analyse_files=many)
            return replace(reading, source=source, data=source.load(trait))
        except InputError as error:
            return replace(reading, problem=str(error))
