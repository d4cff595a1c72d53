"""How much input is accepted. Each limit is far above real use, and is checked before the work."""

from traitscope.errors import InputError

MAX_BYTES = 100_000_000
MAX_TIPS = 200_000
MAX_NODES = 3 * MAX_TIPS
MAX_TREES = 200_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 20_000_000
MAX_MATRIX_TEXT = 20_000_000  # Characters, in the NEXUS matrices of a file.
MAX_XML_TAGS = 12_000_000  # In a workbook: about three million cells.
MAX_XML_TAGS_AT_ONCE = 1_000_000


def check_limit(count: int, limit: int, things: str) -> None:
    """Refuse a count of `things` that is past its limit."""
    if count > limit:
        raise InputError(f"It has more than {limit:,} {things}, which is the limit.")


def check_size(n_bytes: int, verb: str = "is larger than") -> None:
    """Refuse a file that is too large."""
    if n_bytes > MAX_BYTES:
        raise too_large(verb)


def too_large(verb: str = "is larger than") -> InputError:
    return InputError(
        f"It {verb} {MAX_BYTES // 10**6} MB, which is the limit. "
        "Keep only the trees, sheets or columns that you need."
    )
