"""The baselines, declared."""

from traitscope.declarations import SE, Analysis, Model, Row, Scenario, Setting

PULL = (
    Setting("alpha", None, "the strength of the pull"),
    Setting("optimum", None, "where the trait is pulled to"),
)
NAMES = {"bm": "Brownian motion", "ou": "Ornstein–Uhlenbeck", "eb": "Early burst"}
_SCENARIOS = {
    "bm": (Scenario("bm", "gaussian.scenarios:constant"),),
    "ou": (Scenario("ou", "gaussian.scenarios:pulled", PULL),),
}

MODELS = tuple(
    Model(
        key,
        name,
        Analysis(key, f"gaussian.fit:fit_{key}", f"fit {name}", (SE,)),
        scenarios=_SCENARIOS.get(key, ()),
        rows=(Row(key, name, f"gaussian.fit:score_{key}"),),
        view="app.figures.baselines",
    )
    for key, name in NAMES.items()
)
