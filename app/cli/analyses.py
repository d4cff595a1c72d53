"""The commands that analyse data."""

import sys
from argparse import Namespace
from typing import Any

import traitscope as ts
from traitscope.app.cli.inputs import (
    RULES,
    figure_options,
    files,
    load_data,
    reading_options,
    settings,
)
from traitscope.app.cli.options import option_of
from traitscope.app.cli.output import check_destination, look_for, print_notes, save, say, show
from traitscope.app.cli.work import working
from traitscope.declarations import Analysis
from traitscope.models import MODELS, lineage, settings_of


def run(analysis: Analysis, arguments: Namespace) -> None:
    """Run an analysis, after those whose results it takes. A fit that it refines is shown too."""
    check_destination(arguments)
    results: list[Any] = [load_data(arguments)]
    look_for(arguments, results[0])  # So that a bad option is refused before the slow work.
    with working(arguments) as work:
        for step in lineage(analysis):
            results.append(step.run(results[-1], settings(arguments), **work))
    refines = any(model.fit.name == analysis.of for model in MODELS.values())
    show(arguments, results[-1], **({"fit": results[-2]} if refines else {}))


def fit(arguments: Namespace) -> None:
    own = MODELS[arguments.model].fit
    run(own, arguments)
    for name, setting in settings_of(*(model.fit for model in MODELS.values())).items():
        if name in arguments and name not in settings_of(own):
            print(
                f"traitscope: --model {arguments.model} has no {option_of(setting)}.",
                file=sys.stderr,
            )


def many(arguments: Namespace) -> None:
    check_destination(arguments)
    figure_options(arguments)
    trees, traits = files(arguments)
    given = arguments.se or ["auto"]
    chosen = settings(arguments) | reading_options(arguments)
    chosen |= {name: getattr(arguments, name) for name in ("burnin", "max_trees", "inside")}
    chosen["se"] = RULES.get(given[0], given[0]) if len(given) == 1 else given
    if arguments.model:
        chosen["models"] = arguments.model
    with working(arguments) as work:
        result = ts.analyse_many(trees, traits, arguments.trait, **chosen, **work)
    show(arguments, result)


def report(arguments: Namespace) -> None:
    check_destination(arguments)
    data, clades = load_data(arguments), getattr(arguments, "clades", ())

    from traitscope.app.report import make_report

    with working(arguments) as work:
        own = {
            "inside": arguments.inside,
            "full": arguments.full,
            "figures": figure_options(arguments),
        }
        made = make_report(data, clades=clades, **own, **settings(arguments), **work)
    save(arguments, made.files)
    say(made.paragraph)
    print_notes(*made.notes, rest="report.html")
