from pathlib import Path

import pytest

import traitscope as ts
from traitscope.export.folder import write_files

FILES = {"a.txt": b"new a", "sub/b.txt": b"new b", "z.txt": b"new z"}


def everything(folder):
    """Each file's content, and None for each folder."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def test_a_new_folder_appears_whole(tmp_path):
    write_files(tmp_path / "deep/out", FILES)
    assert everything(tmp_path / "deep/out") == FILES | {"sub": None}
    assert [path.name for path in tmp_path.iterdir()] == ["deep"]


def test_a_file_is_replaced_only_when_asked_and_its_neighbours_never(tmp_path):
    write_files(tmp_path, {"z.txt": b"mine", "notes.txt": b"mine too"})
    with pytest.raises(ts.InputError, match=r"z\.txt exists already"):
        write_files(tmp_path, FILES)
    assert everything(tmp_path) == {"z.txt": b"mine", "notes.txt": b"mine too"}
    write_files(tmp_path, FILES, overwrite=True)
    assert everything(tmp_path) == FILES | {"sub": None, "notes.txt": b"mine too"}


def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, content):
        if path.name == "z.txt":
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(ts.InputError, match="No space left"):
        write_files(tmp_path / "out", FILES)
    assert everything(tmp_path) == {}


def test_an_interruption_puts_the_old_files_back(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.txt": b"mine"})
    rename = Path.rename

    def interrupt(path, target):
        if target.name == "z.txt":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, FILES, overwrite=True)
    assert everything(tmp_path) == {"a.txt": b"mine"}
