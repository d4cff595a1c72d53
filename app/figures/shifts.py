"""The figures of the clades that stand out."""

from traitscope.app.figures.across import tested
from traitscope.app.figures.catalogue import Entry, figures
from traitscope.app.figures.fan import rate_fan
from traitscope.app.figures.rates import painted
from traitscope.app.figures.tree import rate_tree
from traitscope.shifts.result import Shifts


@figures.register
def _shifts(found: Shifts) -> dict[str, Entry]:
    flagged = [shift.node for shift in found.shifts]
    return {
        "tree": painted(
            "The clades that stand out, on the tree", rate_tree, found.fit, flagged=flagged
        ),
        "fan": painted("The same as a fan", rate_fan, found.fit, flagged=flagged),
        **tested(found),
    }
