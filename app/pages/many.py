"""The page that repeats the analysis over a sample of trees, or over every trait."""

from functools import partial
from typing import Any

import panel_material_ui as pmui

from traitscope.app.figures.catalogue import draw, kinds
from traitscope.app.figures.spec import Figure
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.sources import MOST_FITS, Source
from traitscope.app.pages.page import Page, panel, panels
from traitscope.app.views.download import download_button
from traitscope.app.views.jobs import JobView
from traitscope.app.views.layout import CONTROL, line, scrolling, stack, switch
from traitscope.app.views.text import Text
from traitscope.export.tables import csv_bytes
from traitscope.inference.many_result import ManyFits
from traitscope.wording import count

_SIZE = {"height": 300, "sizing_mode": "stretch_width"}
_TABLES = {
    "fits": "Fits and verdicts",
    "tip_rates": "Tip rates",
    "changes": "Changes",
    "failures": "Failures",
}


class ManyPage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._scope = Text()
        self._every = switch("Every trait", value=True, align="center", width=130)
        narrow = CONTROL | {"sizing_mode": None, "width": 190}
        self._burnin = pmui.IntInput(label="Trees to skip (burn-in)", value=0, start=0, **narrow)
        self._trees = pmui.IntInput(
            label="Trees to use", value=20, start=1, end=MOST_FITS, **narrow
        )
        inputs = {
            "source": analysis.param.source,
            "trait": analysis.param.trait,
            "every": self._every.param.value,
            "burnin": self._burnin.param.value,
            "trees": self._trees.param.value,
            "se": analysis.param.se,
            "ties": analysis.multirate.param.ties,
            **{side: analysis.bounded.param[side] for side in ("lower", "upper")},
        }
        job = self.job(_analyse, inputs, automatic=lambda _: False)
        many, summary = {"many": job.param.result}, Text(tone="code", css_classes=["summary"])
        shown = many | {"trait": analysis.param.trait}
        files = [
            download_button(f"{label} (CSV)", f"{name}.csv", partial(_table, job, name))
            for name, label in _TABLES.items()
        ]
        results = stack(
            panels(
                panel(
                    "Verdicts",
                    "A point for each tree. Where a row lies on both sides of the line, the "
                    "verdict depends on the tree.",
                    self.plot("verdicts", partial(draw, kind="verdicts"), many, **_SIZE),
                ),
                panel(
                    "Tip rates",
                    "Each tip's median rate, and its range on the middle 95% of the trees. This "
                    "is doubt about the tree alone.",
                    self.plot("tip rates", _tip_rates, shown, **_SIZE),
                ),
            ),
            line(*files),
            summary,
            gap=12,
        )

        def show(result: ManyFits | None) -> None:
            results.visible = result is not None
            summary.value = repr(result) if result else ""

        job.watch_result(show)
        analysis.param.watch(self._describe, "data")
        self._describe()
        self.layout = scrolling(
            Text("Does the answer hold on other trees and traits?", "title"),
            self._scope,
            line(self._every, self._burnin, self._trees, gap=16),
            JobView(job, "Both fits and both tests, with λ chosen each time"),
            results,
        )

    def _describe(self, *_: Any) -> None:
        source = self.analysis.source
        self._every.visible = len(source.traits) > 1
        self._burnin.visible = self._trees.visible = source.trees > 1
        self._burnin.value, self._every.value = 0, source.trees == 1
        trees, traits = count(source.trees, "tree"), count(len(source.traits), "trait")
        holds = f"These data hold {trees} and {traits}."
        advice = " To compare trees, give a file with a posterior sample under Your data."
        self._scope.value = holds + advice * (source.trees == 1)


def _analyse(
    source: Source,
    trait: str,
    every: bool,
    se: str | None,
    executor: Any,
    progress: Any,
    **options: Any,
) -> ManyFits:
    options |= {"executor": executor, "progress": progress}
    if se == "fit" or source.load(trait).se is None:  # Otherwise the source gives its own.
        options["se"] = se
    for side in ("lower", "upper"):
        if isinstance(options[side], int | float):  # A number is in this trait's units alone.
            options[side] = {trait: options[side]}
    return source.analyse_many(source.traits if every else (trait,), **options)


def _tip_rates(many: ManyFits, trait: str) -> Figure | None:
    """For the trait on show, or else the first that was fitted."""
    if "tip_rates" not in kinds(many):
        return None
    return draw(many, "tip_rates", trait=trait if trait in set(many.tip_rates["trait"]) else None)


def _table(job: Any, name: str) -> bytes:
    return csv_bytes(getattr(job.result, name))
