"""What the user is looking at, shared by the views of one data set."""

import param

ZOOMS = ("tree_zoom", "traitgram_zoom", "density_zoom", "groups_zoom")


class Focus(param.Parameterized):
    """The node that is chosen, the one under the pointer, the density's slice and the zooms.

    A zoom is (left, right, bottom, top) in the units of its plot, or None for the whole figure.
    """

    selected = param.Integer(None, allow_None=True, doc="The chosen tip or clade's node.")
    hovered = param.Integer(None, allow_None=True)
    time = param.Magnitude(1.0, doc="As a share of the tree's height.")
    grey = param.Boolean(doc="Grey out branches that may well have the tree's typical rate.")
    landscape = param.Boolean(True, doc="Whether the Bounds page's density follows the landscape.")
    dark = param.Boolean(doc="Whether the page is dark.")
    tree_zoom = param.NumericTuple(None, length=4, allow_None=True)
    traitgram_zoom = param.NumericTuple(None, length=4, allow_None=True)
    density_zoom = param.NumericTuple(None, length=4, allow_None=True)
    groups_zoom = param.NumericTuple(None, length=4, allow_None=True)

    def let_go(self) -> None:
        """Forget all that belongs to one data set."""
        self.param.update(dict.fromkeys(("selected", "hovered", *ZOOMS)))
