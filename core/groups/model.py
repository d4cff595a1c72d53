"""Rates and optima by group, declared."""

from traitscope.bounded.model import WALLS
from traitscope.declarations import SE, TESTING, Analysis, Model, Row, Scenario, Setting
from traitscope.effects.settings import ON_DRIFT, RATIO
from traitscope.gaussian.model import PULL
from traitscope.multirate.model import DRIFT

REFERENCE = Setting(
    "reference", None, "the group to compare the others with (default: the first by name)", (), None
)
_TRANSITIONS = Setting(
    "transitions",
    "auto",
    "one rate of moves between groups, or one for each ordered pair",
    ("auto", "equal", "unequal"),
    None,
)
_HISTORY = (
    Setting("n_groups", None, "how many groups", number=int),
    Setting("switch_rate", None, "how often a lineage leaves its group"),
)
_STEP = Setting("step", None, "each group's optimum less that of the one before")

MODELS = (
    Model(
        "groups",
        "Groups",
        Analysis(
            "groups",
            "groups.rates:group_rates",
            "test whether the rate differs between groups",
            (*ON_DRIFT, REFERENCE, _TRANSITIONS),
            command="groups",
            heading="Do the groups differ in rate?",
            finding=("groups", "rates that differ by group"),
            tables=(("table", "Rates by group"),),
            needs="groups",
            figures=("ratios",),
            cost=20,
        ),
        scenarios=(
            Scenario("groups", "groups.scenarios:rates", (RATIO, *_HISTORY, DRIFT, *WALLS)),
        ),
        view="app.figures.groups",
    ),
    Model(
        "optima",
        "Groups",
        Analysis(
            "optima",
            "groups.optima:group_optima",
            "test whether the groups are pulled to different optima",
            (SE, _TRANSITIONS, *TESTING),
            command="optima",
            heading="Are the groups pulled toward different values?",
            finding=("optima", "optima that differ by group"),
            tables=(("table", "Optima by group"),),
            needs="groups",
            figures=("optima",),
            cost=15,
        ),
        scenarios=(Scenario("optima", "groups.scenarios:optima", (*PULL, _STEP, *_HISTORY)),),
        rows=(Row("optima", "An optimum for each group", "groups.optima:score", "groups"),),
        view="app.figures.groups",
    ),
)
