"""The tables, figures and trees that a result is saved as."""

import json
from collections.abc import Collection
from typing import Any, NamedTuple

from traitscope.app.figures.catalogue import kinds
from traitscope.app.figures.export import Printed, drawer, print_figure
from traitscope.app.figures.look import Look
from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.export.newick import newick
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table
from traitscope.result import Result

DPI = 300


class ReportFigure(NamedTuple):
    """One figure of the result called `name`."""

    name: str
    result: Result
    kind: str

    @property
    def stem(self) -> str:
        return f"figures/{_joined(self.name, self.kind)}"

    def printed(self, look: Look) -> Printed:
        draw = drawer(self.result, self.kind, **look.options_for(self.result, self.kind))
        return print_figure(draw, look.formats, DPI, look.size)


def result_files(result: Result, look: Look, only: Collection[str] = ()) -> dict[str, bytes]:
    """Everything about one result, with the data and all its figures, or `only` some."""
    for kind in set(only) - (offered := kinds(result)).keys():
        raise InputError(f'This result has no figure "{kind}". Choose from {", ".join(offered)}.')
    pictures = [ReportFigure("", result, kind) for kind in only or offered]
    drawn = figure_files({picture.stem: picture.printed(look) for picture in pictures})
    return data_files(result.data) | table_files("", result) | tree_files("", result) | drawn


def data_files(data: Dataset) -> dict[str, bytes]:
    """The tree, the values and any mapped histories as they were fitted, in one order of tips."""
    files = {
        "data/tree.nwk": newick(data.tree).encode(),
        "data/traits.csv": csv_bytes(data_table(data)),
    }
    if data.groups and data.groups.kind == "maps":
        files["data/tree.simmap"] = "".join(newick(data.tree, m) for m in data.groups.maps).encode()
    return files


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


def figure_files(figures: dict[str, Printed]) -> dict[str, bytes]:
    """The figures by the stems of their names, and one file with all their captions."""
    files = {
        f"{stem}.{form}": raw for stem, one in figures.items() for form, raw in one.files.items()
    }
    captions = [
        f"{stem.removeprefix('figures/')}\n{one.caption}\n" for stem, one in figures.items()
    ]
    return files | ({"captions.txt": "\n".join(captions).encode()} if captions else {})


def _joined(name: str, part: str) -> str:
    return f"{name}_{part}" if name and name != part else part
