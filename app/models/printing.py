"""What the visitor has chosen for the figures that are downloaded."""

import param

FIGURES = {
    "The tree, painted by rate": "tree",
    "The painted tree as a fan": "fan",
    "Ancestors through time (traitgram)": "traitgram",
    "Density over time": "density",
    "Branch rates with 95% intervals": "intervals",
    "Evidence for each λ": "evidence",
    "Tip rates against λ": "rates",
    "The chosen clade against λ": "clade",
    "Agreement between values of λ": "agreement",
    "The test of rate variation": "rate test",
    "The bounds against Brownian motion": "against bm",
    "The bounds against a pull to an optimum": "against ou",
    "The landscape and the tips": "landscape",
    "Rates by group": "groups",
    "Optima by group": "optima",
    "The mean rate through time": "trend",
    "The trait's direction through time": "direction",
}
PRINTING = (
    "figure",
    "size",
    "width",
    "height",
    "palette",
    "strips",
    "alone",
    "periods",
    "youngest",
)


class Printing(param.Parameterized):
    """An empty side, or age, is left to the figure."""

    figure = param.Selector(objects=list(FIGURES.values()))
    size = param.String()
    width = param.Number(None, allow_None=True)
    height = param.Number(None, allow_None=True)
    palette = param.String("sunset")
    strips = param.Boolean(doc="Whether the trait and the groups stand beside the tips.")
    alone = param.Boolean(doc="Whether only the chosen clade is drawn.")
    periods = param.Boolean()
    youngest = param.Number(None, allow_None=True)
