"""Words on a page. Whatever they hold, they are shown as text and never read as markup."""

from typing import Any, ClassVar

import param
from panel.custom import JSComponent

_CSS = """
div { font: 14px/1.4 Roboto, Helvetica, Arial, sans-serif; white-space: pre-wrap;
      overflow-wrap: anywhere; color: var(--mui-palette-text-primary, inherit); }
div:empty { display: none; }
[data-tone=caption] { font-size: 12px; line-height: 1.3; opacity: 0.75; }
[data-tone=heading] { font-size: 14px; font-weight: 500; }
[data-tone=title] { font-size: 19px; font-weight: 500; }
[data-tone=code] { font: 12.5px/1.45 ui-monospace, Menlo, Consolas, monospace; }
[data-tone=error], [data-tone=finding], [data-tone=verdict] {
  padding: 4px 10px; border-left: 4px solid; border-radius: 3px; }
[data-tone=error] { font-size: 13px; border-color: #e5484d; background: #e5484d1f; }
[data-tone=finding] { font-size: 13.5px; border-color: #e8890c; background: #e8890c1a; }
[data-tone=verdict] { font-size: 13.5px; border-color: #8a909b; background: #8a909b1a; }
"""


class Text(JSComponent):
    """A paragraph. Unlike a pane's, its changes do not make Bokeh lay the whole page out again."""

    value = param.String()
    tone = param.Selector(
        objects=["body", "caption", "heading", "title", "code", "error", "finding", "verdict"]
    )
    progress = param.Magnitude(0.0, doc="Fills so much of the background, as a progress bar.")

    _stylesheets: ClassVar = [_CSS]
    _esm = """
    export function render({ model }) {
      const element = document.createElement("div")
      const show = () => {
        element.dataset.tone = model.tone  // Panel styles classes such as "error" itself.
        element.textContent = model.value
        const filled = `linear-gradient(to right, #3571e040 ${100 * model.progress}%, #0000 0)`
        element.style.backgroundImage = model.progress ? filled : ""
        element.role = { error: "alert", title: "heading" }[model.tone] ?? null
      }
      for (const name of ["value", "tone", "progress"]) model.on(name, show)
      show()
      return element
    }
    """

    def __init__(self, value: Any = "", tone: str = "body", **params: Any) -> None:
        params = {"sizing_mode": "stretch_width", "margin": 0} | params
        super().__init__(value=value, tone=tone, **params)
