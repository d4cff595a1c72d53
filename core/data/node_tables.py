"""The columns that say which node or branch a row of a table is about."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from traitscope.data.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


def branch_table(tree: Tree, **columns: NDArray) -> "pd.DataFrame":
    """A row a branch, indexed by its lower node, with these node arrays as further columns."""
    where = {
        "parent": tree.parent,
        "start_time": tree.depth[tree.parent],
        "end_time": tree.depth,
        "length": tree.branch_length,
    }
    return _table(tree, where | columns).iloc[1:]


def node_table(tree: Tree, **columns: NDArray) -> "pd.DataFrame":
    """A row a node, with these node arrays as further columns."""
    return _table(tree, {"time": tree.depth} | columns)


def tip_table(tree: Tree, **columns: NDArray) -> "pd.DataFrame":
    """A row a tip, indexed by name, with these tip arrays as columns."""
    import pandas as pd

    return pd.DataFrame(columns, index=pd.Index(tree.tip_names, name="tip"))


def _table(tree: Tree, columns: dict[str, NDArray]) -> "pd.DataFrame":
    import pandas as pd

    names = {"clade": tree.node_names, "n_tips": tree.clade_tips}
    return pd.DataFrame(names | columns, index=pd.Index(np.arange(tree.n_nodes), name="node"))
