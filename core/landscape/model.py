"""A landscape between the bounds, declared."""

from traitscope.bounded.model import BOUNDS, WALLS
from traitscope.declarations import SE, TESTING, Analysis, Model, Row, Scenario, Setting
from traitscope.errors import InputError
from traitscope.typed import read_typed
from traitscope.wording import quote

_MOST_TIPS = 1000
_FORM = "a,b,c in V = a·u⁴ + b·u² + c·u, where u runs from −1.5 to 1.5 between the bounds"
_PARSER = "landscape.model:parse_shape"
SHAPE = Setting("shape", "auto", f"the landscape: {_FORM}", ("A,B,C", "auto"), None, parser=_PARSER)
_RATE = Setting("sigma2", None, "the landscape's rate, to hold it fixed")
_SIMULATED = Setting("shape", None, _FORM, ("A,B,C",), None, "landscape", parser=_PARSER)


def parse_shape(text: str) -> str | tuple[float, ...]:
    """ "auto", or three numbers between commas."""
    parts = [read_typed(part) for part in text.strip("() ").split(",")]
    numbers = tuple(float(part) for part in parts if isinstance(part, int | float))
    if parts != ["auto"] and not len(parts) == len(numbers) == 3:
        raise InputError(f"{quote(text)} is not three numbers a,b,c, such as 1,-2,0.5")
    return numbers or "auto"


LANDSCAPE = Model(
    "landscape",
    "Landscape",
    Analysis(
        "landscape",
        "landscape.fit:fit_landscape",
        "fit a landscape between the bounds: a slope, one peak or two",
        (*BOUNDS, SHAPE, _RATE, SE),
        heading="The fit",
        tables=(("landscape", "The landscape"), ("ancestors", "Ancestors, in the landscape")),
        figures=("landscape",),
        most_tips=_MOST_TIPS,
        cost=4,
    ),
    (
        Analysis(
            "landscape_test",
            "landscape.verdicts:landscape_test",
            "test by simulation whether there is a pull, and a second peak",
            (SE, *TESTING),
            command="test-landscape",
            heading="Is there a pull, and a second peak?",
            finding=("pull", "a pull"),
            other_findings=(("two_peaks", "two peaks"),),
            most_tips=_MOST_TIPS,
            cost=10,
        ),
    ),
    scenarios=(Scenario("landscape", "landscape.scenarios:landscape", (_SIMULATED, *WALLS)),),
    rows=(Row("landscape", "Fitted landscape", "landscape.fit:score", most_tips=_MOST_TIPS),),
    rivals=(("walls", "landscape.walls:as_rival"),),
    view="app.figures.landscape",
)

MODELS = (LANDSCAPE,)
