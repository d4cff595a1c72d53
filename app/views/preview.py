"""A printed figure, shown on paper."""

from base64 import b64encode
from typing import ClassVar

import param
from panel.custom import JSComponent

_CSS = """
img { width: 100%; height: 560px; padding: 8px; box-sizing: border-box; object-fit: contain;
      background: #fff; border: 1px solid #8a909b60; }
"""


class Preview(JSComponent):
    """Panel's own image pane would fetch its style from the internet in a notebook."""

    address = param.String(doc="The picture as a data: address.")

    _stylesheets: ClassVar = [_CSS]
    _esm = """
    export function render({ model }) {
      const image = document.createElement("img")
      image.alt = "A preview of the chosen figure"
      const show = () => {
        image.hidden = !model.address
        if (model.address) image.src = model.address
      }
      model.on("address", show)
      show()
      return image
    }
    """

    def show_png(self, png: bytes | None) -> None:
        self.address = f"data:image/png;base64,{b64encode(png).decode()}" if png else ""
