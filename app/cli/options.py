"""The groups of options that commands share, and how their values are read."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from typing import Any, NoReturn

from traitscope.errors import InputError
from traitscope.typed import read_typed


class Parser(ArgumentParser):
    """Gives one plain message for a bad option, and takes -1e3 for a number."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


DEFAULTS = {"lam": "auto", "ties": "rounded", "lower": "min", "upper": "max", "grid": "auto"}


def number_or(*words: str, kind: type = float) -> Callable[[str], Any]:
    """Reads a number or one of these words; "none" becomes None."""

    def read(text: str) -> Any:
        value = read_typed(text)
        if ("none" if value is None else value) in words:
            return value
        if isinstance(value, int) or (kind is float and isinstance(value, float)):
            return kind(value)
        allowed = ["a whole number" if kind is int else "a number", *words]
        raise ArgumentTypeError(f'"{text}" is not {" or ".join(allowed)}')

    return read


NUMBER, WHOLE = number_or(), number_or(kind=int)


def add_data(parser: ArgumentParser, many: bool = False) -> None:
    add = parser.add_argument_group("data").add_argument
    # Not nargs="?": that would refuse an option between the two files.
    add("tree", metavar="TREES" if many else "TREE", help="a Newick or NEXUS file").required = False
    add(
        "traits", metavar="TRAITS", help="a CSV, TSV, space-separated or xlsx file"
    ).required = False
    repeated: dict[str, Any] = {"action": "append"} if many else {}
    which = "repeat for several; default: every" if many else "default: the only"
    add("--trait", metavar="COLUMN", help=f"the trait ({which} column of numbers)", **repeated)
    add("--log", action="store_true", help="fit the trait's natural log")
    add("--logit", action="store_true", help="fit the logit of a proportion")
    add(
        "--se",
        metavar="auto|none|fit|COLUMN|replicates",
        help="measurement error: auto fits one if the tips show noise (the default), none takes "
        "them as exact, fit always fits one; or standard errors from a column, or from each "
        "species' rows",
        **repeated,
    )
    add("--rooted", action="store_true", help="take the tree's base as its root, however it looks")
    if not many:
        add("--tree-number", type=WHOLE, metavar="N", help="which of several trees (default: 1)")
        add("--example", metavar="NAME", help="anoles, mammals, liolaemids, turtles or primates")


def add_rates(parser: ArgumentParser, lam: bool = True) -> None:
    add = parser.add_argument_group("variable rates").add_argument
    if lam:
        add(
            "--lambda",
            dest="lam",
            type=number_or("auto"),
            default=DEFAULTS["lam"],
            metavar="X|auto",
            help="smoothing, in the tree's unit of time; inf is one rate (default: auto)",
        )
    add(
        "--ties",
        choices=("rounded", "exact"),
        default=DEFAULTS["ties"],
        help="take equal values as rounded, or as exact like phytools (default: rounded)",
    )


def add_bounds(parser: ArgumentParser, grid: bool = True) -> None:
    add = parser.add_argument_group("bounds").add_argument
    for side, extreme in (("lower", "min"), ("upper", "max")):
        add(
            f"--{side}",
            type=number_or(extreme, "none", "fit"),
            default=extreme,
            metavar=f"X|{extreme}|none|fit",
            help=f"the {side} bound, on the fitted scale (default: {extreme}, the data's extreme)",
        )
    if grid:
        add(
            "--grid",
            type=number_or("auto", kind=int),
            default=DEFAULTS["grid"],
            metavar="N|auto",
            help="points at which each ancestor is integrated (default: auto)",
        )


def add_work(parser: ArgumentParser, replicates: str = "") -> None:
    """Options of slow, seeded work. `replicates` is that option's help, if the command has it."""
    add = parser.add_argument_group("work").add_argument
    if replicates:
        add(
            "--replicates",
            type=WHOLE,
            default=199,
            metavar="N",
            help=f"{replicates} (default: 199)",
        )
    add("--seed", type=WHOLE, default=0, metavar="N", help="for the random draws (default: 0)")
    add("--workers", type=WHOLE, metavar="N", help="threads (default: one a core)")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster instead")


def add_output(parser: ArgumentParser, report: bool = False) -> None:
    add = parser.add_argument_group("output").add_argument
    what = "where to put it; a name that ends in .zip gives one file"
    if not report:
        add("--json", action="store_true", help="print one JSON object")
        what = "also save the tables and figures, in a new folder or a .zip"
    add("-o", "--output", metavar="FOLDER", required=report, help=what)
    add("--overwrite", action="store_true", help="replace files of the same names there")
    add("-q", "--quiet", action="store_true", help="show no progress bar")
