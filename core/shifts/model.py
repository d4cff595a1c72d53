"""The search for shifts in rate, declared."""

from traitscope.bounded.model import WALLS
from traitscope.declarations import Analysis, Model, Scenario, Setting
from traitscope.effects.settings import ON_DRIFT, RATIO
from traitscope.multirate.model import DRIFT

_SIZE = Setting("clade_tips", None, "about how many tips the clade has", number=int)

MODELS = (
    Model(
        "shifts",
        "Shifts",
        Analysis(
            "shifts",
            "shifts.fit:find_shifts",
            "find the clades whose rate stands out",
            ON_DRIFT,
            command="shifts",
            heading="Does any clade stand out?",
            finding=("shifts", "a shift in rate"),
            tables=(("table", "Clades that stand out"),),
            cost=15,
        ),
        scenarios=(Scenario("clade", "shifts.scenarios:one_clade", (RATIO, _SIZE, DRIFT, *WALLS)),),
        view="app.figures.shifts",
    ),
)
