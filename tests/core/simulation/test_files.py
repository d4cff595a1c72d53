import json

import numpy as np
import pandas as pd
import pytest

import traitscope as ts
from traitscope.simulation.files import write_simulation


def test_written_files_read_back_as_the_same_data_and_truth(tmp_path):
    data = ts.simulate(ts.simulate_tree(40, 7), "bounded", lower=-1, upper=2, seed=5)
    write_simulation(data, tmp_path, steps=20)
    again = ts.load(tmp_path / "tree.nwk", tmp_path / "traits.csv")
    assert again.tree.tip_names == data.tree.tip_names and not again.notes
    np.testing.assert_array_equal(again.tree.branch_length, data.tree.branch_length)
    np.testing.assert_allclose(again.values, data.values, rtol=1e-15)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "truth.csv").value, data.truth.node_values)
    paths = pd.read_csv(tmp_path / "paths.csv")
    np.testing.assert_allclose(paths.value, data.truth.paths(20).value)

    settings = json.loads((tmp_path / "settings.json").read_text())
    np.testing.assert_array_equal(
        ts.simulate(tmp_path / "tree.nwk", **settings).values, data.values
    )


def test_existing_files_are_kept_and_nothing_is_written_beside_them(tmp_path):
    (tmp_path / "traits.csv").write_text("mine")
    with pytest.raises(ts.InputError, match="exists already"):
        write_simulation(ts.simulate(ts.simulate_tree(5)), tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"traits.csv": "mine"}


def test_real_data_have_no_truth_to_write(tmp_path):
    with pytest.raises(ts.InputError, match="not simulated"):
        write_simulation(ts.example("mammals"), tmp_path)


def test_of_tips_at_distance_zero_one_is_simulated_and_the_other_named(tmp_path):
    (tmp_path / "tree.nwk").write_text("((a:0,b:0):1,(c:0.5,d:0):0.5);")
    data = ts.simulate(tmp_path / "tree.nwk")
    assert data.tree.tip_names == ("a", "c", "d")
    assert data.notes[0].endswith("b.")
    assert np.isfinite(ts.fit_bm(data).log_likelihood)
