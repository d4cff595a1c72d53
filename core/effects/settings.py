"""The settings that the analyses on drifting rates share."""

from traitscope.bounded.model import OPTIONAL_BOUNDS
from traitscope.declarations import SE, TESTING, Setting
from traitscope.multirate.model import LAM, TIES

ON_DRIFT = (LAM, TIES, SE, *OPTIONAL_BOUNDS, *TESTING)
RATIO = Setting("ratio", None, "the rate of the clade, or of each next group, over the one before")
