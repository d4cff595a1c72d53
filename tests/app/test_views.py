"""The public views, and the sheet that shows them, without a browser."""

import panel as pn
import pytest
from bokeh import models
from bokeh.document import Document

import traitscope as ts
from traitscope import app
from traitscope.app.server import local_url
from traitscope.app.views.plots.trait_views import neighbour

MAMMALS = ts.example("mammals")


def test_the_views_work_alone_in_a_panel_layout():
    rates, bounded, focus = (
        app.MultirateModel(MAMMALS, lam=10),
        app.BoundedModel(MAMMALS),
        app.Focus(),
    )
    views = (
        app.RateTreeView(rates, focus),
        app.TraitgramView(rates),
        app.DensityView(bounded, focus),
    )
    layout = pn.Column(app.LambdaControl(rates), app.BoundsControl(bounded), *views)
    plots = {plot.name: plot for plot in layout.get_root(Document()).select({"type": models.Plot})}
    assert plots.keys() == {"tree", "traitgram", "density"}
    nodes = plots["traitgram"].select_one({"name": "nodes"}).data_source.data
    assert nodes["y"] == pytest.approx(rates.result.node_values)


def test_the_arrow_keys_reach_every_node():
    tree, reached, edge = MAMMALS.tree, set(), {0}
    while edge:
        reached |= edge
        edge = {
            neighbour(tree, n, key) for n in edge for key in ("ArrowRight", "ArrowDown")
        } - reached
    assert len(reached) == tree.n_nodes
    sister = int(tree.clade_end[1])
    assert (neighbour(tree, sister, "ArrowUp"), neighbour(tree, sister, "ArrowLeft")) == (1, 0)


def test_the_browser_is_sent_to_the_scheme_and_path_that_are_served():
    assert local_url("localhost", 80, {}) == "http://localhost:80/"
    assert local_url("::1", 8, {"ssl_certfile": "c", "prefix": "class"}) == "https://[::1]:8/class/"
