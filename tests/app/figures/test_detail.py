import numpy as np
import pytest

import traitscope as ts
from traitscope.app.figures.detail import Window, for_print, for_screen, nearest_node
from traitscope.app.figures.scales import rate_colours
from traitscope.app.figures.spec import Axis, Colours, Figure, Layer, spans
from traitscope.app.figures.tree import clade_window, rate_tree


def tree_figure(data):
    return rate_tree(data, ts.fit_multirate(data, lam=data.tree.height).node_log_rates)


def test_colour_changes_along_a_branch_from_one_end_to_the_other():
    layer = Layer("painted", spans(0.0, 1.0, 1.0, 1.0, color0=2.0, color1=4.0))
    axis = Axis("", (0, 1))
    pieces = for_print(Figure({"b": layer}, axis, axis)).layers["b"].columns
    assert pieces["x0"][0] == 0
    assert pieces["x1"][-1] == pytest.approx(1)
    np.testing.assert_allclose(pieces["color"], 2 + (pieces["x0"] + pieces["x1"]))


def test_the_raster_puts_each_colour_where_its_segment_runs():
    rows = np.repeat([1.5, 5.5, 8.5], 1000)
    colour = np.repeat([0.0, 1.0, np.nan], 1000)
    layer = Layer("painted", spans(-1e9, rows, 4.9, rows, color0=colour, color1=colour))
    axis = Axis("", (0, 10))
    figure = Figure({"b": layer}, axis, axis, colours=Colours(Axis("", (0, 1))))
    shown, image = for_screen(figure, Window((0, 10), (0, 10), 10, 10))
    expected = np.zeros((10, 10))
    expected[[1, 5, 8], :5] = [[2], [255], [1]]
    np.testing.assert_array_equal(image, expected)
    assert len(shown.layers["b"].columns["x0"]) == 0


def test_a_big_tree_is_an_image_until_a_clade_is_zoomed_to():
    data = ts.simulate(ts.simulate_tree(3000, seed=1), seed=1)
    figure, tree = tree_figure(data), data.tree
    far, image = for_screen(figure, Window(figure.x.limits, figure.y.limits, 480, 640))
    assert image.shape == (640, 480)
    assert np.abs(np.diff(far.layers["names"].columns["y"])).min() * 640 / 3000 >= 10
    clade = int(np.abs(tree.clade_tips - 40).argmin())
    zoom = clade_window(tree, clade)
    near, image = for_screen(figure, Window(zoom[:2], zoom[2:], 480, 640))
    assert image is None
    inside = [tree.node_names[tip] for tip in tree.tips if clade <= tip < tree.clade_end[clade]]
    assert set(inside) <= set(near.layers["names"].columns["text"])


def test_a_click_finds_the_branch_under_it_and_nothing_in_empty_space():
    data = ts.load("((a:1,b:1):1,c:2);", {"a": 1, "b": 2, "c": 4})
    figure = tree_figure(data)
    branches, window = figure.layers["branches"], Window((0, 2), (-1, 3), 400, 400)
    assert nearest_node(branches, window, 0.5, 1.52) == data.tree.find(["a", "b"])
    assert nearest_node(branches, window, 1.5, 0.02) == data.tree.find("c")
    assert nearest_node(branches, window, 0.3, 2.8) is None


def test_the_colour_scale_spans_at_least_tenfold():
    data = ts.load("(a:1,b:1,c:1,d:1);", {"a": -1, "b": 1, "c": -1.1, "d": 1.1})
    assert np.diff(rate_colours(data).axis.limits) >= 1 - 1e-12


def test_on_screen_long_names_are_shortened_and_thinned_ones_clear_the_branches():
    tree = ts.simulate_tree(200, seed=1)
    lengths = tree.branch_length * np.where(np.arange(tree.n_nodes) % 3, 1, 0.3)  # fossils
    tree = ts.Tree(tree.parent, lengths, tuple(f"{name}_{'x' * 60}" for name in tree.tip_names))
    figure = rate_tree(ts.simulate(tree), np.zeros(tree.n_nodes))
    window = Window(figure.x.limits, figure.y.limits, 480, 640)
    names = for_screen(figure, window)[0].layers["names"].columns
    assert names["x"].min() > tree.height
    assert all(name.endswith("…") and len(name) < 40 for name in names["text"])


def test_the_time_axis_is_ticked_more_finely_when_zoomed_but_never_past_the_tips():
    figure = tree_figure(ts.example("mammals"))
    zoomed = for_screen(figure, Window((66.5, 75), figure.y.limits, 480, 640))[0]
    assert [text for _, text in figure.x.ticks] == [str(age) for age in range(70, -1, -10)]
    assert [text for _, text in zoomed.x.ticks][-3:] == ["1", "0.5", "0"]
