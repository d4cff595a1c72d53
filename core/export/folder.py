"""Writing a set of files: all of them or none, and over nothing unasked."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from traitscope.errors import InputError


def write_files(folder: str | Path, files: Mapping[str, bytes], overwrite: bool = False) -> None:
    """Write files, named by relative paths, into a folder that need not exist yet.

    They are written aside and then moved into place. If anything fails or is interrupted, the
    folder is as it was. Other files in it are never touched.
    """
    folder = Path(folder)
    for name in files:
        if (folder / name).is_dir() or (os.path.lexists(folder / name) and not overwrite):
            raise InputError(f"{folder / name} exists already. Move it, or choose another place.")
    try:
        home = nearest_folder(folder)
        with TemporaryDirectory(prefix=".traitscope-", dir=home) as aside:
            new = Path(aside, "new")
            for name, content in files.items():
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                (new / name).write_bytes(content)
            if folder.exists():
                _move_in(new, folder, list(files))
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                new.rename(folder)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def nearest_folder(path: Path) -> Path:
    """The path itself or its nearest parent that exists, which must be open to writing."""
    path = path.absolute()
    home = next(place for place in (path, *path.parents) if os.path.lexists(place))
    if not home.is_dir() or not os.access(home, os.W_OK):
        raise InputError(f"{home} is not a folder that can be written to. Choose another place.")
    return home


def _move_in(new: Path, folder: Path, names: list[str]) -> None:
    with ExitStack() as undo:
        for number, name in enumerate(names):
            target = folder / name
            for parent in reversed(Path(name).parents):
                if not (folder / parent).is_dir():
                    (folder / parent).mkdir()
                    undo.callback((folder / parent).rmdir)
            if os.path.lexists(target):
                undo.callback(target.rename(new.with_name(f"old-{number}")).rename, target)
            undo.callback((new / name).rename(target).unlink)
        undo.pop_all()


def zip_bytes(files: Mapping[str, bytes], folder: str) -> bytes:
    """A zip archive that unpacks to one folder."""
    archive = BytesIO()
    with ZipFile(archive, "w", ZIP_DEFLATED) as writing:
        for name, content in files.items():
            writing.writestr(f"{folder}/{name}", content)
    return archive.getvalue()
