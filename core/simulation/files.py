"""A simulated data set as files that `load` reads back."""

import json
from pathlib import Path

from traitscope.data.dataset import Dataset
from traitscope.errors import InputError
from traitscope.export.folder import write_files
from traitscope.export.newick import newick
from traitscope.export.tables import csv_bytes, data_table


def simulation_files(data: Dataset, steps: int = 0) -> dict[str, bytes]:
    """Each file's name and contents.

    tree.nwk and traits.csv hold the data, truth.csv the true value and rate at every node, and
    settings.json the arguments of `simulate`. If `steps` is not 0, paths.csv holds whole paths.
    If there are groups, history.simmap holds their true history.
    """
    if data.truth is None:
        raise InputError("These data were not simulated, so they have no truth to write.")
    if any(map(callable, data.truth.settings.values())):
        raise InputError("A function cannot be saved. Give the landscape's shape as (a, b, c).")
    files = {
        "tree.nwk": newick(data.tree).encode(),
        "traits.csv": csv_bytes(data_table(data)),
        "truth.csv": csv_bytes(data.truth.nodes),
        "settings.json": (json.dumps(data.truth.settings, indent=2) + "\n").encode(),
    }
    if data.truth.history:
        files["history.simmap"] = newick(data.tree, data.truth.history).encode()
    if steps:
        files["paths.csv"] = csv_bytes(data.truth.paths(steps).table)
    return files


def write_simulation(data: Dataset, folder: str | Path, steps: int = 0) -> None:
    """Write `simulation_files` into a folder, which must not hold any of them already."""
    write_files(folder, simulation_files(data, steps))
