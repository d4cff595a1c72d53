"""Files to and from the browser. They travel in pieces, so that the page answers meanwhile."""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any

from traitscope.app.models.capacity import CAPACITY
from traitscope.app.models.runs import THREADS, Run
from traitscope.app.models.upload import File
from traitscope.app.views.widgets.elements import Element
from traitscope.errors import InputError
from traitscope.readers.limits import MAX_BYTES, too_large

_PIECE = 1_500_000
_MEMORY_A_BYTE = 20  # Reading a file takes about so many times its size.


class Download(Element):
    """A button that saves a file, every time that it is pressed.

    `prepare` is called once every result has caught up with the settings. It returns a function
    that makes the `File`, which runs in a thread.
    """

    kind = "download"

    def __init__(
        self, label: Any, prepare: Callable[[], Callable[[], File]], **options: Any
    ) -> None:
        super().__init__(**({"label": label, "enabled": True} | options))
        self._prepare, self._contents = prepare, b""

    def receive(self, sent: Any) -> Any:
        if not isinstance(sent, int):
            return self._make()
        piece = self._contents[sent : sent + _PIECE]
        if sent + _PIECE >= len(self._contents):
            self._contents = b""
        return b64encode(piece).decode()

    async def _make(self) -> dict[str, Any]:
        run = Run(self._prepare(), {})
        file, error = await asyncio.get_running_loop().run_in_executor(THREADS, run.guarded_outcome)
        if error:
            raise InputError(error)
        self._contents = file.contents
        return {"name": file.name, "size": len(file.contents)}


class FileDrop(Element):
    """A place to drop or choose a file, which the tab keeps under `key` to give again on reload.

    Each file goes to `take`. For one that cannot be taken, `refuse` is told why.
    """

    kind = "drop"

    def __init__(
        self, key: str, take: Callable[[File], None], refuse: Callable[[str], None], **options: Any
    ) -> None:
        super().__init__(key=key, **options)
        self._take, self._refuse = take, refuse
        self._name, self._size, self._received = "", 0, bytearray()

    def receive(self, sent: Any) -> bool:
        """First the name and size, then each piece. The reply is whether to go on."""
        try:
            if isinstance(sent, dict):
                self._begin(str(sent.get("name"))[:200], int(sent.get("size", 0)))
            else:
                self._add(b64decode(sent))
        except InputError as error:
            self._size, self._received = 0, bytearray()
            self._refuse(str(error))
            return False
        return True

    def _begin(self, name: str, size: int) -> None:
        if size > MAX_BYTES:
            raise too_large()
        if size <= 0:
            raise InputError("It is empty.")
        CAPACITY.require(_MEMORY_A_BYTE * size)
        self._name, self._size, self._received = name, size, bytearray()

    def _add(self, piece: bytes) -> None:
        self._received += piece
        if len(self._received) > self._size:
            raise InputError("It changed while it was being read. Choose it again.")
        if len(self._received) == self._size:
            contents, self._size, self._received = bytes(self._received), 0, bytearray()
            if contents.isspace():
                raise InputError("It is empty.")
            self._take(File(self._name, contents))
