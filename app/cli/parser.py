"""Every command, with its options."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

import traitscope as ts
from traitscope.app.cli import analyses, options, serve, simulate
from traitscope.app.cli.options import WHOLE, Parser

_TESTS = "simulated data sets for each test; 0 skips the tests"


def build_parser() -> Parser:
    parser = Parser(
        prog="traitscope",
        description="How a continuous trait evolved on a phylogeny.",
        epilog="Start with: traitscope serve",
    )
    parser.add_argument("--version", action="version", version=f"traitscope {ts.__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    serve.add_options(_command(commands, "serve", serve.run, "open the dashboard"))
    for add in (_add_fit, _add_report, _add_rate_commands, _add_bound_commands, _add_many):
        add(commands)
    simulate.add_options(
        _command(commands, "simulate", simulate.run, "simulate a tree and a trait")
    )
    return parser


def _command(commands: Any, name: str, run: Callable, what: str) -> ArgumentParser:
    description = f"{what[0].upper()}{what[1:]}."
    parser: ArgumentParser = commands.add_parser(name, help=what, description=description)
    parser.set_defaults(run=run)
    return parser


def _analysis(commands: Any, name: str, what: str) -> ArgumentParser:
    parser = _command(commands, name, getattr(analyses, name.replace("-", "_")), what)
    options.add_data(parser, many=name == "many")
    options.add_output(parser, report=name == "report")
    return parser


def _add_fit(commands: Any) -> None:
    fit = _analysis(commands, "fit", "fit one model")
    models = ("multirate", "bounded", "bm", "ou", "eb")
    fit.add_argument("--model", choices=models, default="multirate", help="default: multirate")
    options.add_rates(fit)
    options.add_bounds(fit)


def _add_report(commands: Any) -> None:
    report = _analysis(
        commands, "report", "run every analysis and write figures, tables and methods"
    )
    report.add_argument(
        "--clade",
        nargs="+",
        action="append",
        default=[],
        metavar="TIP",
        help="tips that span a clade to compare with the rest; may be repeated",
    )
    options.add_rates(report)
    options.add_bounds(report)
    options.add_work(report, _TESTS)


def _add_rate_commands(commands: Any) -> None:
    path = _analysis(commands, "path", "weigh the evidence for each λ")
    options.add_rates(path, lam=False)

    validate = _analysis(commands, "cross-validate", "get a second opinion on λ from held-out tips")
    options.add_rates(validate, lam=False)
    options.add_work(validate)

    options.add_rates(_analysis(commands, "intervals", "give every rate a 95 percent interval"))

    clade = _analysis(commands, "clade", "compare a clade's rate with the rest of the tree")
    what = "tips whose most recent common ancestor starts the clade"
    clade.add_argument("--tips", nargs="+", required=True, metavar="TIP", help=what)
    options.add_rates(clade)

    test = _analysis(commands, "test-rates", "test by simulation whether rates vary")
    options.add_rates(test, lam=False)
    options.add_work(test, "simulated data sets")


def _add_bound_commands(commands: Any) -> None:
    test = _analysis(commands, "test-bounds", "test by simulation whether there are bounds")
    test.add_argument("--null", choices=("bm", "ou"), default="bm", help="default: bm")
    options.add_bounds(test, grid=False)
    options.add_work(test, "simulated data sets")

    compare = _analysis(commands, "compare", "compare BM, OU, early burst and bounded BM")
    options.add_bounds(compare, grid=False)
    options.add_work(compare, _TESTS)

    options.add_bounds(_analysis(commands, "profile", "give the bounded fit profile intervals"))


def _add_many(commands: Any) -> None:
    many = _analysis(commands, "many", "fit and test over many trees and traits")
    add = many.add_argument
    add("--model", choices=("multirate", "bounded"), help="only this one (default: both)")
    add("--burnin", type=WHOLE, default=0, metavar="N", help="skip the first N trees")
    add("--max-trees", type=WHOLE, metavar="N", help="use at most N trees, evenly spaced")
    options.add_rates(many)
    options.add_bounds(many)
    options.add_work(many, _TESTS)
