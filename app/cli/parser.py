"""Every command, with its options. Those of the models come from the registry."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import traitscope as ts
from traitscope.app.cli import analyses, options, serve, simulate
from traitscope.app.cli.options import WHOLE, Parser
from traitscope.declarations import Analysis
from traitscope.inference.model import COMPARISON, VERDICTS
from traitscope.models import ANALYSES, MODELS, batch_of, lineage, settings_of
from traitscope.multirate.model import AGAINST, CLADE
from traitscope.wording import upper_first

_INSIDE = "keep the rates inside the bounds, even if those are neither given nor supported"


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
    _add_analysis(commands, VERDICTS)
    _add_report(commands)
    _add_fit(commands)
    for analysis in (COMPARISON, *ANALYSES.values()):
        if analysis.command:
            _add_analysis(commands, analysis)
    _add_many(commands)
    simulate.add_options(
        _command(commands, "simulate", simulate.run, "simulate a tree and a trait")
    )
    return parser


def _command(commands: Any, name: str, run: Callable, what: str) -> ArgumentParser:
    description = f"{upper_first(what)}."
    parser: ArgumentParser = commands.add_parser(name, help=what, description=description)
    parser.set_defaults(run=run)
    return parser


def _on_data(commands: Any, name: str, run: Callable, what: str) -> ArgumentParser:
    parser = _command(commands, name, run, what)
    options.add_data(parser, many=name == "many")
    options.add_output(parser, report=name == "report")
    options.add_work(parser)
    return parser


def _add_analysis(commands: Any, analysis: Analysis) -> None:
    parser = _on_data(commands, analysis.command, partial(analyses.run, analysis), analysis.help)
    settings = settings_of(*lineage(analysis))
    if required := settings.pop(CLADE.name, None):
        options.add_settings(parser, "clade", [required], required=True)
    options.add_settings(parser, "settings", settings.values())


def _add_fit(commands: Any) -> None:
    fit = _on_data(commands, "fit", analyses.fit, "fit one model")
    fit.add_argument("--model", choices=MODELS, default="multirate", help="default: multirate")
    title = "settings, for the models that have them (variable rates have no bounds by default)"
    options.add_settings(
        fit, title, settings_of(*(model.fit for model in MODELS.values())).values()
    )


def _add_report(commands: Any) -> None:
    what = "run every analysis and write figures, tables and methods"
    report = _on_data(commands, "report", analyses.report, what)
    spans = "tips that span a clade to compare with the rest; may be repeated"
    clades = replace(CLADE, name="clades", option="clade", help=spans)
    options.add_settings(report, "clades", [clades], action="append")
    settings = settings_of(
        VERDICTS, *(analysis for analysis in ANALYSES.values() if analysis.heading)
    )
    del settings[CLADE.name], settings[AGAINST.name]
    options.add_settings(report, "settings (0 replicates skip the tests)", settings.values())
    report.add_argument("--inside", action="store_true", help=_INSIDE)
    report.add_argument("--full", action="store_true", help="add every figure and diagnostic")


def _add_many(commands: Any) -> None:
    many = _on_data(commands, "many", analyses.many, "fit and test over many trees and traits")
    add = many.add_argument
    which = "may be repeated (default: multirate and bounded, and groups with --groups)"
    add("--model", choices=MODELS, action="append", help=which)
    add("--burnin", type=WHOLE, default=0, metavar="N", help="skip the first N trees")
    add("--max-trees", type=WHOLE, metavar="N", help="use at most N trees, evenly spaced")
    add(
        "--inside",
        action="store_true",
        help=_INSIDE.replace("neither given nor supported", "not given"),
    )
    settings = settings_of(*(analysis for model in MODELS for analysis in batch_of(model)))
    options.add_settings(many, "settings (0 replicates skip the tests)", settings.values())
