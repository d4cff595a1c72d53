"""The processor time and memory that reading takes, for long tables and for many traits.

python benchmarks/reading.py

Each long table has 2,000,000 rows and is loaded in a process of its own, whose time and peak
memory include Python's start. It runs on Linux and macOS.
"""

import os
import pickle
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import duration, header, row

import traitscope as ts
from traitscope.export.newick import newick
from traitscope.readers.tables.table_file import read_table
from traitscope.readers.trees.tree_file import read_trees

ROWS, TIPS = 2_000_000, 10_000
# The number of distinct names, the separator, and a row's value.
LONG_TABLES = {
    "Replicates of every tip": (TIPS, ",", lambda x: f"{x:.3f}"),
    "The same with semicolons and decimal commas": (
        TIPS,
        ";",
        lambda x: f"{x:.3f}".replace(".", ","),
    ),
    "The same with spaces": (TIPS, " ", lambda x: f"{x:.3f}"),
    "A different name in every row": (ROWS, ",", lambda x: f"{x:.1f}"),
    "A different value in nearly every row": (100, ",", lambda x: f"{x:.6f}"),
}
_LOAD = "import sys, traitscope as ts; ts.load(*sys.argv[1:])"


def long_tables(folder: Path) -> None:
    tree, table = folder / "tree.nwk", folder / "traits.csv"
    tree.write_text(newick(ts.simulate_tree(TIPS)))
    header("Table", "Size", "Processor time", "Peak memory")
    for title, (names, separator, written) in LONG_TABLES.items():
        values = np.random.default_rng(0).uniform(0, 11, ROWS)
        with table.open("w") as file:
            file.write(f"species{separator}mass\n")
            file.writelines(
                f"t{at % names + 1}{separator}{written(x)}\n" for at, x in enumerate(values)
            )
        command = [sys.executable, "-c", _LOAD, str(tree), str(table)]
        _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
        if status:
            raise SystemExit(f"{title}: the table was not loaded.")
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        seconds = duration(used.ru_utime + used.ru_stime)
        row(title, f"{table.stat().st_size / 1e6:.0f} MB", seconds, f"{peak / 1e6:.0f} MB")


def wide_table(n_traits: int, n_tips: int) -> Iterator[str]:
    yield ",".join(["species", *(f"x{at}" for at in range(n_traits))])
    for tip, values in enumerate(np.random.default_rng(0).normal(size=(n_tips, n_traits)), 1):
        yield ",".join([f"t{tip}", *(f"{x:.4f}" for x in values)])


def every_trait(n_traits: int, n_trees: int, sent: bool, n_tips: int = 200) -> float:
    """The time to load each trait on each tree. `sent` pickles the files for every call."""
    text = "".join(newick(ts.simulate_tree(n_tips, seed=seed)) for seed in range(n_trees))
    raw = "\n".join(wide_table(n_traits, n_tips)).encode()
    start = time.process_time()
    trees, table = read_trees(text.encode()), read_table(raw)
    for index in range(n_trees):
        for at in range(n_traits):
            files = trees.only(index), table
            ts.load(*(pickle.loads(pickle.dumps(files)) if sent else files), f"x{at}")
    return time.process_time() - start


def many_traits() -> None:
    header("Traits at 200 tips", "Trees", "In one process", "Sent as to a worker")
    for n_traits, n_trees in ((100, 1), (1000, 1), (4000, 1), (100, 10), (1000, 10)):
        times = (duration(every_trait(n_traits, n_trees, sent)) for sent in (False, True))
        row(f"{n_traits:,}", n_trees, *times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        long_tables(Path(folder))
    many_traits()
