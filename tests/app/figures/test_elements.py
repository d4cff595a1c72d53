"""`plot` gives HoloViews elements like any others."""

import holoviews as hv
import pytest
from sample_files import AWKWARD_TREE, AWKWARD_VALUES

import traitscope as ts
from traitscope.app.figures.catalogue import kinds

MAMMALS = ts.example("mammals")
RESULTS = {
    "rates": lambda: ts.fit_multirate(MAMMALS, 10, lower=0),
    "awkward": lambda: ts.fit_multirate(ts.load(AWKWARD_TREE, AWKWARD_VALUES), 1),
    "intervals": lambda: ts.rate_intervals(MAMMALS, 10),
    "path": lambda: ts.lambda_path(MAMMALS),
    "test": lambda: ts.bounds_test(MAMMALS, 19),
    "ou": lambda: ts.fit_ou(MAMMALS),
}


@pytest.mark.parametrize("name", RESULTS)
def test_every_figure_renders_on_both_back_ends(name):
    result = RESULTS[name]()
    for kind in kinds(result):
        plot = result.plot(kind)
        assert len(hv.render(plot, "bokeh").renderers) == len(plot)
        page = hv.render(plot, "matplotlib")
        page.canvas.draw()
        assert page.axes[0].has_data() or page.axes[0].texts


def test_a_figure_takes_options_and_composes():
    fit = ts.fit_multirate(MAMMALS, 10)
    traitgram = fit.plot("traitgram")
    shown = hv.render((traitgram * hv.HLine(4)).opts(title="Mine", width=333, xlim=(1, 2)))
    assert (shown.title.text, shown.width, shown.x_range.end) == ("Mine", 333, 2)
    assert shown.yaxis[0].axis_label == "log(body_mass)"
    repainted = hv.render(traitgram.opts(hv.opts.Segments(line_width=9), clone=True))
    assert repainted.renderers[0].glyph.line_width == 9
    assert len(hv.render(fit.plot() + traitgram).children) == 2
