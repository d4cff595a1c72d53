"""Small inputs that the tests of readers, exports, commands and reports share."""

import csv
import io
import zipfile
from pathlib import Path

import openpyxl

INPUTS = Path(__file__).with_name("inputs")
CLEAN = (INPUTS / "clean/tree.nwk", INPUTS / "clean/traits.csv")

AWKWARD_NAMES = ("<b>x</b>", "a$_$b", "A&B", "O'Brien (1)", "=1+1", "Rüppell; [2]")
AWKWARD_TREE = (
    "((('<b>x</b>':1,'a$_$b':1):1,('A&B':1.5,'O''Brien (1)':1.5):0.5):1,"
    "('=1+1':2,'Rüppell; [2]':2):1);"
)
AWKWARD_VALUES = dict(zip(AWKWARD_NAMES, (1.5, 2.25, 4.0, 3.5, -1.0, 0.25), strict=True))


def case_files(name):
    """The tree and the table of one folder of inputs."""
    return next((INPUTS / name).glob("tree.*")), next((INPUTS / name).glob("traits.*"))


def csv_rows(raw):
    return list(csv.reader(io.StringIO(raw.decode("utf-8-sig"), newline="")))


def workbook(change=None, **sheets):
    """The bytes of an xlsx file with these rows on each sheet. `change` is given the first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def rewritten(raw, member, change):
    """A workbook with one of its parts changed."""
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(raw)) as old,
        zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return saved.getvalue()


def by_name(data, what="values"):
    return dict(zip(data.tree.tip_names, getattr(data, what).tolist(), strict=True))


def note(data, code):
    """The one note that has this code."""
    (found,) = (note for note in data.notes if note.code == code)
    return found
