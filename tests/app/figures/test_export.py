import re
from dataclasses import replace
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pytest
from bokeh.core.property.vectorization import Field
from effects_reference import with_fossils

import traitscope as ts
from traitscope.app.figures.catalogue import draw, kinds
from traitscope.app.figures.export import caption, printed, render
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
def test_names_stay_editable_text_with_a_colour_bar(awkward, kind):
    found = texts(render(ts.fit_multirate(awkward, lam=1), kind, "svg"))
    assert {
        *(n.replace("_", " ") for n in NAMES),
        "Rate σ² (trait² per unit of time)",
    } <= set(found)


def test_every_format_is_what_it_says_and_a_traits_name_stays_text(awkward):
    files = printed(ts.fit_bounded(awkward), None, ("svg", "pdf", "png")).files
    assert awkward.trait in texts(files["svg"])
    assert files["pdf"].startswith(b"%PDF")
    assert b"/Type3" not in files["pdf"]
    assert files["png"].startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_the_signs_of_units_have_glyphs(awkward):
    fit = ts.fit_bm(replace(awkward, trait="VO₂ (ml g⁻¹ h⁻¹)"))
    assert fit.data.trait in texts(render(fit))


def test_a_printed_branch_has_its_rates_colour_and_hidden_marks_are_left_out():
    data = ts.example("mammals")
    fit = ts.fit_multirate(data, lam=float("inf"))
    scale = draw(fit, "tree").colours
    low, high = scale.axis.limits
    place = (np.log10(ts.fit_bm(data).sigma2) - low) / (high - low) * len(scale.palette)
    svg = render(fit, "tree", "svg").decode()
    (painted,) = set(re.findall(r"stroke: (#\w+)", svg)) - {"#000000"}
    assert abs(scale.palette.index(painted) - place) < 3
    assert "opacity: 0;" not in svg


@pytest.fixture(scope="module")
def large():
    """Genera of 40 species, and one species that is wildly fast."""
    tree = ts.simulate_tree(1200, height=150, seed=1)
    tree = replace(tree, tip_names=tuple(f"Genus{at // 40}_species{at}" for at in range(1200)))
    data = ts.simulate(tree, "groups", lam=100, seed=1)
    data = replace(data, values=data.values + 4000 * (np.arange(1200) == 5), time_unit="Ma")
    return ts.fit_multirate(data, lam=50, se=None)


def font_sizes(svg):
    return [float(size) for size in re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", svg.decode())]


@pytest.mark.parametrize("kind", ["tree", "fan", "traitgram"])
def test_a_figure_has_the_size_that_is_asked_for_and_no_text_under_six_points(large, kind):
    for options, expected in (
        ({"width": 85, "height": 120}, [85, 120]),
        ({"size": "slide"}, [254, 143]),
    ):
        svg = render(large, kind, **options)
        root = ElementTree.fromstring(svg)
        sides = [
            float(root.get(side).removesuffix("pt")) * 25.4 / 72 for side in ("width", "height")
        ]
        assert sides == pytest.approx(expected, abs=0.05)
        assert min(font_sizes(svg)) >= 6


def test_a_large_tree_fits_a_page_and_names_its_genera_in_italics(large):
    svg = render(large, "tree")
    assert float(ElementTree.fromstring(svg).get("height").removesuffix("pt")) * 25.4 / 72 <= 230.1
    assert sum(text.startswith("Genus") and " " not in text for text in texts(svg)) == 30
    assert svg.count(b"italic") == 30
    assert {"A", "B"} <= set(texts(svg))  # the key to the groups


def test_an_outlier_cannot_stretch_the_colours_and_the_end_that_it_passes_is_marked(large):
    scale = draw(large, "tree").colours
    assert large.node_log_rates.max() / np.log(10) > scale.axis.limits[1] + 1
    assert scale.beyond[1]
    assert "pointed end" in caption(large, "tree")
    assert draw(large, "fan", palette="greys").colours.palette[-1] == "#000000"


def test_a_clade_is_drawn_alone_with_its_name_and_ages_and_periods():
    data = ts.example("mammals").name_clades({"Bears": ["U._arctos", "U._americanus"]})
    fit = ts.fit_multirate(data, lam=20)
    assert {"Bears", "Paleogene", "60"} <= set(texts(render(fit, periods=True)))
    alone = texts(render(fit, clade=["U._arctos", "P._lotor"]))
    assert {text for text in alone if ". " in text} == {
        "U. arctos",
        "U. americanus",
        "U. maritimus",
        "N. narica",
        "P. lotor",
    } | {"M. meles", "M. mephitis"}
    assert "Bears" in alone
    assert "λ = 20" in caption(fit, clade="Bears")


def test_fossils_need_the_youngest_tips_age_before_periods_are_drawn():
    data = replace(ts.simulate(with_fossils(ts.simulate_tree(30, height=160))), time_unit="Ma")
    fit = ts.fit_multirate(data)
    assert "Time before the youngest tip (Ma)" in texts(render(fit))
    with pytest.raises(ts.InputError, match="youngest tip"):
        render(fit, periods=True)
    found = set(texts(render(fit, periods=True, youngest=66)))
    assert {"Jurassic", "Cretaceous", "200", "Time before the present (Ma)"} <= found
    assert "Paleogene" not in found


def test_a_fan_turns_about_the_root_in_true_arcs(large):
    c = draw(large, "fan").layers["branches"].columns
    turn = np.angle((c["x1"] + 1j * c["y1"]) * (c["x0"] - 1j * c["y0"]), deg=True)
    assert np.abs(turn[np.hypot(c["x0"], c["y0"]) > 0]).max() <= 1.001


def test_every_figure_of_every_result_draws_in_a_notebook(awkward):
    bounded, intervals = ts.fit_bounded(awkward), ts.rate_intervals(awkward, lam=1)
    grouped = ts.simulate(with_fossils(ts.simulate_tree(12)), "groups")
    results = [
        *(ts.fit_multirate(awkward), bounded, ts.fit_eb(awkward), ts.lambda_path(awkward)),
        *(intervals, intervals.clade("A&B"), ts.cross_validate(awkward)),
        *(ts.compare_models(awkward, replicates=3), ts.rate_variation_test(awkward, 3)),
        *(ts.profile_bounded(bounded), grid_convergence(bounded)),
        *(ask(grouped, replicates=3) for ask in (ts.group_rates, ts.group_optima, ts.find_shifts)),
        *(ask(grouped, replicates=3) for ask in (ts.rate_trend, ts.trait_trend)),
        ts.analyse_many(
            [awkward.tree], dict(zip(NAMES, awkward.values, strict=True)), replicates=3
        ),
    ]
    for result in results:
        assert kinds(result)
        for kind in kinds(result):
            assert len(draw(result, kind).caption) > 60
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
    for options in (
        {"colour": "red"},
        {"size": "A4"},
        {"width": 5},
        {"palette": "jet"},
        {"strips": ["x"]},
        {"periods": True},
        {"dpi": 0},
    ):
        with pytest.raises(ts.InputError):
            render(fit, **options)
