"""The page that turns the analysis into files."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from traitscope.app.figures.catalogue import kinds
from traitscope.app.models.analysis import Analysis, intervals_of
from traitscope.app.pages.page import Page
from traitscope.app.views.download import download_button
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import CONTROL, line, scrolling, stack
from traitscope.app.views.preview import Preview
from traitscope.app.views.text import Text
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table

_FORMATS = ("svg", "pdf", "png")
_PREVIEW_DPI = 110


class DownloadPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._rates, self._bounded = map(self.current, (analysis.multirate, analysis.bounded))
        self._intervals = self.live(intervals_of, {"fit": self._rates.param.result})
        left = stack(self._report(), self._tables(), gap=28, styles={"flex": "1 1 0"})
        self.layout = scrolling(line(left, self._figures(), gap=32))

    def _report(self) -> pn.Column:
        analysis = self.analysis
        inputs = analysis.rate_inputs | analysis.bound_inputs
        inputs |= {"lam": analysis.multirate.param.lam, "grid": analysis.bounded.param.grid}
        job = self.job(
            _report, inputs | {"clade": analysis.focus.param.selected}, automatic=lambda _: False
        )
        save = download_button("Download the report", "traitscope-report.zip", lambda: job.result)
        save.param.update(variant="contained", size="medium", align="start")
        job.watch_result(lambda result: save.param.update(visible=result is not None))
        about = (
            "One zip for the settings on the left: a report to read in a browser, every figure "
            "and table, the data as analysed, a methods paragraph with citations, the equivalent "
            "phytools call, and a script that reproduces every number."
        )
        status = JobView(job, "The report", css_classes=["report"])
        return stack(Text("The whole report", "title"), Text(about), status, save, gap=8)

    def _tables(self) -> pn.Column:
        rates, bounded, intervals = self._rates, self._bounded, self._intervals
        files: dict[str, tuple[str, Any, Callable[[Any], bytes]]] = {
            "branches.csv": ("Branch rates", rates, lambda fit: csv_bytes(fit.branches)),
            "tips.csv": ("Tip rates", rates, lambda fit: csv_bytes(fit.tips)),
            "branch_intervals.csv": (
                "Branch intervals",
                intervals,
                lambda i: csv_bytes(i.branches),
            ),
            "node_intervals.csv": ("Node intervals", intervals, lambda i: csv_bytes(i.nodes)),
            "ancestors.csv": (
                "Ancestors, variable rates",
                rates,
                lambda fit: csv_bytes(fit.ancestors),
            ),
            "bounded_ancestors.csv": (
                "Ancestors, bounded",
                bounded,
                lambda fit: csv_bytes(fit.ancestors),
            ),
            "data.csv": (
                "The data as analysed",
                rates,
                lambda fit: csv_bytes(data_table(fit.data)),
            ),
            "rates.nex": (
                "Tree with rates (NEXUS)",
                rates,
                lambda fit: annotated_nexus(fit).encode(),
            ),
        }
        buttons = []
        for filename, (label, source, write) in files.items():
            save = download_button(label, filename, partial(_written, write, source))
            source.watch_result(partial(_enable, save))
            buttons.append(save)
        about = Text("Tables are CSV. The tree opens in FigTree, which can colour it by rate.")
        return stack(
            Text("Tables and trees", "title"),
            about,
            line(*buttons, styles={"flex-wrap": "wrap"}),
            gap=8,
        )

    def _figures(self) -> pn.Column:
        analysis = self.analysis
        sources = [self._rates, self._bounded, self._intervals, analysis.path]
        sources += [analysis.clade, analysis.rate_test, analysis.comparison]
        choice = pmui.Select(label="Figure", css_classes=["figure-select"], **CONTROL)
        picture = _Picture()
        offered: dict[str, tuple[Any, str]] = {}

        def offer(*_: Any) -> None:
            results = [source.result for source in sources if source.result is not None]
            offered.clear()
            offered.update({c: (r, kind) for r in results for kind, c in kinds(r).items()})
            kept = choice.value if choice.value in offered else next(iter(offered), None)
            choice.param.update(options=list(offered), value=kept)
            picture.chosen = offered.get(choice.value)

        choice.param.watch(
            lambda event: picture.param.update(chosen=offered.get(event.new)), "value"
        )
        for source in sources:
            source.param.watch(offer, "result")
        offer()
        saves = [
            download_button(form.upper(), f"figure.{form}", partial(picture.render, form))
            for form in _FORMATS
        ]
        for save, form in zip(saves, _FORMATS, strict=True):
            picture.param.watch(partial(_name_file, save, form), "chosen")
        picture.param.trigger("chosen")
        preview = Preview(sizing_mode="stretch_width", margin=0)
        self.live(_preview, {"chosen": picture.param.chosen}).watch_result(preview.show_png)
        about = Text("SVG and PDF keep text editable. PNG is 300 dpi.")
        styles = {"flex": "1.3 1 0", "min-width": "0"}
        return stack(
            Text("Figures", "title"), about, line(choice, *saves), preview, gap=10, styles=styles
        )


class _Picture(param.Parameterized):
    chosen = param.Parameter(doc="A result and the kind of figure, or None.")

    def render(self, form: str) -> bytes:
        return _render(self.chosen, form, 300)


def _render(chosen: tuple[Any, str], form: str, dpi: int) -> bytes:
    from traitscope.app.figures.export import render  # matplotlib is slow to import

    return render(*chosen, form, dpi)


def _preview(chosen: tuple[Any, str] | None) -> bytes | None:
    return chosen and _render(chosen, "png", _PREVIEW_DPI)


def _name_file(save: Any, form: str, event: Any) -> None:
    save.param.update(disabled=event.new is None, filename=f"{event.new and event.new[1]}.{form}")


def _enable(save: Any, result: Any) -> None:
    save.disabled = result is None


def _written(write: Callable[[Any], bytes], source: Any) -> bytes:
    return write(source.result)


def _report(clade: int | None, executor: Any, progress: Any, **settings: Any) -> bytes:
    from traitscope.app.report import report_zip

    return report_zip(
        clades=[clade] if clade else (), executor=executor, progress=progress, **settings
    )
