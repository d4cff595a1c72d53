"""From a path to bytes, and from bytes to text."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from traitscope.errors import InputError
from traitscope.readers.limits import MAX_BYTES, check_size
from traitscope.wording import quote

# Strictest first: nearly any bytes are valid in the last two, however natural their text looks.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "mac_roman"]

# Files that people mistake for a tree or a table, by their first bytes.
_OTHER_FORMATS = {
    b"\x1f\x8b": "It is compressed (gzip, or an R data file). Unpack it, or export it as text.",
    b"PK\x03\x04": "It is a spreadsheet or a zip archive. The tree comes first, the table second.",
    b"\xd0\xcf\x11\xe0": "It is an old or locked Office file. Save it as xlsx or CSV, unlocked.",
    b"%PDF": "It is a PDF. Save the data as plain text.",
    b"{\\rtf": "It is rich text (RTF). Save it as plain text.",
}
_OTHER_TEXT = {
    "JSON": re.compile(r'[\s\[]*+\{\s*+["}]'),
    "HTML, a web page": re.compile(r"(?i)\s*+<(?:!doctype\s++)?html\b"),
    "XML (such as PhyloXML or NeXML)": re.compile(
        r"(?is)\s*+<(?:\?xml|!doctype|!--|([\w:]++)[\s>].*</\1>\s*+\Z)"
    ),
}


@contextmanager
def reading(what: str, name: str) -> Iterator[None]:
    """Say which input an error is about. The error keeps its type."""
    try:
        yield
    except InputError as error:
        where = f"{what} {quote(name)}" if name else what
        error.args = (f"Cannot use the {where}. {error}",)
        raise


def read_bytes(path: Path) -> bytes:
    """A file's content. A pipe works too, and is read no further than the limit."""
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from None


def decode(raw: bytes) -> str:
    """The text of a file in Unicode or in a Western encoding."""
    check_size(len(raw))
    for start, message in _OTHER_FORMATS.items():
        if raw.startswith(start):
            raise InputError(message)
    fitting = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=math.inf)
    best = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise InputError("It is not text: it holds null bytes. Save it as UTF-8 text.")
    if not text.strip():
        raise InputError("It is empty.")
    for name, pattern in _OTHER_TEXT.items():
        if pattern.match(text):
            raise InputError(
                f"It is {name}, which traitscope does not read. Save a tree as Newick or NEXUS, "
                "and a table as CSV or xlsx."
            )
    return text
