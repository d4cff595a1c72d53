"""Every analysis of one data set, as the files that a paper needs."""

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
from traitscope.app.report.page import page, verdicts
from traitscope.app.report.scripts import phytools_script, python_script
from traitscope.app.report.steps import Settings, plan
from traitscope.calibration.bootstrap import replicate_notes
from traitscope.data.dataset import Dataset
from traitscope.export.folder import zip_bytes
from traitscope.parallel import Progress, part_of


@dataclass(frozen=True, repr=False)
class Report:
    """The files by relative path, to give to `write_files`, the verdicts, and what they assume."""

    files: dict[str, bytes]
    verdicts: tuple[str, ...]
    assumption: str


def make_report(
    data: Dataset,
    *,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **chosen: Any,
) -> Report:
    """Run every analysis, and build the report in memory.

    Parameters
    ----------
    data
        From `load`, `example` or `simulate`.
    executor, progress
        Where the simulations run, and a function of (work done, in all) that may raise to cancel.
    **chosen
        `lam`, `ties`, `lower`, `upper`, `grid` and `se` as for the fits; `replicates` (0 skips the
        tests) and `seed`; and `clades`, a list of clades to compare with the rest of the tree.
    """
    settings = Settings(**chosen)
    steps = plan(data, settings)
    analysing, drawing = part_of(progress, 0, 2), part_of(progress, 1, 2)
    results: dict[str, Any] = {}
    for at, step in enumerate(steps):
        stage = part_of(analysing, at, len(steps))
        results[step.name] = step.run({"data": data, **results}, executor, stage)
    figures = [figure for name, result in results.items() for figure in figures_of(name, result)]
    files = data_files(data)
    for at, figure in enumerate(figures):
        drawing(at, len(figures))
        files |= figure_files(figure)
    for name, result in results.items():
        files |= table_files(name, result) | tree_files(name, result)
    texts = {
        "methods.txt": "\n\n".join([methods(results, settings), *references(data)]) + "\n",
        "reproduce.py": python_script(data, steps),
        "phytools.R": phytools_script(results["rates"], results["bounded"]),
    }
    texts["report.html"] = page(results, figures, files, texts)
    drawing(1, 1)
    files |= {name: text.encode() for name, text in texts.items()}
    caveat = replicate_notes(settings.replicates) if settings.replicates else ()
    said = (*(verdict.text for verdict in verdicts(results)), *caveat)
    return Report(files, said, results["rates"].assumption())


def report_zip(data: Dataset, **options: Any) -> bytes:
    """The files of `make_report` as one zip archive."""
    return zip_bytes(make_report(data, **options).files, "traitscope-report")
