"""The analyses that span the models, declared."""

from traitscope.bounded.model import BOUNDS
from traitscope.declarations import SE, TESTING, Analysis
from traitscope.multirate.model import TIES

VERDICTS = Analysis(
    "verdicts",
    "inference.verdicts:analyse",
    "say which model the data support",
    (*BOUNDS, TIES, SE, *TESTING),
    command="analyse",
    cost=60,
)
COMPARISON = Analysis(
    "models",
    "inference.comparison:compare_models",
    "set the models side by side, with both tests of bounds",
    (*BOUNDS, TIES, SE, *TESTING),
    command="compare",
    heading="The models side by side",
    cost=4,
)
