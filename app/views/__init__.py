"""Small viewers and controls. Each also works alone in a notebook."""

from traitscope.app.models.live import Live
from traitscope.app.views.updates import page_can_change

Live.may_publish = staticmethod(page_can_change)  # type: ignore[method-assign]
