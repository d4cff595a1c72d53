"""What users saved with format version 1 must open in every later release."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import traitscope as ts
from traitscope.simulation.files import simulation_files

STORED = Path(__file__).with_name("stored")


def test_a_reports_script_runs_unchanged_and_gives_its_numbers():
    script = runpy.run_path(str(STORED / "report/reproduce.py"))
    for name in ("rates", "bounded"):
        saved, now = (
            json.loads((STORED / f"report/tables/{name}.json").read_text()),
            script[name].to_dict(),
        )
        assert saved.pop("notes") == now["notes"]
        for key, value in saved.items():
            assert now[key] == (
                pytest.approx(value, 1e-5, 1e-6) if isinstance(value, float) else value
            )


def test_a_reports_script_prints_where_there_is_no_lambda():
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, STORED / "report/reproduce.py"], env=windows)
    assert b"Evidence for lambda" in printed


def test_a_simulation_opens_and_its_settings_make_it_again():
    folder = STORED / "simulation"
    data = ts.load(folder / "tree.nwk", folder / "traits.csv")
    again = ts.simulate(data.tree, **json.loads((folder / "settings.json").read_text()))
    assert again.values == pytest.approx(data.values, abs=1e-12)
    pd.testing.assert_frame_equal(
        again.truth.nodes, pd.read_csv(folder / "truth.csv", index_col="node")
    )
    assert simulation_files(again)["settings.json"] == (folder / "settings.json").read_bytes()
