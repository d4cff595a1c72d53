"""Tables as CSV that a spreadsheet opens safely."""

from typing import TYPE_CHECKING, Any

from traitscope.data.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(frame: "pd.DataFrame | pd.Series") -> bytes:
    """A table as UTF-8 CSV, with its index if that has a name.

    Text that a spreadsheet would run as a formula gets an apostrophe in front, which `load`
    takes off again. Excel needs a byte-order mark to see anything beyond ASCII.
    """
    import pandas as pd

    table = pd.DataFrame(frame)
    table = table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
    for at, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(at, table.iloc[:, at].map(_as_text))
    text = table.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_text(cell: Any) -> Any:
    runs = isinstance(cell, str) and cell.lstrip("'").lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell


def data_table(data: Dataset) -> "pd.DataFrame":
    """The data as analysed, in the tree's order: species, value, and any se and group."""
    import pandas as pd

    more: dict[str, Any] = {} if data.se is None else {"se": data.se}
    more |= {"group": data.groups.cells} if data.groups else {}
    return pd.DataFrame({"species": data.tree.tip_names, "value": data.values, **more})
