"""A place to drop a file."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from traitscope.app.models.upload import File
from traitscope.readers.limits import MAX_BYTES, too_large
from traitscope.wording import clipped

_STYLE = {"height": 84, "border": "2px dashed", "textTransform": "none", "fontSize": 15}


class FileDrop(pmui.FileInput):
    """Hands each file to `take`, or tells `refuse` why it was not taken."""

    def __init__(
        self,
        prompt: str,
        take: Callable[[File], None],
        refuse: Callable[[str], None],
        **params: Any,
    ) -> None:
        look = {"variant": "outlined", "sx": _STYLE, "sizing_mode": "stretch_width", "margin": 0}
        sizes = {"max_file_size": MAX_BYTES, "chunk_size": 4_000_000}
        super().__init__(label=prompt, **look, **sizes, **params)
        self._prompt, self._take, self._refuse = prompt, take, refuse
        self._received: int | None = None  # Bytes; None while no upload is under way.

    def show(self, label: str) -> None:
        self.param.update(label=label, uploaded_label=label)

    def _handle_msg(self, message: dict[str, Any]) -> None:
        status = message["status"]
        if status == "initializing":
            self._received = 0
        elif status == "upload_event":
            # The browser refuses a file past the limit. This holds one that does not to it too.
            self._received = (self._received or 0) + len(message["data"])
            if self._received <= MAX_BYTES:
                self._process_chunk(message)
        else:
            self._finish(failed=status == "error")

    def _finish(self, failed: bool) -> None:
        received, self._received = self._received, None
        files = [File(file["filename"], file["value"]) for file in self._buffer]
        self._buffer.clear()
        self._file_buffer.clear()
        self._send_msg({"status": "finished"})  # Only then can the same file be chosen again.
        if received is None or received > MAX_BYTES:  # Only its size stops a file before it starts.
            self._turn_away(str(too_large()))
        elif failed:
            self._turn_away("The browser could not read it. Choose it again.")
        elif not files or not files[0].contents.strip():
            self._turn_away("It is empty.")
        else:
            self.show(f"Uploaded {clipped(files[0].name, 60)}")
            self._take(files[0])

    def _turn_away(self, why: str) -> None:
        self._send_msg({"status": "error", "error": why})
        self.show(self._prompt)
        self._refuse(why)
