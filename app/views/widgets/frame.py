"""The outermost element, which speaks for the browser's tab: its address, storage and history."""

from collections.abc import Callable
from typing import Any

from traitscope.app.views.widgets.elements import Element


class Frame(Element):
    """Keeps the address up to date, and says so when the connection is lost.

    Parameters
    ----------
    events
        What to call for each thing that the tab reports: "open" with the address's query and what
        the tab had kept, "back" with the query of a step in its history, and "leave".
    address, stop
        The address's query with the same and all that is private, for the tab to keep; and what
        must change for the history to gain a step.
    served, opened, dark, busy
        Whether it has the tab to itself; whether "open" has come; whether it is dark; and a mark
        of the results on show while newer ones are on their way.
    """

    kind = "frame"

    def __init__(
        self, *children: Any, events: dict[str, Callable[..., Any]], **options: Any
    ) -> None:
        super().__init__(*children, **options)
        self._events = events

    def receive(self, sent: Any) -> Any:
        event, *texts = sent
        return self._events[event](*map(str, texts))
