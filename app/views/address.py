"""Keeps the address bar up to date."""

import param
from panel.custom import JSComponent


class AddressBar(JSComponent):
    """Replaces the address in place. Panel's `location` would add to the history at every move."""

    query = param.String()

    _esm = """
    export function render({ model }) {
      let timer
      const show = () => {
        clearTimeout(timer)  // Browsers limit how often the address may change.
        const address = location.pathname + (model.query ? "?" + model.query : "")
        timer = setTimeout(() => history.replaceState(null, "", address), 200)
      }
      model.on("query", show)
      show()
    }
    """
