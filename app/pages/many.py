"""The page that repeats the analysis over a sample of trees, or over every trait."""

from collections.abc import Callable
from functools import partial

from traitscope.app.figures.catalogue import draw, kinds
from traitscope.app.figures.spec import Figure
from traitscope.app.models.analysis import Analysis
from traitscope.app.models.batch import Batch
from traitscope.app.models.sources import MOST_FITS
from traitscope.app.models.upload import File
from traitscope.app.pages.page import Page, block, blocks
from traitscope.app.views.plots.scene import Scene
from traitscope.app.views.widgets.cards import work_card
from traitscope.app.views.widgets.elements import Element, about, line, stack, text, title
from traitscope.app.views.widgets.files import Download
from traitscope.app.views.widgets.inputs import Binding, Button, Switch, whole_number
from traitscope.export.tables import csv_bytes
from traitscope.inference.many_result import ManyFits
from traitscope.wording import count

_TABLES = {
    "fits": "Every fit",
    "verdicts": "Verdicts",
    "tip_rates": "Tip rates on each tree",
    "tip_summary": "Tip rates, summarised",
    "changes": "Changes",
    "failures": "Failures",
}


class ManyPage(Page):
    def __init__(self, analysis: Analysis, batch: Batch) -> None:
        super().__init__(analysis)
        self._batch = batch
        card = work_card(
            batch.run, "Both fits and both tests, with λ chosen each time", start=batch.start
        )
        self.lay_out(
            stack(title("Does the answer hold on other trees and traits?"), text(self._scope)),
            self._choices(),
            card,
            line(
                text(self._difference, "card grow"),
                Button("Run again", batch.start),
                visible=lambda: bool(batch.run.result) and batch.request != batch.wanted,
            ),
            self._results(),
        )

    def _scope(self) -> str:
        source = self.analysis.source
        trees, traits = count(source.trees, "tree"), count(len(source.traits), "trait")
        advice = " To compare trees, give a file with a posterior sample under Your data."
        return f"These data hold {trees} and {traits}.{advice * (source.trees == 1)}"

    def _difference(self) -> str:
        request = self._batch.request
        if self._batch.result is None:
            return f"The last run was on other data ({request.source.title}), and is kept for them."
        traits = "every trait" if len(request.traits) > 1 else request.traits[0]
        return f"These results are for {traits}, with the settings from when the run started."

    def _choices(self) -> Element:
        batch, analysis = self._batch, self.analysis
        every = Binding(lambda: batch.takes_every_trait, lambda on: batch.param.update(every=on))
        sample = {"visible": lambda: analysis.source.trees > 1}
        return line(
            Switch("Every trait", every, visible=lambda: len(analysis.source.traits) > 1),
            whole_number(
                "Trees to skip (burn-in)",
                batch.param.burnin,
                lambda: (0, analysis.source.trees - 1),
                **sample,
            ),
            whole_number("Trees to use", batch.param.trees, lambda: (1, MOST_FITS), **sample),
            css="form",
            subjects=[batch],
        )

    def _results(self) -> Element:
        run, trait = self._batch.run, {"trait": self.analysis.param.trait}
        return stack(
            blocks(
                block(
                    "Verdicts",
                    "A point for each tree. Where a row lies on both sides of the line, the "
                    "verdict depends on the tree.",
                    self.keyed(Scene("verdicts", partial(draw, kind="verdicts"), run), 300),
                ),
                block(
                    "Tip rates",
                    "Each tip's median rate, and its range on the middle 95% of the trees. This "
                    "is doubt about the tree alone.",
                    self.plot(Scene("tip rates", _tip_rates, run, trait), 300),
                ),
            ),
            line(
                *(
                    Download(f"{label} (CSV)", partial(self._table, n))
                    for n, label in _TABLES.items()
                )
            ),
            text(about(run, repr), "code summary"),
            css="loose",
            visible=lambda: self._batch.result is not None,
        )

    def _table(self, name: str) -> Callable[[], File]:
        many = self._batch.run.result

        def make() -> File:
            table = getattr(many, name)
            labelled = table.assign(scale=many.scale) if many.scale else table
            return File(f"{name}.csv", csv_bytes(labelled))

        return make


def _tip_rates(many: ManyFits, trait: str) -> Figure | None:
    """For the trait on show, or else the first that was fitted."""
    if "tip_rates" not in kinds(many):
        return None
    return draw(many, "tip_rates", trait=trait if trait in set(many.tip_rates["trait"]) else None)
