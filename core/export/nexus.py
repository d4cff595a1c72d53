"""A fitted tree as annotated NEXUS, in the layout that FigTree writes."""

from typing import Any

from traitscope.export.newick import label, nested
from traitscope.export.node_data import node_data


def annotated_nexus(fit: Any) -> str:
    """The tree with the fit's estimates at each node, for FigTree or DendroPy.

    Every node has `value` and `value_sd`. A variable-rate fit adds `rate` (the mean on the branch
    above), `log10_rate` (to colour by) and `node_rate`.
    """
    tree, columns = fit.data.tree, node_data(fit)
    template = "[&" + ",".join(f"{name}={{:.10g}}" for name in columns) + "]"
    comments = [template.format(*row) for row in zip(*columns.values(), strict=True)]
    lines = [
        "#NEXUS",
        "begin taxa;",
        f"\tdimensions ntax={tree.n_tips};",
        "\ttaxlabels",
        *(f"\t{label(name)}" for name in tree.tip_names),
        ";",
        "end;",
        "",
        "begin trees;",
        f"\ttree traitscope = [&R] {nested(tree, comments)}",
        "end;",
    ]
    return "\n".join(lines) + "\n"
