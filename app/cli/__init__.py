"""The `traitscope` command. Nothing numerical is imported until a command needs it."""

import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from traitscope.app.cli.failures import UnfinishedError, writing
from traitscope.app.cli.parser import build_parser
from traitscope.errors import ChoiceError, InputError
from traitscope.wording import SPELT_OUT


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status, which docs/command-line.md lists."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELT_OUT)
    # openpyxl lists the styles and charts that it skips, none of which holds a value.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with _interruptible():
            try:
                arguments = build_parser().parse_args(argv)
                arguments.run(arguments)
            finally:
                with writing() as output:
                    output.flush()
    except ChoiceError as error:
        return _stop(f"{error} The option for this is --{error.option}.", 2)
    except InputError as error:
        return _stop(error, 2)
    except UnfinishedError as error:
        return _stop(error, 1)
    except KeyboardInterrupt:
        return _stop("stopped.", 130)
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _stop(message: object, status: int) -> int:
    print(f"traitscope: {message}", file=sys.stderr)
    return status


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C that lands in compiled code or in an import comes out as some other error."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = []

    def interrupt(*_: object) -> None:
        pressed.append(True)
        raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, before)
