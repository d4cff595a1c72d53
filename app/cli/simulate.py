"""`traitscope simulate`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import traitscope as ts
from traitscope.app.cli.inputs import tree_file, tree_index
from traitscope.app.cli.options import NUMBER, WHOLE, add_settings
from traitscope.app.cli.output import check_destination, save, say
from traitscope.declarations import SEED, Setting
from traitscope.errors import InputError
from traitscope.models import SCENARIOS
from traitscope.notes import Note

_SHARED = (
    Setting("sigma2", 1, "the rate; where it varies, its starting value"),
    Setting("root", None, "the starting value", ("random",)),
    Setting("noise", None, "the standard deviation of unreported error at the tips"),
    SEED,
)


def _settings() -> dict[str, Setting]:
    """Those of all models, then each model's own, with the models that have it."""
    own = {s.name: s for scenario in SCENARIOS.values() for s in scenario.settings}
    for name, setting in own.items():
        owners = (s.name for s in SCENARIOS.values() if name in {x.name for x in s.settings})
        own[name] = replace(setting, help=f"{', '.join(owners)}: {setting.help}")
    return {setting.name: setting for setting in _SHARED} | own


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tree").add_argument
    add("--tips", type=WHOLE, metavar="N", help="tips of a simulated tree (default: 100)")
    add("--height", type=NUMBER, metavar="X", help="its height (default: 1)")
    add(
        "--shape",
        dest="tree_shape",
        metavar="SHAPE",
        help="birth, balanced, ladder or star (default: birth)",
    )
    add("--tree", metavar="FILE", help="your own tree instead")
    add("--tree-number", type=WHOLE, metavar="N", help="which of several trees (default: 1)")
    add("--rooted", action="store_true", help="take the tree's base as its root, however it looks")
    parser.add_argument("--model", default="bm", help=f"{', '.join(SCENARIOS)} (default: bm)")
    add_settings(parser, "process", _settings().values())
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FOLDER", required=True, help="a new folder or a .zip")
    add("--overwrite", action="store_true", help="replace files of the same names there")
    add("--steps", type=WHOLE, default=0, metavar="N", help="also write paths, at N times")


def run(arguments: Namespace) -> None:
    from traitscope.simulation.files import simulation_files

    check_destination(arguments)
    process = _given(arguments, *_settings())
    notes: list[Note] = []
    data = ts.simulate(_tree(arguments, notes), arguments.model, **process)
    data = replace(data, notes=(*notes, *data.notes))
    save(arguments, simulation_files(data, arguments.steps))
    say(repr(data))


def _tree(arguments: Namespace, notes: list[Note]) -> "ts.Tree":
    from traitscope.readers.loading import load_tree

    given = _given(arguments, "tips", "height", "tree_shape")
    shape = {name.removeprefix("tree_"): value for name, value in given.items()}
    if arguments.tree is None:
        if arguments.rooted or arguments.tree_number is not None:
            raise InputError("--tree-number and --rooted are for your own tree. Add --tree FILE.")
        return ts.simulate_tree(shape.pop("tips", 100), **_given(arguments, "seed"), **shape)
    if shape:
        raise InputError(f"--{next(iter(shape))} is for a simulated tree. Leave out it or --tree.")
    trees = tree_file(arguments.tree)
    return load_tree(trees, tree_index(trees, arguments.tree_number), arguments.rooted, notes)


def _given(arguments: Namespace, *names: str) -> dict:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}
