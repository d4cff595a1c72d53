"""A small table of words and numbers."""

from typing import Any

import panel as pn

_CSS = """
table { font: 13px/1.3 Roboto, Helvetica, Arial, sans-serif; width: 100%; }
table.panel-df tr, table.panel-df tbody tr:nth-child(odd), table.panel-df tbody tr:hover {
  background: none; color: var(--mui-palette-text-primary, inherit); }
table.panel-df th, table.panel-df td {
  padding: 4px 8px; text-align: right; border-bottom: 1px solid #8a909b40; }
table.panel-df th { font-weight: 500; }
table.panel-df th:first-child, table.panel-df td:first-child { text-align: left; }
"""


class Table(pn.viewable.Viewer):
    """Its cells and headings are escaped."""

    def __init__(self, **layout: Any) -> None:
        super().__init__()
        layout = {"sizing_mode": "stretch_width", "margin": 0} | layout
        self._pane = pn.pane.DataFrame(index=False, escape=True, disable_math=True, **layout)
        self._pane.stylesheets = [_CSS]

    def __panel__(self) -> pn.pane.DataFrame:
        return self._pane

    def show(self, rows: list[dict[str, str]]) -> None:
        import pandas as pd

        self._pane.object = pd.DataFrame(rows) if rows else None
