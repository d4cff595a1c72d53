import numpy as np
import pytest

import traitscope as ts
from traitscope.app.learn import (
    density_figures,
    evidence_figures,
    path_figures,
    rate_figures,
    readings,
    simulated,
)


def test_a_drawn_path_touches_the_bound_at_every_bounce():
    data = simulated("paths_bounded_0.3_7")
    layers = path_figures.wandering(data).layers
    line, bounces = layers["paths"].columns, layers["bounces"].columns
    assert (np.nanmin(line["y"]), np.nanmax(line["y"])) == (-5, 5)
    np.testing.assert_array_equal(line["x"][np.abs(line["y"]) == 5], bounces["x"])
    assert set(bounces["y"]) == {-5, 5}
    assert not (np.diff(line["x"]) < 0).any()  # Time runs forward within each branch.
    assert np.isnan(line["x"]).sum() == data.tree.n_nodes - 2
    assert (
        len(
            path_figures.wandering(simulated("paths_bounded_0.001_7"))
            .layers["bounces"]
            .columns["x"]
        )
        == 0
    )


def test_the_three_panels_share_their_scale_and_their_bold_lineage():
    figures = [
        path_figures.wandering(simulated(f"paths_{p}_0.3_7")) for p in ("bm", "bounded", "ou")
    ]
    assert len({figure.y for figure in figures}) == 1
    free, bounded, pulled = (figure.layers["lineage"].columns["x"] for figure in figures)
    np.testing.assert_array_equal(free, pulled)
    assert set(free) <= set(bounded)


@pytest.mark.parametrize("h_over_tau", [0.02, 1, 10])
def test_the_mirror_images_and_the_free_curve_add_up_to_the_density(h_over_tau):
    figure = density_figures.folding(simulated(f"spread_star_{h_over_tau}_2.5_1"), mirrors=True)
    free, images, density = (figure.layers[name].columns for name in ("free", "images", "density"))
    curves = images["y"].reshape(-1, len(free["x"]) + 1)[:, :-1]
    total = np.interp(density["x"], free["x"], free["y"] + np.nansum(curves, axis=0))
    np.testing.assert_allclose(total, density["y"], atol=0.001)  # About a pixel.


def test_the_mystery_shows_nothing_of_the_truth_until_it_is_revealed():
    seeds = {simulated(f"mystery_{seed}").truth.model: seed for seed in range(20)}
    for model, seed in seeds.items():
        data = simulated(f"mystery_{seed}")
        hidden, shown = (evidence_figures.mystery_history(data, s) for s in ("fit", "reveal"))
        for name, told in {"bounds": model == "bounded", "optimum": model == "ou"}.items():
            assert len(hidden.layers[name].columns["x0"]) == 0
            assert (len(shown.layers[name].columns["x0"]) > 0) == told
        assert len(hidden.layers["paths"].columns["x"]) == 0
        tree = evidence_figures.mystery_tree(data, "look", None)
        assert len(tree.layers["branches"].columns["x0"]) == 0


def test_true_and_estimated_rates_share_a_colour_scale_at_every_lambda():
    data = simulated("rates_shifts_7")
    fits = [ts.fit_multirate(data, lam) for lam in (0.01, 100)]
    scales = {rate_figures.estimated_tree(fit).colours for fit in fits}
    assert scales == {rate_figures.true_tree(data).colours}


def test_the_count_of_species_with_a_bounce_follows_each_lineage():
    data = simulated("paths_bounded_0.3_7")
    paths = data.truth.paths(path_figures.STEPS_IN_A_PATH)
    changed = paths.value != paths.free_value
    count = sum(
        changed[np.isin(paths.branch, data.tree.lineage(tip))].any() for tip in data.tree.tips
    )
    assert readings.bounces(data).startswith(f"{count} of the 16 ")
