import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pytest
from bokeh.core.property.vectorization import Field

import traitscope as ts
from traitscope.app.figures.catalogue import draw, kinds
from traitscope.app.figures.detail import for_print
from traitscope.app.figures.export import render, render_all
from traitscope.inference.profiles import grid_convergence

NAMES = ["<b>x</b>", "a$_$b", "A&B", "O'Brien (1)", "=1+1", "$$x^2$$"]


@pytest.fixture(scope="module")
def awkward():
    tree = ts.simulate_tree(6, seed=2)
    tree = ts.Tree(tree.parent, tree.branch_length, tuple(NAMES))
    return ts.Dataset(tree, np.array([1, 2, 4, 3, 9, 6.0]), trait="$$m{0}$$ & <i>")


def texts(svg):
    return [t.text for t in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("kind", ["tree", "fan"])
def test_names_stay_editable_text_with_a_time_axis_and_a_colour_bar(awkward, kind):
    found = texts(render(ts.fit_multirate(awkward, lam=1), kind, "svg"))
    assert {*NAMES, "Time from the root", "Rate σ² (trait² per unit of time)"} <= set(found)


def test_every_format_is_what_it_says_and_a_traits_name_stays_text(awkward):
    files = render_all(ts.fit_bounded(awkward))
    assert awkward.trait in texts(files["svg"])
    assert files["pdf"].startswith(b"%PDF")
    assert b"/Type3" not in files["pdf"]
    assert files["png"].startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_the_signs_of_units_have_glyphs(awkward):
    fit = ts.fit_bm(replace(awkward, trait="VO₂ (ml g⁻¹ h⁻¹)"))
    assert fit.data.trait in texts(render_all(fit)["svg"])


def test_a_printed_branch_has_its_rates_colour_and_hidden_marks_are_left_out():
    data = ts.example("mammals")
    fit = ts.fit_multirate(data, lam=float("inf"))
    scale = draw(fit, "tree").colours
    low, high = scale.axis.limits
    place = (np.log10(ts.fit_bm(data).sigma2) - low) / (high - low) * len(scale.palette)
    svg = render(fit, "tree", "svg").decode()
    assert set(re.findall(r"stroke: (#\w+)", svg)) == {"#000000", scale.palette[int(place)]}
    assert "opacity: 0;" not in svg


def test_a_printed_tree_grows_until_every_name_has_room():
    data = ts.example("liolaemids")
    figure = for_print(draw(ts.fit_multirate(data), "tree"))
    names = figure.layers["names"]
    assert len(names.columns["text"]) == 257
    pixels = figure.frame[1] / np.ptp(figure.y.limits)
    assert all((a - b) * pixels > 0.9 * names.size for a, b in pairwise(names.columns["y"]))


def test_every_figure_of_every_result_draws_in_a_notebook(awkward):
    bounded, intervals = ts.fit_bounded(awkward), ts.rate_intervals(awkward, lam=1)
    results = [
        *(ts.fit_multirate(awkward), bounded, ts.fit_eb(awkward), ts.lambda_path(awkward)),
        *(intervals, intervals.clade("A&B"), ts.cross_validate(awkward)),
        *(ts.compare_models(awkward, replicates=3), ts.rate_variation_test(awkward, 3)),
        *(ts.profile_bounded(bounded), grid_convergence(bounded)),
        ts.analyse_many(
            [awkward.tree], dict(zip(NAMES, awkward.values, strict=True)), replicates=3
        ),
    ]
    for result in results:
        assert kinds(result)
        for kind in kinds(result):
            plot = hv.render(result.plot(kind), backend="bokeh")
            assert len(plot.renderers) == len(result.plot(kind)) > 0
            for renderer in plot.renderers:
                used = renderer.glyph.properties_with_values().values()
                fields = {value.field for value in used if isinstance(value, Field)}
                assert fields <= set(renderer.data_source.data)


def test_an_unknown_figure_or_format_is_refused_with_the_choices(awkward):
    fit = ts.fit_multirate(awkward)
    with pytest.raises(ts.InputError, match="tree, fan, traitgram"):
        fit.plot("pie")
    with pytest.raises(ts.InputError, match="svg, pdf, png"):
        render(fit, format="gif")
