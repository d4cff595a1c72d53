"""From the data options to a `Dataset`."""

from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import traitscope as ts
from traitscope.errors import InputError
from traitscope.models import ANALYSES, settings_of

if TYPE_CHECKING:
    from traitscope.readers.trees.tree_file import TreeFile

RULES = {"auto": "auto", "none": None, "fit": "fit"}
"""The words that --se takes as a rule for the fits. Any other names standard errors to load."""


def load_data(arguments: Namespace) -> "ts.Dataset":
    """The example or the pair of files that the command names."""
    how: dict[str, Any] = reading_options(arguments) | {
        "se": None if arguments.se in RULES else arguments.se
    }
    if arguments.example is not None:
        return _example(arguments, **how)
    trees, traits = files(arguments)
    index = tree_index(trees, arguments.tree_number)
    return ts.load(trees, traits, arguments.trait, tree_index=index, **how)


def _example(arguments: Namespace, groups: str | None, clades: dict, **how: Any) -> "ts.Dataset":
    if arguments.tree or arguments.tree_number is not None or any(how.values()):
        raise InputError(
            "An example is ready to fit: it takes only --trait, --se auto|none|fit and clades."
        )
    data = ts.example(arguments.example, arguments.trait)
    data = data.name_clades(clades) if clades else data
    return data if groups in (None, data.groups and data.groups.label) else data.group_by(groups)


def reading_options(arguments: Namespace) -> dict[str, Any]:
    names = ["log", "logit", "logged", "rooted", "species", "sheet", "decimal"]
    names += ["time_unit", "groups"]
    clades = {name: tips for name, *tips in arguments.name_clade or ()}
    return {name: getattr(arguments, name) for name in names} | {"clades": clades}


def figure_options(arguments: Namespace) -> dict[str, Any]:
    """Those that were given, as `Look.of` takes them."""
    names = "formats", "size", "width", "height", "palette", "strips", "periods", "youngest"
    given = {name: getattr(arguments, name) for name in names if name in arguments}
    given |= {"clade": arguments.only_clade} if "only_clade" in arguments else {}
    if (given or "figure" in arguments) and arguments.output is None:
        raise InputError("The options for figures need a place to save them. Add -o FOLDER.")
    return given


def files(arguments: Namespace) -> tuple["TreeFile", Path | None]:
    """The trees, and the path of the table unless the trees' file holds the traits too."""
    if arguments.tree is None:
        raise InputError("Give a tree file and a table of traits, in that order.")
    return tree_file(arguments.tree), arguments.traits and Path(arguments.traits)


def tree_file(argument: str) -> Any:
    """The trees at a path, or in Newick text given in its place."""
    from traitscope.readers.sources import as_trees

    return as_trees(argument)


def tree_index(trees: "TreeFile", number: int | None) -> int:
    """The command line counts trees from 1, as the notes do."""
    if number is not None and not 1 <= number <= len(trees):
        raise InputError(f"There is no tree {number}: the file's run from 1 to {len(trees):,}.")
    return (number or 1) - 1


def settings(arguments: Namespace) -> dict[str, Any]:
    """The models' settings that were given, with the rule for errors at the tips."""
    rule = RULES.get(arguments.se, "auto") if isinstance(arguments.se, str) else "auto"
    names = settings_of(*ANALYSES.values())
    given = {name: value for name, value in vars(arguments).items() if name in names}
    return _known_bounds(getattr(arguments, "example", None)) | given | {"se": rule}


def _known_bounds(example: str | None) -> dict[str, Any]:
    if example is None:
        return {}
    from traitscope.examples import EXAMPLES

    return dict(EXAMPLES[example].bounds) if example in EXAMPLES else {}
