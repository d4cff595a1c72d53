"""What the results share whose effect stands on drifting rates."""

import math
from dataclasses import dataclass
from typing import Any

from traitscope.caching import cached_property
from traitscope.calibration.tested import Tested, WordedTest
from traitscope.gaussian.fit import NO_ROOM, ONLY_ERROR
from traitscope.multirate.choice import Lambda
from traitscope.multirate.fit import fit_rates
from traitscope.multirate.result import MultirateFit
from traitscope.multirate.settings import RateSettings
from traitscope.multirate.words import describe_lambda
from traitscope.result import Fact
from traitscope.wording import format_number


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OnBackground(Tested):
    """A finding about rates, over and above their drift.

    Attributes
    ----------
    lam, lam_chosen
        The smoothing of the background, and whether the data chose it with the effect in the model.
    settings
        What else was asked for.
    """

    lam: float
    lam_chosen: bool
    settings: RateSettings

    def __post_init__(self) -> None:
        only_error = [ONLY_ERROR] * (self.errors.inherited < NO_ROOM**2)
        object.__setattr__(self, "notes", (*self.notes, *only_error))
        super().__post_init__()

    @property
    def bounded(self) -> bool:
        return self.settings.bounded

    @property
    def asked_lam(self) -> Lambda:
        return "auto" if self.lam_chosen else self.lam

    @cached_property
    def fit(self) -> MultirateFit:
        """The variable-rate fit without the effect, whose rates are painted on the tree."""
        return fit_rates(self.data, self.asked_lam, self.settings)

    def edge_remarks(self, excludes_none: bool) -> list[str]:
        """An interval is approximate, so near the edge it can disagree with the test."""
        if not self.test or self.cause or excludes_none == self.supported:
            return []
        return ["The interval is approximate. Where it and the test disagree, trust the test."]

    def background_fact(self) -> Fact:
        how = "chosen for this model" if self.lam_chosen else "as set"
        meaning = describe_lambda(self.lam, self.data.tree.height)
        inside = ", inside the bounds" * self.bounded
        return "background", f"λ = {format_number(self.lam)}, {how} ({meaning}){inside}"

    def background_method(self) -> str:
        """What follows "on top of"."""
        inside = ", with the trait reflected at its bounds" * self.bounded
        if math.isinf(self.lam):
            return f"one constant rate{' (the data ask for no drift)' * self.lam_chosen}{inside}"
        how = "chosen by its marginal likelihood" if self.lam_chosen else "set by us"
        return f"background rates that drift (λ = {format_number(self.lam)}, {how}){inside}"


def background_fields(lam: Lambda, used: float, settings: RateSettings) -> dict[str, Any]:
    return {"lam": used, "lam_chosen": lam == "auto", "settings": settings}


def beyond(lam: Lambda) -> str:
    """What a finding has been set against."""
    if lam == "auto":
        return "beyond the background variation in rate"
    if math.isinf(lam):
        return "if nothing else makes rates vary"
    return f"if the background varies no more than λ = {format_number(lam)} allows"


def by_chance(lam: Lambda, what: str) -> str:
    return f"{'chance' if lam == math.inf else 'background variation in rate'} can give {what}"


def describe_naive(p: float, test: WordedTest | None) -> str:
    """What the usual test would claim, with a warning if the calibrated one says otherwise."""
    shown = "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"
    claim = ", and so would claim an effect" if p <= 0.05 and test and not test.supported else ""
    return f"The usual χ² test, which ignores the background, gives {shown}{claim}."
