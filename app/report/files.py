"""The tables, figures and trees that a result is saved as."""

import json
from typing import Any, NamedTuple

from traitscope.app.figures.catalogue import kinds
from traitscope.app.figures.export import render_all
from traitscope.data.dataset import Dataset
from traitscope.export.newick import newick
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table
from traitscope.inference.verdicts import Verdicts
from traitscope.result import Result


class Picture(NamedTuple):
    """One figure of the result called `name`."""

    name: str
    result: Result
    kind: str
    caption: str

    @property
    def stem(self) -> str:
        return f"figures/{_joined(self.name, self.kind)}"


def result_files(result: Result) -> dict[str, bytes]:
    """Everything about one result, with the data as analysed."""
    files = data_files(result.data) | table_files("", result) | tree_files("", result)
    for picture in figures_of("", result):
        files |= figure_files(picture)
    return files


def data_files(data: Dataset) -> dict[str, bytes]:
    """The tree and the values as they were fitted, in one order of tips."""
    return {
        "data/tree.nwk": newick(data.tree).encode(),
        "data/traits.csv": csv_bytes(data_table(data)),
    }


def table_files(name: str, result: Result) -> dict[str, bytes]:
    """A result's numbers: its scalars as JSON, and each of its tables as CSV."""
    summary = json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"
    files = {f"tables/{name or 'summary'}.json": summary.encode()}
    for attribute in result.TABLES:
        stem = name if name and attribute == "table" else _joined(name, attribute)
        files[f"tables/{stem}.csv"] = csv_bytes(getattr(result, attribute))
    return files


def tree_files(name: str, result: Any) -> dict[str, bytes]:
    """The annotated tree, for a fit that has ancestors."""
    if not hasattr(result, "node_values"):
        return {}
    return {f"trees/{name or 'annotated'}.nex": annotated_nexus(result).encode()}


def figures_of(name: str, result: Result) -> list[Picture]:
    """In a report, which names its results, no figure stands twice."""
    if name and isinstance(result, Verdicts):
        return [*figures_of("rate_test", result.rates), *figures_of("bounds_test", result.bounds)]
    found = {} if name == "models" else kinds(result)
    return [Picture(name, result, *figure) for figure in found.items()]


def figure_files(picture: Picture) -> dict[str, bytes]:
    contents = render_all(picture.result, picture.kind)
    return {f"{picture.stem}.{form}": content for form, content in contents.items()}


def _joined(name: str, part: str) -> str:
    return f"{name}_{part}" if name and name != part else part
