"""The page that turns the analysis into files."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

import param

from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live
from traitscope.app.models.upload import File
from traitscope.app.pages.page import Page, blocks
from traitscope.app.views.plots import scenes
from traitscope.app.views.plots.inference_scenes import inference_scenes
from traitscope.app.views.plots.scene import FORMATS, Scene
from traitscope.app.views.widgets.cards import work_card
from traitscope.app.views.widgets.elements import Element, Image, line, now, stack, text, title
from traitscope.app.views.widgets.files import Download
from traitscope.app.views.widgets.inputs import Select
from traitscope.declarations import Analysis as Declared
from traitscope.declarations import applies
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table
from traitscope.models import ANALYSES, shared_by

FIGURES = {
    "The tree, painted by rate": "tree",
    "The painted tree as a fan": "fan",
    "Ancestors through time (traitgram)": "traitgram",
    "Density over time": "density",
    "Branch rates with 95% intervals": "intervals",
    "Evidence for each λ": "evidence",
    "Tip rates against λ": "rates",
    "The chosen clade against λ": "clade",
    "Agreement between values of λ": "agreement",
    "The test of rate variation": "rate test",
    "The bounds against Brownian motion": "against bm",
    "The bounds against a pull to an optimum": "against ou",
}
_PREVIEW_DPI = 110


class DownloadPage(Page):
    """`figure` is the parameter that holds one of `FIGURES`."""

    def __init__(self, analysis: Analysis, figure: param.Parameter) -> None:
        super().__init__(analysis)
        files = stack(self._report(), self._tables(), css="block loose")
        self.lay_out(blocks(files, self._figures(figure)))

    def _report(self) -> Element:
        analysis = self.analysis
        models = analysis.multirate, analysis.bounded
        inputs = {name: model.param[name] for model in models for name in ("data", *model.settings)}
        inputs |= {"inside": analysis.param.inside, "clade": analysis.focus.param.selected}
        work = self.slow(_report, inputs, automatic=lambda: False)
        return stack(
            title("The whole report"),
            text(
                "One zip for the current settings: a report to read in a browser, its figures and "
                "tables, the data as analysed, a methods paragraph with citations, the equivalent "
                "phytools call, and a script that reproduces every number."
            ),
            work_card(work, "The report", css="report"),
            Download(
                "Download the report",
                lambda: partial(File, "traitscope-report.zip", work.result),
                css="primary",
                visible=lambda: work.result is not None,
            ),
        )

    def _tables(self) -> Element:
        def data() -> Callable[[], File]:
            analysed = self.analysis.data
            return lambda: File("data.csv", csv_bytes(data_table(analysed)))

        def tree() -> Callable[[], File]:
            fit = self._runner(ANALYSES["rates"])
            return lambda: File("rates.nex", annotated_nexus(fit()).encode())

        tables = [
            Download(
                label,
                partial(self._table, declared, name),
                visible=lambda declared=declared: applies(declared, self.analysis.data),
            )
            for declared in ANALYSES.values()
            for name, label in declared.tables
        ]
        return stack(
            title("Tables and trees"),
            text("Tables are CSV. The tree opens in FigTree, which can colour it by rate."),
            line(
                *tables,
                Download("The data as analysed", data),
                Download("Tree with rates (NEXUS)", tree),
            ),
        )

    def _runner(self, declared: Declared) -> Callable[[], Any]:
        """The analysis under the settings as they are now, whatever is still on screen."""
        analysis, rates = self.analysis, self.analysis.multirate
        settings = shared_by(declared, analysis.chosen, (rates.lower, rates.upper))
        return partial(declared.run, analysis.data, settings)

    def _table(self, declared: Declared, name: str) -> Callable[[], File]:
        run = self._runner(declared)
        return lambda: File(f"{declared.name}_{name}.csv", csv_bytes(getattr(run(), name)))

    def _figures(self, figure: param.Parameter) -> Element:
        offered = _scenes(self.analysis)

        def chosen() -> str:
            return str(getattr(figure.owner, figure.name))

        def saver(form: str) -> Callable[[], File]:
            return offered[chosen()].saver(form)

        previews = [
            self._preview(scene, lambda name=name: chosen() == name)  # type: ignore[misc]
            for name, scene in offered.items()
        ]
        return stack(
            title("Figures"),
            text(
                "Each is saved as you left it on its page: with the chosen clade, the zoom and the "
                "bounds. SVG and PDF keep text editable, and PNG is 300 dpi. Every plot on the "
                "other pages has a Save button too."
            ),
            line(
                Select("Figure", figure, FIGURES, css="figure-select"),
                *(Download(form.upper(), partial(saver, form)) for form in FORMATS),
                css="fields",
            ),
            *previews,
            css="block wide",
        )

    def _preview(self, scene: Scene, visible: Callable[[], bool]) -> Element:
        png: Live = self.analysis.live(partial(_address, scene), scene.followed(), active=False)
        return Element(
            Image(
                address=lambda: png.result,
                name="A preview of the chosen figure",
                visible=lambda: bool(png.result) and not png.busy,
            ),
            text(
                lambda: "Drawing…" if png.busy else png.error or now(scene.missing),
                "card",
                visible=lambda: png.busy or not png.result,
            ),
            work=[png],
            visible=visible,
        )


def _scenes(analysis: Analysis) -> dict[str, Scene]:
    rates, bounded, focus = analysis.multirate, analysis.bounded, analysis.focus
    intervals, test = analysis.intervals, analysis.bounds_test
    own = [
        scenes.tree_scene(rates, focus, intervals),
        scenes.fan_scene(rates, focus, intervals),
        scenes.traitgram_scene(rates, bounded, focus, intervals, test),
        scenes.density_scene(bounded, focus, rates, test),
    ]
    return {scene.name: scene for scene in own} | inference_scenes(analysis)


def _address(scene: Scene, **arguments: Any) -> str | None:
    png = scene.printed("png", _PREVIEW_DPI, **arguments)
    return f"data:image/png;base64,{b64encode(png).decode()}" if png else None


def _report(clade: int | None, executor: Any, progress: Any, **settings: Any) -> bytes:
    from traitscope.app.report import report_zip

    clades = [clade] if clade else ()
    return report_zip(clades=clades, executor=executor, progress=progress, **settings)
