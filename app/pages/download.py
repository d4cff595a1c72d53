"""The page that turns the analysis into files."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any

from traitscope.app.figures.groups import group_optima, group_ratios
from traitscope.app.figures.landscape import over_tips
from traitscope.app.figures.look import Look
from traitscope.app.figures.periods import in_millions
from traitscope.app.figures.sizes import FORMATS
from traitscope.app.figures.spec import Figure
from traitscope.app.figures.tip_margin import STRIPS
from traitscope.app.figures.trends import direction_line, rate_through_time
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.live import Live, current
from traitscope.app.models.printing import FIGURES, PRINTING, Printing
from traitscope.app.models.upload import File
from traitscope.app.pages.page import Page, blocks
from traitscope.app.views.controls.printing import printing_choices
from traitscope.app.views.plots import scenes
from traitscope.app.views.plots.inference_scenes import inference_scenes
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import work_card
from traitscope.app.views.widgets.elements import (
    Element,
    Image,
    caption,
    line,
    now,
    stack,
    text,
    title,
)
from traitscope.app.views.widgets.files import Download
from traitscope.app.views.widgets.inputs import Select
from traitscope.data.dataset import Dataset
from traitscope.declarations import Analysis as Declared
from traitscope.declarations import applies
from traitscope.export.nexus import annotated_nexus
from traitscope.export.tables import csv_bytes, data_table
from traitscope.models import ANALYSES, shared_by

_PREVIEW_DPI = 110
_NO_GROUPS = "These data have no groups."
_FURTHER: dict[str, tuple[Callable[..., Figure], str]] = {
    "landscape": (over_tips, ""),
    "groups": (group_ratios, _NO_GROUPS),
    "optima": (group_optima, _NO_GROUPS),
    "trend": (rate_through_time, ""),
    "direction": (direction_line, "This takes a tree with fossils."),
}
"""By analysis: its figure, and why the data may have none."""


class DownloadPage(Page):
    def __init__(self, analysis: Analysis, printing: Printing) -> None:
        super().__init__(analysis)
        files = stack(self._report(), self._tables(), css="block loose")
        self.lay_out(blocks(files, self._figures(printing)))

    def _report(self) -> Element:
        analysis = self.analysis
        models = analysis.multirate, analysis.bounded
        inputs = {name: model.param[name] for model in models for name in ("data", *model.settings)}
        inputs |= {"inside": analysis.param.inside, "clade": analysis.focus.param.selected}
        inputs["reference"] = analysis.param.reference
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

    def _figures(self, printing: Printing) -> Element:
        further = {name: self._further(name) for name in _FURTHER}
        offered = _scenes(self.analysis) | further
        choices = {name: printing.param[name] for name in PRINTING[1:]}
        choices |= {
            "data": self.analysis.param.data,
            "selected": self.analysis.focus.param.selected,
        }

        def look() -> Look:
            return _look(**{name: current(choice) for name, choice in choices.items()})

        def saver(form: str) -> Callable[[], File]:
            return offered[printing.figure].saver(form, look())

        previews = [
            self._preview(scene, choices, lambda name=name: printing.figure == name)  # type: ignore[misc]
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
                Select("Figure", printing.param.figure, FIGURES, css="figure-select"),
                *(Download(form.upper(), partial(saver, form)) for form in FORMATS),
                css="fields",
            ),
            printing_choices(printing, self.analysis),
            *previews,
            css="block wide",
            subjects=[printing],
        )

    def _further(self, name: str) -> Scene:
        """The figure of an analysis that is run only while that figure is chosen."""
        analysis, (draw, missing) = self.analysis, _FURTHER[name]
        model = analysis.bounded if name == "landscape" else analysis.multirate
        inputs = model.inputs(*model.settings) | {"reference": analysis.param.reference}
        fit = analysis.live(partial(_untested, ANALYSES[name]), inputs, active=False)
        chosen = {"clade": analysis.focus.param.selected} if name == "trend" else {}
        return Scene(name, draw, fit, chosen, missing=lambda: _why_not(fit, missing))

    def _preview(self, scene: Scene, choices: dict, visible: Callable[[], bool]) -> Element:
        inputs = scene.followed() | {f"look_{name}": choice for name, choice in choices.items()}
        shown: Live = self.analysis.live(partial(_previewed, scene), inputs, active=False)

        def ready() -> bool:
            return bool(shown.result) and not shown.busy and not shown.error

        return Element(
            stack(
                Image(address=lambda: shown.result[0], name="A preview of the chosen figure"),
                caption(lambda: f"Caption: {shown.result[1]}", "figure-caption"),
                visible=ready,
            ),
            text(
                lambda: "Drawing…" if shown.busy else shown.error or now(scene.missing),
                "card",
                visible=lambda: not ready(),
            ),
            work=[shown, *[scene.subject] * (scene.name in _FURTHER)],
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


def _untested(declared: Declared, data: Dataset, **chosen: Any) -> Any:
    return declared.run(data, chosen | {"replicates": 0}) if applies(declared, data) else None


def _why_not(fit: Live, missing: str) -> str:
    return str(fit.error or (not fit.busy and missing) or "Fitting…")


def _look(
    data: Dataset,
    selected: int | None,
    size: str,
    strips: bool,
    alone: bool,
    periods: bool,
    youngest: float | None,
    **others: Any,
) -> Look:
    """Choices that these data have no use for are hidden, and so are not applied."""
    clade = selected if alone and selected and data.tree.n_children[selected] else None
    time = {
        "periods": periods and in_millions(data),
        "youngest": youngest if data.has_fossils else None,
    }
    return Look.of(data, size=size or None, strips=STRIPS * strips, clade=clade, **time, **others)


def _previewed(scene: Scene, **arguments: Any) -> tuple[str, str] | None:
    """The address of a picture, and its caption."""
    choices = {k[5:]: arguments.pop(k) for k in list(arguments) if k.startswith("look_")}
    if (found := scene.printed("png", _PREVIEW_DPI, _look(**choices), **arguments)) is None:
        return None
    return f"data:image/png;base64,{b64encode(found.files['png']).decode()}", found.caption


def _report(clade: int | None, executor: Any, progress: Any, **settings: Any) -> bytes:
    from traitscope.app.report import report_zip

    named = [node for node, _ in settings["data"].tree.clade_names]
    clades = list(filter(None, dict.fromkeys([*named, clade])))
    return report_zip(clades=clades, executor=executor, progress=progress, **settings)
