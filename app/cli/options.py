"""The groups of options that commands share, and how their values are read."""

import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from traitscope.app.cli.failures import writing
from traitscope.declarations import Setting
from traitscope.errors import InputError
from traitscope.typed import write_typed
from traitscope.wording import upper_first


class Parser(ArgumentParser):
    """Gives one plain message for a bad option, and takes -1e3 for a number."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, allow_abbrev=False)
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def _print_message(self, message: str, file: Any = None) -> None:
        with writing() as output:  # argparse would pass over a failure in silence.
            output.write(message)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{upper_first(message)}. See {self.prog} --help.")


def reader(setting: Setting) -> Callable[[str], Any]:
    """A setting's parser as argparse takes it."""

    def read(text: str) -> Any:
        try:
            return setting.parse(text)
        except InputError as error:
            raise ArgumentTypeError(str(error).removesuffix(".")) from None

    return read


NUMBER, WHOLE = (reader(Setting("", None, "", number=kind)) for kind in (float, int))


def option_of(setting: Setting) -> str:
    return f"--{setting.option or setting.name.replace('_', '-')}"


def add_settings(
    parser: ArgumentParser, title: str, settings: Iterable[Setting], **options: Any
) -> None:
    """An option for each setting. One that is not given is absent, so that its default applies."""
    add = parser.add_argument_group(title).add_argument
    for setting in settings:
        if setting.name == "se":  # It shares its option with the standard errors to load.
            continue
        kinds = {float: ["X"], int: ["N"]}.get(
            setting.number or str, [] if setting.words else ["NAME"]
        )
        shown = setting.default is not None or "none" in setting.words
        add(
            option_of(setting),
            dest=setting.name,
            type=reader(setting),
            default=SUPPRESS,
            metavar="|".join([*kinds, *setting.words]),
            help=setting.help + (f" (default: {write_typed(setting.default)})" if shown else ""),
            nargs="+" if setting.several else None,
            **options,
        )


def add_data(parser: ArgumentParser, many: bool = False) -> None:
    add = parser.add_argument_group("data").add_argument
    # Not nargs="?": that would refuse an option between the two files.
    add("tree", metavar="TREES" if many else "TREE", help="a Newick or NEXUS file").required = False
    add(
        "traits", metavar="TRAITS", help="a CSV, TSV, space-separated, xlsx or NEXUS file"
    ).required = False
    repeated: dict[str, Any] = {"action": "append"} if many else {}
    which = "repeat for several; default: every" if many else "default: the only"
    add("--trait", metavar="COLUMN", help=f"the trait ({which} column of numbers)", **repeated)
    add("--log", action="store_true", help="fit the trait's natural log")
    add("--logit", action="store_true", help="fit the logit of a proportion or a percentage")
    add("--logged", action="store_true", help="the trait is a logarithm already")
    add(
        "--se",
        metavar="auto|none|fit|COLUMN|replicates",
        help="measurement error: auto fits one if the tips show noise (the default), none takes "
        "them as exact, fit always fits one; or standard errors from a column, or from each "
        "species' rows",
        **repeated,
    )
    add("--rooted", action="store_true", help="take the tree's base as its root, however it looks")
    add("--species", metavar="COLUMN", help="the species (default: the column with most tips)")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the one with most tips)")
    add("--decimal", choices=(".", ","), metavar=".|,", help="the decimal mark, if it is in doubt")
    add("--time-unit", default="", metavar="UNIT", help="of the branch lengths, such as Myr")
    add(
        "--groups",
        metavar="COLUMN|clades",
        help="each species' group, from a column; or the named clades (default: a SIMMAP's states)",
    )
    add(
        "--name-clade",
        nargs="+",
        action="append",
        metavar=("NAME", "TIP"),
        help="give a name to the clade that these tips span; may be repeated",
    )
    if not many:
        add("--tree-number", type=WHOLE, metavar="N", help="which of several trees (default: 1)")
        add("--example", metavar="NAME", help="a published data set, such as anoles")


def add_work(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("work").add_argument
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
    add = parser.add_argument_group("saved figures", argument_default=SUPPRESS).add_argument
    add("--format", dest="formats", nargs="+", metavar="FORM", help="svg (the default), pdf or png")
    if not report:
        add("--figure", nargs="+", metavar="KIND", help="save only these, such as tree or fan")
    add("--size", metavar="NAME", help="one-column, two-columns or slide")
    for side in ("width", "height"):
        add(f"--{side}", type=NUMBER, metavar="MM", help=f"the {side} in millimetres")
    add(
        "--palette",
        metavar="NAME",
        help="sunset (the default), viridis, cividis, blue-red or greys",
    )
    add("--strips", nargs="*", metavar="WHAT", help="beside the tips: groups, trait, or nothing")
    add("--only-clade", nargs="+", metavar="TIP", help="draw only the clade that these tips span")
    add("--periods", action="store_true", help="show the geological periods")
    add("--youngest", type=NUMBER, metavar="AGE", help="of the youngest tip, if there are fossils")
