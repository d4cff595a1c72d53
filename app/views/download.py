"""A button that makes a file when it is pressed."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from traitscope.app.views.layout import BUTTON


def download_button(
    label: str, filename: str, contents: Callable[[], bytes], **params: Any
) -> pmui.FileDownload:
    """`contents` runs in a thread, so that the page stays alive."""

    async def make() -> io.BytesIO:
        return io.BytesIO(await asyncio.to_thread(contents))

    return pmui.FileDownload(label=label, filename=filename, callback=make, **(BUTTON | params))
