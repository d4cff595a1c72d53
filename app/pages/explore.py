"""The first screen: what the data support, and the three views of the fits."""

from traitscope.app.models.analysis import Analysis
from traitscope.app.pages.page import Page
from traitscope.app.views.layout import cell, line, stack
from traitscope.app.views.species import clade_text
from traitscope.app.views.text import Text
from traitscope.app.views.trait_plots import DensityView, RateTreeView, TraitgramView
from traitscope.app.views.verdicts import bounds_verdict, estimates, rate_verdict, remedies

_WAITING = "Fitting. The first fit on a machine also compiles the code, which can take a minute."


class ExplorePage(Page):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        rates, bounded, focus = analysis.multirate, analysis.bounded, analysis.focus
        shown = {"active": self.param.active, "sizing_mode": "stretch_both", "height": None}
        self.tree = RateTreeView(rates, focus, analysis.intervals, **shown)
        traitgram = TraitgramView(rates, bounded, focus, analysis.intervals, **shown)
        density = DensityView(bounded, focus, **shown)
        for plot in (self.tree, traitgram, density):
            analysis.keep(plot.frames)
        words = (
            rate_verdict(analysis),
            bounds_verdict(analysis),
            remedies(analysis),
            estimates(analysis),
        )
        verdicts = stack(*words, gap=4, min_height=128)
        waiting = Text(_WAITING, "verdict")
        rates.watch_result(lambda fit: waiting.param.update(visible=fit is None))
        self.layout = line(
            cell(waiting, self.tree, clade_text(analysis), share=1.05),
            cell(verdicts, cell(traitgram), cell(density, share=1.25)),
            gap=12,
            sizing_mode="stretch_both",
            styles={"padding": "8px 12px 4px", "min-width": "0", "min-height": "0"},
        )
