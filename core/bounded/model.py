"""Brownian motion between reflecting bounds, declared."""

from traitscope.declarations import SE, TESTING, Analysis, Model, Row, Scenario, Setting

LOWER, UPPER = BOUNDS = tuple(
    Setting(
        side,
        extreme,
        f"the {side} bound, on the fitted scale; {extreme} is the data's extreme",
        (extreme, "none", "fit"),
    )
    for side, extreme in (("lower", "min"), ("upper", "max"))
)
OPTIONAL_BOUNDS = tuple(bound.by_default(None) for bound in BOUNDS)
"""For a model that is free unless it is asked to stay inside bounds."""

WALLS = tuple(Setting(side, None, f"the {side} bound") for side in ("lower", "upper"))
GRID = Setting("grid", "auto", "points at which each ancestor is integrated", ("auto",), int)
_NULL = Setting("null", "bm", "what the bounds are tested against", ("bm", "ou"), None)

BOUNDED = Model(
    "bounded",
    "Bounds",
    Analysis(
        "bounded",
        "bounded.fit:fit_bounded",
        "fit Brownian motion between reflecting bounds",
        (*BOUNDS, GRID, SE),
        heading="The fit",
        tables=(("ancestors", "Ancestors, bounded"),),
    ),
    (
        Analysis(
            "bounds_test",
            "bounded.bounds_test:bounds_test",
            "test by simulation whether there are bounds",
            (_NULL, *BOUNDS, SE, *TESTING),
            command="test-bounds",
            finding=("bounds", "bounds, against BM"),
        ),
        Analysis(
            "profiles",
            "inference.profiles:profile_bounded",
            "give the bounded fit profile intervals",
            command="profile",
            of="bounded",
            heading="How sure is each estimate?",
            role="extra",
            cost=15,
        ),
        Analysis(
            "grids",
            "inference.profiles:grid_convergence",
            "evaluate the bounded fit on other grids",
            of="bounded",
            heading="Is the grid fine enough?",
            role="extra",
        ),
    ),
    scenarios=(Scenario("bounded", "bounded.scenarios:bounded", WALLS),),
    rows=(Row("bounded", "Bounded Brownian motion", "bounded.fit:score"),),
    rivals=(("rates", "bounded.scenarios:as_rival"),),
    view="app.figures.bounded",
)

MODELS = (BOUNDED,)
