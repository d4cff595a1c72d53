"""Every analysis of one data set, as the files that a paper needs."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

from traitscope.app.figures.look import Look
from traitscope.app.report.files import data_files, figure_files, table_files, tree_files
from traitscope.app.report.methods import methods, references
from traitscope.app.report.page import page
from traitscope.app.report.parts import SUMMARY, paragraphs, sections, summary_figure
from traitscope.app.report.scripts import phytools_script, python_script
from traitscope.app.report.steps import Plan
from traitscope.data.dataset import Dataset
from traitscope.data.tree import Clade
from traitscope.export.folder import zip_bytes
from traitscope.notes import Note, as_notes
from traitscope.parallel import Progress, part_of

_MOST_AS_VECTORS = 10_000  # tips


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
    full: bool = False,
    figures: Mapping[str, Any] | None = None,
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
        Clades to compare with the rest of the tree; by default those that have names.
    inside
        Rates stay inside bounds that are given or supported. With this, inside any others too.
    full
        Draw every figure, and add cross-validation, profiles and a check of the grid.
    figures
        `formats`, such as ("pdf", "png") in place of SVG, and any options of `render`.
    executor, progress
        Where the simulations run, and a function of (work done, in all) that may raise to cancel.
    **chosen
        `lam`, `ties`, `lower`, `upper`, `grid` and `se` as for the fits; `replicates` (0 skips the
        tests) and `seed`.
    """
    plan, look = Plan(data, clades, inside, full, **chosen), Look.of(data, **(figures or {}))
    # On a small tree the figures take much of the time, and on a large one the analyses do.
    shares = 1 + data.tree.n_tips / 200, 1.0, data.tree.n_tips / 10_000
    analysing, drawing, writing = (part_of(progress, stage, shares) for stage in range(3))
    plan.run(executor, analysing)
    results, parts = plan.results, sections(plan)
    pictures = [
        picture for section in parts.values() for part in section for picture in part.pictures
    ]
    # A browser is slow to paint a huge tree as vectors, and cannot show a PDF in a page.
    on_page = "svg" if data.tree.n_tips <= _MOST_AS_VECTORS else "png"
    both = replace(look, formats=tuple(dict.fromkeys([on_page, *look.formats])))
    drawn = {SUMMARY: summary_figure(plan, both)}
    for at, picture in enumerate(pictures):
        drawing(at + 2, len(pictures) + 2)
        drawn[picture.stem] = picture.printed(both)
    kept = {
        stem: one._replace(files={f: one.files[f] for f in look.formats})
        for stem, one in drawn.items()
    }
    files = data_files(data) | figure_files(kept)
    for at, (name, result) in enumerate(results.items()):
        writing(at, len(results))
        files |= table_files(name, result) | tree_files(name, result)
    texts = {
        "methods.txt": "\n\n".join([methods(plan), *references(plan)]) + "\n",
        "reproduce.py": python_script(plan),
        "phytools.R": phytools_script(results["rates"], results["bounded"]),
    }
    texts["report.html"] = page(plan, parts, drawn, files, texts)
    writing(1, 1)
    files |= {name: text.encode() for name, text in texts.items()}
    found, tests = paragraphs(plan), results.get("verdicts")
    notes = as_notes((*data.notes, *(tests or results["rates"]).notes))
    return Report(files, "\n\n".join(found), tests.verdicts if tests else tuple(found), notes)


def report_zip(data: Dataset, **options: Any) -> bytes:
    """The files of `make_report` as one zip archive."""
    return zip_bytes(make_report(data, **options).files, "traitscope-report")
