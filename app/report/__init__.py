"""Every analysis of one data set, as the files that a paper needs."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from traitscope.app.report.files import (
    data_files,
    figure_files,
    figures_of,
    table_files,
    tree_files,
)
from traitscope.app.report.methods import methods, references
from traitscope.app.report.page import findings, page
from traitscope.app.report.scripts import phytools_script, python_script
from traitscope.app.report.steps import Plan
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade
from traitscope.export.folder import zip_bytes
from traitscope.notes import Note, as_notes
from traitscope.parallel import Progress, part_of


@dataclass(frozen=True, repr=False)
class Report:
    """The files by relative path, to give to `write_files`, and what the report says first."""

    files: dict[str, bytes]
    paragraph: str
    verdicts: tuple[str, ...]
    notes: tuple[Note, ...]


def make_report(
    data: Dataset,
    *,
    clades: Sequence[Clade] = (),
    inside: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **chosen: Any,
) -> Report:
    """Run every analysis, and build the report in memory.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    clades
        Clades to compare with the rest of the tree.
    inside
        Rates stay inside bounds that are given or supported. With this, inside any others too.
    executor, progress
        Where the simulations run, and a function of (work done, in all) that may raise to cancel.
    **chosen
        `lam`, `ties`, `lower`, `upper`, `grid` and `se` as for the fits; `replicates` (0 skips the
        tests) and `seed`.
    """
    plan = Plan(data, clades, inside, **chosen)
    # On a small tree the figures take most of the time, and on a large one the analyses do.
    shares = 1 + data.tree.n_tips / 500, 3.0, data.tree.n_tips / 10_000
    analysing, drawing, writing = (part_of(progress, stage, shares) for stage in range(3))
    plan.run(executor, analysing)
    results = plan.results
    figures = [figure for name, result in results.items() for figure in figures_of(name, result)]
    files = data_files(data)
    for at, figure in enumerate(figures):
        drawing(at, len(figures))
        files |= figure_files(figure)
    for at, (name, result) in enumerate(results.items()):
        writing(at, len(results))
        files |= table_files(name, result) | tree_files(name, result)
    texts = {
        "methods.txt": "\n\n".join([methods(plan), *references(plan)]) + "\n",
        "reproduce.py": python_script(plan),
        "phytools.R": phytools_script(results["rates"], results["bounded"]),
    }
    texts["report.html"] = page(plan, figures, files, texts)
    writing(1, 1)
    files |= {name: text.encode() for name, text in texts.items()}
    paragraph, verdicts = findings(plan)
    tests = results.get("verdicts", results["rates"])
    return Report(files, paragraph, verdicts, as_notes((*data.notes, *tests.notes)))


def report_zip(data: Dataset, **options: Any) -> bytes:
    """The files of `make_report` as one zip archive."""
    return zip_bytes(make_report(data, **options).files, "traitscope-report")
