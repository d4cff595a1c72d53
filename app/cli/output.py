"""What a command prints, and the files that it saves."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from traitscope.app.cli.failures import writing
from traitscope.app.cli.inputs import figure_options
from traitscope.errors import InputError
from traitscope.notes import as_notes

if TYPE_CHECKING:
    from traitscope.result import Result


def check_destination(arguments: Namespace) -> None:
    """Refuse a place that is taken before the work starts, not after it."""
    from traitscope.export.folder import nearest_folder

    if arguments.output is None:
        return
    path = Path(arguments.output)
    is_zip = path.suffix.lower() == ".zip"
    nearest_folder(path.parent if is_zip else path)
    if path.exists() and (is_zip or any(path.iterdir())) and not arguments.overwrite:
        raise InputError(
            f"{path} exists already{'' if is_zip else ' and is not empty'}. Choose a new name, "
            "or add --overwrite to replace files of the same names."
        )


def save(arguments: Namespace, files: Mapping[str, bytes]) -> None:
    """Write files to the folder or zip that `-o` names."""
    from traitscope.export.folder import write_files, zip_bytes

    path = Path(arguments.output)
    inputs = [getattr(arguments, name, None) or "" for name in ("tree", "traits")]
    for source in filter(os.path.isfile, inputs):
        if any(target.exists() and target.samefile(source) for target in map(path.joinpath, files)):
            raise InputError(f"That would replace the input file {source}. Choose another place.")
    if path.suffix.lower() == ".zip":
        write_files(path.parent, {path.name: zip_bytes(files, path.stem)}, arguments.overwrite)
    else:
        write_files(path, files, arguments.overwrite)
    print(f"Wrote {len(files)} files to {path}", file=sys.stderr)


def look_for(arguments: Namespace, data: Any) -> Any:
    """How figures are to be saved; None if they are not."""
    options = figure_options(arguments)
    if arguments.output is None:
        return None
    from traitscope.app.figures.look import Look

    return Look.of(data, **options)


def show(arguments: Namespace, result: "Result", **parts: "Result") -> None:
    """Save a result if asked, and print it. The JSON holds the named `parts` too."""
    if arguments.output is not None:
        from traitscope.app.report.files import result_files

        look = look_for(arguments, result.data)
        save(arguments, result_files(result, look, getattr(arguments, "figure", ())))
    if arguments.json:
        content = result.to_dict() | {
            name: _records(getattr(result, name)) for name in result.JSON_TABLES
        }
        content |= {name: part.to_dict() for name, part in parts.items()}
        say(json.dumps(content, indent=2, allow_nan=False))
        return
    for shown in (result, *parts.values()):
        say(shown.summary())
    notes = (note for shown in (result, *parts.values()) for note in shown.notes)
    print_notes(*result.data.notes, *notes, rest="--json")


def print_notes(*notes: str, rest: str) -> None:
    """Print notes. `rest` is where their long lists of names can be read whole."""
    for note in as_notes(notes):
        say(f"Note: {note}" + ("" if note == note.full else f" ({rest} has every name)"))


def say(text: str) -> None:
    """Print text that holds users' names, which must not be able to steer the terminal."""
    with writing() as output:
        print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), file=output)


def _records(table: Any) -> list[dict[str, Any]]:
    from traitscope.result import json_value

    rows = table.reset_index(drop=not any(table.index.names)).to_dict("records")
    return [{name: json_value(value) for name, value in row.items()} for row in rows]
