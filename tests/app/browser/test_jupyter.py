import nbformat
from browsing import (
    downloaded,
    enter,
    give,
    position,
    press,
    running_server,
    said,
    shows_fit,
    turn_to,
    wait_for,
)
from playwright.sync_api import expect
from sample_files import CLEAN

import traitscope as ts

CELLS = [
    """import traitscope as ts
from traitscope.app import Dashboard
dashboard = Dashboard(ts.example("mammals"))
dashboard""",
    """dashboard.multirate.lam = 20
print("The fit is for", dashboard.multirate.result.lam)""",
]
MAMMALS = ts.example("mammals")
LAB = (
    *("jupyterlab", "--allow-root", "--no-browser", "--ip=127.0.0.1"),
    *("--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"),
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
)


def test_the_dashboard_is_live_in_jupyterlab_and_true_after_a_reload(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "config"))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "one.ipynb")
    with running_server(f"--notebook-dir={tmp_path}", command=LAB) as lab:
        page = visit("doc/tree/one.ipynb?token=test", height=1400, url=lab.url)
        page.get_by_text("| Idle").first.wait_for(state="attached")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(said(page, "No evidence that rates vary")).to_be_visible()
        expect(said(page, "The fit is for 20")).to_be_visible()
        shows_fit(page, MAMMALS, 20)

        page.locator(".lambda-slider input").fill("-1")
        shows_fit(page, MAMMALS, 7)
        page.mouse.click(*position(page, "tree", 40, 29))
        expect(page.locator(".clade")).to_contain_text("T._bairdii")
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.reload()
        expect(page.get_by_label("Smoothing λ")).to_have_value("7")
        shows_fit(page, MAMMALS, 7)
        enter(page, "Smoothing λ", "3")
        shows_fit(page, MAMMALS, 3)

        turn_to(page, "Bounds")
        wait_for(page, "sigma2 profile", "curve")
        turn_to(page, "Download")
        assert downloaded(page, "Tip rates").count(b"\n") == 50
        turn_to(page, "Your data")
        for which, file in zip(("tree", "table"), CLEAN, strict=True):
            give(page, which, file)
        press(page, "Explore these data")
        wait_for(page, "tree", "names", lambda found: "Homo sapiens" in found["text"])
        page.close()
