"""Variable-rate Brownian motion, declared."""

from traitscope.bounded.model import GRID, OPTIONAL_BOUNDS, WALLS
from traitscope.declarations import SE, SEED, TESTING, Analysis, Model, Row, Scenario, Setting

LAM = Setting(
    "lam",
    "auto",
    "smoothing, in the tree's unit of time; inf is one constant rate",
    ("auto",),
    option="lambda",
)
TIES = Setting(
    "ties",
    "rounded",
    "take equal values as rounded, or as exact like phytools",
    ("rounded", "exact"),
    None,
)
CLADE = Setting(
    "clade", None, "tips whose most recent common ancestor starts the clade", (), None, "tips", True
)
AGAINST = Setting(
    "against", None, "tips that span a clade to compare it with instead", (), None, several=True
)
DRIFT = Setting("lam", None, "log rate gathers variance 1/λ in unit time", option="lambda")
_SHIFTS = Setting("shift_rate", None, "how often the rate moves to a neighbouring regime")
_PROBLEM = (TIES, SE, *OPTIONAL_BOUNDS, GRID)

MULTIRATE = Model(
    "multirate",
    "Rates",
    Analysis(
        "rates",
        "multirate.fit:fit_multirate",
        "fit Brownian motion whose rate drifts",
        (LAM, *_PROBLEM),
        heading="The fit",
        tables=(
            ("branches", "Branch rates"),
            ("tips", "Tip rates"),
            ("ancestors", "Ancestors, variable rates"),
        ),
        cost=2,
    ),
    (
        Analysis(
            "rate_test",
            "multirate.rate_test:rate_variation_test",
            "test by simulation whether rates vary",
            (TIES, SE, *OPTIONAL_BOUNDS, *TESTING),
            command="test-rates",
            finding=("rates", "rate variation"),
        ),
        Analysis(
            "intervals",
            "multirate.intervals:rate_intervals",
            "give every rate a 95 percent interval",
            (LAM, *_PROBLEM),
            command="intervals",
            heading="How sure is each rate?",
            figures=("tree",),
            tables=(("branches", "Branch intervals"), ("nodes", "Node intervals")),
        ),
        Analysis(
            "path",
            "multirate.path:lambda_path",
            "weigh the evidence for each λ",
            _PROBLEM,
            command="path",
            heading="Which λ do the data support?",
            figures=("evidence",),
            role="diagnostic",
            cost=15,
        ),
        Analysis(
            "clade",
            "multirate.intervals:RateIntervals.clade",
            "compare a clade's rate with the rest of the tree",
            (CLADE, AGAINST),
            command="clade",
            of="intervals",
            heading="A clade against the rest",
            cost=3,
        ),
        Analysis(
            "cross_validation",
            "multirate.cross_validation:cross_validate",
            "get a second opinion on λ from held-out tips",
            (TIES, SE, SEED),
            command="cross-validate",
            heading="A second opinion on λ",
            role="extra",
            cost=15,
        ),
    ),
    scenarios=(
        Scenario("drifting", "multirate.scenarios:drifting", (DRIFT, *WALLS)),
        Scenario("shuffled", "multirate.scenarios:shuffled", (DRIFT,)),
        Scenario("shifts", "multirate.scenarios:shifting", (_SHIFTS,)),
        Scenario("constant", "gaussian.scenarios:constant"),
    ),
    rows=(
        Row("multirate", "Variable rates", "multirate.scores:free"),
        Row("multirate_bounded", "Variable rates within bounds", "multirate.scores:bounded"),
    ),
    rivals=(("bounds", "multirate.scenarios:as_rival"),),
    view="app.figures.rates",
)

MODELS = (MULTIRATE,)
