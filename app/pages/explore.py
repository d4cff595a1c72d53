"""The first screen: what the data support, and the three views of the fits."""

from traitscope.app.models.analysis import Analysis
from traitscope.app.views.controls import verdicts
from traitscope.app.views.controls.species import clade_card
from traitscope.app.views.plots.trait_views import DensityView, RateTreeView, TraitgramView
from traitscope.app.views.widgets.elements import Element, stack


def explore_page(analysis: Analysis) -> Element:
    rates, bounded, focus = analysis.multirate, analysis.bounded, analysis.focus
    intervals, test = analysis.intervals, analysis.bounds_test
    tree = RateTreeView(rates, focus, intervals, height=None)
    traitgram = TraitgramView(rates, bounded, focus, intervals, test, height=None)
    density = DensityView(bounded, focus, rates, test, height=None)
    findings = stack(
        verdicts.conclusion(analysis),
        verdicts.rate_verdict(analysis),
        verdicts.bounds_verdict(analysis),
        verdicts.remedies(analysis),
        css="findings",
        steady=lambda: "running" in (analysis.rate_test.state, test.state),
    )
    return Element(
        stack(tree, clade_card(analysis), verdicts.estimates(analysis), css="rates tight"),
        findings,
        stack(traitgram, density.plot, density.slider, css="tight"),
        css="explore",
    )
