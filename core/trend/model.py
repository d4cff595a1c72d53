"""Trends through time, declared."""

from traitscope.bounded.model import WALLS
from traitscope.declarations import SE, TESTING, Analysis, Model, Scenario, Setting
from traitscope.effects.settings import ON_DRIFT
from traitscope.multirate.model import DRIFT, LAM, TIES

_TRENDS = (
    Setting("trend", None, "the change in log rate in unit time"),
    Setting("direction", None, "the change in the trait's mean in unit time"),
)

MODELS = (
    Model(
        "trend",
        "Time",
        Analysis(
            "trend",
            "trend.fit:rate_trend",
            "test whether evolution has slowed down or sped up",
            ON_DRIFT,
            command="trend",
            heading="Has evolution slowed down or sped up?",
            finding=("trend", "a trend in the rate"),
            tables=(("curve", "Mean rate through time"),),
            cost=20,
        ),
        (
            Analysis(
                "direction",
                "trend.direction:trait_trend",
                "with fossils, test whether the trait itself has risen or fallen",
                (LAM, TIES, SE, *TESTING),
                command="direction",
                heading="Has the trait itself risen or fallen?",
                finding=("direction", "a direction in the trait"),
                needs="has_fossils",
                figures=("direction",),
                cost=10,
            ),
        ),
        scenarios=(Scenario("trend", "trend.scenarios:trending", (*_TRENDS, DRIFT, *WALLS)),),
        view="app.figures.trends",
    ),
)
