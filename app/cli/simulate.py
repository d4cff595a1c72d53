"""`traitscope simulate`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

import traitscope as ts
from traitscope.app.cli.inputs import tree_file, tree_index
from traitscope.app.cli.options import NUMBER, WHOLE, number_or
from traitscope.app.cli.output import check_destination, save
from traitscope.errors import InputError
from traitscope.notes import Note

_MODELS = "bm, bounded, ou, or a rate scenario: drifting, shuffled, shifts, constant"
_PROCESS = {
    "sigma2": "the rate; where it varies, its starting value (default: 1)",
    "lower": "bounded: the lower bound",
    "upper": "bounded: the upper bound",
    "alpha": "ou: the strength of the pull",
    "optimum": "ou: where it pulls to",
    "lambda": "drifting, shuffled: log rate gathers variance 1/λ in unit time",
    "shift-rate": "shifts: how often the rate moves to a neighbouring regime",
    "noise": "the standard deviation of unreported error at the tips",
}


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tree").add_argument
    add("--tips", type=WHOLE, metavar="N", help="tips of a simulated tree (default: 100)")
    add("--height", type=NUMBER, metavar="X", help="its height (default: 1)")
    add("--shape", help="birth, balanced, ladder or star (default: birth)")
    add("--tree", metavar="FILE", help="your own tree instead")
    add("--tree-number", type=WHOLE, metavar="N", help="which of several trees (default: 1)")
    add("--rooted", action="store_true", help="take the tree's base as its root, however it looks")
    add = parser.add_argument_group("process").add_argument
    add("--model", default="bm", help=f"{_MODELS} (default: bm)")
    add("--root", type=number_or("random"), metavar="X|random", help="the starting value")
    for name, meaning in _PROCESS.items():
        add(f"--{name}", dest=_keyword(name), type=NUMBER, metavar="X", help=meaning)
    add("--seed", type=WHOLE, default=0, metavar="N", help="for the random draws (default: 0)")
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FOLDER", required=True, help="a new folder or a .zip")
    add("--overwrite", action="store_true", help="replace files of the same names there")
    add("--steps", type=WHOLE, default=0, metavar="N", help="also write paths, at N times")


def run(arguments: Namespace) -> None:
    from traitscope.simulation.files import simulation_files

    check_destination(arguments)
    process = _given(arguments, "root", "seed", *map(_keyword, _PROCESS))
    notes: list[Note] = []
    data = ts.simulate(_tree(arguments, notes), arguments.model, **process)
    data = replace(data, notes=(*notes, *data.notes))
    save(arguments, simulation_files(data, arguments.steps))
    print(data)


def _tree(arguments: Namespace, notes: list[Note]) -> "ts.Tree":
    from traitscope.readers.loading import load_tree

    shape = _given(arguments, "tips", "height", "shape")
    if arguments.tree is None:
        if arguments.rooted or arguments.tree_number is not None:
            raise InputError("--tree-number and --rooted are for your own tree. Add --tree FILE.")
        return ts.simulate_tree(shape.pop("tips", 100), seed=arguments.seed, **shape)
    if shape:
        raise InputError(f"--{next(iter(shape))} is for a simulated tree. Leave out it or --tree.")
    trees = tree_file(arguments.tree)
    return load_tree(trees, tree_index(trees, arguments.tree_number), arguments.rooted, notes)


def _keyword(option: str) -> str:
    return "lam" if option == "lambda" else option.replace("-", "_")


def _given(arguments: Namespace, *names: str) -> dict:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}
