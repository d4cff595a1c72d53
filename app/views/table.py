"""A small table of words and numbers."""

from typing import ClassVar

import param
from panel.custom import JSComponent

_CSS = """
table { font: 13px/1.3 Roboto, Helvetica, Arial, sans-serif; width: 100%;
        border-collapse: collapse; color: var(--mui-palette-text-primary, inherit); }
th, td { padding: 5px 8px; text-align: right; border-bottom: 1px solid #8a909b40; }
th { font-weight: 500; }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
"""


class Table(JSComponent):
    """Its cells are shown as text."""

    rows = param.List(doc="Lists of strings. The first holds the headings.")

    _stylesheets: ClassVar = [_CSS]
    _esm = """
    export function render({ model }) {
      const table = document.createElement("table")
      const show = () => {
        table.replaceChildren()
        model.rows.forEach((cells, place) => {
          const row = table.insertRow()
          for (const text of cells) {
            row.appendChild(document.createElement(place ? "td" : "th")).textContent = text
          }
        })
      }
      model.on("rows", show)
      show()
      return table
    }
    """
