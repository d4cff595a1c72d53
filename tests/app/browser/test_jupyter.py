import nbformat
from browsing import position, running_server, wait_for
from playwright.sync_api import expect
from sample_files import CLEAN

import traitscope as ts

CELL = """import traitscope as ts
from traitscope.app import Dashboard
Dashboard(ts.example("mammals"))"""
LAB = (
    *("jupyterlab", "--allow-root", "--no-browser", "--ip=127.0.0.1"),
    *("--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"),
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
)


def test_the_dashboard_is_live_in_jupyterlab(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "one.ipynb")
    with running_server(f"--notebook-dir={tmp_path}", command=LAB) as lab:
        page = visit("doc/tree/one.ipynb?token=test", height=1200, url=lab.url)
        page.get_by_text("| Idle").first.wait_for(state="attached")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.get_by_text("No evidence that rates vary")).to_be_visible()

        page.locator(".lambda-slider input").fill("-1")
        fit = ts.fit_multirate(ts.example("mammals"), lam=7)
        wait_for(page, "traitgram", "nodes", lambda found: found["y"][0] == fit.node_values[0])
        page.mouse.click(*position(page, "tree", 40, 29))
        expect(page.locator(".clade")).to_contain_text("T._bairdii evolves at")
        page.get_by_role("tab", name="Bounds").click()
        wait_for(page, "sigma2 profile", "curve")
        page.get_by_role("tab", name="Download").click()
        expect(page.get_by_alt_text("A preview of the chosen figure")).to_be_visible()
        page.get_by_role("tab", name="λ sensitivity").click()
        wait_for(page, "evidence", "curve")
        page.get_by_role("tab", name="Your data").click()
        for which, file in zip(("tree", "table"), CLEAN, strict=True):
            page.locator(f".{which} input[type=file]").set_input_files(file)
        page.get_by_text("Now analysing: Your data").wait_for()
        page.get_by_role("button", name="Explore these data").click()
        wait_for(page, "tree", "names", lambda found: "Homo_sapiens" in found["text"])
        page.close()
