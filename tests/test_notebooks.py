"""Every notebook runs from top to bottom, with fewer replicates than a reader would use."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import traitscope as ts
from traitscope.simulation.files import write_simulation

FOLDER = Path(__file__).parents[1] / "notebooks"
OWN_DATA = 'TREE, TRAITS, CLADE = "tree.nwk", "traits.csv", ["t1", "t2"]'
# The settings that replace a notebook's own, the number of figures, and words that it must print.
RUNS = {
    "1-quick-start": ("REPLICATES = 19", 3, "Inside them: 0 ancestors"),
    "2-lambda-sensitivity": (f"REPLICATES = 19; {OWN_DATA}", 5, "t1 + t2"),
    "3-variable-rates-paper": ("REPLICATES = 2", 5, "Perissodactyla"),
    "4-bounds-paper": ("REPLICATES, TEST_REPLICATES = 1, 19", 4, "AIC prefers bounds"),
    "5-lesson": ("REPLICATES = 5", 3, "AIC finds bounds in"),
}


def test_every_notebook_is_listed_and_holds_no_output():
    assert sorted(path.stem for path in FOLDER.glob("*.ipynb")) == sorted(RUNS)
    for path in FOLDER.glob("*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.parametrize("name", RUNS)
def test_the_notebook_runs_and_draws_its_figures(name, tmp_path):
    settings, figures, words = RUNS[name]
    write_simulation(ts.simulate(ts.simulate_tree(32, shape="balanced"), "drifting"), tmp_path)
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    (parameters,) = (
        cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())
    )
    parameters.source += f"\n{settings}"
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.get("data", {}) for output in outputs]
    drawn = [
        data for data in shown if "image/png" in data or ":Overlay" in data.get("text/plain", "")
    ]
    printed = "".join(o.get("text", "") + o.get("data", {}).get("text/plain", "") for o in outputs)
    assert len(drawn) == figures
    assert all("image/png" in data or "text/html" in data for data in drawn)
    assert words in printed
    assert "warning" not in printed.lower()
