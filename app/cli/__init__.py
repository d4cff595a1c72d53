"""The `traitscope` command. Nothing numerical is imported until a command needs it."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from traitscope.app.cli.parser import build_parser
from traitscope.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input, 130 if interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can show λ.
    # openpyxl lists the styles and charts that it skips, none of which holds a value.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        arguments = build_parser().parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"traitscope: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("traitscope: stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
