"""Failures that are no fault of the input."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


class UnfinishedError(BaseException):
    """The command cannot go on. A batch would record an Exception, and pass over it."""


@contextmanager
def writing() -> Iterator[TextIO]:
    """Standard output, which may be closed or full."""
    if sys.stdout is None:
        raise UnfinishedError("Cannot print the result: standard output is closed.")
    try:
        yield sys.stdout
    except BrokenPipeError:
        raise
    except OSError as error:
        # What is left in the buffer would fail again, with a traceback, as Python ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise UnfinishedError(f"Cannot print the result: {error.strerror}.") from None
