"""Small viewers and controls. Each also works alone in a notebook."""

from traitscope.app.views import updates

updates.install()
