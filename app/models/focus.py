"""What the user is looking at, shared by the views of one data set."""

import param


class Focus(param.Parameterized):
    """The node that is chosen, the one under the pointer, and the time of the density's slice."""

    selected = param.Integer(None, allow_None=True, doc="The chosen tip or clade's node.")
    hovered = param.Integer(None, allow_None=True)
    time = param.Magnitude(1.0, doc="As a share of the tree's height.")
    grey = param.Boolean(doc="Grey out branches that cannot be told from the background.")
    dark = param.Boolean(doc="Whether the page is dark.")
