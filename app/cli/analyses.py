"""The commands that analyse data."""

import sys
from argparse import Namespace

import traitscope as ts
from traitscope.app.cli.inputs import RULES, files, load_data, settings
from traitscope.app.cli.options import DEFAULTS
from traitscope.app.cli.output import check_destination, print_notes, save, say, show
from traitscope.app.cli.work import progress_bar, working

_RATES, _BOUNDS = ("lam", "ties"), ("lower", "upper", "grid")


def _start(arguments: Namespace) -> "ts.Dataset":
    check_destination(arguments)
    return load_data(arguments)


def fit(arguments: Namespace) -> None:
    used = {"multirate": _RATES, "bounded": _BOUNDS}.get(arguments.model, ())
    fit_model = getattr(ts, f"fit_{arguments.model}")
    show(arguments, fit_model(_start(arguments), **settings(arguments, *used)))
    for name, default in DEFAULTS.items():
        if name not in used and getattr(arguments, name) != default:
            option = "lambda" if name == "lam" else name
            print(f"traitscope: --model {arguments.model} has no --{option}.", file=sys.stderr)


def path(arguments: Namespace) -> None:
    data = _start(arguments)
    with progress_bar(arguments) as progress:
        result = ts.lambda_path(data, **settings(arguments, "ties"), progress=progress)
    show(arguments, result, "table")


def intervals(arguments: Namespace) -> None:
    data = _start(arguments)
    result = ts.rate_intervals(data, **settings(arguments, *_RATES))
    show(arguments, result, "branches", "nodes")


def clade(arguments: Namespace) -> None:
    data = _start(arguments)
    show(arguments, ts.rate_intervals(data, **settings(arguments, *_RATES)).clade(arguments.tips))


def cross_validate(arguments: Namespace) -> None:
    data = _start(arguments)
    with working(arguments) as work:
        result = ts.cross_validate(data, **settings(arguments, "ties"), **work)
    show(arguments, result, "table")


def test_rates(arguments: Namespace) -> None:
    data = _start(arguments)
    with working(arguments) as work:
        result = ts.rate_variation_test(data, **settings(arguments, "replicates", "ties"), **work)
    show(arguments, result)


def test_bounds(arguments: Namespace) -> None:
    data, chosen = _start(arguments), settings(arguments, "replicates", "null", "lower", "upper")
    with working(arguments) as work:
        result = ts.bounds_test(data, **chosen, **work)
    show(arguments, result)


def compare(arguments: Namespace) -> None:
    data, chosen = _start(arguments), settings(arguments, "replicates", "lower", "upper")
    with working(arguments) as work:
        result = ts.compare_models(data, **chosen, **work)
    show(arguments, result)


def profile(arguments: Namespace) -> None:
    fitted = ts.fit_bounded(_start(arguments), **settings(arguments, *_BOUNDS))
    with progress_bar(arguments) as progress:
        result = ts.profile_bounded(fitted, progress=progress)
    show(arguments, result, fit=fitted)


def many(arguments: Namespace) -> None:
    check_destination(arguments)
    trees, traits = files(arguments)
    names = ("log", "logit", "rooted", "burnin", "max_trees", "replicates", *_RATES, *_BOUNDS)
    given = arguments.se or ["auto"]
    se = RULES.get(given[0], given[0]) if len(given) == 1 else given
    chosen = settings(arguments, *names)
    chosen["se"] = se
    if arguments.model:
        chosen["models"] = arguments.model
    with working(arguments) as work:
        result = ts.analyse_many(trees, traits, arguments.trait, **chosen, **work)
    show(arguments, result, "verdicts", "fits", "tip_summary", "failures", "changes")


def report(arguments: Namespace) -> None:
    data, chosen = _start(arguments), settings(arguments, "replicates", *_RATES, *_BOUNDS)

    from traitscope.app.report import make_report

    with working(arguments) as work:
        made = make_report(data, clades=arguments.clade, **chosen, **work)
    save(arguments, made.files)
    say("\n".join(made.verdicts))
    say(made.assumption)
    print_notes(*data.notes, rest="report.html")
